"""An index: segments seen as one, less the documents that have gone. It never changes once made."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import AbstractSet, Callable, Iterable, Sequence

from ranking.bm25f import Scorer, Term
from ranking.folding import fold_name
from ranking.segment import BODY, NAME, STRIDE, TITLE, Document, Segment, SegmentBuilder, numbers

_FEW_GONE = 30  # up to here it is quicker to cut each out of a list of postings than to sift the list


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
        self.document = document  # slow: asked only to confirm a quoted phrase or an accent
        self.gone = gone
        self.demoted = demoted
        self._firsts = [0, *accumulate(map(len, segments))]
        lengths = numbers()
        for segment in segments:
            lengths += segment.lengths
        for number in gone:
            lengths[number * STRIDE : (number + 1) * STRIDE] = numbers(bytes(4 * STRIDE))
        self.average_body = sum(lengths[BODY::STRIDE]) / max(1, len(ids) - len(gone))
        self.size = len(ids) - len(gone)
        self.scorer = Scorer(lengths, self.size, self.slots)

    @classmethod
    def build(cls, documents: Iterable[Document]) -> Index:
        kept = list(documents)
        builder = SegmentBuilder()
        for document in kept:
            builder.add(document)
        return cls([builder.finish()], [document.id for document in kept], kept.__getitem__)

    def slots(self, keys: Iterable[str]) -> list[int]:
        """The slot of each occurrence of the keys, in order."""
        found: list[int] = []
        for key in keys:
            for first, segment in zip(self._firsts, self.segments):
                own = numbers(segment.postings(key))
                found += map((first * STRIDE).__add__, own) if first else own.tolist()
        found.sort()
        if len(self.gone) > _FEW_GONE:
            return [slot for slot in found if slot // STRIDE not in self.gone]
        for number in self.gone:
            del found[bisect_left(found, number * STRIDE) : bisect_left(found, (number + 1) * STRIDE)]
        return found

    def keys_from(self, prefix: str) -> list[str]:
        """In order. Some may occur only in documents that have gone."""
        if len(self.segments) == 1:
            return self.segments[0].keys_from(prefix)
        return sorted({key for segment in self.segments for key in segment.keys_from(prefix)})

    def term(self, stem: str) -> Term:
        return self.scorer.term(self.keys_from(stem + " "))

    def has_key(self, key: str) -> bool:
        return any(
            first + slot // STRIDE not in self.gone
            for first, segment in zip(self._firsts, self.segments)
            for slot in numbers(segment.postings(key))
        )

    def live_keys_from(self, prefix: str) -> list[str]:
        keys = self.keys_from(prefix)
        return list(filter(self.has_key, keys)) if self.gone else keys

    def titled(self, title: str) -> list[int]:
        return [slot // STRIDE for slot in self.slots([NAME + fold_name(title)]) if slot % STRIDE == TITLE]

    def stream(self, number: int) -> bytes:
        at = bisect_right(self._firsts, number) - 1
        return self.segments[at].streams[number - self._firsts[at]]
