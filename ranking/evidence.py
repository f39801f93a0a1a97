"""How well the pieces of one document answer a query, for choosing a passage from it."""

from __future__ import annotations

from math import log
from typing import Dict, Mapping, NamedTuple, Sequence

from ranking import tokens
from ranking.query import Query

_IN_TITLE = 0.5  # a word of the title says what the whole document is about, and little about where to look
_PAIR = 0.35  # two query words side by side, as a share of the two apart
_IDF = 0.25  # the power of a word's rarity in the bundle; its rarity in the document matters more
_MOST_WORDS = 30


class Clues(NamedTuple):
    """What to look for in any document's stream."""

    words: Sequence[tuple[list[bytes], float]]  # the forms of each word, and its weight
    pairs: Sequence[tuple[int, int, bytes]]  # by their places in `words`


def clues(query: Query) -> Clues:
    clauses = [clause for clause in query.clauses if clause.stems][:_MOST_WORDS]
    places = {clause.term: at for at, clause in enumerate(clauses)}
    pairs = {
        (places[a.term], places[b.term], f" {a.stems[0]} {b.stems[0]} ".encode()): None
        for a, b in zip(query.sequence, query.sequence[1 : _MOST_WORDS + 1])
        if a and b and a.term in places and b.term in places
    }
    words = [
        ([f" {stem} ".encode() for stem in each.stems], each.weight * each.term.idf**_IDF) for each in clauses
    ]
    return Clues(words, list(pairs))


class _Worth(Dict[int, float]):
    def __missing__(self, mask: int) -> float:
        lowest = mask & -mask
        worth = self[mask] = self[lowest] + self[mask ^ lowest]
        return worth


class Evidence:
    """A piece's evidence is a bit mask: which query words it holds, and which pairs of them."""

    def __init__(self, clues: Clues, stream: bytes) -> None:
        title = stream[: stream.index(b"|")]
        body = self._body = stream[stream.rindex(b"|") + 1 :]
        self._needles: list[tuple[int, bytes]] = []
        self.blocks = [0] * (body.count(b"\n") + 1)  # the evidence in each block of the body
        worth = _Worth({0: 0.0})
        self.worth: Mapping[int, float] = worth  # of any mask
        for at, (needles, weight) in enumerate(clues.words):
            holding = 0
            for needle in needles:
                if needle in body:
                    holding += self._mark(1 << at, needle)
            if holding:
                rarity = log(1 + (len(self.blocks) + 1) / holding)
                worth[1 << at] = weight * rarity * (_IN_TITLE if needles[0] in title else 1)
        for at, (a, b, needle) in enumerate(clues.pairs, len(clues.words)):
            if needle in body:
                self._mark(1 << at, needle)
                worth[1 << at] = _PAIR * (worth[1 << a] + worth[1 << b]) / 2

    def _mark(self, bit: int, needle: bytes) -> int:
        """Set the bit of the blocks that hold the needle, and count them."""
        self._needles.append((bit, needle))
        blocks = self.blocks
        block = holding = 0
        for gap in self._body.split(needle)[:-1]:
            block += gap.count(10)
            if not blocks[block] & bit:
                blocks[block] |= bit
                holding += 1
        return holding

    def place_in(self, text: str) -> int:
        """About where the rarest query word stands in a text too long to read. A stem's last letter may differ."""
        lowered = text.lower()
        beginnings = [needle.decode().strip() for _, needle in self._needles]
        beginnings = [each if each in lowered else each[:-1] for each in beginnings]
        held = [each for each in beginnings if each and each in lowered]
        return min(len(text) - 1, lowered.index(min(held, key=lowered.count))) if held else 0

    def of(self, text: str) -> int:
        stream = f" {' '.join(tokens.stems(text))} ".encode()
        return sum({bit for bit, needle in self._needles if needle in stream})
