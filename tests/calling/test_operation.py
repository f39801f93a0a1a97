"""What makes a concept callable, what a hit says of it, and what lint is told."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.calling import faults, operation_of
from ontology.syntax.frontmatter import split


def values(text):
    return split(f"---\n{text}\n---\n").values


@pytest.mark.parametrize(
    "text", ["title: A", "method: GET", "path: /a", "method: agile\npath: /a", "parameters: [{name: year}]"]
)
def test_without_a_method_and_a_path_a_concept_is_only_read(text):
    assert operation_of(values(text)) is None
    assert faults(values(text)) == []


def test_both_spellings_of_a_param_are_normalised():
    text = """
method: post
path: /pets/{id}
params:
  - {name: id, location: path, schema_type: int}
  - {name: dry, in: query, required: false, type: boolean, description: Change nothing}
  - {name: name, required: true}"""
    assert operation_of(values(text)).describe() == {
        "method": "POST",
        "path": "/pets/{id}",
        "params": [
            {"name": "id", "in": "path", "required": True, "type": "integer"},
            {"name": "dry", "in": "query", "type": "boolean", "description": "Change nothing"},
            {"name": "name", "in": "body", "required": True},
        ],
    }
    assert faults(values(text)) == []


@pytest.mark.parametrize("params", ["[q]", "{q: string}", "{q: {type: string}}", "{name: q, in: query}"])
def test_shorthand_params_are_understood(params):
    operation = operation_of(values(f"method: GET\npath: /a\nparams: {params}"))
    assert [(param.name, param.location) for param in operation.params] == [("q", "query")]


def test_a_hit_stays_small_but_keeps_every_required_param():
    params = [
        {"name": f"field_{n}", "description": "word " * 99, "required": str(n == 199)} for n in range(200)
    ]
    hit = operation_of({"method": "POST", "path": "/a", "params": params}).describe()
    assert len(json.dumps(hit, separators=(",", ":"))) < 1400
    assert hit["params"][-1]["name"] == "field_199"
    assert hit["more_params"].startswith(str(200 - len(hit["params"])))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("path: /a/{id}", "no param"),
        ("path: https://api.example.com/a", "relative"),
        ("path: /a/../b", "`..`"),
        ("path: /a/{b", "brace"),
        ("path: /a\nparams: id", "must be a list"),
        ("path: /a\nparams: [{in: query}]", "needs a `name`"),
        ("path: /a\nparams: [{name: q, in: url}]", "`in` must"),
        ("path: /a\nparams: [{name: q, in: path}]", "has no {q}"),
        ("path: /a\nparams: [q, q]", "twice"),
        ("path: /a\nparams: [{name: q, required: maybe}]", "true or false"),
        ("path: /a\nparams: [{name: X Y, in: header}]", "header name"),
        ("path: /a\nparams: [{name: q, style: csv}]", "`style`"),
        ("path: /a\nparams: [{name: body, whole: true}, q]", "entire body"),
    ],
)
def test_a_fault_is_named(text, fault):
    [found] = faults(values(f"method: POST\n{text}"))
    assert fault in found


KEYS = st.sampled_from(["name", "in", "required", "type", "enum", "items", "whole", "description"])
ANYTHING = st.recursive(
    st.none() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8
)


@settings(max_examples=60)
@given(st.just("GET") | ANYTHING, st.just("/a/{b}") | ANYTHING, ANYTHING)
def test_no_frontmatter_raises(method, path, params):
    frontmatter = {"method": method, "path": path, "params": params}
    operation = operation_of(frontmatter)
    json.dumps([faults(frontmatter), operation and operation.describe()])
