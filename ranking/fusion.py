"""Weighted reciprocal rank fusion."""

from __future__ import annotations

from typing import Iterable, Sequence


def fuse(ballots: Iterable[tuple[Sequence[int], float]], k: float) -> dict[int, float]:
    """Each ballot is a ranker's documents, best first, and its weight. Who is not on it gets nothing from it."""
    fused: dict[int, float] = {}
    for ranked, weight in ballots:
        for rank, number in enumerate(ranked if weight else (), 1):
            fused[number] = fused.get(number, 0.0) + weight / (k + rank)
    return fused
