import io
import os
import stat
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from ontology import limits
from ontology.errors import UsageError
from ontology.sources import copies, unpack
from ontology.sources.archive import ArchiveSource

ROOT = Path(__file__).resolve().parents[2]
PRINT_FOLDER = (
    "import os, sys; from ontology.sources.archive import ArchiveSource\n"
    "folder = ArchiveSource(*sys.argv[1:]).folder(); print(len(os.listdir(folder)), folder)"
)


@pytest.fixture(params=["b.zip", "b.tar.gz", "b.tar"])
def archive(request, tmp_path):
    return tmp_path / request.param


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, text in files.items():
                packed.writestr(name, text)
    else:
        with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as packed:
            for name, text in files.items():
                add(packed, name, text)
    return source_of(path)


def add(packed, name, text="", kind=tarfile.REGTYPE, target=""):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = len(text), kind, target
    packed.addfile(member, io.BytesIO(text.encode()))


def source_of(path):
    return ArchiveSource(str(path), str(path.parent / "cache"))


def served(source):
    folder = Path(source.folder())
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if not p.is_dir()}


def test_files_keep_their_paths_and_finder_litter_is_left_out(archive):
    litter = {"__MACOSX/kb/x.md": "", "kb/._a.md": ""}
    source = pack(archive, {"./kb/a.md": "A", "kb\\é 数.md": "B", **litter})
    assert served(source) == {"kb/a.md": "A", "kb/é 数.md": "B"} and source.foreign


def test_an_unchanged_archive_is_not_unpacked_again_but_marked_as_used(archive, monkeypatch):
    folder = Path(pack(archive, {"a.md": "A"}).folder())
    os.utime(folder.parent, (1, 1))
    monkeypatch.delattr(unpack, "unpack")
    assert source_of(archive).folder() == str(folder)
    assert folder.parent.stat().st_mtime > 1
    assert os.name == "nt" or stat.S_IMODE(folder.parent.stat().st_mode) == 0o700


def test_a_changed_archive_gets_a_new_copy_and_the_old_one_goes_after_its_grace(archive, monkeypatch):
    source = pack(archive, {"a.md": "A"})
    old = Path(source.folder())
    pack(archive, {"b.md": "Another"})
    assert served(source) == {"b.md": "Another"} and (old / "a.md").exists()
    monkeypatch.setattr(copies, "GRACE_SECONDS", 0)
    assert served(source_of(archive)) == {"b.md": "Another"} and not old.exists()


@pytest.mark.parametrize("name", ["../../../../x.md", "a/../../x.md", "..\\..\\x.md", "C:/x.md", "{}/x.md"])
def test_a_name_that_leads_outside_is_refused(archive, name):
    with pytest.raises(UsageError, match="outside"):
        pack(archive, {"a.md": "A", name.format(archive.parent): "X"}).folder()
    assert not list(archive.parent.rglob("*.md"))


def test_no_link_or_device_is_made_from_a_tar(tmp_path):
    (tmp_path / "secret").write_text("S")
    with tarfile.open(tmp_path / "b.tgz", "w:gz") as packed:
        add(packed, "out", kind=tarfile.SYMTYPE, target=str(tmp_path))
        add(packed, "out/a.md", "A")
        add(packed, "twin.md", kind=tarfile.LNKTYPE, target="./out/a.md")
        add(packed, "leak.md", kind=tarfile.LNKTYPE, target="../../../../../secret")
        add(packed, "rooted.md", kind=tarfile.LNKTYPE, target=str(tmp_path / "secret"))
        add(packed, "pipe.md", kind=tarfile.FIFOTYPE)
        add(packed, "device.md", kind=tarfile.CHRTYPE)
    assert served(source_of(tmp_path / "b.tgz")) == {"out/a.md": "A", "twin.md": "A"}
    assert not (tmp_path / "a.md").exists()


def test_a_zip_link_is_left_out_and_an_unflagged_utf8_name_is_read(tmp_path):
    link = zipfile.ZipInfo("link.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    path = tmp_path / "b.zip"
    pack(path, {link: "../secret", "cafXX.md": "A"})
    path.write_bytes(path.read_bytes().replace(b"cafXX", "café".encode()))
    assert served(source_of(path)) == {"café.md": "A"}


def test_size_count_and_depth_are_limited_by_name(archive, monkeypatch):
    monkeypatch.setattr(unpack, "UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(limits, "FILES", 5)
    for files, limit in (
        ({"a.md": "x" * 60_000, "b.md": "x" * 60_000}, "100,000 bytes"),
        ({f"{n}.md": "" for n in range(6)}, "5 files"),
        ({"d/" * 101 + "a.md": ""}, "limit of 100"),
    ):
        with pytest.raises(UsageError, match=limit):
            pack(archive, files).folder()
    assert not list(archive.parent.rglob("*.md"))


def test_a_cut_archive_is_an_error_and_never_a_partial_bundle(archive):
    source = pack(archive, {"a.md": "A", "b.md": "B"})
    whole = archive.read_bytes()
    for size in (0, 3, 60, 1024, 1100) if archive.suffix == ".tar" else (0, 3, 60, len(whole) - 3):
        archive.write_bytes(whole[:size])
        with pytest.raises(UsageError, match="damaged"):
            source.folder()
    archive.write_bytes(whole)
    assert served(source) == {"a.md": "A", "b.md": "B"}


def test_a_missing_archive_is_named(archive):
    with pytest.raises(UsageError, match=archive.name):
        source_of(archive).folder()


def start(path, cache):
    command = [sys.executable, "-c", PRINT_FOLDER, str(path), str(cache)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def test_eight_processes_share_one_whole_copy(tmp_path):
    pack(tmp_path / "b.zip", {f"{n}.md": "x" for n in range(200)})
    processes = [start(tmp_path / "b.zip", tmp_path / "cache") for _ in range(8)]
    (answer,) = {process.communicate()[0] for process in processes}
    assert answer.startswith("200 ")


def test_an_unwritable_cache_gives_way_to_a_temporary_folder_removed_at_exit(tmp_path):
    pack(tmp_path / "b.zip", {"a.md": "A"})
    (tmp_path / "file").write_text("")
    count, folder = start(tmp_path / "b.zip", tmp_path / "file" / "cache").communicate()[0].split(" ", 1)
    assert count == "1" and not Path(folder.strip()).parent.exists()
