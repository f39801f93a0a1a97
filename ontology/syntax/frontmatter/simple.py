"""The fast path: YAML frontmatter so plain that one pattern reads it.

Nearly every block is lower-case keys with one-line scalars or flat lists of them. Each match of the pattern
is one such entry, or else the rest of the block, which then goes to the full reader. The pattern takes only
text whose meaning needs no thought: no escapes, comments, nulls or nesting. A test holds the two equal.
"""

from __future__ import annotations

import re
from typing import Any

_QUOTED = r""""[^"\\\n]*"|'[^'\n]*'"""
_PLAIN = r"(?!null|Null|NULL)[\w/(][^\n:#]*(?::[^ \n:#][^\n:#]*)*"
_FLOW_ITEM = _QUOTED + r"|(?!null|Null|NULL)[\w/](?:[^\n:#,\[\]{}]*[^ \n:#,\[\]{}])?"
_ENTRIES = re.compile(
    rf"([a-z][a-z0-9_-]*):(?: +(?:({_QUOTED})|\[((?:{_FLOW_ITEM})(?:, ?(?:{_FLOW_ITEM}))*)\]|({_PLAIN}))\n"
    rf"| *\n(( *- )(?:{_QUOTED}|{_PLAIN})\n(?:\6(?:{_QUOTED}|{_PLAIN})\n)*)?| (\[\])\n)|[\s\S]+"
).findall
_FLOW_ITEMS = re.compile(_QUOTED + r"|[^ ,][^,]*").findall

# At these keys a value in brackets is the author's text, as in `title: [WIP]`, and `#12` starts no comment.
PROSE_KEYS = frozenset(("title", "name", "description", "summary", "one_liner", "use_when"))


def read_simple(block: str) -> dict[str, Any] | None:
    """The values of a block whose lines all end in a newline, or None if it needs the full reader."""
    if "\t" in block or "\0" in block:
        return None
    values: dict[str, Any] = {}
    for key, quoted, flow, plain, items, dash, empty_list in _ENTRIES(block):
        if not key or key in values:
            return None
        if quoted:
            values[key] = quoted[1:-1]
        elif plain:
            values[key] = plain.rstrip(" ")
        elif flow:
            if key in PROSE_KEYS:
                return None
            values[key] = [item[1:-1] if item[0] in "\"'" else item for item in _FLOW_ITEMS(flow)]
        elif items:
            lines = items[len(dash) : -1].split("\n" + dash)
            values[key] = [item[1:-1] if item[0] in "\"'" else item.rstrip(" ") for item in lines]
        else:
            values[key] = [] if empty_list else None
    return values
