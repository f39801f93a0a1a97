"""Reward a document in which query words stand side by side, or gather in one place."""

from __future__ import annotations

from itertools import accumulate
from typing import Callable, Iterable, Mapping

from ranking import tokens
from ranking.bm25f import K1, Term
from ranking.query import Query

Found = Mapping[Term, Mapping[int, float]]

_MOST_WORDS = 40
_MOST_FORMS = 3  # of an inflected word, on each side of a pair
_OF_GRAMS = 0.3  # neighbouring n-grams overlap, so their being neighbours is less news
_HALF_WINDOW = 40  # bytes of stream, about 6 words; wider windows tell less apart


def pairs(
    query: Query, found: Found, head: Iterable[int], stream: Callable[[int], bytes]
) -> dict[int, float]:
    """Each pair of neighbours scores like a term, counted in the documents that hold both its words."""
    neighbours = {(a.term, b.term): (a, b) for a, b in zip(query.sequence, query.sequence[1:]) if a and b}
    bonus: dict[int, float] = {}
    among = set(head)
    for a, b in list(neighbours.values())[:_MOST_WORDS]:
        both = among.intersection(found[a.term], found[b.term])
        if both:
            worth = (a.term.idf + b.term.idf) / 2 * min(a.weight, b.weight, 1) * (K1 + 1)
            worth *= _OF_GRAMS if tokens.is_gram(a.word) else 1
            needles = [f" {x} {y} ".encode() for x in a.stems[:_MOST_FORMS] for y in b.stems[:_MOST_FORMS]]
            for number in both:
                count = sum(map(stream(number).count, needles))
                if count:
                    bonus[number] = bonus.get(number, 0.0) + worth * count / (K1 + count)
    return bonus


def best_section(query: Query, found: Found, number: int, stream: bytes) -> float:
    """The worth of the distinct query words in the document's best window. Windows overlap by half."""
    windows: dict[int, float] = {}
    for clause in query.clauses[:_MOST_WORDS]:
        if number in found[clause.term]:
            halves: set[int] = set()
            for stem in clause.stems[:_MOST_FORMS]:
                needle = f" {stem} ".encode()
                ends = accumulate([len(gap) + len(needle) for gap in stream.split(needle)[:-1]])
                halves.update([end // _HALF_WINDOW for end in ends])
            worth = clause.term.idf * clause.weight
            for window in halves.union([half - 1 for half in halves]):
                windows[window] = windows.get(window, 0.0) + worth
    return max(windows.values(), default=0.0)
