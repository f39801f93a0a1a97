"""The list of areas, each with the line that says when to use it."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from ontology import address, concept
from ontology.concept import Card
from ontology.routing import topics
from ontology.routing.tree import Area, Tree, folder_of
from ontology.shapes import Json
from ontology.snapshot import Snapshot
from ontology.syntax import inline, markdown

_ENTRY = (
    r"(?m)^ {0,8}(?:[-*+]|\d{1,3}[.)]) +\**\[[^\[\]\n]*\]\(<?([^()<>\n]+)>?\)\**"
    r" *[-–—:]+ *([^\n]+(?:\n +[^-*+\s][^\n]*)*)"
)
_LONGEST_LEAD = 140


class Line(NamedTuple):
    text: str
    authored: bool


def entries_in(index_text: str) -> dict[str, str]:
    """The text of each `* [name](dir/index.md) - text` entry in an index page, by the folder that it names."""
    found: dict[str, str] = {}
    for target, text in re.findall(_ENTRY, markdown.unix_lines(index_text)):
        path = address.unquote(target.strip())
        folder = folder_of(path) if concept.front_rank(path.rpartition(".")[0]) else path
        found.setdefault(posixpath.normpath(folder), inline.plain(text[:2000]))
    return found


def front_line(cards: list[Card], entry: str) -> Line:
    """What authors wrote of a folder, in its front pages or its parent's index. A mere lead is not authored."""
    written = [card.more.get("use_when", "") for card in cards]
    written += [card.description for card in cards if "undescribed" not in card.more]
    line = next(filter(None, [*written, entry]), "")
    if line:
        return Line(line, True)
    leads = (card.description for card in cards if card.description and "://" not in card.description)
    return Line(inline.clip(next(leads, ""), _LONGEST_LEAD), False)


class Lines:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._entries: dict[str, dict[str, str]] = {}

    def front_pages(self, folder: str) -> list[int]:
        return self._snapshot.derive(Tree).fronts.get(folder, [])

    def written(self, folder: str, representative: str = "") -> Line:
        snapshot = self._snapshot
        cards = list(map(snapshot.card, self.front_pages(folder)))
        leader = snapshot.card(snapshot.pages[representative]) if representative else None
        if leader and "use_when" in leader.more:
            return Line(leader.more["use_when"], True)
        parent = folder_of(folder)
        if parent not in self._entries:
            texts = map(snapshot.text, reversed(self.front_pages(parent)))
            self._entries[parent] = {key: line for text in texts for key, line in entries_in(text).items()}
        names = (folder.rpartition("/")[2], "/" + folder[len(snapshot.prefix_of(folder)) :])
        line = front_line(
            cards, next(filter(None, map(self._entries[parent].get, names)), "") if folder else ""
        )
        return Line(leader.description, False) if leader and not line.text else line


def areas(snapshot: Snapshot) -> Json:
    """The answer to `GET /v1/regions`, less what can change while the files do not."""
    tree, lines = snapshot.derive(Tree), snapshot.derive(Lines)
    groups = [
        (area.members, [] if area.loose else tree.folders.get(area.folder, []))
        for area in tree.areas.values()
    ]
    derived = topics.describe(snapshot, groups)
    shown = {area.folder for area in tree.areas.values()}
    above = [
        page
        for folder, pages in tree.listings.items()
        if folder not in shown and (not folder or any(each.startswith(folder + "/") for each in shown))
        for page in pages
    ]
    return {
        "regions": [_region(snapshot, lines, area, line) for area, line in zip(tree.areas.values(), derived)],
        "listings": [listing_entry(page) for page in above],
        "title": _title(snapshot, lines),
        "concepts": snapshot.size,
        "callable": bool(snapshot.flagged(concept.CALLABLE)),
    }


def _title(snapshot: Snapshot, lines: Lines) -> str:
    """What the front page calls the bundle. A page with no prose is a bare listing, with a title to match."""
    cards = map(snapshot.card, lines.front_pages(""))
    return next((card.title for card in cards if card.description and not concept.front_rank(card.title)), "")


def _region(snapshot: Snapshot, lines: Lines, area: Area, derived: str) -> Json:
    representative = snapshot.derive(Tree).representatives.get(area.id, "")
    line = lines.written(area.folder, representative)
    leader = snapshot.card(snapshot.pages[representative]) if representative else None
    fronts = map(snapshot.card, lines.front_pages(area.folder))
    if area.loose and not leader and not any("use_when" in card.more for card in fronts):
        # A front page describes the whole bundle, not the files beside it.
        line = line._replace(authored=False)
    text = line.text if line.authored else topics.after(line.text, derived)
    return {
        **region(area.id, area.folder, Line(text, line.authored)),
        "title": leader.title if leader else area.id,
        "description": leader.description if leader else text,
        "representative": representative or None,
        "concepts": len(area.members),
    }


def region(area_id: str, folder: str, line: Line) -> Json:
    return {
        "id": area_id,
        "source": folder,
        "title": area_id,
        "description": line.text,
        "use_when": line.text,
        "representative": None,
        "fetch": address.area(area_id),
        "derived": not line.authored,
    }


def listing_entry(page: str) -> Json:
    folder, _, name = page.rpartition("/")
    what = "The history of changes to" if name.lower() == "log" else "The index page of"
    return {
        "id": page,
        "name": name,
        "kind": "",
        "one_liner": f"{what} {folder or 'the bundle'}",
        "type": "data",
        "has_body": True,
        "children": 0,
        "fetch": address.document(page),
    }
