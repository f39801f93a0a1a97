#!/usr/bin/env python3
"""Kill the server at random moments, and flood it. The tests run a short form of each.

python3 check/faults.py [KILLS [MESSAGES]]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from pipe_client import LAUNCHER, PipeClient


def kill_while_indexing(scratch, kills, git):
    """Change pages, kill a process that is taking that in, and start again. Returns the rounds that came out wrong."""
    chance, bundle = random.Random(1), Path(scratch, "bundle")
    bundle.mkdir()
    source = f"git+{bundle.as_uri()}" if git else str(bundle)
    command = [sys.executable, LAUNCHER, "index", "--bundle", source]
    wrong, seconds = [], 0
    for turn in range(kills + 1):
        for page in range(150):
            (bundle / f"{page}.md").write_text(
                f"Page {page}{turn * (page % 3 == 0)} " * 50 + f"turn {turn + 1000}" * (page == 0)
            )
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "turn"]) if git else ():
            subprocess.run(
                ["git", "-c", "user.name=check", "-c", "user.email=check@example.com", *arguments],
                cwd=bundle,
                check=True,
            )
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        if turn:
            time.sleep(seconds * chance.uniform(0.3, 1))
            process.kill()
        process.wait()
        seconds = seconds or time.monotonic() - started
        with PipeClient("--bundle", source) as client:
            if git:
                client.text("refresh_index")
            if client.ids(f'"turn {turn + 1000}"')[:1] != ["0"] or len(client.ids("page", top_k=50)) != 50:
                wrong.append(turn)
    return wrong


def flood(count):
    """Send good and bad messages without waiting. Returns the ids that did not get exactly the replies due."""
    chance = random.Random(1)
    calls = [
        ("ping", {}),
        ("tools/list", {}),
        ("no/such", {}),
        ("resources/read", {"uri": "concept://gone"}),
        ("tools/call", {"name": "discover_concepts", "arguments": {"query": "late parcle"}}),
        ("tools/call", {"name": "knowledge_read", "arguments": {"path": "delivery/courier-sla"}}),
        ("tools/call", {"name": "knowledge_table", "arguments": {"path": 3}}),
        ("tools/call", {"name": "execute_concept", "arguments": {"concept_id": "api/track-parcel"}}),
    ]
    lines, due, cancelled = [], Counter(), set()
    for number in range(100, count + 100):
        roll = chance.random()
        method, params = chance.choice(calls)
        if roll < 0.1:
            lines.append(chance.choice([b"{", b"\xff", b"3", b"[]"]))
            due[None] += 1
        elif roll < 0.2:
            cancelled.add(number - 1)
            message = {
                "jsonrpc": "2.0",
                "method": "notifications/cancelled",
                "params": {"requestId": number - 1},
            }
            lines.append(json.dumps(message).encode())
        else:
            lines.append(
                json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()
            )
            due[number] += 1
    with PipeClient() as client:

        def write():
            client.write(b"\n".join(lines))
            client.process.stdin.close()

        threading.Thread(target=write).start()
        with client.process.stdout as replies:
            got = Counter(reply.get("id") for reply in map(json.loads, replies) if "method" not in reply)
        client.process.wait()
    return [each for each in {*due, *got} if got[each] != due[each] and (got[each] or each not in cancelled)]


def main(kills=200, messages=10_000):
    faults = {}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["KNOWLEDGE_CACHE_DIR"] = cache
        for name, git in (("indexing", False), ("a git pull", True)):
            with tempfile.TemporaryDirectory() as scratch:
                faults[f"{kills // 2} kills during {name}"] = kill_while_indexing(scratch, kills // 2, git)
        faults[f"{messages} messages without waiting"] = flood(messages)
    for what, wrong in faults.items():
        print(f"{what}: {f'FAILED at {wrong[:20]}' if wrong else 'ok'}")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
