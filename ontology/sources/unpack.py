"""Unpacking a stranger's zip or tar file: regular files only, inside one folder, within limits.

No link is ever made, so a path without `..`, a root or a drive cannot lead out of the folder.
"""

from __future__ import annotations

import errno
import gzip
import os
import re
import stat
import struct
import sys
import tarfile
import zipfile
import zlib
from typing import IO, cast

from ontology import limits
from ontology.errors import UsageError

# Far more than any bundle of text, and little enough that a compression bomb costs only seconds.
UNPACKED_BYTES = 1_000_000_000
_CHUNK_BYTES = 1 << 20

_DISK_FAULTS = (errno.ENOSPC, errno.EROFS, errno.EIO, getattr(errno, "EDQUOT", errno.ENOSPC))
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error),
    *(EOFError, OSError, ValueError, RuntimeError, IndexError, OverflowError),
)
_ROOTED = re.compile(r"/|[A-Za-z]:")
_UNFIT_FOR_WINDOWS = re.compile(r'(?i)[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:\.|$)')
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800


def unpack(path: str, folder: str) -> None:
    """Raises UsageError for a fault of the archive, and OSError for one of the disk."""
    os.mkdir(folder)
    try:
        with open(path, "rb") as file:
            magic = file.read(4)
            file.seek(0)
            if magic in (b"PK\3\4", b"PK\5\6"):
                _unpack_zip(file, _Tree(folder))
            elif magic.startswith(b"\x1f\x8b"):
                _unpack_tar(cast("IO[bytes]", gzip.GzipFile(fileobj=file)), _Tree(folder))
            else:
                _unpack_tar(file, _Tree(folder))
    except PermissionError:
        raise UsageError("permission denied; make the file readable") from None
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno in _DISK_FAULTS:
            raise
        detail = " ".join(str(error).split())[:100]
        raise UsageError(f"it is damaged, or no zip or tar file ({detail}); pack it again") from None


class _Tree:
    """The folder being filled, and how much has gone into it."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders = {root}
        self._files: set[str] = set()
        self._entries = self._bytes = 0

    def count_entry(self) -> None:
        self._entries += 1
        if max(self._entries, len(self._folders)) > limits.FILES:
            raise UsageError(f"it holds more than the limit of {limits.FILES:,} files; pack fewer")

    def write(self, name: str, content: IO[bytes]) -> None:
        parts = _safe_parts(name)
        if not parts or "__MACOSX" in parts or parts[-1].startswith("._"):
            return
        with self._create(name, parts) as file:
            for chunk in iter(lambda: content.read(_CHUNK_BYTES), b""):
                self._bytes += len(chunk)
                _hold_to_size(self._bytes)
                file.write(chunk)

    def duplicate(self, name: str, original: str) -> None:
        """A hard link becomes a second file, if it names one that was unpacked before it."""
        path = os.path.join(self._root, *original.split("/"))
        if os.path.normpath(path) in self._files and _safe_parts(name) != _safe_parts(original):
            with open(os.path.normpath(path), "rb") as content:
                self.write(name, content)

    def _create(self, name: str, parts: list[str]) -> IO[bytes]:
        try:
            folder = self._root
            for part in parts[:-1]:
                folder = os.path.join(folder, part)
                if folder not in self._folders:
                    os.makedirs(folder, exist_ok=True)
                    self._folders.add(folder)
            path = os.path.join(folder, parts[-1])
            self._files.add(path)
            return open(path, "wb")
        except OSError as error:
            if error.errno in _DISK_FAULTS:
                raise
            raise UsageError(f"{name[:100]!r} cannot be made here ({error.strerror}); rename it") from None


def _safe_parts(name: str) -> list[str]:
    path = name.replace("\\", "/")  # as some Windows tools write it
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if _ROOTED.match(path) or ".." in parts:
        raise UsageError(f"{name[:100]!r} leads outside the archive; pack it with relative paths")
    if len(parts) > limits.NESTING:
        raise UsageError(f"its folders nest deeper than the limit of {limits.NESTING}; flatten them")
    if sys.platform == "win32" and any(map(_UNFIT_FOR_WINDOWS.search, parts)):
        raise UsageError(f"{name[:100]!r} is not a name that Windows allows; rename it")
    return parts


def _hold_to_size(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise UsageError(f"it unpacks to more than the limit of {UNPACKED_BYTES:,} bytes; pack less")


def _unpack_zip(file: IO[bytes], tree: _Tree) -> None:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            tree.count_entry()
            name = _zip_name(member)
            if name.endswith(("/", "\\")) or stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
                continue
            if member.flag_bits & _ZIP_ENCRYPTED:
                raise UsageError("it is encrypted; pack it without a password")
            # Python inflates the other methods without bound, before any limit could apply.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UsageError("its compression method is not supported; pack it with deflate")
            with archive.open(member) as content:
                tree.write(name, content)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without the flag that says so."""
    if member.flag_bits & _ZIP_UTF8_NAME:
        return member.filename
    try:
        return member.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return member.filename


class _TarStream:
    """Holds `tarfile` to the limits in what it reads by itself: headers, and members passed over."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell = stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 2 * _CHUNK_BYTES:
            raise tarfile.ReadError("oversized header")
        self.last_read = self._stream.read(size)
        _hold_to_size(self.tell())
        return self.last_read

    def seek(self, pos: int) -> int:
        _hold_to_size(pos)
        if pos < self.tell() - 1:  # `tarfile` steps back one byte to see that a member was whole
            raise tarfile.ReadError("members overlap")
        return self._stream.seek(pos)

    def seekable(self) -> bool:
        return True


def _unpack_tar(file: IO[bytes], tree: _Tree) -> None:
    stream = _TarStream(file)
    with tarfile.TarFile(fileobj=cast("IO[bytes]", stream), encoding="utf-8") as archive:
        for member in iter(archive.next, None):
            tree.count_entry()
            content = archive.extractfile(member) if member.isreg() else None
            if content:
                tree.write(member.name, content)
            elif member.islnk():
                tree.duplicate(member.name, member.linkname)
    # `tarfile` takes a cut or garbled header for the end, and gzip checks its sum only when read to the end.
    if stream.last_read != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it ends early")
    while stream.read(_CHUNK_BYTES):
        pass
