"""BM25F: what one term is worth in each document that holds it."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from itertools import accumulate, repeat
from math import log
from operator import floordiv, getitem, sub
from typing import Callable, Iterable, Sequence

from ranking.segment import STRIDE

K1 = 1.8  # how long repeats keep counting
# For each field of a Document: its weight, and how far a long one is discounted (0 not at all, 1 in full).
FIELDS = {
    "title": (3.0, 0.2),
    "type": (2.5, 0.5),
    "tags": (2.0, 0.2),
    "headings": (2.0, 0.3),
    "description": (1.3, 0.4),
    "context": (1.0, 0.75),
    "urls": (0.15, 0.5),
    "body": (1.0, 0.8),
}
# Terms are scored when first asked for and then kept, up to this many bytes a document and a fixed allowance.
_CACHE_BYTES, _CACHE_BYTES_A_DOCUMENT = 6_000_000, 1000
_TERM_BYTES = 600
_ONE = 1 << 26  # frequencies are whole multiples of 1 / this, so that their sums are exact in any order


class Term:
    """The documents that hold a term, in order, with its score in each."""

    __slots__ = ("best", "documents", "idf", "lanes", "scores")

    def __init__(self, documents: array[int], scores: list[float], idf: float) -> None:
        self.documents = documents
        self.scores = array("d", scores)
        self.idf = idf
        self.best = max(scores, default=0.0)
        self.lanes: int | None = None  # filled in by `ranking.lanes` for a frequent term

    def among(self, candidates: Iterable[int]) -> dict[int, float]:
        documents, last = self.documents, len(self.documents) - 1
        found = {}
        for number in candidates if documents else ():
            at = bisect_left(documents, number, 0, last)
            if documents[at] == number:
                found[number] = self.scores[at]
        return found


class Scorer:
    def __init__(self, lengths: array[int], count: int, slots: Callable[[Iterable[str]], list[int]]) -> None:
        self._count = count
        self._slots = slots
        self._units = array("I", bytes(4 * len(lengths)))  # what one occurrence adds to a frequency, by slot
        for field, (weight, discount) in enumerate(FIELDS.values()):
            each = lengths[field::STRIDE].tolist()
            average = sum(each) / max(1, len(each) - each.count(0)) or 1  # among the documents that have it
            units = {
                length: int(_ONE * weight / (1 - discount + discount * length / average))
                for length in set(each)
            }
            self._units[field::STRIDE] = array("I", list(map(units.__getitem__, each)))
        self._terms: dict[tuple[str, ...], Term] = {}
        self._room = 0

    def term(self, keys: Sequence[str]) -> Term:
        """The keys, counted as one term."""
        name = tuple(keys)
        term = self._terms.get(name)
        if term is None:
            term = self._score(keys)
            self.reserve(_TERM_BYTES + 12 * len(term.documents))
            self._terms[name] = term
        return term

    def reserve(self, size: int) -> None:
        if size > self._room:
            self._terms = {}
            self._room = _CACHE_BYTES + _CACHE_BYTES_A_DOCUMENT * self._count
        self._room -= size

    def _score(self, keys: Sequence[str]) -> Term:
        """A running sum over the sorted occurrences, kept where each document ends, avoids a loop in Python."""
        slots = self._slots(keys)
        sums = dict(
            zip(map(floordiv, slots, repeat(STRIDE)), accumulate(map(getitem, repeat(self._units), slots)))
        )
        ends = list(sums.values())
        idf = log(1 + (self._count - len(sums) + 0.5) / (len(sums) + 0.5))
        most, k1 = idf * (K1 + 1), K1 * _ONE
        return Term(array("I", list(sums)), [most * f / (k1 + f) for f in map(sub, ends, [0, *ends])], idf)
