"""Turn what someone typed into weighted terms of an index. No text is a syntax error."""

from __future__ import annotations

import re
from typing import NamedTuple

from ranking import fuzzy, tokens
from ranking.bm25f import Term
from ranking.folding import fold
from ranking.index import Index
from ranking.options import Options
from ranking.segment import STOP_WORD
from ranking.stopwords import FILLER, FOREIGN, STOP

_FILLER_WEIGHT = 0.3
_FOREIGN_STOP_WEIGHT = 0.1
_LATER_CORRECTIONS = 0.5  # beside the commonest
_MOST_CORRECTED = 12  # words in one query; more is not a query with typos
_CODE = re.compile(r"[0-9_]|^\W*[A-Z]{1,5}\W*$")


class Clause(NamedTuple):
    word: str  # for people
    term: Term
    weight: float
    stems: tuple[str, ...] = ()  # what it matches in a stream; none for a whole


class Query:
    def __init__(self, index: Index, text: str, options: Options) -> None:
        self._index, self._options = index, options
        self._clauses: dict[str, Clause] = {}
        self._tries = 0
        self.corrected: dict[str, str] = {}
        self.unmatched: list[str] = []
        self.sequence: list[Clause | None] = []  # for each word in order, what stands for it
        chunks = [(chunk, tokens.split(chunk)) for chunk in text.split()]
        words = [word for _, chunk in chunks for word in chunk.words]
        self.stops = [word for _, chunk in chunks for word in chunk.stops]
        self._foreign = _foreign_stops(words, self.stops)
        self._english = not self._foreign and text.isascii() if not self.stops else not self._foreign
        for typed, chunk in chunks:
            self._chunk(typed, chunk)
        for word in () if words else self.stops:
            self._add(word, STOP_WORD + word, 1.0)
        self.clauses = list(self._clauses.values())

    def _chunk(self, typed: str, chunk: tokens.Chunk) -> None:
        wholes = [
            self._add(word, tokens.cached_stem(word), self._options.wholes, False) for word in chunk.wholes
        ]
        correctable = not any(wholes) and not _CODE.search(typed)
        found = [self._word(word, correctable) for word in chunk.words]
        self.sequence += found
        missed = [
            word for word, clause in zip(chunk.words, found) if not clause and word not in self._foreign
        ]
        if any(map(tokens.is_gram, missed)):  # a lone n-gram means nothing to the one who asked
            missed = [] if any(found) or any(wholes) else fold(typed).split()
        self.unmatched += [word for word in missed if word not in self.unmatched]

    def _word(self, word: str, correctable: bool) -> Clause | None:
        stem = tokens.cached_stem(word)
        if word in self._foreign:
            return self._add(word, stem, _FOREIGN_STOP_WEIGHT)
        if word in FILLER:
            return self._add(word, stem, _FILLER_WEIGHT)
        if not tokens.is_spelt(word):
            return self._add(word, stem, 1.0)
        share = 0.0 if self._english else self._options.families
        exact = self._add(word, stem, 1 - share)
        family = (
            self._add_keys(stem + "~", word + "~", fuzzy.family(self._index, stem), share) if share else None
        )
        return family or exact or (self._correct(word) if correctable else None)

    def _correct(self, word: str) -> Clause | None:
        self._tries += 1
        if self._tries > _MOST_CORRECTED:
            return None
        clauses = [
            self._add(other, tokens.cached_stem(other), weight * (_LATER_CORRECTIONS if rank else 1))
            for rank, (other, weight) in enumerate(fuzzy.corrections(self._index, word, self._options))
        ]
        if not clauses or not clauses[0]:
            return None
        self.corrected[word] = clauses[0].word
        return clauses[0]

    def _add(self, word: str, stem: str, weight: float, in_stream: bool = True) -> Clause | None:
        return self._add_keys(stem, word, self._index.keys_from(stem + " "), weight, in_stream)

    def _add_keys(
        self, name: str, word: str, keys: list[str], weight: float, in_stream: bool = True
    ) -> Clause | None:
        term = self._index.scorer.term(keys) if keys and weight > 0 else None
        if term is None or not term.documents:
            return None
        if name not in self._clauses or self._clauses[name].weight < weight:
            stems = tuple(dict.fromkeys([key[: key.index(" ")] for key in keys])) if in_stream else ()
            self._clauses[name] = Clause(word, term, weight, stems)
        return self._clauses[name]


def _foreign_stops(words: list[str], stops: list[str]) -> frozenset[str]:
    """The stop words of the query's language, where that is evidently not English."""
    said = {*words, *stops}
    best = max(FOREIGN, key=lambda language: len(language & said))
    return best if len((best & said) - STOP) > len(set(stops) - best) else frozenset()
