import json
from math import log2

import pytest

from clients import cli, write_files
from ontology.errors import Failure
from ontology.retrieval import evaluation


def test_ndcg_has_linear_gain():
    assert evaluation.ndcg(["b", "a"], {"a": 2, "b": 1}) == pytest.approx(
        (1 + 2 / log2(3)) / (2 + 1 / log2(3))
    )


def test_eval_scores_a_users_questions(tmp_path):
    rows = [{"query": "otter", "relevant": ["a.md"]}, {"query": "otter", "relevant": {"b": 2, "gone": 0}}]
    rows += [{"query": "heron", "relevant": ["typo"]}, {"query": "unlabelled", "relevant": {}}]
    questions = "\r\n\r\n".join(map(json.dumps, rows)).encode("utf-16")
    write_files(tmp_path, {"a.md": "otter otter", "b.md": "otter and heron", "q.jsonl": questions})
    report = json.loads(cli("eval", tmp_path / "q.jsonl", "--json", "--bundle", tmp_path).stdout)
    assert (report["queries"], report["unlabelled"], report["unknown_ids"]) == (3, 1, ["typo"])
    assert (report["mrr"], report["hit@5"], report["ndcg@10"]) == (0.5, 0.6667, 0.5436)
    assert [miss["query"] for miss in report["misses"]] == ["heron", "otter"]
    assert "nDCG@10 0.544" in cli("eval", tmp_path / "q.jsonl", "--bundle", tmp_path).stdout


@pytest.mark.parametrize(
    "line", ["{oops", '{"relevant": ["a"]}', '{"query": "x"}', '{"query": "x", "relevant": {"a": "y"}}']
)
def test_a_bad_line_is_named(line):
    with pytest.raises(Failure, match=r"^q:2: "):
        evaluation.parse('{"query": "x", "relevant": ["a"]}\n' + line, "q")
