"""The backend for a knowledge server. It asks for the v1 shapes, and the tables are printed here as for a folder."""

from __future__ import annotations

import json
import threading
import time
from itertools import islice
from typing import Any, Callable, TypeVar
from urllib.parse import quote, urlencode

from ontology import address, limits
from ontology.errors import Failure, NotFound
from ontology.retrieval.search import Question
from ontology.service.backend import OPENING_SECONDS, Backend
from ontology.service.logs import Log
from ontology.service.remote import shapes
from ontology.service.remote.client import NO_ROUTE, Client, NoRoute
from ontology.service.remote.memory import Memory
from ontology.service.settings import Settings
from ontology.shapes import Json

T = TypeVar("T")

_POLL_SECONDS, _RETRY_SECONDS = 5.0, 1.0  # between looks at a server that is up, and at one that is down
_FRESH_SECONDS = 0.5  # for which one look serves the several requests of an opening
_PROBE_SECONDS = 60.0  # for which a probe's finding is trusted
_PROBES = {"search": "/search?q=probe", "overlays": "/overlays?state=open"}
_UNKNOWN: Json = {"regions": [], "search": True, "overlays": False, "callable": False}


class RemoteBackend(Backend):
    def __init__(self, settings: Settings, log: Log) -> None:
        self._client, self._log = Client(settings), log
        self._memory = Memory(settings.cache_dir, self._client.label)
        self._on_change: Callable[[Json], None] = lambda areas: None
        self._lock = threading.Lock()
        self._looking: threading.Thread | None = None
        self._look_started = float("-inf")
        self._areas: Json | None = None  # the last that the server gave
        self._failure: Failure | None = None  # of the last attempt to get them
        self._is_ours = False
        self._probed: dict[str, tuple[bool, float]] = {}

    def start(self, on_change: Callable[[Json], None]) -> None:
        self._on_change = on_change
        threading.Thread(target=self._keep_up, daemon=True).start()

    def opening(self) -> Json:
        looking = self._look()
        looking.join(max(0.0, self._look_started + OPENING_SECONDS - time.monotonic()))
        if self._areas and not self._failure:
            return self._areas
        notice = self._failure or f"The knowledge server at {self._client.label} has not answered yet."
        return {
            **(self._areas or self._memory.recall() or _UNKNOWN),
            "partial": True,
            "notices": [str(notice)],
        }

    def areas(self) -> Json:
        try:
            areas = self._fetch_areas()
        except Failure as failure:
            if str(failure) != str(self._failure):
                self._log.write("WARNING", str(failure))
            self._failure, self._probed = failure, {}
            raise
        changed, recovered = areas != self._areas, self._failure is not None
        self._areas, self._failure = areas, None
        if changed:
            self._memory.keep(areas)
        if changed or recovered:
            self._on_change(areas)
        return areas

    def area(self, area_id: str) -> Json:
        return self._find(shapes.area, "/regions/" + _in_path(area_id))

    def node(self, node_id: str) -> Json:
        if not node_id:
            raise NotFound(f"That is not an address. Search, or start from the areas at {address.AREAS}")
        path = "/nodes/" + _in_path(node_id)
        return self._find(lambda answer: shapes.node(self._with_body(answer, path)), path)

    def nodes(self, start: int = 0, count: int | None = None) -> list[Json]:
        self._known()
        if self._is_ours:
            return self._ask(
                shapes.nodes, f"/nodes?start={start}" + ("" if count is None else f"&count={count}")
            )
        with_bodies = filter(self._has_body, self._ask(shapes.nodes, "/nodes"))
        return list(islice(with_bodies, start, None if count is None else start + count))

    def search(self, question: Question) -> Json:
        try:
            return self._ask(shapes.hits, "/search?" + _query(question))
        except Failure as failure:
            if not _is_no_route(failure) or self.areas()["search"]:
                raise
        raise Failure(
            f"This server has no search. Walk knowledge_table from the areas instead: {address.AREAS}", 501
        )

    def refresh(self) -> Json:
        self._probed = {}
        areas = self.areas()
        if self._is_ours:
            return self._ask(shapes.report, "/refresh", "POST", {})
        return {
            "concepts": len(self.nodes()),
            **dict.fromkeys(("added", "changed", "removed"), 0),
            "problems": [],
            "revision": areas.get("revision"),
            "note": "This server keeps its own index and does not say what changed.",
        }

    def overlay(self, method: str, path: str, body: Json | None = None) -> Json:
        try:
            return self._ask(shapes.overlay, quote(path, safe="/%?=&", errors="replace"), method, body)
        except Failure as failure:
            if not _is_no_route(failure) or self._is_ours or self.areas()["overlays"]:
                raise
        raise Failure(
            "Overlays are off on this server; its operator sets ONTOLOGY_OVERLAYS to turn them on.", 501
        )

    def _ask(self, shape: Callable[[Any], T], path: str, method: str = "GET", body: Json | None = None) -> T:
        try:
            return shape(self._client.json(method, path, body))
        except shapes.Misshapen as fault:
            raise self._client.misshapen(path, str(fault)) from None

    def _find(self, shape: Callable[[Any], T], path: str) -> T:
        """A 404 means absence only from a server whose areas can be had."""
        try:
            return self._ask(shape, path)
        except NotFound:
            self._known()
            raise

    def _known(self) -> Json:
        return self._areas if self._areas and not self._failure else self.areas()

    def _fetch_areas(self) -> Json:
        try:
            areas = self._ask(shapes.areas, "/regions")
        except NotFound:
            raise self._client.misshapen("/regions", "there is no such route") from None
        self._is_ours = "search" in areas and "concepts" in areas
        found = {name: bool(areas[name]) if name in areas else self._has(name) for name in _PROBES}
        return {**areas, **found, "callable": bool(areas.get("callable"))}

    def _has(self, name: str) -> bool:
        """Whether a server that does not say has a route. A probe that fails in another way hides no areas."""
        found, until = self._probed.get(name, (False, 0.0))
        if time.monotonic() >= until:
            try:
                self._ask(shapes.hits if name == "search" else shapes.overlay, _PROBES[name])
                found = True
            except Failure as failure:
                if failure.status == 503 and not _is_no_route(failure):
                    return found
                found = False
            self._probed[name] = found, time.monotonic() + _PROBE_SECONDS
        return found

    def _with_body(self, answer: Any, path: str) -> Any:
        if not isinstance(answer, dict) or "body" in answer or answer.get("has_body") is False:
            return answer
        try:
            return {**answer, "body": self._client.fetch("GET", path + "/body").decode(errors="replace")}
        except NotFound:
            return answer

    def _has_body(self, node: Json) -> bool:
        for key in ("has_body", "body"):
            if key in node:
                return bool(node[key])
        return self.node(node["id"])["body"] is not None

    def _look(self) -> threading.Thread:
        """Ask for the areas in the background, unless that is under way or was just done."""
        with self._lock:
            recent = time.monotonic() < self._look_started + _FRESH_SECONDS
            if self._looking is None or not (recent or self._looking.is_alive()):
                self._looking = threading.Thread(target=self._check, daemon=True)
                self._look_started = time.monotonic()
                self._looking.start()
            return self._looking

    def _check(self) -> None:
        try:
            self.areas()
        except Failure:
            pass  # `areas` has noted it
        except Exception:
            self._log.exception("asking the server for its areas failed")

    def _keep_up(self) -> None:
        while True:
            self._look().join()
            time.sleep(_RETRY_SECONDS if self._failure else _POLL_SECONDS)


def _is_no_route(failure: Failure) -> bool:
    return isinstance(failure, NoRoute) or failure.status in NO_ROUTE


def _in_path(name: str) -> str:
    """An id as part of a URL that no server or proxy will take for another route."""
    if {"", ".", ".."} & set(name.split("/")):
        return quote(name, safe="", errors="replace").replace(".", "%2E")
    path = quote(name, errors="replace")
    return path[: -len("body")] + "%62ody" if f"/{path}".endswith("/body") else path


def _query(question: Question) -> str:
    fields = {
        "q": question.query[: limits.QUERY_CHARS + 1],  # enough for the server to refuse it by name
        "top_k": question.top_k,
        "area": question.area,
        "type": question.type,
        "tags": question.tags and json.dumps(list(question.tags)),
        "where": question.where and json.dumps(dict(question.where)),
        "explain": question.explain and "true",
    }
    return urlencode({name: value for name, value in fields.items() if value}, errors="replace")
