"""The unpacked copies of one git or archive source, which several processes share in the cache.

    copies/<hash of the source>/
        current        the name of the copy to serve
        copy-<name>/   whole before it gets this name, and never changed afterwards
        work-<random>/ a copy being made, or one being removed
        lock           held by the one process that is making a copy

A reader needs no lock: it follows `current`, which is replaced atomically. The lock belongs to the operating
system, which releases it when its holder dies, so a killed process leaves only a `work-` folder to sweep.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys
import time
from typing import Iterator

from ontology.errors import Unavailable

# A superseded copy stays this long, for another process that is still reading it.
GRACE_SECONDS = 300
# Longer than a download may take, so that waiting fails only behind a process that is stuck.
LOCK_SECONDS = 400
_LOCK_POLL_SECONDS = 0.02
# On a file system without locks, only age tells abandoned work from another process's.
_ABANDONED_SECONDS = 3600
_HASH_CHARS = 20


class Copies:
    def __init__(self, cache_dir: str, label: str) -> None:
        digest = hashlib.sha256(label.encode("utf-8", "backslashreplace")).hexdigest()
        self._home = os.path.join(os.path.abspath(cache_dir), "copies", digest[:_HASH_CHARS])
        # Where new copies go. If that is a temporary folder, the cache's copy serves until it has one.
        self._writable = self._home
        self._label = label

    def current(self) -> str | None:
        """The name of the copy to serve, if there is one."""
        try:
            with open(os.path.join(self._home, "current"), encoding="ascii") as pointer:
                name = pointer.read()
        except (OSError, ValueError):
            return None
        if not (name.isalnum() and os.path.isdir(self.path(name))):
            return None
        _touch(self._home)
        return name

    def path(self, name: str) -> str:
        return os.path.join(self._home, "copy-" + name)

    @contextlib.contextmanager
    def workspace(self) -> Iterator[str]:
        """An empty folder in which to make a copy, while no other process or thread makes one."""
        import tempfile

        try:
            with open(self._open_lock(), "rb") as lock:
                locked = self._wait_for(lock.fileno())
                self._sweep(0 if locked else _ABANDONED_SECONDS)
                work = tempfile.mkdtemp(prefix="work-", dir=self._writable)
                try:
                    yield work
                finally:
                    _remove(work)
        except OSError as error:
            raise Unavailable(
                f"cannot keep a copy of {self._label}: {error.strerror or error}; "
                "free some space, or set KNOWLEDGE_CACHE_DIR to another folder"
            ) from None

    def publish(self, name: str, tree: str) -> None:
        """Serve `tree`, a finished folder in the workspace, from now on. Equal names mean equal files."""
        copy = os.path.join(self._writable, "copy-" + name)
        if not os.path.isdir(copy):
            os.rename(tree, copy)
        for recent in (copy, self.path(self.current() or name)):
            _touch(recent)  # its grace runs from here
        with open(tree + ".name", "w", encoding="ascii") as pointer:
            pointer.write(name)
        _replace(pointer.name, os.path.join(self._writable, "current"))
        self._home = self._writable

    def tidy(self) -> None:
        """Remove the superseded copies whose grace is over, without waiting for the lock."""
        with contextlib.suppress(OSError):
            self._sweep(_ABANDONED_SECONDS)

    def _sweep(self, work_seconds: float) -> None:
        current = self.path(self.current() or "")
        for entry in os.listdir(self._writable):
            path = os.path.join(self._writable, entry)
            with contextlib.suppress(OSError):
                age = abs(time.time() - os.stat(path).st_mtime)
                if entry.startswith("work-") and age >= work_seconds:
                    _remove(path)
                elif entry.startswith("copy-") and path != current and age >= GRACE_SECONDS:
                    # Renamed first, so that a half-removed copy is never taken for a whole one.
                    doomed = os.path.join(self._writable, "work-" + os.urandom(8).hex())
                    os.rename(path, doomed)
                    _remove(doomed)

    def _open_lock(self) -> int:
        try:
            return _prepare(self._writable)
        except OSError:
            import atexit
            import tempfile

            self._writable = tempfile.mkdtemp(prefix="fingerpost-")
            atexit.register(_remove, self._writable)
            return _prepare(self._writable)

    def _wait_for(self, lock: int) -> bool:
        """Whether the lock is held; a file system may have no locks."""
        deadline = time.monotonic() + LOCK_SECONDS
        while time.monotonic() < deadline:
            try:
                _lock(lock)
            except (BlockingIOError, PermissionError):
                time.sleep(_LOCK_POLL_SECONDS)
            except OSError:
                return False
            else:
                return True
        raise Unavailable(f"another process is still copying {self._label}; try again, or end that process")


def _prepare(home: str) -> int:
    """Make the folder, prove that it takes data, and open its lock."""
    import tempfile

    os.makedirs(os.path.dirname(home), mode=0o700, exist_ok=True)
    os.makedirs(home, mode=0o700, exist_ok=True)
    with tempfile.TemporaryFile(dir=home) as probe:
        probe.write(b"\0")
    return os.open(os.path.join(home, "lock"), os.O_RDWR | os.O_CREAT, 0o600)


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _replace(source: str, target: str, attempts: int = 50) -> None:
    """Windows refuses to replace a file for the instant that another process is reading it."""
    for _ in range(attempts):
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(_LOCK_POLL_SECONDS)
    return os.replace(source, target)


def _touch(path: str) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def _remove(folder: str) -> None:
    import shutil

    with contextlib.suppress(RecursionError):
        if sys.platform == "win32":  # git's objects are read-only, which there forbids deleting them
            for parent, _, names in os.walk(folder):
                for path in (os.path.join(parent, name) for name in names):
                    with contextlib.suppress(OSError):
                        if not os.path.islink(path):
                            os.chmod(path, 0o600)
        shutil.rmtree(folder, ignore_errors=True)
