"""Find the documents that may have the highest sums of term scores, without summing them one by one.

A frequent term's scores are rounded down to 16 bits a document and held as one Python integer, so adding two
terms, or weighting one, is a single operation at C speed. The sum is scaled to fill the lanes, and `bytes.find`
picks out the highest high bytes. Rounding is bounded, so going on a little below the last document that we need
misses none; the caller scores the candidates exactly.
"""

from __future__ import annotations

import sys
from array import array
from heapq import nlargest
from typing import AbstractSet, Iterable, Sequence

from ranking.bm25f import Scorer, Term

_STEPS = 32.0  # lane units for one point of score: finer picks fewer spare candidates, and overflows sooner
_FULL = 0xFFFF
_COARSE = 4  # high bytes that are searched for as one level: more makes fewer searches, and more spare finds
_LEVELS = bytes(byte // _COARSE for byte in range(256))
_FREQUENT = 200  # a term in one document of so many gets lanes; more are quicker, and cost 2 bytes a document
_FEW_POSTINGS = 250  # below this, plain sums are quicker


def candidates(
    scorer: Scorer,
    size: int,
    terms: Sequence[tuple[Term, float]],
    count: int,
    allowed: AbstractSet[int] | None,
) -> Iterable[int]:
    """Every document that is among the best `count` or ties with one, and a few more."""
    bound = sum([term.best * weight for term, weight in terms])
    scale = _FULL / (bound * _STEPS + 1)
    few = sum([len(term.documents) for term, _ in terms]) < _FEW_POSTINGS
    if allowed is None and not few and all(weight * scale >= 1 for _, weight in terms):
        found = _by_lanes(scorer, size, terms, count, scale)
        if found is not None:
            return found
    sums: dict[int, float] = {}
    for term, weight in terms:
        for number, score in zip(term.documents, term.scores):
            if allowed is None or number in allowed:
                sums[number] = sums.get(number, 0.0) + score * weight
    least = min(nlargest(count, sums.values()), default=0.0)
    return [number for number, total in sums.items() if total >= least]


def _by_lanes(
    scorer: Scorer, size: int, terms: Sequence[tuple[Term, float]], count: int, scale: float
) -> list[int] | None:
    total, error, rare = 0, 0.0, []
    for term, weight in terms:
        exact = weight * scale
        if len(term.documents) * _FREQUENT < size:
            rare.append((term, exact * _STEPS))
            error += 1
            continue
        if term.lanes is None:
            scorer.reserve(2 * size)
            term.lanes = int.from_bytes(_add(bytes(2 * size), [(term, _STEPS)]), sys.byteorder)
        total += term.lanes * int(exact)
        error += exact + (exact - int(exact)) * term.best * _STEPS
    lanes = _add(total.to_bytes(2 * size, sys.byteorder), rare)
    find = lanes.tobytes()[1 if sys.byteorder == "little" else 0 :: 2].translate(_LEVELS).find
    found: list[int] = []
    last = None
    for level in range(_LEVELS[-1], 0, -1):
        at = find(level)
        while at >= 0:
            found.append(at)
            at = find(level, at + 1)
        if last is None and len(found) >= count:
            last = level - int(error) // (256 * _COARSE) - 1
        if level == last:
            least = sorted([lanes[number] for number in found])[-count] - error
            return [number for number in found if lanes[number] >= least]
    return None  # the lowest level cannot tell a weak match from none


def _add(data: bytes, terms: Iterable[tuple[Term, float]]) -> array[int]:
    lanes = array("H", data)
    for term, factor in terms:
        for number, points in zip(term.documents, map(float.__trunc__, map(factor.__mul__, term.scores))):
            lanes[number] += points
    return lanes
