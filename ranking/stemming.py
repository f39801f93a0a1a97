"""Reduce a folded word to its stem: Snowball's English algorithm (Porter2), and the Arabic article."""

from __future__ import annotations

import re

_VOWELS = frozenset("aeiouy")
_IRREGULAR = {
    **{word: word for word in ("sky", "news", "howe", "atlas", "cosmos", "bias", "andes")},
    "skis": "ski",
    "skies": "sky",
    "idly": "idl",
    "gently": "gentl",
    "ugly": "ugli",
    "early": "earli",
    "only": "onli",
    "singly": "singl",
}
# R1 starts after the first vowel-consonant pair, or after one of these beginnings; R2 after the next pair.
_REGIONS = re.compile(
    r"(gener|commun|arsen|past|univers|later|emerg|organ|inter|[^aeiouy]*[aeiouy]+[^aeiouy])"
    r"([^aeiouy]*[aeiouy]+[^aeiouy])?"
)
_CONSONANT_Y = re.compile(r"(^|[aeiouy])y")
_SHORT_SYLLABLE = re.compile(r"(?:[^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$")
_LAST_LETTERS = "cdegilmnrsty"  # of every suffix that a rule takes off
_DOUBLES = ("bb", "dd", "ff", "gg", "mm", "nn", "pp", "rr", "tt")
_ARABIC_ARTICLE = re.compile("^(?:[وف]?[بك]?ال|و?لل)(?=..)")


def _rules(text: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """`suffix>replacement` pairs, and their suffixes with the longest first."""
    table = dict(rule.partition(">")[::2] for rule in text.split())
    return table, tuple(sorted(table, key=len, reverse=True))


_STEP_2 = _rules(
    "tional>tion enci>ence anci>ance abli>able entli>ent izer>ize ization>ize ational>ate ation>ate ator>ate "
    "alism>al aliti>al alli>al fulness>ful ousli>ous ousness>ous iveness>ive iviti>ive biliti>ble bli>ble "
    "ogist>og ogi>og fulli>ful lessli>less li"
)
_STEP_3 = _rules("tional>tion ational>ate alize>al icate>ic iciti>ic ical>ic ful ness ative")
_STEP_4 = _rules("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion")
_ONLY_AFTER = {"ogi": "l", "li": "cdeghkmnrt", "ion": "st"}


def stem(word: str) -> str:
    if len(word) < 3 or not word.isalpha():
        return word
    if not word.isascii():
        return _ARABIC_ARTICLE.sub("", word)
    if word[-1] not in _LAST_LETTERS:
        return word
    return _IRREGULAR.get(word) or _english(word)


def _english(word: str) -> str:
    if "y" in word:
        word = _CONSONANT_Y.sub(r"\1Y", word)
    regions = _REGIONS.match(word)
    r1 = regions.end(1) if regions else len(word)
    r2 = regions.end(2) if regions and regions.group(2) else len(word)
    if word.endswith(("s", "ied")):
        word = _plural(word)
    if word.endswith(("ed", "ing", "edly", "ingly")):
        word = _tense(word, r1)
    if word[-1] in "yY" and len(word) > 2 and word[-2] not in _VOWELS:
        word = word[:-1] + "i"
    for (table, suffixes), region in ((_STEP_2, r1), (_STEP_3, r1), (_STEP_4, r2)):
        if word.endswith(suffixes):
            suffix = next(filter(word.endswith, suffixes))
            base = word[: -len(suffix)]
            inside = len(base) >= (r2 if suffix == "ative" else region)
            if inside and base[-1] in _ONLY_AFTER.get(suffix, base[-1]):
                word = base + table[suffix]
    last = len(word) - 1
    silent_e = word[-1] == "e" and (last >= r2 or (last >= r1 and not _SHORT_SYLLABLE.search(word[:-1])))
    if silent_e or (word.endswith("ll") and last >= r2):
        word = word[:-1]
    return word.replace("Y", "y")


def _plural(word: str) -> str:
    if word.endswith("sses"):
        return word[:-2]
    if word.endswith(("ied", "ies")):
        return word[:-2] if len(word) > 4 else word[:-1]
    if word.endswith(("us", "ss")) or _VOWELS.isdisjoint(word[:-2]):
        return word
    return word[:-1]


def _tense(word: str, r1: int) -> str:
    suffix = next(filter(word.endswith, ("eedly", "ingly", "edly", "eed", "ing", "ed")))
    base = word[: -len(suffix)]
    if suffix.startswith("eed"):
        return base + "ee" if len(base) >= r1 and base not in ("proc", "exc", "succ") else word
    if suffix == "ing" and len(base) == 2 and base[1] == "y" and base[0] not in _VOWELS:
        return base[0] + "ie"
    if _VOWELS.isdisjoint(base) or (
        suffix == "ing" and base in ("inn", "out", "cann", "herr", "earr", "even")
    ):
        return word
    if base.endswith(_DOUBLES):
        return base if len(base) == 3 and base[0] in "aeo" else base[:-1]
    if base.endswith(("at", "bl", "iz")) or (len(base) == r1 and _SHORT_SYLLABLE.search(base)):
        return base + "e"
    return base
