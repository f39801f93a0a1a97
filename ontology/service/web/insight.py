"""What the map shows beyond the v1 shapes: what an agent is told, and the health of each area."""

from __future__ import annotations

import threading
import time
from collections import Counter

from ontology import address, lifecycle, lint
from ontology.lint import Finding
from ontology.printing import advert, tables
from ontology.routing.tree import Tree
from ontology.service.local import LocalBackend
from ontology.service.settings import Settings
from ontology.service.web.plain import Urls
from ontology.shapes import Json
from ontology.snapshot import Snapshot

_MOST_FINDINGS = 2000  # that are sent; all are counted
_KEPT_SECONDS = 30  # for one revision, since a concept goes stale with no file changing


class Insight:
    def __init__(self, backend: LocalBackend, settings: Settings) -> None:
        self._backend, self._settings = backend, settings
        self._lock = threading.Lock()
        self._health: Json = {}
        self._kept_until = 0.0

    def agent(self, base: str) -> Json:
        areas = self._backend.areas()
        block = advert.starting_block(areas, base, needs_token=bool(self._settings.token))
        return {
            "instructions": advert.instructions(areas),
            "table_description": advert.table_description(areas),
            "table": tables.areas_table(areas),
            "starting_block": Urls(base, by_query=True).within(block),
            "budget": advert.BUDGET,
            "base": base,
            "agent_url": self._settings.agent_url,
        }

    def health(self) -> Json:
        with self._lock:
            return self._backend.use(self._current_health)

    def _current_health(self, snapshot: Snapshot) -> Json:
        if self._health.get("revision") != snapshot.revision or time.monotonic() > self._kept_until:
            self._health, self._kept_until = _health(snapshot), time.monotonic() + _KEPT_SECONDS
        return self._health


def _health(snapshot: Snapshot) -> Json:
    found, tree = lint.findings(snapshot), snapshot.derive(Tree)
    placed = [_placed(snapshot, tree, finding) for finding in found]
    flagged = {each["id"] for each in placed if each["rule"] != "map"}
    counts: dict[str, Counter[str]] = {area_id: Counter() for area_id in tree.areas}
    for page, area_id in tree.area_of.items():
        counts[area_id][_condition(snapshot, page, page in flagged)] += 1
    for each in placed:
        if each["area"] in counts:
            counts[each["area"]]["findings"] += 1
    placed.sort(key=lambda each: each["severity"] != "error")
    return {
        **lint.report(found),
        "revision": snapshot.revision,
        "findings": placed[:_MOST_FINDINGS],
        "areas": counts,
    }


def _placed(snapshot: Snapshot, tree: Tree, finding: Finding) -> Json:
    """With the document and the area that it is about, where it has them."""
    page = snapshot.ids[snapshot.files[finding.file]] if finding.file in snapshot.files else None
    area_id = tree.area_of.get(page or "")
    if finding.rule == "map":
        area_id = next((each for each in tree.areas if finding.message.startswith(f"area {each} has ")), None)
    fetch = address.document(page) if page and page in snapshot.pages else None
    return {**finding._asdict(), "id": page, "area": area_id, "fetch": fetch}


def _condition(snapshot: Snapshot, page: str, has_findings: bool) -> str:
    standing = lifecycle.standing(snapshot.card(snapshot.pages[page]).more)
    if standing.get("stale"):
        return "stale"
    if has_findings:
        return "flagged"
    if standing.get("status") in ("draft", "deprecated"):
        return str(standing["status"])
    return "verified" if standing.get("trust") else "plain"
