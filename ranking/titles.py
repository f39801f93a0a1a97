"""The two rankers that compare a whole query with a title. Each votes only where it has evidence."""

from __future__ import annotations

import re
from collections import Counter
from typing import Callable, Iterable
from unicodedata import normalize

from ranking.adjacency import Found
from ranking.folding import fold_name
from ranking.index import Index
from ranking.levenshtein import similarity
from ranking.query import Query
from ranking.segment import NAME, STRIDE, TITLE

# Lower gates let a title that merely resembles the query outvote the text, which can halve the quality.
_JACCARD_GATE = 0.8
_LEVENSHTEIN_GATE = 0.85
_SHORTEST_SLIP = 3  # letters in a query that may be a title with a slip
_MOST_TWINS = 3  # documents read to tell their titles apart
_NOT_DIGITS = re.compile(r"\D+")


def jaccard(
    query: Query, found: Found, head: Iterable[int], stream: Callable[[int], bytes]
) -> dict[int, float]:
    """The overlap of the query's stems with those of a title or alias."""
    clauses = {clause.term: clause for clause in query.sequence if clause}
    forms = {stem.encode(): term for term, clause in clauses.items() for stem in clause.stems}
    size = len(clauses) + query.sequence.count(None)
    held = Counter([number for term in clauses for number in found[term]])
    votes: dict[int, float] = {}
    for number in head:
        if clauses and held[number] >= size * _JACCARD_GATE:
            for title in stream(number).partition(b"|")[0].split(b"\n"):
                stems = {forms.get(stem, stem) for stem in title.split()}
                shared = len(stems & clauses.keys())
                overlap = shared / (size + len(stems) - shared)
                if overlap >= max(_JACCARD_GATE, votes.get(number, 0)):
                    votes[number] = overlap
    return votes


def levenshtein(index: Index, text: str, misspelt: bool) -> tuple[dict[int, float], dict[int, float]]:
    """The documents whose title, and those whose type, is the nearest name to the query.

    One slip in a short name is a large share of it, so that passes the gate only in a query known to be misspelt.
    """
    asked = fold_name(text)
    digits = _NOT_DIGITS.sub("", asked)
    titles: dict[int, float] = {}
    types: dict[int, float] = {}
    for edits in range(3 if misspelt else 2):
        slip = misspelt and edits == 1 and len(asked) >= _SHORTEST_SLIP
        if titles or types or not (slip or 1 - edits / (len(asked) + edits or 1) >= _LEVENSHTEIN_GATE):
            break
        names = (
            {name for each in index.segments for name in each.names.near(asked, edits)} if edits else {asked}
        )
        for name in names:
            if name and _NOT_DIGITS.sub("", name) == digits:
                for slot in index.slots([NAME + name]):
                    votes = titles if slot % STRIDE == TITLE else types
                    votes[slot // STRIDE] = max(votes.get(slot // STRIDE, 0), similarity(asked, name, edits))
    return _as_typed(index, text, titles), types


def _as_typed(index: Index, text: str, titles: dict[int, float]) -> dict[int, float]:
    """Of a few titles that fold alike, such as `Credits` and `Crédits`, those that have the query's accents."""
    if not 1 < len(titles) <= _MOST_TWINS:
        return titles
    typed = normalize("NFC", text).strip().casefold()
    spelt = {number: normalize("NFC", index.document(number).title).casefold() for number in titles}
    return {number: titles[number] for number in titles if typed in spelt[number].split("\n\n")} or titles
