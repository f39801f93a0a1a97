#!/usr/bin/env python3
"""nDCG@10 of the real search path on every shared set. It fails when a figure drops below its floor.

python3 check/relevance.py [--peers] [--ablate] [SET ...]

A SET is a name in ../shared/data/relevance, or a folder of your own with bundle/ and queries.jsonl.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import datasets
from ontology.retrieval import evaluation, search
from ontology.sources.library import Library
from ontology.sources.source import Source
from ranking import Options

FLOORS = json.loads(Path(__file__).with_name("relevance-floors.json").read_text())
LANGUAGES = {
    "de": "german",
    "es": "spanish",
    "ru": "russian",
    "el": "greek",
    "tr": "turkish",
    "ro": "romanian",
}
LANGUAGES.update({"ar": "arabic", "hi": "hindi", "zh": None, "th": None, "vi": None, "jsquad": None})
UNFUSED = Options(rrf_weight_jaccard=0, rrf_weight_levenshtein=0)
FUSION_LOSS = 0.002  # the most that the title rankers may cost
TITLES = 300  # sampled from each set
ABLATIONS = {
    "-adjacency": Options(adjacency=0),
    "-sections": Options(sections=0),
    "-feedback": Options(feedback=0),
    "-wholes": Options(wholes=0),
    "-families": Options(families=0),
    "-typos": Options(fuzzy_expand=False),
    "-jaccard": Options(rrf_weight_jaccard=0),
    "-levenshtein": Options(rrf_weight_levenshtein=0),
}


def score(snapshot, rows, options):
    cases = [evaluation.Case(row["query"], row["relevant"]) for row in rows]
    return evaluation.evaluate(snapshot, cases, options)["ndcg@10"]


def passages(snapshot, rows):
    """The share of questions whose answer stands in the first hit's passage, and in one of five."""
    first = any_of_five = 0
    for row in rows:
        hits = search.search(snapshot, search.Question(row["query"], 5), Options())["results"]
        holds = [" ".join(row["answer"].split()) in " ".join(hit["passage"].split()) for hit in hits]
        first += holds[:1] == [True]
        any_of_five += any(holds)
    return first / len(rows), any_of_five / len(rows)


def title_queries(snapshot):
    """Titles that one concept has: as they are, and with a letter dropped, doubled, changed or swapped."""
    chance = random.Random(1)
    titles = {snapshot.ids[number]: snapshot.card(number).title for number in snapshot.concepts()}
    counts = Counter(map(str.casefold, titles.values()))
    unique = sorted(each for each, title in titles.items() if counts[title.casefold()] == 1)
    exact, slipped = [], []
    for concept_id in chance.sample(unique, min(TITLES, len(unique))):
        title = titles[concept_id]
        exact.append({"query": title, "relevant": {concept_id: 1}})
        places = [at for at in range(len(title) - 1) if title[at : at + 2].isalpha()]
        if places:
            at = chance.choice(places)
            a, b = title[at : at + 2]
            slip = chance.choice([b, a + a + b, chance.choice("aeinrst") + b, b + a])
            slipped.append({**exact[-1], "query": title[:at] + slip + title[at + 2 :]})
    return {"titles": exact, "slips": slipped} if len(unique) >= 20 else {}


def peer_scores(snapshot, name):
    import peers

    numbers = snapshot.concepts()
    documents = map(snapshot.index.document, numbers)
    texts = [(each.title, f"{each.tags} {each.description} {each.body}") for each in documents]
    language = LANGUAGES.get(name.rpartition("-")[2], "english")
    engines = {peer: build(texts, language) for peer, build in peers.ENGINES.items()}

    def mean(find, rows):
        found = ([snapshot.ids[numbers[at]] for at in find(row["query"], 10)] for row in rows)
        return sum(evaluation.ndcg(ids, row["relevant"]) for ids, row in zip(found, rows)) / len(rows)

    return lambda rows: {peer: mean(find, rows) for peer, find in engines.items()}


def measure(name, folder, snapshot, given):
    """Each line of the report: a label, our figure, and others beside it."""
    of_peers = peer_scores(snapshot, name) if given.peers else lambda rows: {}
    for file in sorted(folder.glob("queries*.jsonl"), reverse=True):
        rows = datasets.queries(file)
        beside = {"unfused": score(snapshot, rows, UNFUSED), **of_peers(rows)}
        beside.update(
            {label: score(snapshot, rows, each) for label, each in ABLATIONS.items() if given.ablate}
        )
        yield name + file.stem[len("queries") :], score(snapshot, rows, Options()), beside
    if name == "xquad-articles-en" or (name not in FLOORS and all("answer" in row for row in rows)):
        first, any_of_five = passages(snapshot, rows)
        yield f"{name}-passage", first, {"of five": any_of_five}
    for kind, rows in title_queries(snapshot).items():
        yield f"{name}-{kind}", score(snapshot, rows, Options()), {"unfused": score(snapshot, rows, UNFUSED)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*")
    parser.add_argument(
        "--peers", action="store_true", help="beside bm25s, tantivy and FTS5 (the `bench` extra)"
    )
    parser.add_argument("--ablate", action="store_true", help="with each signal turned off in turn")
    given = parser.parse_args()
    names = given.sets or [name for name in FLOORS if (datasets.ARCHIVES / f"{name}.tar.gz").exists()]
    if not names:
        print("skipped: ../shared/data/relevance is absent")
    failures = []
    for name in names:
        folder = Path(name) if Path(name, "bundle").is_dir() else datasets.unpacked(name)
        with tempfile.TemporaryDirectory() as cache:
            snapshot = Library({"": Source(str(folder / "bundle"))}, cache).use(lambda snapshot: snapshot)
            for label, ours, beside in measure(folder.name, folder, snapshot, given):
                print(
                    f"{label:28}{ours:.3f}  " + "  ".join(f"{k} {v:.3f}" for k, v in beside.items()),
                    flush=True,
                )
                floor = max(FLOORS.get(label, 0), beside.get("unfused", 0) - FUSION_LOSS)
                if ours < floor:
                    failures.append(f"FAILED: {label} is {ours:.4f}, below {floor:.4f}")
    print("\n".join(failures))
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
