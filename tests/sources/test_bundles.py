import os
import shutil
import subprocess

import pytest

from clients import PipeClient, backend_for, cli, write_files
from ontology.sources import bundles
from ontology.sources.sketch import sketch
from ontology.sources.source import Source


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit(folder, files):
    git(write_files(folder, files), "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "change")


def test_a_relative_bundle_is_looked_for_up_to_the_repositorys_root(tmp_path, monkeypatch):
    write_files(
        tmp_path, {"above/a.md": "", "repo/.git/HEAD": "", "repo/docs/a.md": "", "repo/src/deep/x": ""}
    )
    monkeypatch.chdir(tmp_path / "repo/src/deep")
    assert bundles.locate("docs") == str(tmp_path / "repo/docs")
    assert cli("table", "--bundle", "above").returncode == 2


def test_a_drive_letter_is_neither_a_name_nor_a_url():
    assert bundles.named(r"C:\docs") == ("", r"C:\docs")
    assert bundles.named(r"docs=C:\a=b") == ("docs", r"C:\a=b")
    assert "does not exist" in cli("table", "--bundle", r"C:\nowhere").stderr


@pytest.mark.parametrize(
    "sources", [["missing"], ["https://example.com/x"], [".", "."], ["a=.", "a=."], ["bad.zip"]]
)
def test_a_wrong_source_is_an_error_and_never_the_sample(sources):
    write_files(".", {"bad.zip": "not a zip"})
    done = cli("table", *(f"--bundle={source}" for source in sources))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_the_samples_have_names():
    assert len(backend_for("sample/petstore-api").nodes()) == 29
    assert backend_for("sample/okf-sample").node("delivery/courier-sla")["name"] == "Courier SLA"


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_served(tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "kb", kind, write_files(tmp_path / "files", {"a/b.md": "otter"}))
    assert backend_for(archive).read("a/b") == ["otter"]


def test_a_git_source_is_pulled_by_refresh_and_outlives_its_remote(tmp_path):
    remote = tmp_path / "remote"
    commit(remote, {"docs/a.md": "otter"})
    with PipeClient("--bundle", f"git+{remote.as_uri()}#main:docs") as client:
        assert client.ids("otter") == ["a"]
        commit(remote, {"docs/b.md": "heron"})
        client.text("refresh_index")
        assert client.ids("heron") == ["b"]
        shutil.rmtree(remote)
        assert "last good copy" in client.text("refresh_index")
        found = client.search("heron")
        assert (found["results"][0]["id"], "last good copy" in found["note"]) == ("b", True)


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
def test_a_link_never_leaves_a_git_source(tmp_path):
    write_files(tmp_path, {"secret.md": "secret", "remote/a.md": "a"})
    (tmp_path / "remote/leak.md").symlink_to(tmp_path / "secret.md")
    commit(tmp_path / "remote", {})
    backend = backend_for(f"git+{(tmp_path / 'remote').as_uri()}", follow_links=True)
    assert [node["id"] for node in backend.nodes()] == ["a"]


def test_branches_switched_under_a_server_show_at_once(tmp_path):
    commit(tmp_path, {"a.md": "otter"})
    git(tmp_path, "checkout", "-qb", "other")
    commit(tmp_path, {"a.md": "heron", "b.md": "otter"})
    with PipeClient("--bundle", tmp_path) as client:
        for branch, expected in [("main", ["a"]), ("other", ["b"])] * 3:
            git(tmp_path, "checkout", "-q", branch)
            assert client.ids("otter") == expected


def test_a_first_opening_is_sketched_from_folder_names_and_index_lines(tmp_path):
    write_files(
        tmp_path,
        {
            "w/index.md": "* [a](a/) - parcels",
            "w/a/x.md": "",
            "w/b/y.md": "",
            "w/images/i.png": "",
            "w/.git/z": "",
        },
    )
    areas = sketch({"": Source(str(tmp_path))}, ())
    assert areas["partial"]
    assert [(each["id"], each["use_when"]) for each in areas["regions"]] == [("a", "parcels"), ("b", "")]
