"""Print an overlay as its one table."""

from __future__ import annotations

from ontology import limits
from ontology.overlay import ABSENCE
from ontology.printing import tables
from ontology.shapes import Json
from ontology.syntax.inline import clip

_ROW_CHARS = (300, 160, 80, 30)  # of a row's line, tried in turn until the table fits in a result


def overlay_table(overlay: Json) -> str:
    """Every row, with shorter lines if need be. Only a member that has outgrown a result is left to its own table."""
    sections = list(overlay.get("sections") or ())
    largest_first = sorted(range(len(sections)), key=lambda number: -len(sections[number].get("rows") or ()))
    for folded in range(len(sections) + 1):
        for chars in _ROW_CHARS:
            parts = [
                _printed(section, chars, number in largest_first[:folded])
                for number, section in enumerate(sections)
            ]
            text = "\n\n".join([_head(overlay), *parts, _foot(overlay)])
            if tables.wire_size(text) < limits.RESULT_ROOM:
                return text
    return text


def _head(overlay: Json) -> str:
    by = overlay.get("by")
    name = tables.one_line(by.get("name") if isinstance(by, dict) else by) or "unknown"
    state = ", ".join(dict.fromkeys(tables.one_line(overlay.get(key)) for key in ("state", "outcome")))
    sections = overlay.get("sections") or ()
    rows = sum(len(section.get("rows") or ()) for section in sections)
    return (
        f"Overlay {tables.one_line(overlay.get('id'))} ({state.strip(', ')}), by {name}: "
        f"{clip(tables.one_line(overlay.get('question')), 600)}\n"
        f"{tables.count(len(sections), 'member')}, {tables.count(rows, 'row')}."
    )


def _printed(section: Json, chars: int, folded: bool) -> str:
    member, rows = tables.one_line(section.get("member")), section.get("rows") or ()
    title, why = (clip(tables.one_line(section.get(key)), chars) for key in ("title", "why"))
    if section.get("gone"):
        return f"{member} is gone: nothing has that address now. It was picked because: {why}"
    if folded:
        rows = [{"type": "dr", "fetch": member, "name": "Too long to show here", "children": len(rows)}]
    return "\n".join([f"{title} ({member}), because: {why}", *(tables.row(row, most=chars) for row in rows)])


def _foot(overlay: Json) -> str:
    used = [f"{each.get('address')} ({each.get('how')})" for each in overlay.get("used") or ()]
    lines = ["Used: " + clip("  ".join(used), 3000)] if used else []
    if overlay.get("state") == "open":
        lines.append("Work from these addresses, as printed. Then close the overlay with what you used.")
    return "\n".join([*lines, ABSENCE])
