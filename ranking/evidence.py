"""How well the pieces of one document answer a query, for choosing a passage from it."""

from __future__ import annotations

from math import log
from typing import Iterable, Sequence

from ranking import tokens
from ranking.query import Clause

_IN_TITLE = 0.5  # a word of the title says what the whole document is about, and little about where to look
_PAIR = 0.35  # two query words side by side, as a share of the two apart
_MOST_WORDS = 30


class Evidence:
    """A piece's evidence is a bit mask: which query words it holds, and which pairs of them."""

    def __init__(self, clauses: Sequence[Clause], sequence: Sequence[Clause | None], stream: bytes) -> None:
        self._body = stream[stream.rindex(b"|") + 1 :]
        title = stream[: stream.index(b"|")]
        self._needles: list[tuple[int, bytes]] = []
        self._weights: list[float] = []
        self._worth: dict[int, float] = {0: 0.0}
        self.blocks = [0] * (self._body.count(b"\n") + 1)  # the evidence in each block of the body
        weights = {}
        for clause in clauses[:_MOST_WORDS]:
            needles = [f" {stem} ".encode() for stem in clause.stems]
            holding = self._mark(needles)
            if holding:
                # Rare in the bundle, and rare in this document.
                weight = clause.weight * clause.term.idf**0.5 * log(1 + (len(self.blocks) + 1) / holding)
                weights[clause.term] = weight * (_IN_TITLE if needles[0] in title else 1)
                self._weights.append(weights[clause.term])
        for a, b in list(zip(sequence, sequence[1:]))[:_MOST_WORDS]:
            if a and b and a.term in weights and b.term in weights:
                pair = f" {a.stems[0]} {b.stems[0]} ".encode()
                if pair in self._body and self._mark([pair]):
                    self._weights.append(_PAIR * (weights[a.term] + weights[b.term]) / 2)

    def _mark(self, needles: Iterable[bytes]) -> int:
        """Give the next bit to the blocks that hold one of the needles, and count them."""
        bit, holding = 1 << len(self._weights), 0
        body, blocks = self._body, self.blocks
        for needle in needles:
            block = start = 0
            at = body.find(needle)
            if at >= 0:
                self._needles.append((bit, needle))
            while at >= 0:
                block += body.count(b"\n", start, at)
                blocks[block] |= bit
                holding += 1
                start = body.find(b"\n", at)
                at = body.find(needle, start) if start >= 0 else -1
        return holding

    def of(self, text: str) -> int:
        stream = f" {' '.join(tokens.stems(text))} ".encode()
        return sum({bit for bit, needle in self._needles if needle in stream})

    def worth(self, mask: int) -> float:
        if mask not in self._worth:
            self._worth[mask] = sum([weight for at, weight in enumerate(self._weights) if mask >> at & 1])
        return self._worth[mask]
