import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from clients import SAMPLE, PipeClient, backend_for, cli, write_files
from ontology import concept
from ontology.errors import Unavailable
from ontology.retrieval.search import Question

WORDS = "otter otters running runs heron walrus blue-green cache caches Rechnung 数据库 the".split()


def everything(backend):
    queries = [*WORDS, "runing", "ottre heron", '"heron walrus"', "Rechnungen ü"]
    found = [backend.search(Question(query, 50)) for query in queries]
    areas = backend.areas()
    tables = [backend.table(region["fetch"]) for region in areas["regions"]]
    return found, areas, tables, [backend.read(node["fetch"]) for node in backend.nodes()]


def indexes():
    return list(Path(os.environ["KNOWLEDGE_CACHE_DIR"]).glob("indexes/*/*"))


@pytest.fixture
def parsed(monkeypatch):
    paths, parse = [], concept.parse
    monkeypatch.setattr(concept, "parse", lambda path, text: paths.append(path) or parse(path, text))
    return paths


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_edits_equals_a_fresh_build(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("ontology.sources.library._STORE_AT", [0.05, 0.5, 100][seed % 3])
    chance, root = random.Random(seed), tmp_path / "kb"

    def name():
        return (
            chance.choice(["", "a/", "a/b/", "c/"])
            + chance.choice(["p", "q", "r", "index"])
            + chance.choice([".md", ".md", ".mdx"])
        )

    def text():
        keys = chance.sample(
            ["type: Note", "status: deprecated", "parent: p", "title: " + chance.choice(WORDS), "x: a: b"], 2
        )
        return "---\n{}\n---\n[[q]] {}".format(
            "\n".join(keys), " ".join(chance.choices(WORDS, k=chance.randrange(9)))
        )

    backend = backend_for(write_files(root, {name(): text() for _ in range(8)}))
    for step in range(14):
        files = sorted(root.rglob("*.md*"))
        action = (
            chance.choice(["write", "write", "edit", "delete", "rename", "restart"]) if files else "write"
        )
        if action in ("write", "edit"):
            write_files(root, {name() if action == "write" else chance.choice(files): text()})
        elif action == "restart":
            backend = backend_for(root)
        else:
            victim = chance.choice(files)
            data = victim.read_bytes()
            victim.unlink()
            write_files(root, {name(): data} if action == "rename" else {})
        assert everything(backend) == everything(backend_for(root, cache_dir=str(tmp_path / f"fresh-{step}")))


def test_an_edit_of_the_same_size_and_time_is_seen_and_only_it_is_parsed(served, tmp_path, parsed):
    backend = served({f"{n}.md": "otter" for n in range(50)})
    backend.areas()
    before = os.stat(tmp_path / "7.md")
    write_files(tmp_path, {"7.md": "heron"})
    os.utime(tmp_path / "7.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    parsed.clear()
    assert backend.read("7") == ["heron"]
    assert parsed == ["7.md"]


def test_a_warm_start_parses_only_what_changed_meanwhile(served, tmp_path, parsed):
    served({f"{n}.md": "otter" for n in range(50)}).areas()
    write_files(tmp_path, {"new.md": "heron"})
    parsed.clear()
    assert backend_for(tmp_path).search(Question("heron", 5))["results"][0]["id"] == "new"
    assert parsed == ["new.md"]


def test_refresh_counts_the_changes(served, tmp_path):
    backend = served({"a.md": "1", "b.md": "2", "c.md": "3"})
    first = backend.refresh()
    write_files(tmp_path, {"a.md": "4", "d.md": "5", "e.md": "6"})
    (tmp_path / "b.md").unlink()
    backend.areas()  # the changes are seen, and must still be counted
    report = backend.refresh()
    assert [report[key] for key in ("concepts", "added", "changed", "removed", "problems")] == [
        4,
        2,
        1,
        1,
        [],
    ]
    assert first["revision"] != report["revision"] == backend.refresh()["revision"]


def test_a_damaged_index_still_gives_right_answers():
    expected = everything(backend_for(SAMPLE))
    chance = random.Random(1)
    for damage in range(24):
        (path,) = indexes()
        data = bytearray(path.read_bytes())
        at = chance.randrange(len(data))
        data[at : at + 40] = chance.randbytes(40)
        path.write_bytes([data, data, data, data[:at], b"", data[-100:]][damage % 6])
        backend = backend_for(SAMPLE)
        assert everything(backend) == expected
        path.unlink(missing_ok=True)
        backend_for(SAMPLE).areas()


def test_an_index_that_is_emptied_under_a_server_is_built_again():
    backend = backend_for(SAMPLE)
    backend.areas()
    indexes()[0].write_bytes(b"")
    assert backend.search(Question("voucher", 1))["results"]


def test_an_index_of_another_version_is_built_again_and_replaced(served, monkeypatch, parsed):
    served({"a.md": "1"}).areas()
    monkeypatch.setattr("ontology.sources.cache.FORMAT", 99)
    served({}).areas()
    assert parsed == ["a.md", "a.md"]
    assert len(indexes()) == 1


def test_a_cache_that_cannot_be_written_does_not_stop_a_search(tmp_path):
    blocked = {"KNOWLEDGE_CACHE_DIR": str(write_files(tmp_path, {"file": ""}) / "file" / "cache")}
    done = cli("search", "voucher", env=blocked)
    assert (done.returncode, "Courier SLA" in done.stdout, "cannot be stored" in done.stderr) == (
        0,
        True,
        True,
    )
    assert cli("index", env=blocked).returncode == 1


def test_a_full_disk_leaves_no_half_written_file(served, monkeypatch):
    def fill(file, *arguments):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("ontology.sources.shelf.write", fill)
    assert served({"a.md": "otter"}).read("a") == ["otter"]
    assert indexes() == []


def test_indexes_that_go_unused_are_removed(tmp_path):
    backend_for(write_files(tmp_path / "old", {"a.md": "1"})).areas()
    (old,) = indexes()
    os.utime(old.parent, (0, time.time() - 40 * 86400))
    backend_for(write_files(tmp_path / "new", {"a.md": "1"})).areas()
    assert len(indexes()) == 1
    assert not old.parent.exists()


def test_eight_servers_starting_together_agree():
    def first_hits(_):
        with PipeClient() as client:
            return client.search("late parcel")

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(first_hits, range(8)))
    assert answers == [backend_for(SAMPLE).search(Question("late parcel", 5))] * 8


def test_a_folder_that_is_removed_and_put_back(tmp_path):
    backend = backend_for(write_files(tmp_path / "kb", {"a.md": "otter"}))
    backend.areas()
    shutil.rmtree(tmp_path / "kb")
    with pytest.raises(Unavailable, match="is gone"):
        backend.read("a")
    write_files(tmp_path / "kb", {"a.md": "heron"})
    assert backend.read("a") == ["heron"]
