"""An index: segments seen as one, less the documents that have gone. It never changes once made."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from typing import AbstractSet, Callable, Iterable, Sequence

from ranking import tokens
from ranking.bm25f import Scorer, Term
from ranking.segment import BODY, STRIDE, Document, Segment, SegmentBuilder, numbers, word_key


class Index:
    """Documents are numbered through the segments in order. `Index.build` is the public way to make one."""

    def __init__(
        self,
        segments: Sequence[Segment],
        ids: Sequence[str],
        document: Callable[[int], Document],
        gone: AbstractSet[int] = frozenset(),
        demoted: AbstractSet[int] = frozenset(),
    ) -> None:
        self.segments = segments
        self.ids = ids
        self.document = document  # asked only to confirm a quoted phrase
        self.gone = gone
        self.demoted = demoted
        self._firsts = [0, *accumulate(map(len, segments))]
        self._lengths = lengths = numbers()
        for segment in segments:
            lengths += segment.lengths
        for number in gone:
            lengths[number * STRIDE : (number + 1) * STRIDE] = numbers(bytes(4 * STRIDE))
        self.size = len(ids) - len(gone)
        self.scorer = Scorer(lengths, self.size, self.occurrences)

    @classmethod
    def build(cls, documents: Iterable[Document]) -> Index:
        kept = list(documents)
        builder = SegmentBuilder()
        for document in kept:
            builder.add(document)
        return cls([builder.finish()], [document.id for document in kept], kept.__getitem__)

    def occurrences(self, keys: Iterable[str]) -> dict[int, int]:
        """How often the keys occur in each slot."""
        counts: Counter[int] = Counter()
        for key in keys:
            for first, segment in zip(self._firsts, self.segments):
                slots = numbers(segment.postings(key))
                counts.update(map((first * STRIDE).__add__, slots) if first else slots)
        if not self.gone:
            return counts
        return {slot: count for slot, count in counts.items() if slot // STRIDE not in self.gone}

    def keys_from(self, prefix: str) -> list[str]:
        """In order. Some may occur only in documents that have gone."""
        if len(self.segments) == 1:
            return self.segments[0].keys_from(prefix)
        return sorted({key for segment in self.segments for key in segment.keys_from(prefix)})

    def term(self, stem: str) -> Term:
        return self.scorer.term(self.keys_from(stem + " "))

    def has_word(self, word: str) -> bool:
        key = word_key(word, tokens.cached_stem(word))
        return any(
            first + slot // STRIDE not in self.gone
            for first, segment in zip(self._firsts, self.segments)
            for slot in numbers(segment.postings(key))
        )

    def body_length(self, number: int) -> int:
        return self._lengths[number * STRIDE + BODY]

    def stream(self, number: int) -> bytes:
        at = bisect_right(self._firsts, number) - 1
        return self.segments[at].streams[number - self._firsts[at]]
