"""Lift the documents that share the telling words of the best ones."""

from __future__ import annotations

from collections import Counter
from typing import Callable, Mapping, Sequence

from ranking.index import Index

_DOCUMENTS = 3
_WORDS = 10
_CANDIDATE_WORDS = 25  # the commonest, of which the rarest in the index are kept; each costs a term's scoring
_STREAM_BYTES = 4000  # the start of a long document says what it is about


def likeness(
    index: Index, ranked: Sequence[int], scores: Mapping[int, float], stream: Callable[[int], bytes]
) -> dict[int, float]:
    """For each of `ranked`, what those words would score as one query word."""
    shares: dict[bytes, float] = {}
    for number in ranked[:_DOCUMENTS]:
        stems = stream(number)[:_STREAM_BYTES].replace(b"|", b"").split()[:-1]
        trust = (scores[number] / scores[ranked[0]]) ** 2
        for stem, count in Counter(stems).items():
            shares[stem] = shares.get(stem, 0.0) + trust * count / len(stems)
    commonest = sorted(shares, key=shares.__getitem__, reverse=True)[:_CANDIDATE_WORDS]
    terms = [(index.term(stem.decode()), shares[stem]) for stem in commonest]
    telling = sorted([(term, share * term.idf) for term, share in terms], key=lambda each: -each[1])[:_WORDS]
    total = sum([weight for _, weight in telling])
    alike: dict[int, float] = {}
    for term, weight in telling:
        for number, score in term.among(ranked).items():
            alike[number] = alike.get(number, 0.0) + score * weight / total
    return alike
