"""A search from end to end: BM25F picks a pool, closeness and feedback reorder its head, and the title rankers vote."""

from __future__ import annotations

from typing import AbstractSet, Iterable, NamedTuple

from ranking import adjacency, feedback, lanes, phrases, titles
from ranking.bm25f import Term
from ranking.fusion import fuse
from ranking.index import Index
from ranking.options import Options
from ranking.query import Query

# The head is the documents whose streams are read; more finds deeper phrases and costs time. In short documents
# there is little to find, and sections and feedback are noise.
_HEAD, _SHORT_HEAD = 24, 10
_HEAD_WORDS = 24_000  # and the head of very long documents is cut to about this many words
_LONG_BODY = 100  # words, on average
_DEMOTION = 0.7  # a demoted document must match this much better to stay ahead
_DEFAULTS = Options()


class Hit(NamedTuple):
    id: str
    score: float
    number: int  # the document's place in the index


class Results(NamedTuple):
    hits: list[Hit]
    corrected: dict[str, str]
    unmatched: list[str]


class Ranking:
    """One query's ranking, with the evidence for it."""

    def __init__(
        self, index: Index, text: str, count: int, options: Options, allowed: AbstractSet[int] | None = None
    ) -> None:
        self.index = index
        self.query = Query(index, text, options)
        self._streams: dict[int, bytes] = {}
        self._found: dict[Term, dict[int, float]] = {}
        self._scores: dict[int, float] = {}
        self._bonuses: dict[str, dict[int, float]] = {}
        self._long = index.average_body > _LONG_BODY
        affordable = int(_HEAD_WORDS / index.average_body) if self._long else 0
        self._head = max(_SHORT_HEAD, min(_HEAD, affordable))
        depth = max(count, self._head)
        misspelt = bool(self.query.corrected or self.query.unmatched)
        near_titles, near_types = titles.levenshtein(index, text, misspelt)
        near_titles = {n: vote for n, vote in near_titles.items() if allowed is None or n in allowed}
        self.quoted = phrases.matches(index, self.query.phrases, depth, allowed)

        ranked = self._by_text(depth, [*near_titles, *self.quoted], allowed)
        ranked = self._reordered(ranked, options)
        overlapping = titles.jaccard(self.query, self._found, ranked[: self._head], self.stream)
        self._ballots = {
            "bm25f": ([n for n in ranked if self._scores[n] or n in self.quoted], options.rrf_weight_bm25f),
            "jaccard": (self._ballot(overlapping, ranked), options.rrf_weight_jaccard),
            "levenshtein": (
                self._ballot({**near_types, **near_titles}, ranked),
                options.rrf_weight_levenshtein,
            ),
        }
        self.hits = self._fused(ranked, options.rrf_k)[:count]

    def _fused(self, ranked: list[int], k: float) -> list[Hit]:
        fused = fuse(self._ballots.values(), k)
        if self.quoted:  # exact matches go above the best score that the others reach
            lift = max([score for number, score in fused.items() if number not in self.quoted], default=0.0)
            fused.update({number: fused.get(number, 0.0) + lift for number in self.quoted})
        best = sorted([number for number in ranked if number in fused], key=fused.__getitem__, reverse=True)
        return [Hit(self.index.ids[number], fused[number], number) for number in best]

    def stream(self, number: int) -> bytes:
        if number not in self._streams:
            self._streams[number] = self.index.stream(number)
        return self._streams[number]

    def _by_text(self, depth: int, besides: list[int], allowed: AbstractSet[int] | None) -> list[int]:
        """The best documents by BM25F, then those that are wanted for another reason."""
        terms = [(clause.term, clause.weight) for clause in self.query.clauses]
        pool = lanes.candidates(self.index.scorer, len(self.index.ids), terms, depth, allowed)
        scores = self._scores = dict.fromkeys([*pool, *besides], 0.0)
        for term, weight in terms:
            found = self._found[term] = term.among(scores)
            for number, score in found.items():
                scores[number] += score * weight
        return list(dict.fromkeys([*self._by_score(scores)[:depth], *besides]))

    def _reordered(self, ranked: list[int], options: Options) -> list[int]:
        head = [number for number in ranked[: self._head] if self._scores[number]]
        if options.adjacency:
            self._reward(
                "adjacent", adjacency.pairs(self.query, self._found, head, self.stream), options.adjacency
            )
        if self._long and options.sections:
            sections = {n: adjacency.best_section(self.query, self._found, n, self.stream(n)) for n in head}
            self._reward("best section", sections, options.sections)
        demoted = [number for number in ranked if number in self.index.demoted]
        for number in demoted:
            self._scores[number] *= _DEMOTION
        ranked = self._by_score(ranked)
        if not (self._long and head and options.feedback):
            return ranked
        alike = feedback.likeness(self.index, self._by_score(head), self._scores, self.stream)
        alike.update({number: alike[number] * _DEMOTION for number in demoted if number in alike})
        self._reward(
            "like the best", alike, options.feedback * sum([each.weight for each in self.query.clauses])
        )
        return ranked[:1] + self._by_score(ranked[1:])

    def _reward(self, reason: str, points: dict[int, float], weight: float) -> None:
        bonuses = self._bonuses[reason] = {number: each * weight for number, each in points.items()}
        for number, bonus in bonuses.items():
            self._scores[number] += bonus

    def _by_score(self, numbers: Iterable[int]) -> list[int]:
        by_id = sorted(numbers, key=self.index.ids.__getitem__)
        return sorted(by_id, key=self._scores.__getitem__, reverse=True)

    def _ballot(self, votes: dict[int, float], ranked: list[int]) -> list[int]:
        """The text breaks ties, and a title cannot lift a demoted document that the text did not put first."""
        voted = [n for n in ranked if n in votes and (n not in self.index.demoted or n == ranked[0])]
        return sorted(voted, key=votes.__getitem__, reverse=True)

    def explain(self, number: int) -> tuple[dict[str, int], dict[str, float]]:
        """The rank that each voting ranker gave a document, and each word's share of its text score."""
        votes = {name: each.index(number) + 1 for name, (each, _) in self._ballots.items() if number in each}
        held = [clause for clause in self.query.clauses if number in self._found[clause.term]]
        points = {each.word: self._found[each.term][number] * each.weight for each in held}
        points.update(
            {f"({why})": bonus[number] for why, bonus in self._bonuses.items() if bonus.get(number)}
        )
        return votes, {word: each / sum(points.values()) for word, each in points.items()}


def search(index: Index, query: str, top_k: int = 10, options: Options = _DEFAULTS) -> Results:
    """The best documents for a query, with the words that were corrected and those found nowhere."""
    ranking = Ranking(index, query, top_k, options)
    return Results(ranking.hits, ranking.query.corrected, ranking.query.unmatched)
