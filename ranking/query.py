"""Turn what someone typed into weighted terms of an index. No text is a syntax error."""

from __future__ import annotations

import re
from typing import NamedTuple

from ranking import fuzzy, tokens
from ranking.bm25f import Term
from ranking.folding import fold
from ranking.index import Index
from ranking.options import Options
from ranking.segment import STOP_WORD, word_key
from ranking.stopwords import FILLER, FOREIGN, STOP

_FILLER_WEIGHT = 0.3
_FOREIGN_STOP_WEIGHT = 0.1
_MOST_WEIGHT = 3.0  # a word that is said again counts again, up to this
_WHOLE_EMPHASIS, _MOST_EMPHASIS = 10, 30  # for each part, in a query of one word; it fades in longer ones
_LATER_CORRECTIONS = 0.5  # beside the commonest
_MOST_CORRECTED = 12  # words in one query; more is not a query with typos
# The commonest words of languages that are written in ASCII, or nearly, and not words of English.
_FOREIGN_MARKS = (
    "und",
    "der",
    "het",
    "een",
    "que",
    "los",
    "les",
    "une",
    "che",
    "och",
    "bir",
    "yang",
    "jest",
    "ja",
)
_FOREIGN_KEYS = [word_key(word, tokens.cached_stem(word)) for word in _FOREIGN_MARKS]
_FOREIGN_SHARE = 0.1  # of documents with one of them, from which key words are not taken to be English
_ANY_FOREIGN = frozenset().union(*FOREIGN) - STOP
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["”“»」]')
_CODE = re.compile(r"[0-9]|^\W*[A-Z]{1,5}\W*$")


class Clause(NamedTuple):
    word: str  # for people
    term: Term
    weight: float
    stems: tuple[str, ...] = ()  # what it matches in a stream; none for a whole


class Query:
    """Each private step returns the name of the clause that it added, or nothing where the index has no match."""

    def __init__(self, index: Index, text: str, options: Options) -> None:
        self._index, self._options = index, options
        self._clauses: dict[str, Clause] = {}
        self._tries = 0
        self.phrases = [phrase for phrase in _QUOTED.findall(text) if any(map(str.isalnum, phrase))]
        self._quoted = set(tokens.chunks(" ".join(self.phrases)))
        self.corrected: dict[str, str] = {}
        self.unmatched: list[str] = []
        self._order: list[str] = []
        chunks = [(chunk, tokens.cached_split(chunk)) for chunk in tokens.chunks(text)]
        words = [word for _, chunk in chunks for word in chunk.words]
        stops = [word for _, chunk in chunks for word in chunk.stops]
        self._length = sum(1 for _, chunk in chunks if chunk.words) or 1
        self._foreign = _foreign_stops(words, stops)
        unsure = not stops and (not text.isascii() or _has_foreign_prose(index))
        self._inflects = bool(options.families and (self._foreign or unsure))
        for typed, chunk in chunks:
            self._chunk(typed, chunk)
        for word in () if words else stops:
            self._add(word, STOP_WORD + word, 1.0)
        self.clauses = list(self._clauses.values())
        self.sequence = [self._clauses.get(name) for name in self._order]  # what stands for each word

    def _chunk(self, typed: str, chunk: tokens.Chunk) -> None:
        # A compound that is all or most of the query is a name, and must outweigh its parts together.
        emphasis = _WHOLE_EMPHASIS * len(chunk.words) / self._length**2
        emphasis = 1 if any(map(tokens.is_gram, chunk.words)) else min(max(1, emphasis), _MOST_EMPHASIS)
        wholes = [
            self._add(word, tokens.cached_stem(word), self._options.wholes * emphasis, False)
            for word in chunk.wholes
        ]
        correctable = not any(wholes) and not _CODE.search(typed) and typed not in self._quoted
        found = [self._word(word, correctable) for word in chunk.words]
        self._order += found
        missed = [
            word for word, clause in zip(chunk.words, found) if not clause and word not in self._foreign
        ]
        if any(map(tokens.is_gram, missed)):  # a lone n-gram means nothing to the one who asked
            missed = [] if any(found) or any(wholes) else fold(typed).split()
        self.unmatched += [word for word in missed if word not in self.unmatched]

    def _word(self, word: str, correctable: bool) -> str:
        stem = tokens.cached_stem(word)
        if word in self._foreign:
            return self._add(word, stem, _FOREIGN_STOP_WEIGHT)
        if word in FILLER:
            return self._add(word, stem, _FILLER_WEIGHT)
        if not tokens.is_spelt(word):
            return self._add(word, stem, 1.0)
        family = fuzzy.family(self._index, stem) if self._inflects else []
        if any(not key.startswith(stem + " ") for key in family):
            self._add(word, stem, 1 - self._options.families)
            return self._add_keys(stem + "~", word + "~", family, self._options.families)
        found = self._add(word, stem, 1.0)
        if found or not correctable:
            return found
        return self._correct(word) or self._add_keys(
            stem + "~", word + "~", fuzzy.longer_forms(self._index, word), self._options.families
        )

    def _correct(self, word: str) -> str:
        self._tries += 1
        if self._tries > _MOST_CORRECTED:
            return ""
        clauses = [
            self._add(other, tokens.cached_stem(other), weight * (_LATER_CORRECTIONS if rank else 1))
            for rank, (other, weight) in enumerate(fuzzy.corrections(self._index, word, self._options))
        ]
        if not clauses or not clauses[0]:
            return ""
        self.corrected[word] = self._clauses[clauses[0]].word
        return clauses[0]

    def _add(self, word: str, stem: str, weight: float, in_stream: bool = True) -> str:
        return self._add_keys(stem, word, self._index.keys_from(stem + " "), weight, in_stream)

    def _add_keys(self, name: str, word: str, keys: list[str], weight: float, in_stream: bool = True) -> str:
        known = self._clauses.get(name)
        term = known.term if known else self._index.scorer.term(keys) if keys and weight > 0 else None
        if term is None or not term.documents:
            return ""
        stems = tuple(dict.fromkeys([key[: key.index(" ")] for key in keys])) if in_stream else ()
        if known:  # said twice, or as a word and as a whole
            weight, stems = max(known.weight, min(weight + known.weight, _MOST_WEIGHT)), stems or known.stems
        self._clauses[name] = Clause(word, term, weight, stems)
        return name


def _has_foreign_prose(index: Index) -> bool:
    return len(index.scorer.term(_FOREIGN_KEYS).documents) > _FOREIGN_SHARE * index.size


def _foreign_stops(words: list[str], stops: list[str]) -> frozenset[str]:
    """The stop words of the query's language, where that is evidently not English."""
    said = {*words, *stops}
    if _ANY_FOREIGN.isdisjoint(said):
        return frozenset()
    best = max(FOREIGN, key=lambda language: len(language & said))
    return best if len((best & said) - STOP) > len(set(stops) - best) else frozenset()
