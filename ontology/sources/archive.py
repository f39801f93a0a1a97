"""A bundle in a zip or tar file, served from a copy unpacked in the cache."""

from __future__ import annotations

import hashlib
import os
import stat

from ontology.errors import UsageError
from ontology.sources.copies import Copies
from ontology.sources.source import Source

_NAME_CHARS = 16


class ArchiveSource(Source):
    foreign = True

    def __init__(self, path: str, cache_dir: str) -> None:
        super().__init__(os.path.abspath(path))
        self._copies = Copies(cache_dir, self.label)
        self._refused = ("", "")  # a state of the file and what is wrong with it, so that it is tried once
        self._tidied = False

    def folder(self) -> str:
        name = self._state()
        if self._copies.current() != name:
            self._unpack(name)
        elif not self._tidied:
            self._copies.tidy()
        self._tidied = True
        return self._copies.path(name)

    def fetch(self) -> None:
        self._refused, self._tidied = ("", ""), False
        self.folder()

    def _state(self) -> str:
        """A name that changes whenever the file does, even if its size and modification time are kept."""
        try:
            status = os.stat(self.label)
        except OSError as error:
            raise UsageError(
                f"cannot read the archive {self.label}: {error.strerror}; check the path"
            ) from None
        if not stat.S_ISREG(status.st_mode):
            raise UsageError(f"the archive {self.label} is not a regular file; check the path")
        state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        return hashlib.sha256(repr(state).encode()).hexdigest()[:_NAME_CHARS]

    def _unpack(self, name: str) -> None:
        from ontology.sources.unpack import unpack

        if self._refused[0] == name:
            raise UsageError(self._refused[1])
        with self._copies.workspace() as work:
            if self._copies.current() == name:
                return
            tree = os.path.join(work, "tree")
            try:
                unpack(self.label, tree)
            except UsageError as error:
                self._refused = (name, f"cannot unpack {self.label}: {error}")
                raise UsageError(self._refused[1]) from None
            self._copies.publish(name, tree)
