import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.syntax.frontmatter import key_line, split
from ontology.syntax.frontmatter.simple import read_simple
from ontology.syntax.frontmatter.yaml_block import read_yaml
from ontology.syntax.yaml import load

ROOT = Path(__file__).resolve().parents[2]
REAL = ROOT.parent / "shared" / "data" / "frontmatter" / "real.jsonl"
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def fenced(block, fence="---"):
    return split(f"{fence}\n{block}\n{fence}\nBody\n")


def lines_of(found):
    return [line for line, _ in found.problems]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "head",
    [
        "---\ntitle: A\n---\n",
        "\ufeff\n  \n--- \t\nTitle: A\n---  \n",
        "---\n\n  title: A # why\n\n...\n",
        '+++\ntitle = "A"\n+++\n',
        "+++\ntitle: A\n+++\n",
        '---\ntitle = "A"\n---\n',
    ],
)
def test_the_body_starts_after_the_closing_fence(head, newline):
    head = head.replace("\n", newline)
    assert split(f"{head}Body{newline}---{newline}") == ({"title": "A"}, len(head), True, ())


@pytest.mark.parametrize("text", ["---\n---", "---\r\n\r\n---\r\n", "---\n# keep\n---\n", "+++\n+++\n"])
def test_an_empty_block_is_frontmatter(text):
    assert split(text) == ({}, len(text), True, ())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "---",
        "Text\n---\ntitle: A\n---\n",
        "---\nIbex facts.\n",
        "---\n\xa0\n---\n",
        "---\nJust a paragraph.\n---\nMore",
        "---\n\n# Slide one\n\n---\n",
        "---\n- one\n- two\n---\n",
        "---\nThere is one thing to say: hello.\n---\n",
        "---\nSome prose\nand more prose\nNote: a remark\n---\n",
        "---\nhttps://example.com/a\n---\n",
        "+++\nJust a paragraph.\n+++\n",
    ],
)
def test_prose_under_a_rule_is_all_body(text):
    assert split(text) == ({}, 0, False, ())


@pytest.mark.parametrize(
    "body",
    [
        "",
        "\n# Heading\nText\n",
        "# Heading\n",
        "Plain words.\n",
        "\n- a bullet\n",
        "\nNote: prose.\n",
        "\n# Heading\n\nText.\n\n---\nMore\n",
        "\nText.\n\nNote: this\n\nMore text.\n\n---\nMore\n",
        "\n- a bullet\n\n```yaml\nkind: Pod\nname: x\nspec: y\n---\n```\n",
    ],
)
def test_an_unclosed_block_keeps_its_keys_and_loses_no_text(body):
    head = "---\ntitle: A\ntags:\n- x\n"
    found = split(head + body)
    assert found[:3] == ({"title": "A", "tags": ["x"]}, len(head), True)
    assert lines_of(found) == [1] and "never closed" in found.problems[0][1]


@pytest.mark.parametrize(
    ("block", "values"),
    [
        ("title: 1.10\ntags: [2031, true, No]", {"title": "1.10", "tags": ["2031", "true", "No"]}),
        (
            "title: null\ntags: [~]\na: null\nb: 'null'",
            {"title": "null", "tags": ["~"], "a": None, "b": "null"},
        ),
        ("TITLE: a\ntitle: b\nTitle: c\nMenu: {Main: ~}", {"title": "b", "menu": {"Main": None}}),
        ("up: [[Home, sweet|home]]\nsee:\n  - [[A#b]]", {"up": "[[Home, sweet|home]]", "see": ["[[A#b]]"]}),
        ("see: [[[A]], [[B]]]\ngrid: [[1], [2]]", {"see": ["[[A]]", "[[B]]"], "grid": [["1"], ["2"]]}),
        ("title: [WIP]\nname: {draft}\ntags: [WIP]", {"title": "[WIP]", "name": "{draft}", "tags": ["WIP"]}),
        ("title: !important rules", {"title": "!important rules"}),
        ("title: C# # a comment\nstatus: draft #todo", {"title": "C#", "status": "draft"}),
    ],
)
def test_values_are_what_the_author_typed(block, values):
    found = fenced(block)
    assert (found.values, found.problems) == (values, ())


@pytest.mark.parametrize(
    ("block", "values", "line"),
    [
        ("title: Fwd: budget", {"title": "Fwd: budget"}, 3),
        ("title: Issue #12", {"title": "Issue #12"}, 3),
        ("title: Fix: issue #12", {"title": "Fix: issue #12"}, 3),
        ("tags: #a #b", {"tags": "#a #b"}, 3),
        ("tags: [#a, #b]", {"tags": "[#a, #b]"}, 3),
        ("tags:\n  - #a\n  - b", {"tags": ["#a", "b"]}, 3),
        ("created: {{date}}", {"created": "{{date}}"}, 3),
        ("see: [a] [b]", {"see": "[a] [b]"}, 3),
        ("see: [[a]], [[b]]", {"see": "[[a]], [[b]]"}, 3),
        ("see:\n  - [[Home]]page\n  - ok", {"see": ["[[Home]]page", "ok"]}, 4),
        ("title: *Bold* move", {"title": "*Bold* move"}, 3),
        ("by: @ann", {"by": "@ann"}, 3),
        ("title: 'Tis the season", {"title": "'Tis the season"}, 3),
        ("title: 'It's here'", {"title": "It's here"}, 3),
        ('title: "The "best" way"', {"title": 'The "best" way'}, 3),
        ('title: "a" and "b"', {"title": '"a" and "b"'}, 3),
        ('path: "C:\\Users"', {"path": "C:\\Users"}, 3),
        ("tags:\n\t- a\n\t- b", {"tags": ["a", "b"]}, 4),
        ("tags:\n  - a\n - b", {"tags": ["a", "b"]}, 5),
        ("menu:\n\tname: a: b\n\ttext: |\n\t\tx: y: z", {"menu": {"name": "a: b", "text": "x: y: z\n"}}, 4),
        ("title: a\ntitle: b", {"title": "b"}, 4),
        ("title: a\ntitle:", {"title": "a"}, 4),
        ("menu:\n  a: 1\n  a: 2", {"menu": {"a": "2"}}, 5),
        ("title:Tight", {"title": "Tight"}, 3),
        ("title: a\n  tags: [b]", {"title": "a", "tags": ["b"]}, 4),
        ("summary: one: two\n  three", {"summary": "one: two three"}, 3),
        ("summary: one\ntwo", {"summary": "one two"}, 4),
        ("tags: [a]\nstray", {"tags": ["a"]}, 4),
        ("a: &x 1\nb: @\nc: *x", {"a": "1", "b": "@", "c": "1"}, 4),
    ],
)
def test_faulty_yaml_keeps_every_key_and_names_the_line(block, values, line):
    found = fenced(f"first: [1]\n{block}\nlast: 'z'")
    assert found.values == {"first": ["1"], **values, "last": "z"}
    assert lines_of(found) == [line]


def test_faulty_toml_keeps_every_key_and_names_the_line():
    found = fenced('Title = My page\npath = "C:\\Users"\ntags = ["a"]\n[menu]\nweight = 1.10', "+++")
    assert found.values == {
        "title": "My page",
        "path": "C:\\Users",
        "tags": ["a"],
        "menu": {"weight": "1.10"},
    }
    assert lines_of(found) == [2, 3]


def test_real_blocks_mean_what_yaml_says_and_invalid_ones_are_named():
    if not REAL.exists():
        pytest.skip("the shared data has no frontmatter/real.jsonl")
    for case in map(json.loads, REAL.read_text(encoding="utf-8").strip().split("\n")):
        found = split(f"---\n{case['text']}---\n")
        assert found.present and bool(found.problems) == ("invalid" in case), case["source"]
        if "value" in case:
            typed = load(case["text"], as_typed=True) or {}
            assert found.values == {key.lower(): value for key, value in typed.items()}, case["source"]


@pytest.mark.parametrize("filler", ["x" * 1_000_001, "é" * 500_001], ids=["ascii", "wide"])
def test_a_block_over_the_limit_is_refused_by_name_and_the_body_kept(filler):
    text = f"---\ntitle: A\ndata: {filler}\n---\nBody"
    found = split(text)
    assert (found.values, text[found.body_start :]) == ({}, "Body")
    assert "1 MB" in found.problems[0][1]


def test_deep_nesting_and_runaway_aliases_cost_only_their_own_keys():
    bomb = "a0: &a0 lol\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))
    for block, cause in (("deep: " + "[" * 5000, "nesting"), (bomb, "alias expansion")):
        found = fenced(f"{block}\ntitle: A")
        assert found.values["title"] == "A" and cause in found.problems[0][1]


@pytest.mark.parametrize("opening", ["", "title: ", "tags:\n", "a = "])
def test_long_runs_take_linear_time_and_give_few_problems(opening):
    started = time.process_time()
    for unit in ("[", "*", "`", " ", "\r\n", "a: @\n", "a: [\n", "- ", " - @\n", " #", "a, ", "a = @\n", "'"):
        assert len(fenced(opening + unit * 10_000 + "]x").problems) < 60
    assert time.process_time() - started < 5


def test_key_line_is_a_line_of_the_file():
    text = "\r\n---\r\nmenu:\r\n  status: a\r\nStatus: b\r\n'type': c\r\n---\r\nowner: d\r\n"
    assert [key_line(text, key) for key in ("status", "type", "owner")] == [5, 6, 1]
    assert key_line("+++\ntitle = 'a'\n[menu]\n+++\n", "menu") == 3


def test_a_typical_block_needs_no_full_reader():
    code = (
        "import sys; from ontology.syntax.frontmatter import split\n"
        """assert len(split('---\\ntitle: "x"\\ntags: ["a", b]\\nsee:\\n  - c d\\n---\\n').values) == 3\n"""
        "assert not {'ontology.syntax.yaml', 'ontology.syntax.toml'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


pieces = [*"ab1é/(", "null", "a b", *" :#,'\"[]{}-~\\&*!?\xa0"]
words = st.lists(st.sampled_from(pieces[:8]) | st.sampled_from(pieces), max_size=3).map("".join)
scalars = words | words.map('"{}"'.format) | words.map("'{}'".format)
entry_values = (
    scalars.map(" {}".format)
    | st.lists(scalars, max_size=3).map(lambda items: f" [{', '.join(items)}]")
    | st.lists(st.builds("\n{}- {}".format, st.sampled_from(["", "  "]), scalars), max_size=2).map("".join)
)
entries = st.builds("{}:{}\n".format, st.sampled_from(["title", "tags", "a", "b-c"]), entry_values)


@seeded
@given(st.lists(entries, max_size=2).map("".join))
def test_the_fast_path_equals_the_full_reader(block):
    values = read_simple(block)
    if values is not None:
        assert read_yaml(block) == (values, [])


@seeded
@given(st.lists(st.sampled_from([*pieces, "\n", "\r", "\t", "---\n", "+++\n", "a: ", "a = "])).map("".join))
def test_any_text_splits(tail):
    text = "---\n" + tail
    found = split(text)
    assert 0 <= found.body_start <= len(text) and found.present == (found.body_start > 0)
