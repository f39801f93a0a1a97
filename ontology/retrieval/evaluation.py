"""Score the search on labelled questions."""

from __future__ import annotations

import json
import re
from math import isfinite, log2, nan
from typing import Any, Mapping, NamedTuple, Sequence

from ontology import address, concept
from ontology.errors import Failure
from ontology.retrieval import search
from ontology.shapes import Json
from ontology.snapshot import Snapshot
from ranking import Options

_DEPTH = 10
_MISSES_SHOWN = 10
_SHAPE = 'write {"query": "…", "relevant": {"an/id": 1}}, or a list of ids as "relevant"'


class Case(NamedTuple):
    query: str
    relevant: dict[str, float]


def parse(text: str, name: str) -> list[Case]:
    """JSON objects one after another, or one array of them."""
    cases: list[Case] = []
    decoder, space = json.JSONDecoder(), re.compile(r"[\s,\ufeff\x1a]*")
    at = 0
    while True:
        gap = space.match(text, at)
        start = gap.end() if gap else at
        if start == len(text):
            break
        try:
            value, at = decoder.raw_decode(text, start)
            cases += map(_case, value if isinstance(value, list) else [value])
        except (ValueError, RecursionError) as error:
            line = len(re.findall(r"\r\n?|\n", text[:start])) + 1
            cause = f"not JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else error
            raise Failure(f"{name}:{line}: {cause}; {_SHAPE}") from None
    if not any(case.relevant for case in cases):
        raise Failure(f"{name} has no question with a relevant id; {_SHAPE}")
    return cases


def _case(value: Any) -> Case:
    fields = {key.strip().lower(): each for key, each in value.items()} if isinstance(value, dict) else {}
    query, relevant = fields.get("query"), fields.get("relevant")
    if not isinstance(query, str) or not query.strip():
        raise ValueError('there is no "query"')
    relevant = [relevant] if isinstance(relevant, str) else relevant
    if isinstance(relevant, list) and all(type(each) in (str, int) for each in relevant):
        relevant = dict.fromkeys(map(str, relevant), 1)
    if not isinstance(relevant, dict):
        raise ValueError('there is no "relevant"')
    try:
        grades = {key: float(grade) for key, grade in relevant.items()}
    except (TypeError, ValueError, OverflowError):
        grades = {"": nan}
    if not all(map(isfinite, grades.values())):
        raise ValueError("a grade is not a number")
    return Case(query.encode(errors="replace").decode(), {key: x for key, x in grades.items() if x > 0})


def ndcg(found: Sequence[str], relevant: Mapping[str, float]) -> float:
    """At 10, with linear gain."""

    def gain(grades: Sequence[float]) -> float:
        return sum(grade / log2(rank + 2) for rank, grade in enumerate(grades[:_DEPTH]))

    return gain([relevant.get(each, 0) for each in found]) / gain(sorted(relevant.values(), reverse=True))


def evaluate(snapshot: Snapshot, cases: Sequence[Case], options: Options) -> Json:
    rows: list[Json] = []
    for query, labels in (case for case in cases if case.relevant):
        relevant = {_id(snapshot, label): grade for label, grade in labels.items()}
        found = [hit.id for hit in search.rank(snapshot, search.Question(query, _DEPTH), options).hits]
        rank = next((rank for rank, each in enumerate(found, 1) if each in relevant), None)
        rows.append(
            {
                "query": query,
                "ndcg": ndcg(found, relevant),
                "rank": rank,
                "relevant": list(relevant),
                "found": found[:3],
            }
        )
    misses = sorted((row for row in rows if row["rank"] != 1), key=lambda row: row["ndcg"])
    return {
        "queries": len(rows),
        "unlabelled": len(cases) - len(rows),
        "ndcg@10": round(sum(row["ndcg"] for row in rows) / len(rows), 4),
        "hit@5": round(sum(1 for row in rows if row["rank"] and row["rank"] <= 5) / len(rows), 4),
        "mrr": round(sum(1 / row["rank"] for row in rows if row["rank"]) / len(rows), 4),
        "unknown_ids": sorted(
            {each for row in rows for each in row["relevant"] if each not in snapshot.pages}
        ),
        "misses": [{**row, "ndcg": round(row["ndcg"], 4)} for row in misses[:_MISSES_SHOWN]],
    }


def _id(snapshot: Snapshot, label: str) -> str:
    """A label may be an id, a file's path or an address."""
    names = [guess.id for guess in address.guesses(label, "document")]
    names += [concept.id_of(name) for name in names if name.lower().endswith(concept.EXTENSIONS)]
    return next((name for name in names if name in snapshot.pages), label)


def printed(report: Json) -> str:
    lines = [
        f"{report['queries']} questions: nDCG@10 {report['ndcg@10']:.3f}, "
        f"hit@5 {report['hit@5']:.3f}, MRR {report['mrr']:.3f}"
    ]
    if report["unlabelled"]:
        lines.append(f"{report['unlabelled']} with no relevant id were left out.")
    if report["unknown_ids"]:
        lines.append(
            f"Not in the bundle ({len(report['unknown_ids'])}): {', '.join(report['unknown_ids'][:10])}"
        )
    lines += ["", "The worst misses:"] if report["misses"] else []
    for miss in report["misses"]:
        lines.append(f"  {' '.join(miss['query'].split())}")
        place = f"at rank {miss['rank']}" if miss["rank"] else f"not in the first {_DEPTH}"
        lines.append(
            f"    wanted {', '.join(miss['relevant'][:3])} ({place}); found {', '.join(miss['found']) or 'nothing'}"
        )
    return "\n".join(lines)
