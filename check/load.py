#!/usr/bin/env python3
"""Time a search over HTTP beside stdio, then load `web` with many clients while its files change.

The server is started here, on 127.0.0.1, on a copy of the bundle. The exit status is 1 if a target is missed.
"""

import argparse
import http.client
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import median
from urllib.parse import quote

import datasets
from pipe_client import LAUNCHER, PipeClient

TIMED_QUERIES, TIMED_ROUNDS = 300, 3
MOST_RATIO = 2.0  # of a search over HTTP to one over stdio
MOST_GROWTH = 1.1  # of memory, from the second quarter of the run to the last
CHANGING = 20  # files that are rewritten; as many more come and go
CHANGE_SECONDS = 0.1


class Line:
    """A kept-alive connection that does as little as `PipeClient`, so that the server is what is timed."""

    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")

    def ask(self, path, body=b""):
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self._socket.sendall(head.encode() + body)
        status, length = self._replies.readline(), 0
        for line in iter(self._replies.readline, b"\r\n"):
            if not line:
                raise EOFError("the connection was closed")
            length = int(line[15:]) if line.startswith(b"Content-Length:") else length
        data = self._replies.read(length)
        if b" 200 " not in status or len(data) != length:
            raise EOFError(f"{status!r} {data[:100]!r}")
        return data.decode()

    def search(self, query):
        return json.loads(self.ask("/v1/search?q=" + quote(query)))

    def search_by_mcp(self, query):
        params = {"name": "discover_concepts", "arguments": {"query": query}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return json.loads(
            json.loads(self.ask("/mcp", json.dumps(request).encode()))["result"]["content"][0]["text"]
        )


def start_server(bundle, env):
    command = [sys.executable, LAUNCHER, "web", "--port", "0", "--bundle", str(bundle)]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, env={**os.environ, **env}, encoding="utf-8")
    for line in server.stderr:
        listening = re.search(r"listening on http://127\.0\.0\.1:(\d+)", line)
        if listening:
            threading.Thread(target=server.stderr.read, daemon=True).start()
            return server, int(listening[1])
    sys.exit("the server did not start")


def round_trips(port, bundle, env, queries):
    """The median milliseconds of each way to search. They take turns, so that all meet the same noise."""
    line, library = Line(port), http.client.HTTPConnection("127.0.0.1", port)

    def by_library(query):
        library.request("GET", "/v1/search?q=" + quote(query))
        return json.load(library.getresponse())

    with PipeClient("--bundle", bundle, env=env) as pipe:
        pipe.search("ready")
        ways = {
            "stdio": pipe.search,
            "GET /v1/search": line.search,
            "POST /mcp": line.search_by_mcp,
            "GET /v1/search by http.client": by_library,
        }
        times = {name: [] for name in ways}
        for _ in range(1 + TIMED_ROUNDS):
            for name, search in ways.items():
                times[name] += [timed(search, query) for query in queries]
    return {name: median(each[len(queries) :]) for name, each in times.items()}


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def version(number):
    """A file whose every part names its version, so that a reply mixed from two shows."""
    return f"---\ntitle: v{number}\ndescription: v{number}\n---\n" + f"churning v{number}\n" * (
        20 + number % 50
    )


def change(folder, number):
    """As git does, a file is never seen half written."""
    draft = folder / ".draft"
    draft.write_bytes(version(number).encode())
    os.replace(draft, folder / f"kept-{number % CHANGING}.md")
    passing = folder / f"passing-{number % CHANGING}.md"
    if passing.exists():
        passing.unlink()
    else:
        draft.write_bytes(b"# Passing\n")
        os.replace(draft, passing)


class Visitor:
    """One client. Each kind of request returns whether its reply was whole and of one snapshot."""

    def __init__(self, port, seed, queries, files, revisions):
        self._port, self._queries, self._files, self._revisions = port, queries, files, revisions
        self._chance = random.Random(seed)
        self.times, self.faults = [], Counter()

    def run(self, deadline):
        kinds = [self.search] * 4 + [self.mcp, self.mcp, self.read, self.changing, self.table, self.areas]
        line = None
        while time.monotonic() < deadline:
            kind, started = self._chance.choice(kinds), time.perf_counter()
            try:
                line = line or Line(self._port)
                if not kind(line):
                    self.faults[f"torn {kind.__name__}"] += 1
            except (OSError, EOFError, ValueError, KeyError) as error:
                self.faults[f"failed {kind.__name__}: {error}"] += 1
                line = None
            self.times.append((time.perf_counter() - started) * 1000)

    def search(self, line):
        return all(hit["passage"] for hit in line.search(self._chance.choice(self._queries))["results"])

    def mcp(self, line):
        hits = line.search_by_mcp("churning")["results"]
        return hits and all(
            set(re.findall(r"\bv\d+\b(?!…)", f"{hit['description']} {hit['passage']}")) == {hit["title"]}
            for hit in hits
            if hit["id"].startswith("load/")
        )

    def read(self, line):
        address, text = self._chance.choice(self._files)
        return line.ask(address) == text

    def changing(self, line):
        node = json.loads(line.ask(f"/v1/nodes/load/kept-{self._chance.randrange(CHANGING)}"))
        return node["name"] == node["one_liner"] and node["body"] == version(int(node["name"][1:]))

    def table(self, line):
        return line.ask("/v1/regions/load?format=text").count("/kept-") == CHANGING

    def areas(self, line):
        areas = json.loads(line.ask("/v1/regions"))
        size = self._revisions.setdefault(areas["revision"], areas["concepts"])
        return size == areas["concepts"] == sum(region["concepts"] for region in areas["regions"])


def megabytes(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def load(server, port, bundle, queries, options):
    """Whether every reply was good, memory stayed flat and the last change was seen."""
    pages = [page for page in sorted(bundle.rglob("*.md")) if page.parent.name != "load"]
    files = [
        (f"/v1/nodes/{quote(page.relative_to(bundle).as_posix()[:-3])}/body", page.read_bytes().decode())
        for page in random.Random(0).sample(pages, min(500, len(pages)))
    ]
    revisions, deadline = {}, time.monotonic() + options.seconds
    visitors = [Visitor(port, seed, queries, files, revisions) for seed in range(options.clients)]
    threads = [threading.Thread(target=visitor.run, args=(deadline,)) for visitor in visitors]
    for thread in threads:
        thread.start()
    memory, number = [], CHANGING
    while time.monotonic() < deadline:
        number += 1
        change(bundle / "load", number)
        memory += [megabytes(server)] if number % 5 == 0 else []
        time.sleep(CHANGE_SECONDS)
    for thread in threads:
        thread.join()
    print(
        f"{options.clients} clients for {options.seconds:g} s; "
        f"{number - CHANGING} changes, {len(revisions)} revisions seen"
    )
    return all([report_replies(visitors, options.seconds), report_memory(memory), catches_up(port, number)])


def report_replies(visitors, seconds):
    times = sorted(each for visitor in visitors for each in visitor.times)
    faults = sum((visitor.faults for visitor in visitors), Counter())
    print(
        f"  {len(times):,} replies, {len(times) / seconds:,.0f} a second; {sum(faults.values())} failed or torn"
    )
    print(
        f"  ms: median {median(times):.0f}, 99th percentile {times[len(times) * 99 // 100]:.0f}, most {times[-1]:.0f}"
    )
    for fault, count in faults.most_common(5):
        print(f"  {count} times {fault}")
    return not faults


def report_memory(samples):
    quarters = [median(samples[len(samples) * n // 4 : len(samples) * (n + 1) // 4 + 1]) for n in range(4)]
    print(
        f"  resident MB by quarter: {', '.join(f'{each:.0f}' for each in quarters)}; most {max(samples):.0f}"
    )
    return quarters[3] <= MOST_GROWTH * quarters[1]


def catches_up(port, number):
    line = Line(port)
    for _ in range(50):
        if line.ask(f"/v1/nodes/load/kept-{number % CHANGING}/body") == version(number):
            return True
        time.sleep(0.1)
    print("  the last change was never served")
    return False


def measure(work, source, queries, options):
    bundle, env = work / "bundle", {"KNOWLEDGE_CACHE_DIR": str(work / "cache")}
    shutil.copytree(source, bundle)
    (bundle / "load").mkdir()
    for number in range(CHANGING):
        change(bundle / "load", number)
    server, port = start_server(bundle, env)
    try:
        print(
            f"{json.loads(Line(port).ask('/v1/regions'))['concepts']:,} concepts; a search's median round trip:"
        )
        trips = round_trips(port, bundle, env, queries[:TIMED_QUERIES])
        for name, took in trips.items():
            print(f"  {name:30} {took:.2f} ms  {took / trips['stdio']:.2f} x")
        quick = max(trips["GET /v1/search"], trips["POST /mcp"]) <= MOST_RATIO * trips["stdio"]
        return load(server, port, bundle, queries, options) and quick
    finally:
        server.kill()
        server.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--bundle", type=Path, help="a folder of UTF-8 .md files (tldr's English pages)")
    parser.add_argument("--queries", type=Path, help="JSON lines, each with a query (tldr's)")
    options = parser.parse_args()
    if not (options.bundle and options.queries) and not (datasets.ARCHIVES / "tldr.tar.gz").exists():
        sys.exit("../shared/data/relevance/tldr.tar.gz is absent; give --bundle and --queries")
    source = options.bundle or datasets.unpacked("tldr") / "bundle" / "en"
    cases = datasets.queries(options.queries or datasets.unpacked("tldr") / "queries.jsonl")
    with tempfile.TemporaryDirectory() as work:
        met = measure(Path(work), source, [case["query"] for case in cases], options)
    print("ok" if met else "MISSED a target")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
