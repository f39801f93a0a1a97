"""The files that a conversion writes, and those that it leaves alone."""

import hashlib
import json

import pytest

from ontology.errors import Failure, UsageError
from ontology.service import convert as command


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(tmp_path, out):
    """Converts a spec with one GET for each keyword: its resource, and its summary."""

    def run(**summaries):
        paths = {
            f"/{name}": {"get": {"operationId": "read", "summary": text}} for name, text in summaries.items()
        }
        (tmp_path / "spec.json").write_text(json.dumps({"openapi": "3.0.0", "paths": paths}))
        return command.convert(str(tmp_path / "spec.json"), str(out))

    return run


def test_a_second_run_updates_and_removes_what_it_generated(run, out):
    assert "2 operations in 2 folders" in run(cats="List cats", dogs="List dogs")
    assert "5 unchanged" in run(cats="List cats", dogs="List dogs")
    assert "2 removed" in run(cats="Find cats")
    assert "Find cats" in (out / "cats/read.md").read_text()
    assert not (out / "dogs").exists()


def test_what_a_person_wrote_or_edited_is_never_overwritten_or_deleted(run, out):
    out.mkdir()
    (out / "index.md").write_text("mine")
    run(cats="List cats", dogs="List dogs")
    mine = ["cats/read.md", "dogs/read.md", "dogs/notes.md"]
    for name in mine:
        (out / name).write_text("mine")
    for _ in range(2):
        report = run(cats="Find cats")
        assert all((out / name).read_text() == "mine" for name in [*mine, "index.md"])
        assert "cats/read.md" in report and "dogs/read.md" in report


def test_a_change_of_line_ends_is_not_an_edit(run, out):
    run(cats="List cats")
    page = out / "cats/read.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    run(cats="Find cats")
    assert "Find cats" in page.read_text()


def test_without_its_manifest_it_claims_only_identical_files(run, out):
    run(cats="List cats", dogs="List dogs")
    (out / command.MANIFEST).write_text("[")
    run(cats="List cats", dogs="Find dogs")
    run(cats="Find cats", dogs="Find dogs")
    assert "Find cats" in (out / "cats/read.md").read_text()
    assert "List dogs" in (out / "dogs/read.md").read_text()


def test_nothing_outside_the_folder_is_touched(run, out, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.md").write_text("mine")
    out.mkdir()
    try:
        (out / "cats").symlink_to(outside, target_is_directory=True)
    except OSError:
        pytest.skip("symlinks need a privilege here")
    claims = dict.fromkeys(["../outside/a.md", "cats/a.md"], hashlib.sha256(b"mine").hexdigest())
    (out / command.MANIFEST).write_text(json.dumps({"files": claims}))
    run(cats="List cats")
    assert [path.name for path in outside.iterdir()] == ["a.md"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ['{"swagger": "2.0", "paths": {"/a": {"get": {}}}}', "swagger: 2.0\r\npaths:\r\n  /a: {get: {}}\r\n"],
)
def test_a_spec_is_read_as_it_was_saved(tmp_path, out, text, encoding):
    (tmp_path / "spec").write_bytes(text.encode(encoding))
    assert "1 operation in 1 folder" in command.convert(str(tmp_path / "spec"), str(out))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no `openapi`"),
        ('{"openapi": ', "not valid JSON"),
        ("a: [1\nb: 2", "not valid YAML"),
        ("swagger: '1.2'", "not supported"),
        ("openapi: 3.1.0", "no operations"),
        ("x" * 201, "over the limit"),
    ],
)
def test_a_bad_spec_is_refused_by_name_and_writes_nothing(tmp_path, out, monkeypatch, text, cause):
    monkeypatch.setattr(command, "SPEC_BYTES", 200)
    (tmp_path / "spec").write_text(text)
    with pytest.raises(Failure, match=cause):
        command.convert(str(tmp_path / "spec"), str(out))
    assert not out.exists()


def test_wrong_paths_are_usage_errors(run, out, tmp_path):
    with pytest.raises(UsageError, match="cannot be read"):
        command.convert(str(tmp_path / "absent.yaml"), str(out))
    out.write_text("")
    with pytest.raises(UsageError, match="is a file"):
        run(cats="List cats")
