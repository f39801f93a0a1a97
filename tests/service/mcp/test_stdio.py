import json
import os
import signal
import sys

import pytest

from clients import ROOT, PipeClient, cli, write_files

# Runs the server with indexing held up until the file `go` exists, as a very large bundle would hold it up.
HELD = f"""
import os, sys, time
sys.path.insert(0, {ROOT!r})
from ontology.sources import update
from ontology.service.cli import main
advance = update.advance
def held(*arguments):
    while not os.path.exists("go"):
        time.sleep(0.01)
    return advance(*arguments)
update.advance = held
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"not json", -32700),
        (b'{"jsonrpc":"2.0","id":NaN,"method":"ping"}', -32700),
        (b'"\xff"', -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b'{"id":1,"method":"ping"}', -32600),
        (b'{"jsonrpc":"2.0","id":{},"method":"ping"}', -32600),
        (b'{"jsonrpc":"2.0","id":1,"method":[]}', -32600),
        (b'{"jsonrpc":"2.0","id":1,"method":"ping","params":[1]}', -32602),
        (b'"' + b"x" * 9_000_000 + b'"', -32600),
    ],
    ids=range(10),
)
def test_a_bad_line_gets_its_error_and_the_loop_goes_on(line, code):
    with PipeClient() as client:
        client.write(b"\r\n" + line + b"\r\n")
        assert client.receive()["error"]["code"] == code
        assert client.result("ping") == {}
    assert client.others == []


def test_piped_requests_are_answered_in_order_before_the_end():
    calls = [("tools/call", {"name": "knowledge_table"}), ("ping", {}), ("resources/list", {})]
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": n, "method": m, "params": p}) for n, (m, p) in enumerate(calls)
    ]
    done = cli(stdin="\ufeff" + "\n".join(lines))
    assert sorted(json.loads(line)["id"] for line in done.stdout.splitlines()) == [0, 1, 2]
    assert (done.returncode, done.stderr) == (0, "")


def test_text_is_utf8_whatever_the_locale(tmp_path):
    hostile = {"LC_ALL": "C", "PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with PipeClient("--bundle", write_files(tmp_path, {"数据.md": "备份 🚀"}), env=hostile) as client:
        request = {"name": "discover_concepts", "arguments": {"query": "备份"}}
        message = {"jsonrpc": "2.0", "id": "é", "method": "tools/call", "params": request}
        client.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
        hit = json.loads(client.reply("é")["result"]["content"][0]["text"])["results"][0]
    assert (hit["id"], hit["passage"]) == ("数据", "备份 🚀")


def test_an_early_search_waits_for_the_whole_index_while_the_opening_does_not(tmp_path):
    write_files(tmp_path, {"a/x.md": "otter", "b/y.md": "otter"})
    with PipeClient("--bundle", tmp_path, command=[sys.executable, "-c", HELD]) as client:
        assert "/v1/regions/b" in client.opening["instructions"]
        assert "partial" in client.opening["instructions"]
        search = {"name": "discover_concepts", "arguments": {"query": "otter"}}
        waiting = client.send("tools/call", **search, _meta={"progressToken": "p"})
        cancelled = client.send("tools/call", **search)
        assert client.receive()["params"]["progressToken"] == "p"
        client.notify("notifications/cancelled", requestId=cancelled)
        assert client.result("ping") == {}
        write_files(".", {"go": ""})
        assert len(json.loads(client.reply(waiting)["result"]["content"][0]["text"])["results"]) == 2
    assert [each for each in client.others if "id" in each] == []


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_no_traceback(number):
    with PipeClient() as client:
        client.process.send_signal(number)
        assert client.process.wait() == 128 + number
    assert client.stderr() == ""


def test_a_client_that_stops_reading_gives_no_traceback():
    client = PipeClient()
    client.process.stdout.close()
    client.send("tools/call", name="knowledge_table")
    assert (client.process.wait(), client.stderr()) == (0, "")


def test_an_opening_from_stored_areas_claims_no_absence(tmp_path):
    write_files(tmp_path, {"index.md": "* [a](a/) - ants", "a/x.md": "X"})
    assert "does not cover it" in cli("table", "--bundle", tmp_path).stdout
    write_files(tmp_path, {"b/y.md": "Y"})
    with PipeClient("--bundle", tmp_path, command=[sys.executable, "-c", HELD]) as client:
        assert "/v1/regions/a  ants" in client.opening["instructions"]
        assert "does not cover it" not in client.opening["instructions"]
