#!/usr/bin/env python3
"""Speed and memory, as ratios to peers in the same run. It exits with 1 when a target is missed.

python3 check/speed.py [--okf PATH] [SIZE ...]      SIZE: small (7,425 pages), large (38,404), huge (76,808), long

It needs the `bench` extra, Linux for the memory figures, and for --okf the `okf` command of okf-retrieve.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import bm25s
import Stemmer

import datasets
import peers
import ranking
from ontology.sources.library import Library
from ontology.sources.source import Source
from pipe_client import LAUNCHER, PipeClient
from ranking.stopwords import STOP

TARGETS = {
    "search / FTS5": 0.5,
    "search / okf-retrieve": 0.15,
    "typos / search": 3,
    "p95 / search": 3,
    "ranking / bm25s": {"small": 3, "large": 1},
    "start / python": {"small": 12},
    "index / bm25s": 3,
    "edit / index": 0.1,
    "opening, cold, s": 0.5,
    "memory, MB": {"small": 50, "large": 150},
    "memory growth": 1.05,
    "idle, % of a core": 1,
    "index, huge / small": 12,
    "memory, huge / small": 12,
}
missed = []


def report(size, name, value, detail=""):
    target = TARGETS.get(name)
    target = None if size == "long" else target.get(size) if isinstance(target, dict) else target
    verdict = "" if target is None else f"{'ok' if value <= target else 'MISSED'} (target {target})"
    missed.extend([name] * ("MISSED" in verdict))
    print(f"{size:6}{name:24}{value:8.3f}  {verdict:22}{detail}", flush=True)


def ratio(size, name, ours, theirs):
    report(size, name, ours / theirs, f"{ours * 1000:.3f} ms / {theirs * 1000:.3f} ms")


def timed(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def median(work, items):
    return statistics.median(timed(work, item) for item in items)


def make_bundle(size, folder):
    pages = datasets.unpacked("tldr") / "bundle"
    if size == "huge":
        for copy in ("one", "two"):
            shutil.copytree(pages, folder / copy)
    elif size == "long":
        bodies = [path.read_text().split("---\n", 2)[2] for path in sorted((pages / "en").rglob("*.md"))]
        folder.mkdir()
        for number in range(500):
            text = "\n#".join(random.Random(number).sample(bodies, 120))[:50_000]
            (folder / f"manual-{number}.md").write_text(f"# Manual {number}\n\n#{text}")
    else:
        shutil.copytree(pages / "en" if size == "small" else pages, folder)
    return folder


def with_typo(query, chance):
    word = max(re.findall("[A-Za-z]+", query), key=len)
    at = chance.randrange(1, max(2, len(word) - 1))
    return query.replace(word, word[:at] + word[at : at + 2][::-1] + word[at + 2 :], 1)


def megabytes(client, field):
    return (
        int(re.search(field + r":\s*(\d+)", Path(f"/proc/{client.process.pid}/status").read_text())[1]) / 1000
    )


def cpu_seconds(client):
    fields = Path(f"/proc/{client.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def round_trips(client, queries, tool="discover_concepts"):
    client.call(tool, query="warm")
    return [timed(client.call, tool, query=query) for query in queries]


def measure_build(size, bundle, texts):
    """The whole `index` command, start-up included, against bm25s on text that is already in memory."""
    stemmer = Stemmer.Stemmer("english")

    def tokenise(texts, **options):
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False, **options)

    model = bm25s.BM25()
    ours, theirs = [], []
    for _ in range(3 if size == "small" else 1):
        shutil.rmtree(os.environ["KNOWLEDGE_CACHE_DIR"], ignore_errors=True)
        theirs.append(timed(lambda: model.index(tokenise(texts), show_progress=False)))
        command = [sys.executable, LAUNCHER, "index", "--bundle", str(bundle)]
        ours.append(timed(subprocess.run, command, check=True, capture_output=True))
    ratio(size, "index / bm25s", min(ours), min(theirs))
    return min(ours), lambda query: model.retrieve(
        tokenise([query], return_ids=False), k=10, show_progress=False
    )


def measure_serving(size, bundle, texts, queries, okf):
    def words(text):
        return [word for word in re.findall(r"\w+", text.lower()) if word not in STOP]

    fts5 = peers.fts5_engine([("", text) for text in texts], None, words, "porter unicode61")
    with PipeClient("--bundle", bundle) as client:
        client.call("discover_concepts", query="warm")
        trips, theirs = [], []
        for start in range(0, len(queries), 20):  # in turns, so that a busy moment slows both
            trips += [
                timed(client.call, "discover_concepts", query=each) for each in queries[start : start + 20]
            ]
            theirs += [timed(fts5, each, 10) for each in queries[start : start + 20]]
        search = statistics.median(trips)
        ratio(size, "search / FTS5", search, statistics.median(theirs))
        ratio(size, "p95 / search", statistics.quantiles(trips, n=20)[-1], search)
        memory = megabytes(client, "VmHWM")
        report(size, "memory, MB", memory)
    with PipeClient("--bundle", bundle) as client:
        chance = random.Random(1)
        ratio(
            size,
            "typos / search",
            statistics.median(round_trips(client, [with_typo(q, chance) for q in queries])),
            search,
        )
    if okf and size == "small":
        with PipeClient(command=[okf, "serve-mcp", str(bundle)], revision="2025-06-18") as client:
            ratio(
                size,
                "search / okf-retrieve",
                search,
                statistics.median(round_trips(client, queries, "search")),
            )
    return memory


def measure_start(size, bundle, query):
    def first_hit():
        started = time.perf_counter()
        with PipeClient("--bundle", bundle) as client:
            client.search(query)
            return time.perf_counter() - started

    bare = median(subprocess.run, [[sys.executable, "-c", "pass"]] * 15)
    ratio(size, "start / python", statistics.median(first_hit() for _ in range(7)), bare)
    with tempfile.TemporaryDirectory() as empty:
        started = time.perf_counter()
        with PipeClient("--bundle", bundle, env={"KNOWLEDGE_CACHE_DIR": empty}):
            report(size, "opening, cold, s", time.perf_counter() - started)


def measure_in_process(size, bundle, queries, peer, build):
    library = Library({"": Source(str(bundle))}, os.environ["KNOWLEDGE_CACHE_DIR"])
    index = library.use(lambda snapshot: snapshot.index)
    ours, theirs = [], []
    for _ in range(3):
        ours.append(median(lambda query: ranking.search(index, query, 10), queries))
        theirs.append(median(peer, queries))
    ratio(size, "ranking / bm25s", min(ours), min(theirs))

    def edit(number):
        with sorted(bundle.rglob("*.md"))[number * 7].open("a") as file:
            file.write(f"\nzebra{number}crossing\n")
        while library.is_fresh():
            time.sleep(0.05)
        took = timed(
            library.use, lambda snapshot: ranking.search(snapshot.index, f"zebra{number}crossing").hits[0]
        )
        return took - library.look_seconds

    ratio(size, "edit / index", statistics.median(map(edit, range(5))), build)


def measure_endurance(size, bundle, queries):
    chance, words = random.Random(2), " ".join(queries).split()
    with PipeClient("--bundle", bundle) as client:
        sizes = []
        for _ in range(5):
            for number in range(20_000):
                query = " ".join(chance.sample(words, 4)) + f" w{chance.random()}" * (number % 2)
                client.call("discover_concepts", query=with_typo(query + " page", chance))
            sizes.append(megabytes(client, "VmHWM"))
        report(
            size,
            "memory growth",
            sizes[-1] / sizes[0],
            f"{sizes[0]:.1f} MB at 20,000 queries, {sizes[-1]:.1f} at 100,000",
        )
        before = cpu_seconds(client)
        time.sleep(30)
        report(size, "idle, % of a core", (cpu_seconds(client) - before) / 30 * 100)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", nargs="*", default=["small", "large", "huge", "long"])
    parser.add_argument("--okf", help="the `okf` command")
    parser.add_argument(
        "--quick", action="store_true", help="leave out the 100,000 queries and the idle half minute"
    )
    given = parser.parse_args()
    queries = [row["query"] for row in datasets.queries(datasets.unpacked("tldr") / "queries.jsonl")]
    costs = {}
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["KNOWLEDGE_CACHE_DIR"] = os.path.join(scratch, "cache")
            bundle = make_bundle(size, Path(scratch, "bundle"))
            texts = [path.read_text() for path in bundle.rglob("*.md")]
            build, peer = measure_build(size, bundle, texts)
            costs[size] = build, measure_serving(size, bundle, texts, queries, given.okf)
            measure_start(size, bundle, queries[0])
            if size == "small" and not given.quick:
                measure_endurance(size, bundle, queries)
            measure_in_process(size, bundle, queries, peer, build)
    for at, name in enumerate(("index", "memory")) if {"small", "huge"} <= set(costs) else ():
        report("huge", f"{name}, huge / small", costs["huge"][at] / costs["small"][at])
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
