"""What an agent is told before it asks: the topics, when to come here, and the areas, within the clients' budgets."""

from __future__ import annotations

from ontology import address
from ontology.printing import tables
from ontology.routing import topics
from ontology.shapes import Json
from ontology.syntax.inline import clip

FIRST_LINE = 250  # all that Codex shows until the model looks the tools up
BUDGET = 2048  # where Claude Code has cut instructions and descriptions

_DERIVED_LENGTHS = (40, 1200)  # the least that says anything, and the most that there is
_WHEN = "Look here before you answer or write code on these topics: it is the team's own, and beats what you remember."
_SEARCH = (
    "Search first with discover_concepts; a hit's passage often is the answer. If search fails, walk "
    "knowledge_table from the area that fits. Read with knowledge_read."
)
_WALK = "Pick the area that fits, walk down with knowledge_table, and read with knowledge_read."
_NEVER_BUILD = "Never build an address: pass one exactly as it was printed."
_OVERLAYS = (
    "For a question that spans areas, pick every row it belongs to and create a knowledge_overlay; work from its "
    "one table, return to the areas at most three times, and close it with what you used."
)
_TABLE = "Browse the knowledge by area when search fails. No path lists the areas; a printed table address opens it."
_PARTIAL = "This list is partial: knowledge_table() has all of it."


def topic_line(areas: Json) -> str:
    """The areas by name, with as many words of their lines as fit."""
    regions = areas["regions"]
    subject = f" ({clip(tables.one_line(areas['title']), 50)})" if areas.get("title") else ""
    whose = (
        "Sample knowledge (an invented shop)"
        if areas.get("sample")
        else f"Search the team's knowledge{subject}"
    )
    start = f"{whose} on: "
    if not regions:
        return "The team's knowledge. knowledge_table() lists its areas."
    names = [clip(tables.one_line(region.get("id")), 60) for region in regions[:FIRST_LINE]]
    words = [_topic_words(tables.area_line(region), name) for region, name in zip(regions, names)]
    for count in range(24, -1, -1):
        said = [" ".join(each[:count]).rstrip(",") for each in words]
        line = start + ", ".join(f"{name} ({each})" if each else name for name, each in zip(names, said))
        if _length(line) < FIRST_LINE:
            return line + "."
    return start + _some(names, len(regions), FIRST_LINE - len(start))


def _topic_words(line: str, name: str) -> list[str]:
    """What follows a colon is a list of topics, and more to the point than what leads up to it."""
    items = [topics.keywords(item) for item in line.rpartition(": ")[2].split(",")]
    phrases = [" ".join(word for word in item if word.lower() != name.lower()) for item in items]
    return ", ".join(filter(None, phrases)).split()


def instructions(areas: Json) -> str:
    how = [
        _WHEN,
        _SEARCH if areas.get("search") else _WALK,
        _NEVER_BUILD,
        *[_OVERLAYS] * bool(areas.get("overlays")),
    ]
    return _with_areas([topic_line(areas), " ".join(how)], areas)


def table_description(areas: Json) -> str:
    return _with_areas([_TABLE], areas)


def is_cut(areas: Json) -> bool:
    return _PARTIAL in instructions(areas)


def starting_block(areas: Json, base: str, needs_token: bool = False) -> str:
    """For pasting to an agent that has no MCP but can GET. It never holds the token."""
    how = [
        _WHEN,
        f"Search first, with your own words after q=: GET {base}/v1/search?q=your+question",
        "A hit's passage often is the answer. If search fails, walk the tables from the area that fits.",
        _NEVER_BUILD,
        *["Send the header `Authorization: Bearer TOKEN`, with the token that you were given."] * needs_token,
    ]
    return "\n".join([topic_line(areas), *how, "", tables.areas_table(areas, base=base)])


def _length(text: str) -> int:
    """As Claude Code counts: in UTF-16 units, with markup escaped."""
    return (
        len(text.encode("utf-16-le", "replace")) // 2
        + 3 * (text.count("<") + text.count(">"))
        + 4 * text.count("&")
    )


def _some(names: list[str], total: int, room: int) -> str:
    shown: list[str] = []
    room -= len(f" and {total} more.")
    for name in names:
        room -= _length(name) + 2
        if room < 0:
            break
        shown.append(name)
    return ", ".join(shown) + (f" and {total - len(shown)} more." if len(shown) < total else ".")


def _with_areas(head: list[str], areas: Json) -> str:
    """Derived lines are shortened first. An author's line is given whole or not at all."""
    regions = areas["regions"]
    head = [*head, *(clip(notice, 300) for notice in tables.notices(areas)[:2])]
    if not regions and areas.get("partial"):
        return "\n".join([*head, _PARTIAL])
    head.append("Areas, and when to use each:")
    footer = _PARTIAL if areas.get("partial") else tables.absence(areas, whole=True)
    shortest, longest = _DERIVED_LENGTHS

    def rows_within(most: int) -> list[str]:
        return [_row(region, most) for region in regions[: BUDGET // len(address.AREAS)]]

    def fits(most: int) -> bool:
        return _length("\n".join([*head, *rows_within(most), footer])) <= BUDGET

    if fits(shortest):
        while shortest < longest:
            middle = (shortest + longest + 1) // 2
            shortest, longest = (middle, longest) if fits(middle) else (shortest, middle - 1)
        return "\n".join([*head, *rows_within(shortest), footer])
    rows = rows_within(shortest)
    names = [tables.one_line(region.get("id")) for region in regions]
    room = BUDGET - _length("\n".join([*head, "Also: ", _PARTIAL]))
    spare = room - min(_length(", ".join(names)) + 20, room * 2 // 3)  # names come first, then what lines fit
    kept: set[int] = set()
    for number in sorted(range(len(rows)), key=lambda number: not tables.is_authored(regions[number])):
        if _length(rows[number]) < spare:
            kept.add(number)
            spare -= _length(rows[number]) + 1
            room -= _length(rows[number]) + 1
    rest = [name for number, name in enumerate(names) if number not in kept]
    also = ["Also: " + _some(rest, len(rest), room)] if rest else []
    return "\n".join([*head, *(rows[number] for number in sorted(kept)), *also, _PARTIAL])


def _row(region: Json, most: int) -> str:
    line = tables.area_line(region)
    return tables.area_row(region, line=line if tables.is_authored(region) else clip(line, most))
