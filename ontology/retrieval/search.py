"""Search a snapshot, and give what `discover_concepts` returns."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from ontology import address, lifecycle, limits
from ontology.errors import Failure
from ontology.printing import reading
from ontology.printing.tables import NO_PAGES
from ontology.retrieval import passages
from ontology.shapes import Json, compact
from ontology.snapshot import Snapshot
from ontology.syntax import inline
from ranking import Hit, Options, evidence
from ranking.engine import Ranking

_HIT_CHARS = 980  # so that five hits stay under 5,000 characters
_TRIMS = ((200, 500, 12), (120, 400, 6), (80, 280, 4), (40, 140, 2))  # description, passage, tags
_MOST_UNMATCHED = 20
_NO_MATCH = "No concept has these words, which does not show that the answer is missing. "
_ELSEWHERE = f"Try other words, or pick an area from knowledge_table() at {address.AREAS}"


class Question(NamedTuple):
    query: str
    top_k: int
    area: str = ""
    type: str = ""
    tags: Sequence[str] = ()
    where: Mapping[str, Sequence[str]] = {}
    explain: bool = False


def rank(snapshot: Snapshot, question: Question, options: Options) -> Ranking:
    if len(question.query) > limits.QUERY_CHARS:
        raise Failure(
            f"The query is over the limit of {limits.QUERY_CHARS:,} characters; send its key words."
        )
    allowed = None
    if _is_filtered(question):
        from ontology.retrieval import filters

        allowed = filters.allowed(snapshot, question.area, question.type, question.tags, question.where)
    text = question.query.replace("https://", "").replace("http://", "")
    return Ranking(snapshot.index, text, question.top_k, options, allowed)


def search(snapshot: Snapshot, question: Question, options: Options) -> Json:
    ranking = rank(snapshot, question, options)
    clues = evidence.clues(ranking.query)
    found: Json = {
        "results": [_hit(snapshot, hit, clues, ranking.stream(hit.number)) for hit in ranking.hits]
    }
    if ranking.query.corrected:
        found["corrected"] = ranking.query.corrected
    if ranking.query.unmatched:
        found["unmatched"] = [word[:40] for word in ranking.query.unmatched[:_MOST_UNMATCHED]]
    note = _note(snapshot, question, ranking)
    if note:
        found["note"] = note
    _fit(found, max(5, question.top_k) * _HIT_CHARS)
    for hit, result in zip(ranking.hits, found["results"]) if question.explain else ():
        votes, shares = ranking.explain(hit.number)
        result["explain"] = {
            "ranks": votes,
            "words": {word: round(share, 3) for word, share in shares.items()},
        }
    return found


def _note(snapshot: Snapshot, question: Question, ranking: Ranking) -> str:
    query = ranking.query
    if not snapshot.size:
        return NO_PAGES
    if not ranking.hits:
        return "The filters may be too narrow. " * _is_filtered(question) + _NO_MATCH + _ELSEWHERE
    if query.phrases and not ranking.quoted:
        return "No concept has that exact phrase; these hits have some of its words."
    if len(query.unmatched) > sum(clause.weight >= 1 for clause in query.clauses) and not query.corrected:
        return "Most of the query's words are found nowhere, so these hits may be unrelated. " + _ELSEWHERE
    return ""


def _is_filtered(question: Question) -> bool:
    return bool(question.area or question.type or question.tags or question.where)


def _hit(snapshot: Snapshot, hit: Hit, clues: evidence.Clues, stream: bytes) -> Json:
    part, number = snapshot.locate(hit.number)
    card = part.card(number)
    body_start, headings = part.outline(number)
    text = part.text(number)
    passage, anchor, depth = passages.choose(text[body_start:], headings, clues, stream)
    at = address.Address("document", hit.id, anchor)
    depth += 0 if anchor else body_start
    if depth > reading.ONE_PAGE:
        at = at._replace(page=reading.page_holding(at, text, depth))
    return {
        "id": hit.id,
        "type": card.type,
        "title": card.title,
        "description": card.description,
        "tags": card.tags,
        "resource": card.more.get("resource"),
        "score": round(hit.score, 5),
        "read_uri": address.uri(hit.id),
        "executable": "operation" in card.more,
        "address": str(at),
        "passage": passage or inline.clip(card.description or card.title, passages.LONGEST),
        **lifecycle.standing(card.more),
        **card.more.get("operation", {}),
    }


def _fit(found: Json, chars: int) -> None:
    """Trim the hits until they are within `chars` if they can be; drop the last until they are within the limit."""

    def too_large(chars: int) -> bool:
        text = compact(found)
        return len(text) > chars or len(text.encode()) + text.count('"') > limits.RESULT_ROOM

    for description, passage, tags in _TRIMS:
        if not too_large(chars):
            return
        for place, hit in enumerate(found["results"]):
            hit["description"] = inline.clip(hit["description"], description)
            hit["tags"] = hit["tags"][:tags]
            hit["passage"] = inline.clip(hit["passage"], passage if place else passages.LONGEST)
    while too_large(limits.RESULT_BYTES):
        last = found["results"][-1]
        if len(found["results"]) > 1 or not last.pop("params", None):
            found["results"].pop()
        found["note"] = "The result was cut to fit. Narrow the query, or read a hit's address for all of it."
