import io
import json
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from ontology.errors import Failure
from ontology.syntax.yaml import YamlError, load

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def shared(name):
    if not (DATA / name).exists():
        pytest.skip(f"the shared data has no {name}")
    return (DATA / name).read_text(encoding="utf-8")


def outcome(text):
    try:
        return load(text)
    except YamlError:
        return "invalid"


@pytest.mark.parametrize("name", ["real.jsonl", "yaml-suite.jsonl"])
def test_public_cases_give_their_value_or_are_refused_as_invalid(name):
    for line in shared("frontmatter/" + name).strip().split("\n"):
        case = json.loads(line)
        assert outcome(case["text"]) == case.get("value", "invalid"), case["source"]


def test_json_is_yaml():
    text = shared("openapi/twilio-verify-3.0.json")
    assert load(text) == json.loads(text)


def test_scalars_follow_the_core_schema_and_keys_stay_text():
    text = "200: [1.10, No, true, ~, 0x1F, 0o17, 017, 1e3, -.inf, 2031-02-03, 1_000, '1', !!str 1, !!int '1']"
    values = [1.1, "No", True, None, 31, 15, 17, 1000.0, float("-inf"), "2031-02-03", "1_000", "1", "1", 1]
    assert load(text) == {"200": values}


def test_as_typed_only_an_empty_value_is_none():
    text = "a: [1.10, No, true, null, !!int 7]\nb:\nc: ''"
    assert load(text, as_typed=True) == {"a": ["1.10", "No", "true", "null", "7"], "b": None, "c": ""}


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 3\n  <<: [*a, *b]\n  '<<': text"
    assert load(text)["c"] == {"x": 3, "y": 1, "z": 2, "<<": "text"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("", None),
        ("\ufeffa: |\r\n  x\r\n  y\rb: 1", {"a": "x\ny\n", "b": 1}),
        ("%YAML 1.2\n---\na: 1\n...\n# the end\n", {"a": 1}),
        ("a: [\n  1,\n]\n", {"a": [1]}),
        ("[a: 1, ? b, {c}]", [{"a": 1}, {"b": None}, {"c": None}]),
        ('"\\ud83d\\ude80 \\ud800"', "🚀 \ufffd"),
        ("9" * 5000, "9" * 5000),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_reads(text, value):
    assert load(text) == value


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: c: d", 2, "': ' inside a value"),
        ("a: 1\n\na: 2", 3, "duplicate key 'a'"),
        ("a:\n\tb: 1", 2, "tab"),
        ("a:\n    b: [1]\n  c: 2", 3, "indented"),
        ("a: [1,\n  2\n", 1, "never closed"),
        ("a: 'Tis so\nb: the boys'\n", 1, "never closed"),
        ('a: "\\q"', 1, "unknown escape"),
        ("a: *b", 1, "anchor"),
        ("&a [*a]", 1, "recursive"),
        ("a: @b", 1, "cannot start with '@'"),
        ("[a]: b", 1, "as a key"),
        ("a: {{b}}", 1, "as a key"),
        ("a: 1\n---\nb: 2", 2, "multiple documents"),
        ("a: 1\nb\n", 2, "key: value"),
        ("<<: 1", 1, "merge key"),
    ],
)
def test_a_refusal_gives_the_place_and_the_cause(text, line, cause):
    with pytest.raises(Failure, match=rf"^line {line}, column \d+: .*{cause}") as caught:
        load(text)
    assert caught.value.line == line


def test_nesting_is_limited_in_every_style_and_through_aliases():
    assert load("[" * 100 + "]" * 100) is not None
    chain = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
    for text in ("[" * 101, "{a: " * 5000, "- " * 5000, "? " * 5000, "[a: " * 5000, chain):
        with pytest.raises(YamlError, match="nesting"):
            load(text)


def test_runaway_aliases_are_refused():
    text = "a0: &a0 lol\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
    with pytest.raises(YamlError, match="alias expansion"):
        load(text)


@pytest.mark.parametrize("opening", ["", "a: ", 'a: "\\t', "a: [", "a: |\n"])
def test_long_runs_take_linear_time(opening):
    started = time.process_time()
    for unit in (" ", "\n", " \n", "a ", ":", "#", " #\n", "'", "\\", "&a ", "!", "*", "a\n ", "%\n"):
        outcome(opening + unit * 30_000 + 'x"')
    assert time.process_time() - started < 5


texts = st.text("ab1 \n\t:#-'\"\\[]{},&*!|>%?é🚀", max_size=12)
trees = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=12,
)


@seeded
@given(trees, st.sampled_from([False, True, None]), st.sampled_from([None, '"', "'", "|", ">"]))
def test_what_a_yaml_library_writes_is_read_back(value, flow, style):
    library = YAML(typ="safe", pure=True)
    library.default_flow_style, library.default_style, library.width = flow, style, 20
    stream = io.StringIO()
    library.dump({"root": value}, stream)
    # The library's writer has faults of its own, so only a text that it reads back itself is a witness.
    try:
        agreed = YAML(typ="safe", pure=True).load(stream.getvalue()) == {"root": value}
    except Exception:
        agreed = False
    if agreed:
        assert load(stream.getvalue()) == {"root": value}


@seeded
@given(st.text("ab \n\t:#-'\"\\[]{},&*!|>%?<.\0", max_size=30))
def test_any_text_is_read_or_refused(text):
    outcome(text)
