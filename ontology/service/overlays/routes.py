"""The overlay routes, the same for the tool and for HTTP."""

from __future__ import annotations

import os
import re
import time
from functools import lru_cache
from typing import Callable

from ontology import address, overlay
from ontology.address import Address
from ontology.errors import Failure, NotFound, UsageError
from ontology.overlay import Holding, Lookup
from ontology.printing import reading
from ontology.service.backend import Backend
from ontology.service.overlays.store import Store, Transaction
from ontology.shapes import Json
from ontology.syntax.inline import clip

_ROUTE = r"/overlays(?:/([^/]+)(/close)?)?/?"
_MOST_LISTED = 500
_ROW_KEYS = ("id", "name", "kind", "one_liner", "status", "stale", "trust", "executable")


class Overlays:
    def __init__(self, folder: str, backend: Backend, bundle_folders: list[str]) -> None:
        for bundle in bundle_folders:
            if _real(folder).startswith(_real(bundle)):
                raise UsageError(
                    f"ONTOLOGY_OVERLAYS names {folder}, which is inside the bundle {bundle}; choose a folder outside it"
                )
        self._store, self._backend = Store(folder), backend

    def handle(self, method: str, path: str, body: Json | None) -> Json:
        path, _, query = path.partition("?")
        route = re.fullmatch(_ROUTE, path)
        if not route:
            raise NotFound(f"There is no route {clip(path, 200)}")
        overlay_id, given = address.unquote(route[1] or ""), body or {}
        allowed = ("POST",) if route[2] else ("GET", "PATCH") if overlay_id else ("GET", "POST")
        if method not in allowed:
            raise Failure(f"{clip(path, 200)} takes {' and '.join(allowed)}.", 405)
        lookup: Lookup = lru_cache(maxsize=None)(self._holding)
        if method == "GET":
            return self._get(overlay_id, lookup) if overlay_id else self._list(query, lookup)
        if not overlay_id:
            return self._create(given, lookup)
        return self._update(overlay_id, overlay.close if route[2] else overlay.change, given, lookup)

    def _create(self, body: Json, lookup: Lookup) -> Json:
        record = overlay.create("ov-" + os.urandom(6).hex(), body, lookup, time.time())
        with self._store.transaction(writes=True) as transaction:
            transaction.forget(_oldest_kept())
            transaction.put(record, overlay.ends_at(record))
        return overlay.shown(record, lookup)

    def _update(
        self, overlay_id: str, rule: Callable[[Json, Json, Lookup, float], Json], body: Json, lookup: Lookup
    ) -> Json:
        self._get(overlay_id, lookup)  # any wait for the index is then over before other writers are held up
        with self._store.transaction(writes=True) as transaction:
            record = rule(_find(transaction, overlay_id), body, lookup, time.time())
            transaction.put(record, overlay.ends_at(record))
            return overlay.shown(record, lookup)

    def _get(self, overlay_id: str, lookup: Lookup) -> Json:
        with self._store.transaction() as transaction:
            record = _find(transaction, overlay_id)
        return overlay.shown(record, lookup)

    def _list(self, query: str, lookup: Lookup) -> Json:
        state = dict(pair.partition("=")[::2] for pair in query.split("&")).get("state") or "all"
        if state not in ("all", *overlay.STATES):
            raise Failure(f"state must be {', '.join(overlay.STATES)} or all.")
        now = time.time()
        with self._store.transaction() as transaction:
            stored = transaction.ending_after(now if state == "open" else _oldest_kept())
        records = [overlay.judged(record, now) for record in stored]
        records = [record for record in records if state in ("all", record["state"])]
        listed = [overlay.shown(record, lookup) for record in records[:_MOST_LISTED]]
        return {"overlays": listed, "total": len(records)}

    def _holding(self, at: Address) -> Holding | None:
        try:
            if at.kind == "area":
                return Holding(at.id, self._backend.area(at.id)["entries"])
            node = self._backend.node(at.id)
            if at.kind == "table" and node["entries"]:
                return Holding(node["name"], node["entries"])
            return None if node["body"] is None else Holding(node["name"], [_own_row(at, node)])
        except NotFound:
            return None


def _own_row(at: Address, node: Json) -> Json:
    if at.anchor:
        reading.read(at, node)  # fails where the section has gone
    fields = {key: node[key] for key in _ROW_KEYS if key in node}
    kind, fetch = "data" if node["has_body"] else "empty", address.document(node["id"], at.anchor)
    return {**fields, "type": kind, "has_body": node["has_body"], "children": 0, "fetch": fetch}


def _find(transaction: Transaction, overlay_id: str) -> Json:
    record = transaction.get(overlay_id, _oldest_kept())
    if record is None:
        raise NotFound(f"There is no overlay {clip(overlay_id, 100)!r}. Use the id that create printed.")
    return overlay.judged(record, time.time())


def _oldest_kept() -> float:
    return time.time() - overlay.KEPT_SECONDS


def _real(folder: str) -> str:
    return os.path.normcase(os.path.join(os.path.realpath(folder), ""))
