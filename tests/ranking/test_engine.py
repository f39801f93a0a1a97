import doctest
import random
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ranking
from ranking import Document, Index, Options, search
from ranking.bm25f import FIELDS, K1
from ranking.engine import Ranking

PLAIN = Options(adjacency=0, sections=0, feedback=0, rrf_weight_jaccard=0, rrf_weight_levenshtein=0)


def ids(query, *documents, options=Options()):  # noqa: B008
    return [hit.id for hit in search(Index.build(documents), query, 10, options).hits]


def bodies(**texts):
    return [Document(name, body=text) for name, text in texts.items()]


def plain_bm25f(documents, words):
    scores = dict.fromkeys([each.id for each in documents], 0.0)
    lengths = {field: [len(getattr(each, field).split()) for each in documents] for field in FIELDS}
    averages = {field: sum(each) / max(1, sum(map(bool, each))) or 1 for field, each in lengths.items()}
    for word in words:
        frequencies = {}
        for at, document in enumerate(documents):
            for field, (weight, b) in FIELDS.items():
                count = getattr(document, field).split().count(word)
                if count:
                    norm = 1 - b + b * lengths[field][at] / averages[field]
                    frequencies[document.id] = frequencies.get(document.id, 0) + weight * count / norm
        idf = log(1 + (len(documents) - len(frequencies) + 0.5) / (len(frequencies) + 0.5))
        for name, frequency in frequencies.items():
            scores[name] += idf * frequency * (K1 + 1) / (K1 + frequency)
    return scores


@pytest.mark.parametrize("seed", range(3))
def test_the_fast_path_ranks_as_the_plain_formula_does(seed):
    chance = random.Random(seed)
    vocabulary = [str(number) for number in range(1000, 1900)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def text(most):
        return " ".join(chance.choices(vocabulary, weights, k=chance.randrange(most)))

    documents = [
        Document(f"d{n}", text(4), "", text(3), text(5), text(9), "", "", text(60)) for n in range(700)
    ]
    index = Index.build(documents)
    for _ in range(25):
        words = set(chance.choices(vocabulary, weights, k=chance.choice([1, 2, 4, 8, 90])))
        scores = plain_bm25f(documents, words)
        top_k = chance.choice([1, 10, 50])
        found = [scores[hit.id] for hit in search(index, " ".join(sorted(words)), top_k, PLAIN).hits]
        assert found == pytest.approx(sorted(filter(None, scores.values()), reverse=True)[:top_k])


def test_the_example_in_the_docstring_runs():
    assert doctest.testmod(ranking) == (0, 2)


def test_neighbouring_words_count():
    documents = bodies(a="policy red green blue refund", b="red green blue refund policy")
    assert ids("refund policy", *documents) == ["b", "a"]


def test_words_that_gather_in_one_place_of_a_long_page_count():
    filler = " ".join(str(number) for number in range(1000, 1200))
    documents = bodies(a=f"token {filler} expiry {filler}", b=f"{filler} expiry 77 token {filler[5:]}")
    assert ids("token expiry", *documents, options=Options(feedback=0))[0] == "b"


def test_a_quoted_phrase_puts_its_exact_matches_first():
    documents = [
        Document("loose", title="Retry queue", body="Retrying queues. Retry a queue, retry queue."),
        Document("exact", body="Lots of other words stand here before we retry the\nqueue at last."),
    ]
    assert ids("retry the queue", *documents) == ["loose", "exact"]
    assert ids('"retry the queue"', *documents) == ["exact", "loose"]


def test_stop_words_alone_find_a_title_or_a_phrase():
    documents = [
        Document("band", title="The Who"),
        Document("play", body="To be or not to be. Who is the one?"),
    ]
    assert ids("the who", *documents) == ["band"]
    assert ids('"to be or not"', *documents) == ["play"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("доставка заказов", "Сроки доставки заказа"),
        ("Wo sind die Rechnungen", "Eine Rechnung wird geprüft"),
        ("¿cómo configuro?", "Hay que configurar el servidor"),
        ("الفاتورة", "دفع فاتورة"),
        ("배송", "배송은 사흘 걸립니다"),
        ("猫", "我的猫很小"),
    ],
)
def test_inflected_and_unspaced_forms_match(query, text):
    assert ids(query, *bodies(a=text, b="Something else")) == ["a"]


def test_only_words_that_the_index_lacks_are_corrected():
    index = Index.build(bodies(a="docker images", b="locker room", c="OPS-7731 sha256"))
    assert [hit.id for hit in search(index, "locker").hits] == ["b"]
    results = search(index, "dokcer 7732 sha257 slowpost")
    assert results.corrected == {"dokcer": "docker"}
    assert results.unmatched == ["7732", "257", "slowpost"]
    assert search(index, "dokcer", options=Options(fuzzy_expand=False)) == ([], {}, ["dokcer"])


def test_a_title_wins_exactly_or_with_a_slip():
    documents = [
        Document("a", title="Cache keys and cache sizes", body="cache " * 9),
        Document("b", title="Cache"),
    ]
    assert ids("cache", *documents)[0] == ids("cahce", *documents)[0] == ids("cach", *documents)[0] == "b"


def test_a_title_with_another_number_gets_no_vote():
    index = Index.build([Document("a", title="Incident 7731")])
    assert Ranking(index, "Incident 7732", 5, Options()).explain(0)[0] == {"bm25f": 1}
    assert set(Ranking(index, "Incident 7731", 5, Options()).explain(0)[0]) == {
        "bm25f",
        "jaccard",
        "levenshtein",
    }


def test_ties_go_by_id():
    assert ids("desk", *bodies(c="desk", a="desk", b="desk")) == ["a", "b", "c"]


def test_a_query_survives_the_term_cache_being_emptied_under_it(monkeypatch):
    monkeypatch.setattr("ranking.bm25f._CACHE_BYTES", 0)
    assert ids("blue green blue bluegreen green", *bodies(a="blue-green")) == ["a"]


INDEX = Index.build([Document("a", "C++ (advanced)", "Note", body='a "quoted" 数据库 AND or NOT * straße')])


@given(
    st.lists(st.text(max_size=6) | st.sampled_from(['"', "AND", "c++", "数据", "die", "straße", "\ud800"]))
)
def test_no_query_is_an_error(pieces):
    assert {hit.id for hit in search(INDEX, " ".join(pieces)).hits} <= {"a"}


@pytest.mark.parametrize(
    ("query", "whole", "parts"),
    [
        (
            "7.14.2",
            "Fixed in 7.14.2 after a long wait by the team.",
            "Upgrade from 7.14.1 in 2 steps to 7.14.3.",
        ),
        (
            "flush_retry_queue",
            "Call flush_retry_queue to stop.",
            "Flush the retry queue. Flush the retry queue.",
        ),
        ("OPS-7731 status", "The status of OPS-7731 is open.", "Ops status: 7731 open, 7731 for ops."),
    ],
)
def test_a_whole_outranks_its_parts_however_often_they_come(query, whole, parts):
    assert (
        ids(query, Document("parts", title="Queue 7.14", body=parts), Document("whole", body=whole))[0]
        == "whole"
    )


@pytest.mark.parametrize("typo", ["parcle", "parcl", "polciy", "qeury", "deplyo", "invocie"])
def test_a_typo_finds_a_word_that_is_there_only_in_another_form(typo):
    assert ids(typo, *bodies(a="Parcels, policies, queries, deploying and invoices.")) == ["a"]


def test_an_everyday_word_or_a_quoted_one_is_not_corrected():
    index = Index.build(bodies(a="shell killer dockers"))
    assert search(index, 'sell killed "dokcers"') == ([], {}, ["sell", "killed", "dokcers"])


def test_a_lone_word_of_an_unknown_language_finds_its_longer_forms():
    assert ids("zwrot", *bodies(a="Zasady zwrotów.", b="English text.")) == ["a"]


def test_a_phrase_does_not_run_across_sentences_or_items():
    documents = bodies(
        a="The rate. Of return", b="Many words come before the rate of return", c="- rate\n- of\n- return"
    )
    assert ids('"rate of return"', *documents)[0] == "b"


def test_accents_decide_between_titles_that_differ_in_nothing_else():
    documents = [Document("en", title="Credits"), Document("fr", title="Crédits")]
    assert [ids(query, *documents)[0] for query in ("credits", "crédits")] == ["en", "fr"]
