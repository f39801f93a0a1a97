"""Reward a document in which neighbouring query words are neighbours too."""

from __future__ import annotations

from typing import Mapping

from ranking.bm25f import K1, Term
from ranking.query import Query

_MOST_PAIRS = 40
_MOST_FORMS = 3  # of an inflected word, on each side of a pair


def bonuses(
    query: Query, found: Mapping[Term, Mapping[int, float]], streams: Mapping[int, bytes]
) -> dict[int, float]:
    """Each pair scores like a term, counted in the streams of the documents that hold both its words."""
    pairs = {(a.term, b.term): (a, b) for a, b in zip(query.sequence, query.sequence[1:]) if a and b}
    bonus: dict[int, float] = {}
    for a, b in list(pairs.values())[:_MOST_PAIRS]:
        worth = (a.term.idf + b.term.idf) / 2 * min(a.weight, b.weight) * (K1 + 1)
        needles = [f" {x} {y} ".encode() for x in a.stems[:_MOST_FORMS] for y in b.stems[:_MOST_FORMS]]
        for number in found[a.term].keys() & found[b.term].keys() & streams.keys():
            count = sum(map(streams[number].count, needles))
            if count:
                bonus[number] = bonus.get(number, 0.0) + worth * count / (K1 + count)
    return bonus
