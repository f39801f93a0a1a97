"""List and read the files of one bundle's folder, and nothing outside it."""

from __future__ import annotations

import os
import re
import stat
import time
from typing import Any, Callable, Sequence

from ontology import limits
from ontology.concept import EXTENSIONS
from ontology.errors import Unavailable, UsageError
from ontology.snapshot import Problem
from ontology.syntax.encoding import decode

UNSETTLED = 0  # a stamp that matches none, so the file is looked at again
# A file written again within one tick of its clock keeps its stamp. Whole seconds mean a clock as coarse as FAT's.
_TICK_NS, _COARSE_TICK_NS = 30_000_000, 2_500_000_000
_SKIPPED = ("node_modules", "__pycache__", "site-packages")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# A FIFO must not block us.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_SCAN_BY_HANDLE = os.scandir in os.supports_fd  # saves the system a path lookup for every file


def excluder(globs: Sequence[str]) -> Callable[[str], Any]:
    """As in `.gitignore`: a glob with no slash matches a name at any depth, and a folder takes its contents along."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    patterns = []
    for glob in globs:
        glob = re.sub(r"^\./|/+$", "", glob.replace("\\", "/"))
        pieces = re.findall(r"\*\*/|\*\*|\[!?[\w-]+\]|.", glob.lstrip("/"))
        body = "".join(
            wildcards.get(x) or (x.replace("[!", "[^") if len(x) > 2 else re.escape(x)) for x in pieces
        )
        patterns.append(("" if "/" in glob else "(?:.*/)?") + body + "(?:/.*)?")
    try:
        return re.compile("|".join(patterns), re.DOTALL).fullmatch
    except re.error as error:
        raise UsageError(f"An exclude pattern is not a valid glob: {error.msg}") from None


def is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED


def read_file(path: str, most: int = limits.FILE_BYTES) -> tuple[bytes, bool]:
    """A file's bytes, and whether its stamp can be trusted to change with them."""
    handle = os.open(path, _OPEN_FLAGS)
    try:
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a regular file")
        if status.st_size > limits.FILE_BYTES:
            raise OSError(0, f"it is over the limit of {limits.FILE_BYTES // 10**6} MB for a file; split it")
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        settled = abs(time.time_ns() - changed) > (
            _TICK_NS if status.st_mtime_ns % 10**9 else _COARSE_TICK_NS
        )
        data, size = b"", min(most, status.st_size)
        while len(data) < size:
            more = os.read(handle, size - len(data))
            if not more:
                break
            data += more
        return data, settled
    finally:
        os.close(handle)


class Directory:
    """One walk of a folder. Paths are relative, with `/`, behind the bundle's prefix."""

    def __init__(self, root: str, prefix: str, exclude: Sequence[str], follow_links: bool) -> None:
        self.root = os.path.join(_real(root), "")
        self.prefix = prefix
        self.stamps: dict[str, int] = {}
        self.problems: list[Problem] = []
        self._excluded = excluder(exclude) if exclude else None
        self._follow_links = follow_links
        self._full = False
        self._links: list[str] = []
        self._walked: dict[str, str] = {}  # the real path of each folder, and where it is served

    def walk(self) -> None:
        """Links come last, so that a file which is there in its own right is never served twice."""
        if not os.path.isdir(self.root):
            raise Unavailable(
                f"The bundle's folder {self.root} is gone; it will be served again when it is back."
            )
        self._walk(self.root, "")
        linked_files: set[str] = set()
        while self._links:
            links, self._links = sorted(self._links), []
            for path in sorted(links, key=lambda path: not os.path.isdir(self.root + path)):
                self._follow(path, linked_files)

    def read(self, path: str) -> tuple[bytes, bool]:
        return read_file(self.root + path[len(self.prefix) :])

    def exists(self, path: str) -> bool:
        real = self._reachable(path)
        return real is not None and os.path.exists(real)

    def read_text(self, path: str, most: int) -> str | None:
        real = self._reachable(path)
        try:
            data = read_file(real, most)[0] if real else b"\0"
        except OSError:
            return None
        binary = b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
        return None if binary or data.startswith(b"%PDF") else decode(data)

    def _reachable(self, path: str) -> str | None:
        """The real path, unless it or a link on the way leads somewhere hidden, excluded or outside."""
        path = path[len(self.prefix) :]
        if re.search(r"[\0\\:\ud800-\udfff]|^/", path) or self._is_hidden(path):
            return None
        real = _real(self.root + os.fsdecode(path.encode()))
        if real.startswith(self.root):
            return None if self._is_hidden(self._relative(real)) else real
        return real if self._follow_links and not is_skipped(os.path.basename(real)) else None

    def _relative(self, real: str) -> str:
        return real[len(self.root) :].replace(os.sep, "/")

    def _is_hidden(self, path: str) -> bool:
        return any(map(is_skipped, path.split("/"))) or bool(self._excluded and self._excluded(path))

    def _report(self, path: str, message: str) -> None:
        self.problems.append(Problem(self.prefix + path, 1, message))

    def _walk(self, real: str, folder: str) -> None:
        waiting = [(real, folder)]
        while waiting and not self._full:
            real, folder = waiting.pop()
            if real in self._walked:
                continue
            if folder.count("/") > limits.NESTING:
                self._report(folder, f"passed over: folders nest beyond the limit of {limits.NESTING}")
                continue
            self._walked[real] = folder
            try:
                waiting += [(real + name + os.sep, f"{folder}{name}/") for name in self._list(real, folder)]
            except OSError as error:
                if not folder:
                    raise Unavailable(
                        f"The bundle's folder {real} cannot be read: {error.strerror}"
                    ) from None
                self._report(folder, f"passed over: {error.strerror}; check the folder's permissions")

    def _list(self, real: str, folder: str) -> list[str]:
        """Stamp a folder's markdown, and return its subfolders."""
        handle = os.open(real, os.O_RDONLY) if _SCAN_BY_HANDLE else -1
        try:
            entries = {entry.name: entry for entry in os.scandir(handle if _SCAN_BY_HANDLE else real)}
            if folder and any(map(entries.__contains__, _ENVIRONMENT_MARKS)):
                return []
            folders, stamps, lead, excluded = [], self.stamps, self.prefix + folder, self._excluded
            for name, entry in entries.items():
                if name[0] == "." or (excluded and excluded(folder + name)):
                    continue
                if entry.is_file(follow_symlinks=False):
                    if name.lower().endswith(EXTENSIONS):
                        try:
                            stamps[lead + name] = _stamp(entry.stat())
                        except FileNotFoundError:
                            continue
                elif name in _SKIPPED:
                    continue
                elif entry.is_symlink() or _is_junction(entry):
                    self._links.append(folder + name)
                elif entry.is_dir():
                    folders.append(name)
                elif name.lower().endswith(EXTENSIONS):
                    self._report(
                        folder + name, "passed over: it is not a regular file, but a FIFO, socket or device"
                    )
            if len(stamps) > limits.FILES:
                self._stop_at_limit(folder)
            return sorted(folders, reverse=True)
        finally:
            if _SCAN_BY_HANDLE:
                os.close(handle)

    def _stop_at_limit(self, folder: str) -> None:
        self._full = True
        self._report(
            folder, f"passed over from here: the limit of {limits.FILES:,} files is reached; use --exclude"
        )
        here = sorted(path for path in self.stamps if path.startswith(self.prefix + folder))
        for path in here[limits.FILES - len(self.stamps) :]:
            del self.stamps[path]

    def _follow(self, path: str, linked_files: set[str]) -> None:
        real = _real(self.root + path)
        is_folder = os.path.isdir(real)
        inside = os.path.join(real, "").startswith(self.root)
        if not is_folder and not path.lower().endswith(EXTENSIONS):
            return
        if not inside and not self._follow_links:
            self._report(
                path, "passed over: this link leaves the bundle; --follow-links follows it in a folder source"
            )
        elif inside and self._excluded and self._excluded(self._relative(real)):
            return
        elif is_folder:
            self._walk(os.path.join(real, ""), path + "/")
        elif not os.path.isfile(real):
            self._report(path, "passed over: this link leads to no file; mend or remove it")
        elif inside and not real.lower().endswith(EXTENSIONS) and self._is_hidden(self._relative(real)):
            self._report(path, "passed over: this link leads to a hidden file that is not markdown")
        elif real not in linked_files and not self._is_served(real):
            linked_files.add(real)
            self.stamps[self.prefix + path] = _stamp(os.stat(real))

    def _is_served(self, real: str) -> bool:
        parent, name = os.path.split(real)
        folder = self._walked.get(os.path.join(parent, ""))
        return folder is not None and self.prefix + folder + name in self.stamps


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Windows has a second kind of link to a folder."""
    return os.name == "nt" and entry.is_dir() and _real(entry.path) != entry.path


def _real(path: str) -> str:
    """Before Python 3.8, `realpath` on Windows follows no links."""
    if os.name != "nt":
        return os.path.realpath(path)
    from pathlib import Path

    try:
        return str(Path(path).resolve())
    except (OSError, RuntimeError):  # a loop, which leads to no file
        return path
