"""Keep the snapshot of some sources up to date: look at the files when asked, and store the index when it pays."""

from __future__ import annotations

import json
import threading
import time
from contextlib import suppress
from typing import AbstractSet, Callable, Mapping, NamedTuple, Sequence, TypeVar

from ontology.errors import Failure
from ontology.routing.areas import areas
from ontology.shapes import Json
from ontology.snapshot import Snapshot, Surroundings
from ontology.sources import update
from ontology.sources.cache import Cache
from ontology.sources.directory import UNSETTLED, Directory
from ontology.sources.shelf import Damaged
from ontology.sources.source import Source

T = TypeVar("T")

# How long a look at the files is trusted. A small bundle is looked at for every request; a larger one for a
# multiple of what the look cost, but no longer than a second until it is so large that looking would take over.
_SMALL, _LARGE = 200, 20_000  # files
_TRUST_FACTOR, _LARGE_TRUST_FACTOR, _LONGEST_TRUST = 40, 6, 1.2
# The share of files that must have changed: less stores more often, and more parses more at each start.
_STORE_AT = 0.05


class _Mark(NamedTuple):
    """Enough of a snapshot to count changes from, without keeping its index alive."""

    pages: Mapping[str, int]
    listings: AbstractSet[int]
    digests: Sequence[int]

    def concepts(self) -> dict[str, int]:
        return {
            page: self.digests[number] for page, number in self.pages.items() if number not in self.listings
        }


def _mark(snapshot: Snapshot) -> _Mark:
    return _Mark(snapshot.pages, snapshot.listings, snapshot.digests)


class Library:
    def __init__(
        self,
        sources: Mapping[str, Source],
        cache_dir: str,
        exclude: Sequence[str] = (),
        follow_links: bool = False,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.sources, self.exclude = sources, exclude
        self.progress: update.Progress = lambda done, total: None
        self.snapshot: Snapshot | None = None  # the last one, which may be out of date
        self.look_seconds = 0.0
        self.notices: dict[str, str] = {}  # why a source may be behind its remote
        self.store_failure = ""
        self._follow_links, self._warn = follow_links, warn
        labels = {prefix: source.label for prefix, source in sources.items()}
        self.cache = Cache(cache_dir, json.dumps([labels, sorted(exclude), follow_links], sort_keys=True))
        self.cached = self.cache.open()
        self._lock = threading.RLock()
        self._directories: dict[str, Directory] = {}
        self._stamps: dict[str, int] = {}
        self._reported: _Mark | None = None
        self._unstored = 0
        self._trusted_until = 0.0

    def is_fresh(self) -> bool:
        return time.monotonic() < self._trusted_until

    def use(self, work: Callable[[Snapshot], T]) -> T:
        """`work` on the bundle as it is now. Damage to the stored index shows only when it is read, so here."""
        try:
            # Freshness is asked first, or another look could come between the two.
            snapshot = self.snapshot if self.is_fresh() else None
            return work(snapshot or self._current())
        except Damaged as damage:
            with self._lock:
                self._warn(f"The stored index is damaged ({damage}) and is being built again")
                self.cached = self.snapshot = None
                self._stamps, self._trusted_until = {}, 0.0
                return work(self._current())

    def fetch(self) -> None:
        for prefix, source in self.sources.items():
            try:
                source.fetch()
                self.notices.pop(prefix, None)
            except Failure as failure:
                source.folder()  # with no copy to fall back on, this fails too
                self.notices[prefix] = (
                    f"Serving the last good copy of {source.label}, which may be behind: {failure}"
                )
                self._warn(self.notices[prefix])
        self._trusted_until = 0.0

    def refresh(self) -> Json:
        """Fetch, read every file whatever its stamp, and store. Changes count from the last refresh, or the start."""
        self.fetch()
        with self._lock:
            with suppress(Damaged):
                self._resume()
            before = self._reported or (_mark(self.snapshot) if self.snapshot else None)
            self._stamps = dict.fromkeys(self._stamps, UNSETTLED)
            self._trusted_until = 0.0
            return self.use(lambda snapshot: self._report(snapshot, before))

    def _report(self, snapshot: Snapshot, before: _Mark | None) -> Json:
        self._reported = _mark(snapshot)
        old, new = before.concepts() if before else {}, self._reported.concepts()
        return {
            "concepts": snapshot.size,
            "added": len(new.keys() - old.keys()),
            "changed": sum(old[path] != new[path] for path in new.keys() & old.keys()),
            "removed": len(old.keys() - new.keys()),
            "problems": list(map(str, snapshot.problems())),
            "revision": snapshot.revision,
        }

    def _current(self) -> Snapshot:
        asked = time.monotonic()
        with self._lock:
            if self.snapshot is None or self._trusted_until <= asked:
                self._look()
            assert self.snapshot
            self._reported = self._reported or _mark(self.snapshot)
            return self.snapshot

    def _resume(self) -> None:
        if self.snapshot is None and self.cached:
            stored, self._stamps = self.cached.load()
            self.snapshot = update.whole(stored, self._around())
            self.snapshot.inherit(areas, self.cached.areas)

    def _look(self) -> None:
        directories = {
            prefix: Directory(
                source.folder(), prefix, self.exclude, self._follow_links and not source.foreign
            )
            for prefix, source in self.sources.items()
        }
        started = time.monotonic()
        stamps: dict[str, int] = {}
        for directory in directories.values():
            directory.walk()
            stamps.update(directory.stamps)
            directory.stamps = {}
        self.look_seconds = time.monotonic() - started
        self._directories = directories
        self._resume()
        around = self._around()
        last = self.snapshot or update.empty(around)
        if stamps != self._stamps or around.passed_over != last.around.passed_over or not self.snapshot:
            self.snapshot = update.advance(last, self._stamps, stamps, self._read, around, self.progress)
            self._unstored += len({path for path, _ in stamps.items() ^ self._stamps.items()})
            self._stamps = stamps
            if self._unstored > _STORE_AT * len(stamps):
                self._store()
        self._trusted_until = started + self._trust(len(stamps))

    def _trust(self, files: int) -> float:
        usual = 0.0 if files <= _SMALL else min(_LONGEST_TRUST, _TRUST_FACTOR * self.look_seconds)
        return usual if files <= _LARGE else max(usual, _LARGE_TRUST_FACTOR * self.look_seconds)

    def _store(self) -> None:
        """Where the disk is full or read-only, the index stays in memory."""
        assert self.snapshot
        snapshot, listed = self.snapshot, self.snapshot.derive(areas)
        in_memory = isinstance(snapshot.stored.columns["texts"], list)
        part = (
            snapshot.stored
            if in_memory and not snapshot.recent.paths and not snapshot.replaced
            else update.merged(snapshot)
        )
        try:
            self.cached = self.cache.store(part, self._stamps, listed)
            part = self.cached.load()[0]
            self.store_failure = ""
        except (OSError, Damaged) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            if not self.store_failure:
                self.store_failure = (
                    f"The index cannot be stored in {self.cache.folder}: {reason}; set KNOWLEDGE_CACHE_DIR"
                )
                self._warn(self.store_failure)
        self._unstored = 0
        snapshot = update.whole(part, snapshot.around)
        snapshot.inherit(areas, listed)
        self.snapshot = snapshot

    def _around(self) -> Surroundings:
        return Surroundings(
            tuple(self.sources),
            tuple(sorted(problem for each in self._directories.values() for problem in each.problems)),
            lambda path: self._directory(path).exists(path),
            lambda path, most: self._directory(path).read_text(path, most),
        )

    def _directory(self, path: str) -> Directory:
        return self._directories.get("") or self._directories[path.partition("/")[0] + "/"]

    def _read(self, path: str) -> tuple[bytes, bool]:
        return self._directory(path).read(path)
