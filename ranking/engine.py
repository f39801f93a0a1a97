"""A search from end to end: BM25F picks a pool, adjacency reorders its head, and the title rankers vote."""

from __future__ import annotations

from typing import AbstractSet, Iterable, NamedTuple

from ranking import adjacency, lanes, phrases, titles
from ranking.bm25f import Term
from ranking.evidence import Evidence
from ranking.fusion import fuse
from ranking.index import Index
from ranking.options import Options
from ranking.query import Clause, Query

HEAD = 20  # documents whose streams are read; more finds deeper phrases and costs time
DEMOTION = 0.7  # a demoted document must match this much better to stay ahead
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
        self.query = query = Query(index, text, options)
        named, typed = titles.levenshtein(index, text, bool(query.corrected or query.unmatched))
        named = {number: vote for number, vote in named.items() if allowed is None or number in allowed}
        self.quoted = phrases.matches(index, text, max(count, HEAD), allowed)

        terms = [(clause.term, clause.weight) for clause in query.clauses]
        pool = lanes.candidates(index.scorer, len(index.ids), terms, max(count, HEAD), allowed)
        self._scores = dict.fromkeys([*pool, *named, *self.quoted], 0.0)
        self._found: dict[Term, dict[int, float]] = {}
        for term, weight in terms:
            self._found[term] = term.among(self._scores)
            for number, score in self._found[term].items():
                self._scores[number] += score * weight
        ranked = self._by_score(self._scores)
        ranked = list(dict.fromkeys([*ranked[: max(count, HEAD)], *named, *self.quoted]))

        self.streams = {number: index.stream(number) for number in ranked[:HEAD]}
        self._bonuses = adjacency.bonuses(query, self._found, self.streams) if options.adjacency else {}
        for number in self._bonuses:
            self._bonuses[number] *= options.adjacency
            self._scores[number] += self._bonuses[number]
        for number in index.demoted & self._scores.keys():
            self._scores[number] *= DEMOTION
        ranked = self._by_score(ranked)

        alike = {**{number: typed[number] for number in ranked if number in typed}, **named}
        self.ballots = {
            "bm25f": ([n for n in ranked if self._scores[n] or n in self.quoted], options.rrf_weight_bm25f),
            "jaccard": (
                self._ballot(titles.jaccard(query, self.streams), ranked),
                options.rrf_weight_jaccard,
            ),
            "levenshtein": (self._ballot(alike, ranked), options.rrf_weight_levenshtein),
        }
        fused = fuse(self.ballots.values(), options.rrf_k)
        if self.quoted:  # exact matches go above the best score that the others reach
            lift = max([score for number, score in fused.items() if number not in self.quoted], default=0.0)
            fused.update({number: fused.get(number, 0.0) + lift for number in self.quoted})
        best = sorted([number for number in ranked if number in fused], key=fused.__getitem__, reverse=True)
        self.hits = [Hit(index.ids[number], fused[number], number) for number in best[:count]]

    def _by_score(self, numbers: Iterable[int]) -> list[int]:
        by_id = sorted(numbers, key=self.index.ids.__getitem__)
        return sorted(by_id, key=self._scores.__getitem__, reverse=True)

    def _ballot(self, votes: dict[int, float], ranked: list[int]) -> list[int]:
        """The text breaks ties, and a title cannot lift a demoted document that the text did not put first."""
        voted = [n for n in ranked if n in votes and (n not in self.index.demoted or n == ranked[0])]
        return sorted(voted, key=votes.__getitem__, reverse=True)

    def _clauses_in(self, number: int) -> list[Clause]:
        return [clause for clause in self.query.clauses if number in self._found[clause.term]]

    def evidence(self, number: int, stream: bytes) -> Evidence:
        return Evidence(self._clauses_in(number), self.query.sequence, stream)

    def explain(self, number: int) -> tuple[dict[str, int], dict[str, float]]:
        """The rank that each voting ranker gave a document, and each word's share of its text score."""
        votes = {
            name: ranked.index(number) + 1 for name, (ranked, _) in self.ballots.items() if number in ranked
        }
        points = {
            each.word: self._found[each.term][number] * each.weight for each in self._clauses_in(number)
        }
        if number in self._bonuses:
            points["(adjacent)"] = self._bonuses[number]
        return votes, {word: each / sum(points.values()) for word, each in points.items()}


def search(index: Index, query: str, top_k: int = 10, options: Options = _DEFAULTS) -> Results:
    """The best documents for a query, with the words that were corrected and those found nowhere."""
    ranking = Ranking(index, query, top_k, options)
    return Results(ranking.hits, ranking.query.corrected, ranking.query.unmatched)
