import os

import pytest

from clients import backend_for, write_files
from ontology import limits
from ontology.errors import Failure
from ontology.retrieval.search import Question
from ontology.sources import directory

posix = pytest.mark.skipif(os.name != "posix", reason="needs symlinks and FIFOs")


def ids(backend):
    return [node["id"] for node in backend.nodes()]


def problems(backend):
    return "\n".join(backend.refresh()["problems"])


def test_hidden_folders_dependencies_and_environments_are_skipped_except_as_the_root(tmp_path):
    names = ["a.md", ".git/b.md", "node_modules/c.md", "env/pyvenv.cfg", "env/lib/d.md", "._a.md", "e.txt"]
    root = write_files(tmp_path / ".okf", dict.fromkeys(names, "x"))
    assert ids(backend_for(root)) == ["a"]


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("drafts", "a/x a/y.old"),
        ("drafts/", "a/x a/y.old"),
        ("/drafts", "a/drafts/z a/x a/y.old"),
        ("drafts/**", "a/drafts/z a/x a/y.old"),
        ("*.old.md", "a/drafts/z a/x drafts/w"),
        ("**/[wz].md", "a/x a/y.old"),
        ("a\\x.md", "a/drafts/z a/y.old drafts/w"),
    ],
)
def test_exclude_takes_globs_as_gitignore_does(served, glob, left):
    files = dict.fromkeys(["a/x.md", "a/y.old.md", "a/drafts/z.md", "drafts/w.md"], "x")
    assert ids(served(files, exclude=(glob,))) == left.split()


@posix
def test_links_inside_are_followed_without_loops_or_doubles(tmp_path):
    write_files(tmp_path, {"real/a.md": "a", ".store/b.md": "b", ".env": "secret"})
    for link, target in {
        "alias": "real",
        "real/up": "..",
        "twin.md": "real/a.md",
        "shown": ".store",
        "leak.md": ".env",
    }.items():
        (tmp_path / link).symlink_to(target)
    (tmp_path / "loop.md").symlink_to("loop.md")
    assert ids(backend_for(tmp_path)) == ["real/a", "shown/b"]


@posix
def test_a_link_that_leaves_is_reported_and_followed_only_when_asked(tmp_path):
    write_files(tmp_path, {"kb/a.md": "[q](out/q.sql)", "kb-outside/b.md": "b", "kb-outside/q.sql": "q"})
    (tmp_path / "kb/out").symlink_to(tmp_path / "kb-outside")
    backend = backend_for(tmp_path / "kb")
    assert ids(backend) == ["a"]
    assert "out:1: passed over: this link leaves the bundle" in problems(backend)
    with pytest.raises(Failure):
        backend.read("out/q.sql")
    assert ids(backend_for(tmp_path / "kb", follow_links=True)) == ["a", "out/b"]


@posix
def test_a_fifo_is_reported_and_a_name_that_is_not_utf8_is_served(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    write_files(tmp_path, {os.fsdecode(b"caf\xe9.md"): "x"})
    backend = backend_for(tmp_path)
    assert ids(backend) == ["café"]
    assert "pipe.md:1: passed over: it is not a regular file" in problems(backend)


def test_an_unreadable_file_is_reported_and_served_once_it_can_be_read(served, monkeypatch):
    backend = served({"a.md": "a", "b.md": "b"})
    read = directory.read_file

    def refuse(path, *most):  # permissions do not stop root, as whom CI runs
        if path.endswith("b.md"):
            raise PermissionError(13, "Permission denied")
        return read(path, *most)

    with monkeypatch.context() as patch:
        patch.setattr(directory, "read_file", refuse)
        assert "b.md:1: passed over: Permission denied" in problems(backend)
        assert ids(backend) == ["a"]
    assert ids(backend) == ["a", "b"]


def test_each_limit_is_refused_by_name_while_the_rest_is_served(served):
    bomb = "a: &a [x, x]\n" + "".join(f"k{n}: &a [*a, *a, *a, *a]\n" for n in range(40))
    backend = served(
        {
            "big.md": b"x" * (limits.FILE_BYTES + 1),
            "front.md": "---\na: " + "x" * limits.FRONTMATTER_BYTES + "\n---\notter",
            "deep.md": "---\na: " + "[" * 500 + "]" * 500 + "\n---\notter",
            "bomb.md": f"---\n{bomb}---\notter",
        }
    )
    report = problems(backend)
    assert [words for words in ("20 MB", "1 MB", "100", "alias") if words not in report] == []
    assert len(backend.search(Question("otter", 5))["results"]) == 3
    with pytest.raises(Failure, match="10,000 characters"):
        backend.search(Question("x" * 10_001, 5))


def test_files_beyond_the_limit_are_refused_by_name(served, monkeypatch):
    monkeypatch.setattr(limits, "FILES", 3)
    backend = served({f"{folder}/{n}.md": "x" for folder in "abc" for n in range(2)})
    assert ids(backend) == ["a/0", "a/1", "b/0"]
    assert "limit of 3 files" in problems(backend)
