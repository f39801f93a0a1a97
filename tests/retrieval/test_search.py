import json

import pytest

from clients import SAMPLE, backend_for, shared, write_files
from ontology.errors import Failure
from ontology.retrieval.search import Question
from ontology.shapes import compact

FILES = {
    "ops/a.md": "---\ntype: Runbook\ntags: [db, night]\nowner: {team: core}\npublic: true\n---\nRestart the walrus.",
    "ops/deep/b.md": "---\ntype: Note\ntags: [db]\nstatus: draft\n---\nWalrus notes.",
    "hr/c.md": "---\ntype: Note\n---\nThe walrus policy.",
}


def search(backend, query, top_k=5, **filters):
    return backend.search(Question(query, top_k, **filters))


def ids(backend, query, **filters):
    return [hit["id"] for hit in search(backend, query, **filters)["results"]]


def test_the_everyday_cases(tmp_path):
    for number, line in enumerate(shared("everyday.jsonl").read_text(encoding="utf-8").splitlines()):
        case = json.loads(line)
        hits = search(backend_for(write_files(tmp_path / str(number), case["files"])), case["query"])[
            "results"
        ]
        assert (hits[0]["id"] if hits else None) == case["first"], case["name"]
        assert {key: hits[0][key] for key in case.get("hit", {})} == case.get("hit", {}), case["name"]


def test_a_hit_carries_the_answer_and_where_it_stands():
    backend = backend_for(SAMPLE)
    found = search(backend, "voucher for a late parcle slowpost")
    hit = found["results"][0]
    assert list(hit)[:9] == "id type title description tags resource score read_uri executable".split()
    assert hit["address"] == "/v1/nodes/delivery/courier-sla/body#late-parcels"
    assert "€10 voucher" in hit["passage"]
    assert (found["corrected"], found["unmatched"]) == ({"parcle": "parcel"}, ["slowpost"])
    assert len(compact(found)) < 5000


def test_no_match_points_to_the_areas(served):
    found = search(served(FILES), "xqzvw")
    assert found["results"] == []
    assert "knowledge_table()" in found["note"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"area": "ops"}, {"ops/a", "ops/deep/b"}),
        ({"area": "/v1/regions/hr"}, {"hr/c"}),
        ({"area": "ops/deep"}, {"ops/deep/b"}),
        ({"type": "note"}, {"ops/deep/b", "hr/c"}),
        ({"tags": ["DB", "night"]}, {"ops/a"}),
        ({"where": {"status": ["stable"]}}, {"ops/a", "hr/c"}),
        ({"where": {"owner.team": ["core"], "public": ["true"]}}, {"ops/a"}),
        ({"area": "hr", "type": "Runbook"}, set()),
    ],
)
def test_filters_narrow_a_search(served, filters, expected):
    assert set(ids(served(FILES), "walrus", **filters)) == expected


@pytest.mark.parametrize(
    ("filters", "offered"),
    [
        ({"area": "opps"}, "ops, hr"),
        ({"type": "Memo"}, "Note, Runbook"),
        ({"tags": ["x"]}, "db, night"),
        ({"where": {"status": ["x"]}}, "stable, draft"),
        ({"where": {"colour": ["x"]}}, "owner, public"),
    ],
)
def test_an_unknown_filter_value_says_which_exist(served, filters, offered):
    with pytest.raises(Failure, match=offered):
        search(served(FILES), "walrus", **filters)


def test_a_deprecated_concept_ranks_below_its_successor_and_stays_findable(served):
    old = "---\ntitle: Gross margin\nstatus: deprecated\n---\nRevenue less goods, by the abacus rule."
    backend = served({"old.md": old, "v2.md": "---\ntitle: Gross margin v2\n---\nRevenue less all costs."})
    assert ids(backend, "gross margin") == ["v2", "old"]
    assert search(backend, "gross margin abacus")["results"][0]["status"] == "deprecated"


def test_urls_and_link_targets_do_not_drown_the_prose(served):
    links = "[see](https://example.com/refund/refund) https://example.com/refund <img src='refund.png'> " * 5
    assert ids(served({"links.md": links, "prose.md": "How to ask for a refund."}), "refund")[0] == "prose"


def test_aliases_and_other_frontmatter_are_searched(served):
    backend = served(
        {"a.md": "---\naliases: [PTO]\nowner: {team: heron}\n---\nLeave.", "b.md": "PTO is in a."}
    )
    assert ids(backend, "PTO") == ["a", "b"]
    assert ids(backend, "heron") == ["a"]


def test_fifty_hits_in_a_wide_script_fit_a_result(served):
    text = "---\ndescription: " + "数据库" * 300 + "\n---\n" + "数据库备份。" * 300
    found = search(served({f"{n}.md": text for n in range(60)}), "数据库", 50)
    assert len(found["results"]) > 30
    assert len(compact(found).encode()) < 32_000


def test_a_word_in_a_urls_path_can_be_found(served):
    backend = served({"a.md": "See https://jira.example.com/browse/OPS-7731", "b.md": "Other."})
    assert ids(backend, "OPS-7731") == ids(backend, "https://jira.example.com/browse/OPS-7731") == ["a"]


@pytest.mark.parametrize(
    ("query", "note"), [('"notes walrus"', "exact phrase"), ("walrus xqzvw jjkkp", "unrelated")]
)
def test_weak_hits_come_with_a_note(served, query, note):
    assert note in search(served(FILES), query)["note"]
