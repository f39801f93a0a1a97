"""Print tables from the shapes of the v1 API. Every way of reaching the knowledge prints them here."""

from __future__ import annotations

import json
from typing import Sequence

from ontology import address
from ontology.address import Address
from ontology.errors import NotFound
from ontology.shapes import Json
from ontology.syntax.inline import clip

NO_PAGES = "No markdown pages were found: check the bundle's path and what is excluded."

_KINDS = {"dr": "table", "data": "file", "empty": "empty"}
_PAGE_BYTES = 14_000  # of rows: smaller pages cost more calls, larger ones more of the agent's context
_PAGES_LISTED = 70
_LONGEST_WHY = 300
_HOW = "Open a table with knowledge_table and a file with knowledge_read, by its address as printed."
_HOW_BY_GET = "GET any address as printed."


def wire_size(text: str) -> int:
    """Its bytes as a client counts them: in UTF-8, inside JSON."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))


def one_line(text: object) -> str:
    return " ".join(str(text or "").split())


def marks(entry: Json) -> list[str]:
    """What an agent should know before it relies on a concept."""
    status = one_line(entry.get("status"))
    found = [
        status if status.lower() != "stable" else "",
        "stale" if entry.get("stale") else "",
        one_line(entry.get("trust")),
    ]
    return list(filter(None, found))


def row(entry: Json, base: str = "", most: int = _LONGEST_WHY) -> str:
    name, line = one_line(entry.get("name")), one_line(entry.get("one_liner"))
    why = clip(f"{name}: {line}" if name and line and line != name else name or line, most)
    notes = marks(entry) + ["callable"] * bool(entry.get("executable"))
    rows = entry.get("children")
    if entry.get("type") == "dr" and isinstance(rows, int) and rows:
        notes.append(count(rows, "row"))
    tail = f" [{', '.join(notes)}]" if notes else ""
    return f"{_KINDS.get(entry.get('type', ''), 'file'):5}  {base}{entry.get('fetch', '')}  {why}{tail}"


def area_line(region: Json) -> str:
    line = one_line(region.get("use_when") or region.get("description") or region.get("title"))
    return "" if line == region.get("id") and not region.get("use_when") else line


def area_row(region: Json, base: str = "", line: str | None = None) -> str:
    return f"table  {base}{region.get('fetch', '')}  {area_line(region) if line is None else line}".rstrip()


def is_authored(region: Json) -> bool:
    return bool(region.get("use_when")) and not region.get("derived")


def absence(areas: Json, whole: bool) -> str:
    """Only a whole list of authored lines may say that something is not here."""
    regions = areas["regions"]
    if (
        whole
        and regions
        and not (areas.get("partial") or areas.get("incomplete"))
        and all(map(is_authored, regions))
    ):
        return "This list is complete: if no line fits the question, this knowledge does not cover it."
    if not regions:
        return NO_PAGES
    return "A topic may be here without being named above: search before you conclude that it is missing."


def areas_table(areas: Json, page: int = 1, base: str = "") -> str:
    regions, listings = areas["regions"], areas.get("listings", [])
    rows = [*map(area_row, regions), *map(row, listings)]
    pages = _paginate(rows)
    head = [f"{count(len(regions), 'area')}, each with when to use it.", *notices(areas)]
    names = [str(each.get("id")) for each in [*regions, *listings]]
    return _page(Address("areas", page=page), head, rows, names, pages, absence(areas, len(pages) == 1), base)


def notices(areas: Json) -> list[str]:
    sample = "This is the built-in sample, not your team's knowledge; --bundle serves your own."
    return [sample] * bool(areas.get("sample")) + [one_line(each) for each in areas.get("notices", ())]


def node_table(at: Address, table: Json, base: str = "") -> str:
    """An area's table or a node's."""
    entries = table.get("entries") or []
    line = one_line(table.get("use_when") or table.get("one_liner"))
    head = [
        f"{'Area' if at.kind == 'area' else 'Table'} {one_line(at.id)}"
        + (f": {clip(line, _LONGEST_WHY)}" if line else "")
    ]
    rows = list(map(row, entries))
    names = [str(entry.get("id")).rpartition("/")[2] for entry in entries]
    footer = (
        "This table is one part of the knowledge. "
        f"If nothing fits, search, or return to the areas: {base}{address.AREAS}"
    )
    return _page(at, head, rows, names, _paginate(rows), footer, base)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _paginate(rows: Sequence[str]) -> list[range]:
    starts, used = [0], 0
    for number, size in enumerate(map(wire_size, rows)):
        if used and used + size > _PAGE_BYTES:
            starts.append(number)
            used = 0
        used += size
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(rows)])]


def _page(
    at: Address,
    head: list[str],
    rows: list[str],
    names: list[str],
    pages: list[range],
    footer: str,
    base: str,
) -> str:
    if not 1 <= at.page <= len(pages):
        raise NotFound(
            f"That table has {count(len(pages), 'page')}; the first is {base}{at._replace(page=1)}"
        )
    shown = [rows[number].replace("  /v1/", f"  {base}/v1/", 1) for number in pages[at.page - 1]]
    lines = [*head, "", *shown, ""]
    if len(pages) > 1:
        following = f" Next: {base}{at._replace(page=at.page + 1)}" if at.page < len(pages) else ""
        lines.append(f"Page {at.page} of {len(pages)}, {len(rows):,} rows in all.{following}")
        lines += _other_pages(at, names, pages, base)
    return "\n".join([*lines, _HOW_BY_GET if base else _HOW, footer])


def _other_pages(at: Address, names: list[str], pages: list[range], base: str) -> list[str]:
    """Where pages start, so that any row is two or three calls away: all of them, or every few and the nearby ones."""
    if len(pages) < 3:
        return []
    stride = 1 if len(pages) <= _PAGES_LISTED else int(len(pages) ** 0.5)
    near = (at.page - 1) // stride
    lines = [
        f"  {base}{at._replace(page=number + 1)}  from {clip(one_line(names[rows[0]]), 40)}"
        for number, rows in enumerate(pages)
        if number + 1 != at.page and (number % stride == 0 or number // stride == near)
    ]
    step = wire_size("\n".join(lines)) // _PAGE_BYTES + 1
    return ["Rows are in order of name, folders first. Other pages:", *lines[::step], ""]
