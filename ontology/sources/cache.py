"""Keep stored indexes in the cache folder: one folder for each set of sources, and none for ever."""

from __future__ import annotations

import os
import sys
import time
import unicodedata
from array import array
from contextlib import suppress
from typing import NamedTuple
from zlib import adler32, crc32

import ontology
import ranking
from ontology.part import Part
from ontology.shapes import Json
from ontology.sources import shelf
from ontology.sources.shelf import Damaged, Shelf

FORMAT = 1
_SHAPE_NO_INDEX = ("__pycache__", "service", "samples", "openapi", "printing", "retrieval")
_DAY = 86400
_UNUSED_DAYS = 30
_MOST_KEPT = 64  # indexes, however lately they were used


class Cached(NamedTuple):
    shelf: Shelf

    @property
    def areas(self) -> Json:
        areas: Json = self.shelf.header["areas"]
        return areas

    def load(self) -> tuple[Part, dict[str, int]]:
        """The part, and the stamp of each of its files."""
        columns = self.shelf.columns()
        part = Part(columns)
        return part, dict(zip(part.paths, array("q", columns["stamps"][0])))


class Cache:
    """Every write makes a file with a new name, since Windows cannot replace one that a server has open."""

    def __init__(self, cache_dir: str, key: str) -> None:
        data = key.encode(errors="replace")
        self._root = cache_dir
        self.folder = os.path.join(cache_dir, "indexes", f"{crc32(data):08x}{adler32(data):08x}")
        self._identity = [
            FORMAT,
            ontology.__version__,
            sys.byteorder,
            unicodedata.unidata_version,
            _code(),
            key,
        ]

    def open(self) -> Cached | None:
        """The newest index that this code wrote for these sources."""
        for name in sorted(_names(self.folder), reverse=True):
            with suppress(OSError, Damaged, ValueError):
                found = Shelf(os.path.join(self.folder, name)) if name.endswith(".index") else None
                if found and found.header.get("identity") == self._identity:
                    with suppress(OSError):
                        os.utime(self.folder)
                    return Cached(found)
        return None

    def store(self, part: Part, stamps: dict[str, int], areas: Json) -> Cached:
        for folder in (self._root, os.path.dirname(self.folder), self.folder):
            os.makedirs(folder, 0o700, exist_ok=True)  # it holds the documents' text
        path = os.path.join(self.folder, f"{time.time_ns():020}-{os.getpid()}")
        columns = {**part.columns, "stamps": [array("q", map(stamps.__getitem__, part.paths)).tobytes()]}
        try:
            with open(path + ".new", "wb", buffering=1 << 20) as file:
                shelf.write(file, columns, {"identity": self._identity, "areas": areas})
            os.replace(path + ".new", path + ".index")
        finally:
            with suppress(OSError):
                os.remove(path + ".new")
        stored = Cached(Shelf(path + ".index"))
        self._prune(os.path.basename(path))
        return stored

    def _prune(self, newest: str) -> None:
        for name in _names(self.folder):
            path = os.path.join(self.folder, name)
            superseded = name < newest or name[:20] > f"{time.time_ns():020}"
            if (superseded and name.endswith(".index")) or _age(path) > _DAY / 24:
                with suppress(OSError):
                    os.remove(path)
        for kind in ("indexes", "copies"):
            folders = [
                os.path.join(self._root, kind, name) for name in _names(os.path.join(self._root, kind))
            ]
            for rank, folder in enumerate(sorted(filter(_is_ours, folders), key=_age)):
                if _age(folder) > _UNUSED_DAYS * _DAY or (kind == "indexes" and rank >= _MOST_KEPT):
                    import shutil

                    shutil.rmtree(folder, ignore_errors=True)


def _is_ours(folder: str) -> bool:
    name = os.path.basename(folder)
    return len(name) >= 16 and not name.strip("0123456789abcdef")


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _age(path: str) -> float:
    try:
        return time.time() - os.stat(path).st_mtime
    except OSError:
        return 0


def _code() -> int:
    """Changes with the code that shapes an index, so that a checkout that is pulled needs no version bump."""
    top = os.path.dirname(ontology.__file__)
    sizes = []
    waiting = [os.path.dirname(ranking.__file__), top]
    while waiting:
        for entry in os.scandir(waiting.pop()):
            if entry.name.endswith(".py"):
                sizes.append((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns))
            elif entry.is_dir() and entry.name not in _SHAPE_NO_INDEX:
                waiting.append(entry.path)
    return crc32(repr(sorted(sizes)).encode())
