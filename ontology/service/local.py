"""The backend for bundles on this machine."""

from __future__ import annotations

import gc
import threading
import time
from contextlib import suppress
from typing import Callable, TypeVar

from ontology import concept
from ontology.errors import Failure, UsageError
from ontology.retrieval import search
from ontology.retrieval.search import Question
from ontology.routing.areas import areas
from ontology.service.backend import OPENING_SECONDS, Backend
from ontology.service.logs import Log
from ontology.service.settings import Settings
from ontology.shapes import Json
from ontology.snapshot import Problem, Snapshot
from ontology.sources import bundles
from ontology.sources.library import Library
from ranking import Options

T = TypeVar("T")

# An idle server looks at the files so that clients hear of new areas: rarely enough to use 1/300 of a core.
_IDLE_FACTOR, _LEAST_IDLE_SECONDS = 300, 1.0
_FEW_FILES = 300  # the first files are slow, as they load the parsers, so they say nothing of the rest
_PROBLEMS_SHOWN, _PROBLEMS_REPORTED = 3, 50


class LocalBackend(Backend):
    def __init__(self, settings: Settings, log: Log) -> None:
        sources = bundles.sources(settings.bundle_source, settings.cache_dir)
        self.library = Library(
            sources, settings.cache_dir, settings.exclude, settings.follow_links, log.warning
        )
        self.options = Options(
            **{name: getattr(settings, name) for name in Options._fields if name in Settings._fields}
        )
        self._settings, self._log = settings, log
        self._on_change: Callable[[Json], None] = lambda areas: None
        self._loaded = threading.Event()
        self._progress = (0, 0)
        self._failure: Failure | None = None
        self._at_hand: Json = {}
        self._seen: Snapshot | None = None
        self._passes_over = False
        self._problems: set[Problem] = set()
        self._overlays: Callable[[str, str, Json | None], Json] | None = None
        if settings.overlays:
            from ontology.service.overlays import Overlays

            folders = [source.label for source in sources.values() if not source.foreign]
            self._overlays = Overlays(settings.overlays, self, folders).handle

    def start(self, on_change: Callable[[Json], None]) -> None:
        if self.library.cached:  # incomplete until the files have been looked at
            self._at_hand = {**self.library.cached.areas, "incomplete": True}
        else:
            from ontology.sources.sketch import sketch

            self._at_hand = sketch(self.library.sources, self.library.exclude)
        self.library.progress = self._note_progress
        threading.Thread(target=self._keep_up, daemon=True).start()
        self._wait_while_worthwhile()
        if isinstance(self._failure, UsageError):
            raise self._failure
        self._on_change = on_change

    def opening(self) -> Json:
        if self._loaded.is_set() and self.library.snapshot and not self.library.is_fresh():
            checking = threading.Thread(target=self._check, daemon=True)
            checking.start()
            checking.join(OPENING_SECONDS)
        return self._dressed(self._at_hand)

    def is_quick(self) -> bool:
        return self.library.is_fresh()

    def wait(self, seconds: float) -> tuple[int, int] | None:
        return None if self._loaded.wait(seconds) else self._progress

    def areas(self) -> Json:
        return self.use(
            lambda snapshot: self._dressed({"revision": snapshot.revision, **snapshot.derive(areas)})
        )

    def area(self, area_id: str) -> Json:
        from ontology.routing import nodes

        return self.use(lambda snapshot: nodes.area(snapshot, area_id))

    def node(self, node_id: str) -> Json:
        from ontology.routing import nodes

        return self.use(lambda snapshot: nodes.node(snapshot, node_id))

    def nodes(self, start: int = 0, count: int | None = None) -> list[Json]:
        from ontology.routing import nodes

        return self.use(lambda snapshot: nodes.concepts(snapshot, start, count))

    def search(self, question: Question) -> Json:
        return self._noted(self.use(lambda snapshot: search.search(snapshot, question, self.options)))

    def refresh(self) -> Json:
        report = self.library.refresh()
        self._check()
        problems = [problem[:400] for problem in report["problems"]]
        if len(problems) > _PROBLEMS_REPORTED:
            problems[_PROBLEMS_REPORTED:] = [
                f"and {len(problems) - _PROBLEMS_REPORTED} more: `fingerpost lint` has all"
            ]
        return self._noted({**report, "problems": problems})

    def overlay(self, method: str, path: str, body: Json | None = None) -> Json:
        if not self._overlays:
            raise Failure("Overlays are off; set ONTOLOGY_OVERLAYS to a folder to turn them on.", 501)
        return self._overlays(method, path, body)

    def use(self, work: Callable[[Snapshot], T]) -> T:
        return self.library.use(
            lambda snapshot: work(snapshot if snapshot is self._seen else self._meet(snapshot))
        )

    def _meet(self, snapshot: Snapshot) -> Snapshot:
        """The first use of a snapshot: warn of its new problems, and pass on its areas."""
        listed, problems = snapshot.derive(areas), snapshot.problems()
        if snapshot is not self.library.snapshot:
            return snapshot
        replaces = self._seen is not None
        self._passes_over = bool(snapshot.around.passed_over or snapshot.flagged(concept.UNREAD))
        new = [problem for problem in problems if problem not in self._problems]
        self._seen, self._problems, self._at_hand, self._failure = snapshot, set(problems), listed, None
        for problem in new[:_PROBLEMS_SHOWN]:
            self._log.warning(str(problem))
        for problem in new[_PROBLEMS_SHOWN:]:
            self._log.write("WARNING", str(problem))
        if len(new) > _PROBLEMS_SHOWN:
            self._log.warning(f"and {len(new) - _PROBLEMS_SHOWN} more; `lint` lists them all")
        self._log.info(
            f"serving {snapshot.size} concepts in {len(listed['regions'])} areas, revision {snapshot.revision}"
        )
        if replaces:  # a snapshot refers to itself, and several would pile up before Python looked for cycles
            gc.collect()
        self._on_change(self._dressed(listed))
        return snapshot

    def _dressed(self, listed: Json) -> Json:
        failure = [f"The knowledge cannot be read just now: {self._failure}"] if self._failure else []
        return {
            "schema": 1,
            **listed,
            "incomplete": bool(listed.get("incomplete") or failure or self._passes_over),
            "search": True,
            "overlays": bool(self._overlays),
            "sample": not self._settings.bundle_source,
            "notices": [*failure, *self.library.notices.values()],
        }

    def _noted(self, result: Json) -> Json:
        if self.library.notices:
            result["note"] = " ".join([result.get("note", ""), *self.library.notices.values()]).strip()
        return result

    def _wait_while_worthwhile(self) -> None:
        """A moment for any bundle, and a little longer for one whose index is about to be there."""
        started = time.monotonic()
        done = self._loaded.wait(OPENING_SECONDS / 2)
        while not done:
            parsed, total = self._progress
            total = total or self._at_hand.get("concepts", 0)  # a warm start has nothing to parse
            share = max(parsed, min(total, _FEW_FILES)) / total if total else 0.0
            if time.monotonic() - started > share * 2 * OPENING_SECONDS:  # at this pace it will take too long
                return
            done = self._loaded.wait(OPENING_SECONDS / 10)

    def _note_progress(self, done: int, total: int) -> None:
        self._progress = done, total

    def _check(self) -> None:
        try:
            self.use(lambda snapshot: None)
            self._failure = None
        except Failure as failure:
            if str(failure) != str(self._failure):
                self._log.write("WARNING", str(failure))
            self._failure = failure
        except Exception:
            self._log.exception("looking at the bundle failed")

    def _keep_up(self) -> None:
        self._check()
        self._loaded.set()
        if self.library.snapshot and any(source.foreign for source in self.library.sources.values()):
            with suppress(Failure):
                self.library.fetch()
            self._check()
        while True:
            time.sleep(max(_LEAST_IDLE_SECONDS, _IDLE_FACTOR * self.library.look_seconds))
            if self.library.snapshot:
                self._check()
