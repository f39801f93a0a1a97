from hypothesis import given, settings
from hypothesis import strategies as st

from clients import backend_for, write_files
from ontology.retrieval.search import Question

FILLER = "Nothing much is said in this sentence at all. " * 15


def first_hit(backend, query):
    return backend.search(Question(query, 1))["results"][0]


def test_a_row_comes_with_its_header(served):
    rows = "".join(f"| zone {n} | {n}.90 |\n" for n in range(100, 200))
    hit = first_hit(
        served({"a.md": f"# A\n\n{FILLER}\n\n## Rates\n\n| Place | Price |\n|---|---|\n{rows}"}), "zone 177"
    )
    assert "| Place | Price |\n" in hit["passage"]
    assert "| zone 177 | 177.90 |" in hit["passage"]
    assert hit["address"].endswith("#rates")


def test_a_list_item_comes_with_what_introduces_it(served):
    items = "".join(f"- item number {n} of many\n" for n in range(60))
    passage = first_hit(
        served({"a.md": f"{FILLER}\n\nNever ship these:\n\n{items}- lithium cells\n"}), "lithium"
    )["passage"]
    assert "Never ship these:" in passage
    assert "- lithium cells" in passage


def test_a_sentence_that_leads_into_code_brings_it(served):
    body = f"{FILLER}\n\nTo rotate the keys, run:\n\n```sh\nkeyctl turn --all\n```\n\n{FILLER}"
    assert "keyctl turn --all" in first_hit(served({"a.md": body}), "rotate keys")["passage"]


def test_a_heading_decides_between_like_sentences(served):
    body = "".join(
        f"## {name}\n\n{FILLER}\n\nThe timeout is {n} seconds.\n\n" for n, name in enumerate(["Mail", "Fax"])
    )
    hit = first_hit(served({"a.md": body}), "fax timeout")
    assert "The timeout is 1 seconds." in hit["passage"]
    assert hit["address"].endswith("#fax")


def test_a_page_with_no_body_gives_its_description(served):
    assert first_hit(served({"a.md": "---\ndescription: Otters.\n---\n"}), "otters")["passage"] == "Otters."


PIECES = [
    "\n",
    "\n\n",
    "\n# H\n",
    "\n## otter\n",
    "\n- ",
    "| a | otter |\n",
    "|---|---|\n",
    "```\n",
    " otter ",
    "Say:",
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, FILLER[:140], "x" * 330, "<!--", "-->", "\r\n", "。"]), max_size=40)
)
def test_any_passage_is_short_and_stands_at_its_address(tmp_path_factory, pieces):
    backend = backend_for(
        write_files(tmp_path_factory.mktemp("page"), {"otter.md": "An otter. " + "".join(pieces)})
    )
    hit = first_hit(backend, "otter")
    assert 0 < len(hit["passage"]) <= 500
    section = backend.read(hit["address"])[0].replace("\r\n", "\n")
    assert all(run in section for run in hit["passage"].split("\n…\n"))


def test_a_title_alone_brings_the_start_of_its_page(served):
    hit = first_hit(
        served({"a.md": f"# Shipping rates\n\n## Zones\n\nFour euros.\n\n{FILLER}"}), "shipping rates"
    )
    assert "Four euros." in hit["passage"]


def test_the_last_row_of_a_very_long_table_is_found_with_its_header_and_its_key(served):
    rows = "".join(f"| E{n} | Something of the usual kind went wrong |\n" for n in range(400))
    text = f"| Code | Cause |\n|---|---|\n{rows}| `zopt` | {FILLER} The gizmo jammed. |\n"
    passage = first_hit(served({"a.md": text}), "gizmo")["passage"]
    assert [part for part in ("| Code | Cause |", "`zopt`", "gizmo jammed") if part not in passage] == []


def test_a_word_at_the_end_of_one_huge_line_is_found(served):
    backend = served({"a.md": "# Big\n## S\n" + "some words " * 6500 + "needle"})
    hit = first_hit(backend, "needle")
    assert "needle" in hit["passage"]
    assert "needle" in backend.read(hit["address"])[0]


def test_a_comment_is_never_the_answer(served):
    text = "Late parcels are refunded.\n\n<!-- old\n\nWe never refund parcels.\n-->\n"
    assert first_hit(served({"a.md": text}), "refund parcels")["passage"] == "Late parcels are refunded."
