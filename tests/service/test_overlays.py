"""Overlays on a real bundle and a real store: sharing it, killing its writers, and its format."""

import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from clients import ROOT, SAMPLE, PipeClient, backend_for, cli, write_files
from ontology.errors import Failure, NotFound, Unavailable

SLA = "/v1/nodes/delivery/courier-sla/body"
DAY = 86_400
KILLS = int(os.environ.get("FINGERPOST_KILLS", "6"))

# What the first release wrote. Never edit this: every later release must open it.
VERSION_1 = """
CREATE TABLE overlays (id TEXT PRIMARY KEY, ends_at REAL NOT NULL, record TEXT NOT NULL);
CREATE INDEX overlays_by_end ON overlays (ends_at);
PRAGMA user_version = 1;
INSERT INTO overlays VALUES ('ov-0123456789ab', 1800086400, '{
  "id": "ov-0123456789ab", "question": "Late?", "by": {"kind": "agent", "name": "mcp"}, "state": "open",
  "at": "2027-01-15T08:00:00Z", "touched_at": "2027-01-15T08:00:00Z", "closed_at": null,
  "members": [{"address": "/v1/regions/delivery", "why": "parcels"}],
  "trail": [{"op": "add", "address": "/v1/regions/delivery", "why": "parcels",
             "by": {"kind": "agent", "name": "mcp"}, "at": "2027-01-15T08:00:00Z"}],
  "outcome": null, "used": []}');
"""

# Creates overlays and changes them, and prints each write once it has been acknowledged.
WRITER = """
import json, os, sys
from ontology.service.local import LocalBackend
from ontology.service.logs import Log
from ontology.service.settings import load_settings

settings = load_settings({"overlays": sys.argv[1]}, os.environ)[0]
call = LocalBackend(settings, Log(settings)).overlay
member = {"address": "/v1/nodes/log/body", "why": "w" * 900}

def acknowledged(overlay):
    os.write(1, json.dumps([overlay["id"], len(overlay["trail"])]).encode() + b"\\n")
    return "/overlays/" + overlay["id"]

for _ in range(int(sys.argv[2])):
    own = acknowledged(call("POST", "/overlays", {"question": "Q", "members": [member]}))
    for op in ("add", "remove"):
        acknowledged(call("PATCH", sys.argv[4] or own, {op: sys.argv[3], "why": "w" * 900}))
"""


def create(backend, *addresses):
    members = [{"address": each, "why": "it fits"} for each in addresses]
    return backend.overlay("POST", "/overlays", {"question": "Late?", "members": members})


def listed(backend, state):
    return [each["id"] for each in backend.overlay("GET", f"/overlays?state={state}")["overlays"]]


def writer(folder, rounds, address=SLA, shared_path=""):
    command = [sys.executable, "-c", WRITER, str(folder), str(rounds), address, shared_path]
    return subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "PYTHONPATH": ROOT})


def database(folder):
    return closing(sqlite3.connect(folder / "overlays.sqlite3"))


@pytest.fixture
def backend(tmp_path):
    return backend_for(overlays=str(tmp_path))


def test_the_tool_and_its_flow_appear_only_where_overlays_are_on(tmp_path):
    with PipeClient() as client:
        assert "knowledge_overlay" not in [*client.tools(), *client.opening["instructions"].split()]
    with PipeClient("--actor", "ann", env={"ONTOLOGY_OVERLAYS": str(tmp_path / "new")}) as client:
        assert "knowledge_overlay" in client.tools() and "knowledge_overlay" in client.opening["instructions"]
        assert not (tmp_path / "new").exists()
        members = [{"address": "/v1/regions/returns", "why": "refunds"}]
        made = client.text("knowledge_overlay", op="create", question="Late?", members=members)
        overlay_id = re.match(r"Overlay (\S+) \(open\), by ann", made)[1]
        assert SLA in client.text("knowledge_overlay", op="add", id=overlay_id, address=SLA, why="late")
        closed = client.text("knowledge_overlay", op="close", id=overlay_id, outcome="answered", used=[SLA])
        assert f"Used: {SLA} (member)" in closed
        assert client.call("knowledge_overlay", op="get", id="a/b?c")["isError"]


def test_a_member_gives_one_level_of_rows(backend):
    area, section = create(backend, "/v1/regions/delivery", SLA + "#late-parcels")["sections"]
    assert area["rows"] == backend.area("delivery")["entries"]
    assert [row["fetch"] for row in section["rows"]] == [SLA + "#late-parcels"]
    for wrong in (SLA + "#nowhere", "/v1/nodes/delivery/body", "/v1/regions/nowhere"):
        with pytest.raises(Failure) as refused:
            create(backend, wrong)
        assert refused.value.status == 422


def test_a_member_whose_file_has_gone_is_shown_as_gone_and_can_be_removed(tmp_path):
    bundle = write_files(tmp_path / "kb", {"a/one.md": "# One\n", "a/two.md": "# Two\n"})
    backend = backend_for(bundle, overlays=str(tmp_path / "kb-overlays"))
    path = "/overlays/" + create(backend, "/v1/nodes/a/one/body", "/v1/nodes/a/two/body")["id"]
    (bundle / "a/one.md").unlink()
    assert [each.get("gone") for each in backend.overlay("GET", path)["sections"]] == [True, None]
    assert backend.overlay("PATCH", path, {"remove": "/v1/nodes/a/one/body", "why": "gone"})["rows"] == 1


def test_age_is_judged_when_someone_looks(backend, monkeypatch, tmp_path):
    left, closed = (create(backend, SLA)["id"] for _ in range(2))
    backend.overlay("POST", f"/overlays/{closed}/close", {"outcome": "not_found"})
    now = time.time()
    assert (listed(backend, "open"), listed(backend, "closed")) == ([left], [closed])
    monkeypatch.setattr(time, "time", lambda: now + DAY + 5)
    assert (listed(backend, "open"), listed(backend, "abandoned")) == ([], [left])
    with pytest.raises(Failure, match="abandoned"):
        backend.overlay("PATCH", f"/overlays/{left}", {"remove": SLA, "why": "late"})
    monkeypatch.setattr(time, "time", lambda: now + 30 * DAY + 5)
    assert listed(backend, "all") == [left]
    with pytest.raises(NotFound):
        backend.overlay("GET", f"/overlays/{closed}")
    create(backend, SLA)
    with database(tmp_path) as connection:
        assert connection.execute("SELECT count(*) FROM overlays").fetchone() == (2,)


def test_the_store_may_not_be_inside_the_bundle():
    ended = cli("table", "--bundle", SAMPLE, env={"ONTOLOGY_OVERLAYS": str(SAMPLE / "delivery" / "store")})
    assert (ended.returncode, "inside the bundle" in ended.stderr) == (2, True)


def test_a_version_1_store_opens(backend, tmp_path, monkeypatch):
    with database(tmp_path) as connection:
        connection.executescript(VERSION_1)
    monkeypatch.setattr(time, "time", lambda: 1_800_000_060)
    changed = backend.overlay("PATCH", "/overlays/ov-0123456789ab", {"add": SLA, "why": "late"})
    assert (changed["question"], len(changed["trail"]), len(changed["sections"])) == ("Late?", 2, 2)


def test_a_store_that_calls_itself_version_1_has_that_schema(backend, tmp_path):
    create(backend, SLA)
    with database(tmp_path) as ours, closing(sqlite3.connect(":memory:")) as pinned:
        pinned.executescript(VERSION_1)
        for query in ("SELECT sql FROM sqlite_master", "PRAGMA user_version"):
            assert ours.execute(query).fetchall() == pinned.execute(query).fetchall()
        records = [
            json.loads(each.execute("SELECT record FROM overlays").fetchone()[0]) for each in (ours, pinned)
        ]
        assert list(records[0]) == list(records[1])


@pytest.mark.parametrize("newer", [True, False])
def test_a_newer_or_damaged_store_is_refused_by_name_and_left_untouched(backend, tmp_path, newer):
    with database(tmp_path) as connection:
        connection.executescript("CREATE TABLE other (x); PRAGMA user_version = 2")
    file = tmp_path / "overlays.sqlite3"
    before = file.read_bytes() if newer else b"not a database" * 100
    file.write_bytes(before)
    for attempt in (lambda: create(backend, SLA), lambda: listed(backend, "open")):
        with pytest.raises(
            Unavailable, match="format version 2" if newer else "overlays.sqlite3 cannot be used"
        ):
            attempt()
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (before, [file])


def test_processes_that_start_together_share_one_new_store(backend, tmp_path):
    writers = [writer(tmp_path, 3) for _ in range(4)]
    assert [len(each.communicate()[0].splitlines()) for each in writers] == [9] * 4
    assert len(listed(backend, "open")) == 12


def test_processes_that_change_one_overlay_lose_none_of_each_others_changes(backend, tmp_path):
    path = "/overlays/" + create(backend, SLA)["id"]
    writers = [writer(tmp_path, 10, f"/v1/regions/{area}", path) for area in ("api", "metrics", "returns")]
    assert [len(each.communicate()[0].splitlines()) for each in writers] == [30] * 3
    assert len(backend.overlay("GET", path)["trail"]) == 1 + 3 * 10 * 2


def test_killed_writers_lose_no_acknowledged_write(backend, tmp_path):
    """Set FINGERPOST_KILLS for a longer run."""
    chance, acknowledged, mid_write = random.Random(1), {}, 0
    for _ in range(KILLS):
        process = writer(tmp_path, 10_000)
        first = os.read(process.stdout.fileno(), 65536)
        assert first
        time.sleep(chance.uniform(0, 0.06))
        process.kill()
        acknowledged.update(map(json.loads, (first + process.communicate()[0]).splitlines()))
        mid_write += (tmp_path / "overlays.sqlite3-journal").exists()
    for overlay_id, steps in acknowledged.items():
        found = backend.overlay("GET", f"/overlays/{overlay_id}")
        assert len(found["trail"]) >= steps
        assert len(found["members"]) == (2 if len(found["trail"]) == 2 else 1)
    with database(tmp_path) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    print(
        f"{KILLS} kills, {mid_write} left a journal; all {sum(acknowledged.values())} acknowledged writes kept"
    )
