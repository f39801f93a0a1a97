import json
import os
import subprocess
import sys

import pytest

from clients import LAUNCHER, SAMPLE, PipeClient, cli, write_files
from ontology.service.cli.usage import CLIENTS


def on_a_terminal(*arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    process = subprocess.Popen(
        [sys.executable, LAUNCHER, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    os.write(ours, b"\x04")
    output = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError, match="Input/output"):
        while True:
            output += terminal.read(4096)
    assert process.wait() == 0
    return output.decode()


def test_the_commands_print_what_the_tools_return():
    with PipeClient() as client:
        assert json.loads(cli("search", "late", "parcel", "--json").stdout) == client.search("late parcel")
        assert cli("table").stdout == client.text("knowledge_table") + "\n"
    assert cli("read", "delivery/courier-sla").stdout.startswith(
        (SAMPLE / "delivery/courier-sla.md").read_text("utf-8")
    )


def test_options_work_on_either_side_of_the_command():
    before = cli("--bundle", SAMPLE, "--top-k", "1", "--json", "search", "table")
    assert before.stdout == cli("search", "table", "--json", "--top-k=1", "--bundle", SAMPLE).stdout
    assert len(json.loads(before.stdout)["results"]) == 1


def test_explain_shows_votes_and_shares():
    printed = cli("search", "courier sla", "--explain", "--top-k", "1").stdout
    assert "bm25f #1, jaccard #1, levenshtein #1" in printed
    assert "words: sla " in printed


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["frobnicate"], 2),
        (["search"], 2),
        (["search", "x", "--where", "status"], 2),
        (["search", "x", "--top-k", "0"], 2),
        (["--bundle", "missing"], 2),
        (["lint", "--api", "http://127.0.0.1:1"], 2),
        (["eval", "missing.jsonl"], 2),
        (["read", "no/such"], 1),
        (["search", "x", "--area", "nowhere"], 1),
    ],
)
def test_an_error_is_one_line_on_stderr(arguments, status):
    done = cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)


def test_a_terminal_gets_colour_progress_and_a_hint_and_a_pipe_does_not(tmp_path):
    write_files(tmp_path, {f"{n}.md": "otter \x1b[2J" for n in range(300)})
    assert "Indexing 200 of 300" in on_a_terminal("index", "--bundle", tmp_path)
    shown = on_a_terminal("search", "otter", "--bundle", tmp_path)
    assert "\x1b[1m" in shown
    assert "\x1b[2J" not in shown
    assert "waiting for an MCP client" in on_a_terminal()
    assert "\x1b" not in cli("search", "voucher").stdout


def test_a_closed_pipe_gives_no_traceback():
    process = subprocess.Popen(
        [sys.executable, LAUNCHER, "table"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("client", CLIENTS)
def test_each_config_block_starts_the_server_from_another_folder(tmp_path, client):
    write_files(tmp_path, {"our 'döcs' 🚀/a.md": "otter", "our 'döcs' 🚀/b.md": "otter"})
    printed = cli("config", client, "--bundle", "our 'döcs' 🚀", "--exclude", "b.md", cwd=tmp_path).stdout
    if client == "codex":
        server = pytest.importorskip("tomllib").loads(printed)["mcp_servers"]["fingerpost"]
    else:
        server = json.loads(printed)["mcpServers"]["fingerpost"]
    with PipeClient(*server["args"], command=[server["command"]]) as started:
        assert started.ids("otter") == ["a"]
