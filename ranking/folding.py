"""Fold away what a searcher does not type: width, accents, vowel points and typographic punctuation."""

from __future__ import annotations

import unicodedata
from typing import Dict

_SPELLINGS = dict(
    zip("øØłŁđĐðÐıħĦ’ʼ‐‑ةى", "oOlLdDdDihH''--هي"),
    **{"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "þ": "th", "Þ": "TH", "ـ": "", "\u200b": " "},
)
# Accents, Hebrew and Arabic vowel points, the Devanagari nukta and variation selectors. Any other combining
# mark is a vowel or a tone, and so part of its word.
_OPTIONAL_MARKS = ((0x300, 0x36F), (0x591, 0x5C7), (0x64B, 0x670), (0x93C, 0x93C), (0xFE00, 0xFE0F))
_LAST_TO_DECOMPOSE = 0x1FFF  # kana and Hangul, above this, stay whole
_MOST_REMEMBERED = 20_000


class _Folds(Dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        parts = unicodedata.normalize("NFD", char) if code <= _LAST_TO_DECOMPOSE else char
        folded = "".join(map(_fold_character, parts))
        if len(self) < _MOST_REMEMBERED:
            self[code] = folded
        return folded


def _fold_character(char: str) -> str:
    if char.isascii() or char in _SPELLINGS:
        return _SPELLINGS.get(char, char)
    category = unicodedata.category(char)
    if category == "Cf" or (category == "Mn" and any(a <= ord(char) <= b for a, b in _OPTIONAL_MARKS)):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(char))
    return char if category[0] in "LMN" else " "


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Case is kept, as camelCase is split later. Every non-ASCII character that is left belongs to a word."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_FOLDS)


def fold_name(text: str) -> str:
    """A title or type as it is compared with a whole query."""
    return " ".join((fold(text).strip() or text).casefold().split())
