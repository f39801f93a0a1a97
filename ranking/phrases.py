"""Find the documents that hold a query's quoted phrases word for word."""

from __future__ import annotations

import re
from itertools import islice
from typing import AbstractSet, Iterable

from ranking import tokens
from ranking.folding import fold
from ranking.index import Index

_BETWEEN_WORDS = r"[\x00-/:-@\[-`{-\x7f]+"
_ENDS = r"[.!?]\s|[|。]|\n[ \t]{0,40}(?:\n|[-*+#]+\s)"
_MOST_READ = 400  # documents read to confirm a phrase, the likeliest first; more is surer and slower


def matches(index: Index, phrases: list[str], count: int, allowed: AbstractSet[int] | None) -> list[int]:
    """Up to `count` of them. The streams narrow the field; as they lack endings and stop words, the text decides."""
    if not phrases:
        return []
    runs = [tokens.stems(phrase) for phrase in phrases]
    needles = [f" {' '.join(run)} ".encode() for run in runs if run]
    likely = (
        number
        for number in _holding(index, {stem for run in runs for stem in run})
        if (allowed is None or number in allowed) and all(map(index.stream(number).__contains__, needles))
    )
    wanted = [_plain(phrase).strip() if tokens.is_gram(phrase) else _plain(phrase) for phrase in phrases]
    exact = (
        number
        for number in islice(likely, _MOST_READ)
        if all(map("|".join(map(_plain, index.document(number)[1:])).__contains__, wanted))
    )
    return list(islice(exact, count))


def _holding(index: Index, stems: AbstractSet[str]) -> Iterable[int]:
    terms = sorted(map(index.term, sorted(stems)), key=lambda term: len(term.documents))
    sums = dict.fromkeys(terms[0].documents if terms else set(range(len(index.ids))) - index.gone, 0.0)
    for term in terms:
        sums = {number: sums[number] + score for number, score in term.among(sums).items()}
    return sorted(sums, key=lambda number: (-sums[number], index.ids[number]))


def _plain(text: str) -> str:
    """Its words between single spaces, with a mark wherever a sentence, an item or a cell ends."""
    clauses = (re.sub(_BETWEEN_WORDS, " ", fold(each).casefold()).strip() for each in re.split(_ENDS, text))
    return f" {' | '.join(filter(None, clauses))} "
