"""The file format of a stored index: named columns of byte strings, each read and checked only when asked for.

The file is `MAGIC`, the columns, a JSON header, then the header's length and CRC. A column is its values end to
end, then their offsets and CRCs. Damage anywhere is therefore caught by the first read that it would spoil.
"""

from __future__ import annotations

import json
import os
import struct
import threading
from array import array
from itertools import accumulate
from typing import Any, BinaryIO, Mapping, Sequence
from zlib import crc32

MAGIC = b"fingerpost index\n"
_TRAILER = struct.Struct("<II")
_SEEKING = threading.Lock()


def _seek_and_read(handle: int, size: int, offset: int) -> bytes:
    with _SEEKING:
        os.lseek(handle, offset, os.SEEK_SET)
        return os.read(handle, size)


_pread = getattr(os, "pread", _seek_and_read)  # Windows has none


class Damaged(Exception):
    """The file is not what was written. It is derived, so the cure is to build it again."""


def write(file: BinaryIO, columns: Mapping[str, Sequence[bytes]], header: Mapping[str, Any]) -> None:
    file.write(MAGIC)
    places = {}
    for name, values in columns.items():
        offsets = array("Q", accumulate([file.tell(), *map(len, values)]))
        file.writelines(values)
        contents = offsets.tobytes() + array("I", map(crc32, values)).tobytes()
        places[name] = [file.tell(), len(values), crc32(contents)]
        file.write(contents)
    text = json.dumps({**header, "columns": places}).encode()
    file.write(text + _TRAILER.pack(len(text), crc32(text)))


class Shelf:
    """It keeps its file open, so it goes on working when a newer index replaces that file."""

    _handle = -1

    def __init__(self, path: str) -> None:
        self._handle = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        end = os.fstat(self._handle).st_size - _TRAILER.size
        self.read(0, len(MAGIC), crc32(MAGIC))
        trailer = _pread(self._handle, _TRAILER.size, end)
        size, check = _TRAILER.unpack(trailer.ljust(_TRAILER.size, b"\xff"))
        if size > end:
            raise Damaged("it is cut short")
        self.header: dict[str, Any] = json.loads(self.read(end - size, size, check))

    def __del__(self, close: Any = os.close) -> None:
        if self._handle >= 0:
            close(self._handle)

    def columns(self) -> dict[str, Sequence[bytes]]:
        return {name: _Column(self, *place) for name, place in self.header["columns"].items()}

    def read(self, offset: int, size: int, check: int) -> bytes:
        try:
            data = _pread(self._handle, size, offset)
        except OSError as error:
            raise Damaged(error.strerror) from None
        if crc32(data) != check or len(data) != size:
            raise Damaged(f"a checksum fails at byte {offset}")
        return data


class _Column(Sequence[bytes]):
    def __init__(self, shelf: Shelf, start: int, count: int, check: int) -> None:
        self._shelf, self._start, self._count, self._check = shelf, start, count, check
        self._contents: tuple[array[int], array[int]] | None = None

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: Any) -> Any:
        if self._contents is None:
            split = 8 * (self._count + 1)
            data = self._shelf.read(self._start, split + 4 * self._count, self._check)
            self._contents = array("Q", data[:split]), array("I", data[split:])
        offsets, checks = self._contents
        start = offsets[number]
        return self._shelf.read(start, offsets[number + 1] - start, checks[number])
