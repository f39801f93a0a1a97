#!/usr/bin/env python3
"""Run Claude Code and Codex against the server, with a mock model, and check what reaches that model.

CLAUDE_BIN=... CODEX_BIN=... python3 check/real-clients.py

It uses ../shared/drive_client.py, which gives each client a scratch home, a dummy key and no network but loopback.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pipe_client import LAUNCHER, SHARED, PipeClient


def many_areas(folder):
    entries = []
    for number in range(200):
        name = f"team-{number:03}"
        (folder / name).mkdir()
        (folder / name / "parcels.md").write_text(
            f"# Parcels {number}\n\n" + 'A late "parcel" <costs> €10.\n' * 2000
        )
        entries.append(
            f"* [{name}]({name}/) - Use for the parcels, rotas and on-call duties of team {number}\n"
        )
    (folder / "index.md").write_text("".join(entries))
    return folder


def whole(text, seen):
    """Codex shows its model the result as JSON."""
    return text in seen or json.dumps(text, ensure_ascii=False)[1:-1] in seen


def faults(client, arguments, tool, values):
    with PipeClient(*arguments) as direct:
        blocks = [block["text"] for block in direct.call(tool, **values)["content"]]
        descriptions = {name: each["description"] for name, each in direct.tools().items()}
        instructions = direct.result("server/discover")["instructions"]
    drive = [
        sys.executable,
        os.path.join(SHARED, "drive_client.py"),
        client,
        "--tool",
        tool,
        "--args",
        json.dumps(values),
    ]
    done = subprocess.run(
        [*drive, "--", sys.executable, LAUNCHER, *arguments], capture_output=True, text=True
    )
    if done.returncode:
        yield done.stderr.strip()[-300:]
        return
    seen = json.loads(done.stdout)
    told = (seen["instructions_seen"] or "").replace("&lt;", "<")
    if (instructions if client == "claude" else instructions.split("\n")[0]) not in told:
        yield f"the first request has other instructions: {told[:200]!r}"
    for name, description in descriptions.items():
        if description not in seen["tool_descriptions_seen"].get(name, {}).get("text", ""):
            yield f"the description of {name} is cut"
    if not all(whole(block, seen["tool_result_seen"]["text"]) for block in blocks):
        yield "the result is cut"


def main():
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        bundles = {"sample": ([], "delivery/courier-sla")}
        bundles["200 areas"] = (["--bundle", str(many_areas(Path(scratch)))], "team-007/parcels")
        for label, (arguments, page) in bundles.items():
            calls = {
                "discover_concepts": {"query": "late parcel"},
                "knowledge_table": {},
                "knowledge_read": {"path": page},
            }
            for client in ("claude", "codex"):
                for tool, values in calls.items():
                    found = list(faults(client, arguments, tool, values))
                    failed |= bool(found)
                    print(f"{client:7}{label:11}{tool:19}{'; '.join(found) or 'ok'}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
