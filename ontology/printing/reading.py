"""Print a document from its v1 node: the file as written, a section or a page of it, and what to know beside it."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Iterable

from ontology.address import Address
from ontology.errors import NotFound
from ontology.printing import tables
from ontology.shapes import Json
from ontology.syntax import frontmatter, inline, markdown
from ontology.syntax.markdown import Heading

_PAGE_BYTES = 22_000  # with the three lists below, within `limits.RESULT_BYTES`
ONE_PAGE = _PAGE_BYTES // 4  # characters that fit a page in any script
_LONG_FILE = 10_000  # characters, from which a read lists the file's sections
_OUTLINE_BYTES, _LINKS_BYTES = 3600, 2200


def read(at: Address, node: Json, base: str = "") -> list[str]:
    """The text, and a second block where there is something to say."""
    whole = node["body"]
    start, end = _section(at, whole, base) if at.anchor else (0, len(whole))
    cuts = _page_cuts(whole, start, end)
    count = len(cuts) - 1
    if not 1 <= at.page <= count:
        raise NotFound(
            f"That document has {count} page{'s' * (count > 1)}; the first is {base}{at._replace(page=1)}"
        )
    notes = [_standing(node), "" if whole else "This file is empty."]
    if at.anchor:
        notes.append(f"This is one section of {base}{Address('document', at.id)}")
    if count > 1:
        following = f" Next: {base}{at._replace(page=at.page + 1)}" if at.page < count else ""
        notes.append(f"Page {at.page} of {count}.{following}")
    if len(whole) > _LONG_FILE and at.page == 1 and node.get("markdown", True):
        notes += _outline(at, _headings(whole), base)
    if at.page == 1:
        section = whole[start:end]
        links = [
            each for each in _references(node.get("links")) if not at.anchor or each["target"] in section
        ]
        notes += _linked("Links:", links, base)
        notes += _linked("Linked from:", [] if at.anchor else _references(node.get("backlinks")), base)
    return [whole[cuts[at.page - 1] : cuts[at.page]], *filter(None, ["\n".join(filter(None, notes))])]


def page_holding(at: Address, whole: str, depth: int) -> int:
    """The page on which a document or section has got `depth` characters in, a line end counting as one."""
    start, end = _section(at, whole, "") if at.anchor else (0, len(whole))
    cuts = _page_cuts(whole, start, end)
    sizes = (b - a - whole.count("\r\n", a, b) for a, b in zip(cuts, cuts[1:-1]))
    return 1 + bisect_right(list(accumulate(sizes)), depth)


def _standing(node: Json) -> str:
    facts = [
        f"{key.capitalize()}: {tables.one_line(node[key])}." for key in ("status", "trust") if node.get(key)
    ]
    stale = f"This is stale: it was due for review by {tables.one_line(node.get('stale_after'))}."
    return " ".join(facts + [stale] * bool(node.get("stale")))


def _headings(text: str) -> list[Heading]:
    """With their offsets in the file as written."""
    start = frontmatter.split(text).body_start
    body = text[start:]
    headings = markdown.scan(markdown.unix_lines(body)).headings
    # Where each line that follows a CRLF starts, once every CRLF is one character.
    shortened = list(accumulate(len(line) + 1 for line in body.split("\r\n")[:-1]))
    return [
        each._replace(offset=start + each.offset + bisect_right(shortened, each.offset)) for each in headings
    ]


def _section(at: Address, text: str, base: str) -> tuple[int, int]:
    headings = _headings(text)
    for anchor in (at.anchor, inline.slug(at.anchor)):
        for number, heading in enumerate(headings):
            if heading.anchor == anchor:
                ends = (each.offset for each in headings[number + 1 :] if each.level <= heading.level)
                return heading.offset, next(ends, len(text))
    missing = (
        f"There is no section {inline.clip(at.anchor, 100)!r}. All of it: {base}{Address('document', at.id)}"
    )
    raise NotFound("\n".join([missing, *_outline(at, headings, base)]))


def _page_cuts(text: str, start: int, end: int) -> list[int]:
    cuts = [start]
    while True:
        cut = min(end, start + _PAGE_BYTES)
        size = tables.wire_size(text[start:cut])
        while size > _PAGE_BYTES:
            cut = start + (cut - start) * _PAGE_BYTES // size - 1
            size = tables.wire_size(text[start:cut])
        if cut == end:
            return [*cuts, end]
        start = text.rfind("\n", (start + cut) // 2, cut) + 1 or cut
        cuts.append(start)


def _outline(at: Address, headings: list[Heading], base: str) -> list[str]:
    """The deepest levels are left out first."""
    lines: list[str] = []
    for deepest in range(6, 0, -1):
        shown = [each for each in headings if each.level <= deepest]
        if lines and (len(shown) < 2 or sum(map(tables.wire_size, lines)) <= _OUTLINE_BYTES):
            break
        lines = [f"  {base}{Address('document', at.id, each.anchor)}{_unless_spelt(each)}" for each in shown]
    return _listed("Sections:", lines, _OUTLINE_BYTES)


def _unless_spelt(heading: Heading) -> str:
    spelt = re.sub(r"\W", "", heading.text.lower()) == re.sub(r"\W", "", heading.anchor)
    return "" if spelt else "  " + inline.clip(heading.text, 80)


def _references(links: object) -> list[Json]:
    found = links if isinstance(links, list) else []
    return [{"target": "", **each} for each in found if isinstance(each, dict) and each.get("fetch")]


def _linked(title: str, links: list[Json], base: str) -> list[str]:
    lines = [
        f"  {base}{each['fetch']}  {inline.clip(tables.one_line(each.get('name')), 80)}" for each in links
    ]
    return _listed(title, dict.fromkeys(lines), _LINKS_BYTES)


def _listed(title: str, lines: Iterable[str], room: int) -> list[str]:
    lines = list(lines)
    shown = [line for line, used in zip(lines, accumulate(map(tables.wire_size, lines))) if used <= room]
    more = [f"  and {len(lines) - len(shown)} more"] if len(shown) < len(lines) else []
    return [title, *shown, *more] if lines else []
