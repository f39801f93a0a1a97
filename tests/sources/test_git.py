import base64
import functools
import http.server
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from ontology.errors import Failure, Unavailable, UsageError
from ontology.sources import copies, git
from ontology.sources.git import GitSource
from ontology.sources.git_spec import parse

ROOT = Path(__file__).resolve().parents[2]
PRINT_PAGE = (
    "import sys; from ontology.sources.git import GitSource\n"
    "print(open(GitSource(*sys.argv[1:]).folder() + '/a.md').read() + sys.stdin.read())"
)
posix = pytest.mark.skipif(os.name == "nt", reason="needs sh and symlinks")


class Remote:
    def __init__(self, path):
        self.path, self.url, self.cache = path, path.as_uri(), path.parent / "cache"
        (path / "docs").mkdir(parents=True)
        self.git("init", "--initial-branch=trunk")
        (path / "docs" / "b.md").write_text("B")
        self.first = self.commit("one")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments]
        return subprocess.run(
            command, cwd=self.path, check=True, capture_output=True, text=True
        ).stdout.strip()

    def commit(self, text, *options):
        (self.path / "a.md").write_text(text)
        self.git("add", "-A")
        self.git("commit", "-m", text, *options)
        return self.git("rev-parse", "HEAD")

    def source(self, suffix="", url=None):
        return GitSource((url or self.url) + suffix, str(self.cache))

    def start(self, url=None):
        command = [sys.executable, "-c", PRINT_PAGE, url or self.url, str(self.cache)]
        return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def remote(tmp_path, monkeypatch):
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return Remote(tmp_path / "remote")


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    """Puts a shell script in the place of ssh."""
    monkeypatch.setenv("GIT_SSH_COMMAND", str(tmp_path / "ssh"))
    monkeypatch.setenv("GIT_SSH_VARIANT", "ssh")
    return functools.partial(script, tmp_path / "ssh")


@pytest.fixture
def host(remote):
    """The remote over HTTP on loopback, for the user ann with the password s3cret."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == "Basic " + base64.b64encode(b"ann:s3cret").decode():
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            return self.end_headers()

    remote.git("update-server-info")
    handler = functools.partial(Handler, directory=str(remote.path))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/.git"
        server.shutdown()


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def page(source):
    return Path(source.folder(), "a.md").read_text()


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("spec", "url", "ref", "subdir"),
    [
        ("https://host/r.git", "https://host/r.git", "", ""),
        ("https://host:8443/r.git:docs/kb/", "https://host:8443/r.git", "", "docs/kb"),
        ("https://u:p@ss@host/r#release/1.0:docs", "https://u:p@ss@host/r", "release/1.0", "docs"),
        ("https://host/r#:docs", "https://host/r", "", "docs"),
        ("https://host/r:docs#v1", "https://host/r", "v1", "docs"),
        ("ssh://git@[::1]:2222/r.git:docs", "ssh://git@[::1]:2222/r.git", "", "docs"),
        ("git@host:team/r.git", "git@host:team/r.git", "", ""),
        ("host:r.git:docs", "host:r.git", "", "docs"),
        ("file:///C:/kb/r:docs", "file:///C:/kb/r", "", "docs"),
        ("file://C:\\kb\\r", "file://C:\\kb\\r", "", ""),
        ("C:\\kb\\r:docs\\kb", "C:\\kb\\r", "", "docs/kb"),
    ],
)
def test_a_spec_is_taken_apart(spec, url, ref, subdir):
    parsed = parse(spec)
    assert (parsed.url, parsed.ref, parsed.subdir) == (url, ref, subdir)


def test_a_relative_path_is_made_absolute():
    assert parse("../r:docs").url == os.path.abspath("../r")


@pytest.mark.parametrize(
    "spec",
    [
        *("", "#main", "--upload-pack=x", "ext::sh -c x", "fd::3", "ftp://host/r", "https://host/r\nx"),
        *("ssh://-oProxyCommand=x/r", "ssh://-o@host/r", "host:-r", "https://host/r#--all"),
        *("https://host/r#+main", "https://host/r#a*", "https://host/r:../up", "https://host/r:a#b:c"),
        *("https://ann:s3cret/x@host/r", "https://ann:s3cret#x@host/r", "ann:s3cret@host:r"),
    ],
)
def test_a_bad_spec_is_refused_without_being_repeated(spec):
    with pytest.raises(UsageError) as caught:
        GitSource(spec, "unused")
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    "url", ["https://s3cret@host/r", "https://a:s3cret@host/r", "https://host/r?t=s3cret"]
)
def test_the_label_holds_no_credential(url):
    assert GitSource(url + "#v1:docs", "unused").label == "git+https://host/r#v1:docs"


def test_a_ref_may_be_a_branch_a_tag_or_a_commit(remote):
    remote.git("tag", "-a", "v1", "-m", "v1")
    remote.git("branch", "team/old")
    remote.commit("two")
    assert page(remote.source()) == "two"
    for ref in ("v1", "team/old", "refs/tags/v1", remote.first, remote.first[:8]):
        assert page(remote.source("#" + ref)) == "one"
    assert sorted(os.listdir(remote.source().folder())) == ["a.md", "docs"]
    assert os.listdir(remote.source("#v1:docs").folder()) == ["b.md"]


@pytest.mark.parametrize("suffix", ["#nowhere", "#abcdef12", "#" + "1" * 40, ":nowhere", ":a.md"])
def test_a_missing_ref_or_folder_is_named(remote, suffix):
    with pytest.raises(UsageError, match=f"no .*'{suffix[1:]}'"):
        remote.source(suffix).folder()


def test_only_fetch_pulls_and_it_follows_a_force_push(remote, monkeypatch):
    source = remote.source()
    old = Path(source.folder())
    remote.commit("rewritten", "--amend")
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "Popen")
        assert page(remote.source()) == "one"
    source.fetch()
    assert page(source) == "rewritten" and (old / "a.md").read_text() == "one"
    monkeypatch.setattr(copies, "GRACE_SECONDS", 0)
    source.fetch()
    assert page(source) == "rewritten" and len(os.listdir(old.parent)) == 3 and not old.exists()


def test_a_failed_fetch_keeps_the_last_good_copy(remote):
    source = remote.source(":docs")
    good = source.folder()
    remote.git("rm", "-r", "docs")
    remote.commit("two")
    with pytest.raises(Failure, match="no folder"):
        source.fetch()
    remote.path.rename(remote.path.with_name("gone"))
    with pytest.raises(Unavailable, match=r"\Acannot fetch .*\Z"):
        source.fetch()
    assert source.folder() == good and os.listdir(good) == ["b.md"]


def test_a_cache_that_takes_no_more_still_serves_its_copy_until_a_fetch_succeeds(remote):
    lock = Path(remote.source().folder()).with_name("lock")
    lock.unlink()
    lock.mkdir()  # cannot be opened for writing, even by root
    source = remote.source()
    remote.commit("two")
    away = remote.path.rename(remote.path.with_name("away"))
    with pytest.raises(Unavailable):
        source.fetch()
    assert page(source) == "one"
    away.rename(remote.path)
    source.fetch()
    assert page(source) == "two"


@posix
def test_a_linked_subdir_must_stay_inside(remote):
    (remote.path / "inside").symlink_to("docs")
    (remote.path / "outside").symlink_to(remote.path)
    remote.commit("two")
    assert os.listdir(remote.source(":inside").folder()) == ["b.md"]
    with pytest.raises(UsageError, match="leaves the repository"):
        remote.source(":outside/docs").folder()


@posix
def test_inherited_variables_hooks_and_filters_have_no_effect(remote, tmp_path, monkeypatch):
    (remote.path / ".gitattributes").write_text("*.md filter=mark\n")
    remote.commit("two")
    mark = script(tmp_path / "reference-transaction", f"touch {tmp_path}/marked")
    (tmp_path / "gitconfig").write_text(f'[core]\nhooksPath={tmp_path}\n[filter "mark"]\nsmudge={mark}\n')
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_TRACE"):
        monkeypatch.setenv(name, str(tmp_path / "marked"))
    assert page(remote.source()) == "two" and not (tmp_path / "marked").exists()


def test_a_password_reaches_the_server_and_no_file(remote, host, tmp_path):
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper=store --file {tmp_path.as_posix()}/saved\n")
    assert page(remote.source(url=f"http://ann:s3cret@{host}")) == "one"
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@posix
@pytest.mark.parametrize("user", ["", "wr0ng@", "ann:wr0ng@"])
def test_a_refused_login_neither_prompts_nor_shows_the_credential(remote, host, tmp_path, monkeypatch, user):
    monkeypatch.setenv("GIT_ASKPASS", str(script(tmp_path / "ask", f"touch {tmp_path}/asked")))
    with pytest.raises(Unavailable) as caught:
        remote.source(url=f"http://{user}{host}").folder()
    assert "wr0ng" not in str(caught.value) and not (tmp_path / "asked").exists()


@posix
@pytest.mark.parametrize("prefix", ["git@stand-in:", "ssh://git@stand-in:2222"])
def test_both_ssh_spellings_work_and_leave_our_streams_alone(remote, ssh, prefix):
    ssh('for last; do :; done; exec sh -c "$last"')
    assert remote.start(prefix + str(remote.path)).communicate(" unread")[0] == "one unread\n"


@posix
def test_a_time_out_ends_every_child(remote, ssh, tmp_path, monkeypatch):
    ssh(f"(sleep 1; touch {tmp_path}/survived) & wait")
    monkeypatch.setattr(git, "ASK_SECONDS", 0.3)
    with pytest.raises(Unavailable, match="timed out"):
        remote.source(url="stand-in:r").folder()
    time.sleep(1)
    assert not (tmp_path / "survived").exists()


@posix
def test_a_killed_fetch_neither_blocks_nor_litters_the_next(remote, ssh, tmp_path):
    url, waiting = f"stand-in:{remote.path}", tmp_path / "waiting"
    ssh(f"touch {waiting}; while [ -e {waiting} ]; do sleep 0.1; done")
    with remote.start(url) as process:
        eventually(waiting.exists)
        process.kill()
    try:
        (tmp_path / "ssh").unlink()
        ssh('for last; do :; done; exec sh -c "$last"')
        assert page(remote.source(url=url)) == "one" and not list(remote.cache.glob("copies/*/work-*"))
    finally:
        waiting.unlink()


def test_eight_processes_share_one_copy(remote):
    processes = [remote.start() for _ in range(8)]
    assert [process.communicate("")[0] for process in processes] == ["one\n"] * 8
    assert len(list(remote.cache.glob("copies/*/copy-*"))) == 1


def test_a_missing_git_is_named(remote, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="install it"):
        remote.source().folder()
