import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.syntax.toml import TomlError, load

tomllib = pytest.importorskip("tomllib")
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert (ours if isinstance(theirs, str) else tomllib.loads("x = " + ours)["x"]) == theirs


def test_scalars_stay_as_typed():
    text = "a = [1.10, +1_000, 0xFF, true, 2031-02-03 04:05:06Z, 07:32:00, -inf] # a comment"
    assert load(text) == {"a": ["1.10", "+1_000", "0xFF", "true", "2031-02-03 04:05:06Z", "07:32:00", "-inf"]}


@pytest.mark.parametrize(
    "text",
    [
        'a = """\nx \\\n   y ""z"""""\r\nb = \'\'\'\n\\n\'\'\'\'\nc = "\\u00e9\\t\\U0001F680"',
        "[a.b]\nx = 1\n[a]\ny = 2\n[[a.c]]\n[[a.c]]\nz = 3\n[a.c.d]\n'q.r' . \"\" = 4",
        "a = [\n  1, # one\n  [2, {b.c = 3}],\n]\nd = {}",
    ],
)
def test_reads_as_tomllib_does(text):
    assert_same(load(text), tomllib.loads(text))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a = 1\na = 2", 2, "duplicate key"),
        ("[a]\n[a]", 2, "duplicate key"),
        ("a = []\n[[a]]", 2, "duplicate key"),
        ("a = words", 1, "quotes"),
        ('\na = "open', 2, "never closed"),
        ('a = "\\ud800"', 1, "unknown escape"),
        ("a = [1 2]", 1, "comma"),
        ("a = [", 1, "comma"),
        ("a: 1", 1, "expected ="),
        ("a = " + "[" * 5000, 1, "nesting"),
        ("a = " + "{a = " * 5000, 1, "nesting"),
        ("a." * 5000 + "a = 1", 1, "nesting"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_refusal_gives_the_place_and_the_cause(text, line, cause):
    with pytest.raises(TomlError, match=rf"^line {line}, column \d+: .*{cause}"):
        load(text)


keys = st.lists(st.sampled_from(["a", "b", "c-1", '"a"', "'x y'"]), min_size=1, max_size=3).map(".".join)
values = st.recursive(
    st.sampled_from(["1", "-1.5e3", "true", "2031-02-03", "2031-02-03T04:05:06+01:00", "'\\'", "'''\n'a'''"])
    | st.text('a "\\\n\té#', max_size=6).map(json.dumps),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.builds("{{ {} = {} }}".format, keys, inner)
    ),
    max_leaves=5,
)
statements = st.builds("{} = {}".format, keys, values) | keys.map("[{}]".format) | keys.map("[[{}]]".format)


@seeded
@given(st.lists(statements, max_size=6).map("\n".join))
def test_whatever_tomllib_reads_is_read_the_same(text):
    try:
        expected = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return
    assert_same(load(text), expected)
