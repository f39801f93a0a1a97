"""What a plain scalar means in YAML 1.2's core schema."""

from __future__ import annotations

import re
from typing import Any

NULLS = frozenset(("~", "null", "Null", "NULL"))

_WORDS: dict[str, Any] = {
    **dict.fromkeys(NULLS),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), float("nan")),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)

# Python converts digits in quadratic time and may refuse more than 640, so a longer number stays text.
_NUMBER_CHARS = 500


def resolve(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text) if len(text) <= _NUMBER_CHARS else None
    if number is None:
        return text
    if number.lastgroup == "decimal":
        return int(text)
    return int(text, 0) if number.lastgroup == "based" else float(text)
