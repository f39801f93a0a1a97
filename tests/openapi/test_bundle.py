"""A spec's operations as concepts, read back through the product's own frontmatter reader."""

import copy
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from clients import SAMPLE, shared
from ontology.calling import faults, operation_of
from ontology.calling.request import base_of, build
from ontology.errors import Failure
from ontology.openapi import bundle_of
from ontology.syntax.frontmatter import split
from ontology.syntax.yaml import load

SAMPLES = SAMPLE.parent
PETSTORE = load((SAMPLES / "petstore.yaml").read_text("utf-8"))


def concepts(bundle):
    return {name: split(text).values for name, text in bundle.files.items() if Path(name).name != "index.md"}


def convert(paths, version="3.1.0", **rest):
    return bundle_of({"swagger" if version == "2.0" else "openapi": version, "paths": paths, **rest})


def only(bundle):
    [(name, values)] = concepts(bundle).items()
    assert faults(values) == []
    return operation_of(values), bundle.files[name]


def posting(schema, content_type="application/json"):
    return {
        "/a": {"post": {"requestBody": {"required": True, "content": {content_type: {"schema": schema}}}}}
    }


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def sent(operation, **arguments):
    return build(operation, arguments, base_of("https://api.example.com"))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("netlify-2.0.yaml", 174),
        ("slack-2.0.json", 174),
        ("petstore-3.0.yaml", 19),
        ("twilio-verify-3.0.json", 57),
        ("museum-3.1.yaml", 8),
        ("discord-3.1.json", 242),
    ],
)
def test_every_operation_of_a_real_spec_becomes_a_concept_that_can_be_called(name, count):
    text = shared(f"openapi/{name}").read_text("utf-8")
    found = concepts(bundle_of(json.loads(text) if name.endswith("json") else load(text)))
    assert len(found) == len({values["title"].lower() for values in found.values()}) == count
    examples = {"integer": 1, "number": 1.5, "boolean": True, "array": [], "object": {}}
    for values in found.values():
        assert faults(values) == [] and values["description"]
        operation = operation_of(values)
        arguments = {param.name: examples.get(param.type, "x") for param in operation.params}
        assert "{" not in build(operation, arguments, base_of("https://api.example.com")).target


def test_the_sample_bundle_is_the_sample_spec_converted():
    bundle, folder = bundle_of(PETSTORE), SAMPLES / "petstore-api"
    shipped = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.md")}
    assert shipped == bundle.files
    assert bundle.operations == 29 and not bundle.problems
    areas = {name.split("/")[0] for name in concepts(bundle)}
    assert areas == {"accounts", "finance", "pets", "monitoring", "orders", "notifications", "auth"}


def test_path_level_parameters_are_inherited_and_overridden():
    shared = [{"name": "id", "in": "path", "schema": {"type": "integer"}}, {"name": "q", "in": "query"}]
    own = [{"name": "q", "in": "query", "required": True}, {"name": "Authorization", "in": "header"}]
    operation, _ = only(convert({"/a/{id}/{undeclared}": {"parameters": shared, "get": {"parameters": own}}}))
    found = [(param.name, param.required, param.type) for param in operation.params]
    assert found == [("id", True, "integer"), ("undeclared", True, ""), ("q", True, "")]


def test_all_of_is_merged_and_cycles_are_survived():
    schemas = {
        "Base": {
            "required": ["id", "name"],
            "properties": {"id": {"readOnly": True}, "name": {"type": "string"}},
        },
        "Node": {"allOf": [ref("Base"), ref("Node"), {"properties": {"children": {"items": ref("Node")}}}]},
    }
    operation, text = only(convert(posting(ref("Node")), components={"schemas": schemas}))
    assert [(param.name, param.required) for param in operation.params] == [
        ("name", True),
        ("children", False),
    ]
    assert "array of Node" in text and len(text) < 1000


def test_alternatives_require_only_what_all_require():
    cat = {"required": ["name", "lives"], "properties": {"name": {"type": "string"}, "lives": {}}}
    dog = {"required": ["name"], "properties": {"name": {"type": ["string", "null"]}, "breed": {}}}
    operation, text = only(convert(posting({"oneOf": [cat, dog, {"type": "null"}]})))
    assert {param.name: param.required for param in operation.params} == {
        "name": True,
        "lives": False,
        "breed": False,
    }
    assert sent(operation, name=None).body == b'{"name":null}'
    assert "several forms" in text


def test_a_long_chain_of_doubling_references_is_quick():
    schemas = {
        f"S{n}": {"allOf": [ref(f"S{n + 1}")] * 2, "properties": {"a": ref(f"S{n + 1}")}} for n in range(3000)
    }
    assert only(convert(posting(ref("S0")), components={"schemas": schemas}))


def test_bad_references_are_reported():
    parameters = [{"$ref": "other.yaml#/Q"}, {"$ref": "#/nowhere"}, {"$ref": "#/loop"}]
    bundle = convert({"/a": {"get": {"parameters": parameters}}}, loop={"$ref": "#/loop"})
    assert [problem.split()[:2] for problem in bundle.problems] == [
        ["external", "$ref"],
        ["$ref", "#/nowhere"],
        ["$ref", "#/loop"],
    ]


def test_a_pointer_may_hold_escapes_and_indexes():
    first = {"get": {"parameters": [{"name": "q", "in": "query"}]}}
    second = {"get": {"parameters": [{"$ref": "#/paths/~1a~1%7Bid%7D/get/parameters/0"}]}}
    assert concepts(convert({"/a/{id}": first, "/b": second}))["b/get-b.md"]["params"][0]["name"] == "q"


def test_a_field_called_body_is_not_taken_for_the_whole_body():
    operation, _ = only(convert(posting({"properties": {"body": {"type": "object"}}})))
    assert sent(operation, body={"a": 1}).body == b'{"body":{"a":1}}'


def test_swagger_collection_formats_and_files():
    parameters = [
        {"name": "csv", "in": "query", "type": "array"},
        {"name": "multi", "in": "query", "type": "array", "collectionFormat": "multi"},
        {"name": "pipes", "in": "query", "type": "array", "collectionFormat": "pipes"},
        {"name": "upload", "in": "formData", "type": "file"},
        {"name": "tags", "in": "formData", "type": "array"},
    ]
    operation, _ = only(convert({"/a": {"post": {"parameters": parameters}}}, "2.0"))
    made = sent(operation, csv=[1, 2], multi=[1, 2], pipes=[1, 2], upload="text", tags=["x y", "z"])
    assert made.target == "/a?csv=1,2&multi=1&multi=2&pipes=1%7C2"
    assert b'filename="upload"' in made.body and b"\r\n\r\nx y,z\r\n" in made.body


def test_deprecation_is_carried_over():
    assert concepts(convert({"/a": {"get": {"deprecated": True}}}))["a/get-a.md"]["status"] == "deprecated"


def test_an_unsafe_path_is_described_but_not_callable():
    bundle = convert({"/a/../b": {"get": {}}})
    assert only(bundle)[0] is None and "not callable" in bundle.problems[0]


@pytest.mark.parametrize(
    ("path", "operation", "name", "title"),
    [
        (
            "/api/v2/user-groups/{groupId}",
            {},
            "user-groups/get-api-v2-user-groups-group-id",
            "Get user groups by group id",
        ),
        (
            "/a",
            {"operationId": "getDNSZone", "tags": ["DNS zones"]},
            "dns-zones/get-dns-zone",
            "Get DNS zone",
        ),
        ("/items/{id}", {"operationId": "read_item_items__id__get"}, "items/read-item", "Read item"),
        ("/", {"operationId": "index", "tags": ["CON"]}, "con-api/index-api", "Index"),
        ("/", {"operationId": "../log", "tags": ["../.."]}, "general/log-api", "Log"),
        ("/a", {"summary": "ペットを探す。", "tags": ["ペット"]}, "ペット/get-a", "ペットを探す。"),
    ],
)
def test_names_and_titles(path, operation, name, title):
    found = concepts(convert({path: {"get": operation}}))
    assert {name: values["title"] for name, values in found.items()} == {f"{name}.md": title}


def test_twins_get_distinct_names_and_titles():
    twin = {"get": {"operationId": "list", "summary": "List", "tags": ["A"]}}
    found = concepts(convert({"/a": twin, "/A": twin, "/a/": twin, "/a#x": twin, "/b": twin}))
    assert (
        len({name.lower() for name in found}) == len({each["title"].lower() for each in found.values()}) == 5
    )


def test_links_into_the_apis_own_site_become_text():
    description = """See [the `docs`](/docs/a), ![x](a.png), [[wiki]], <a href="/b">b</a>, [r][1], [w](https://example.com).

[1]: /docs/c
# Heading
```
[kept](/in/code)"""
    _, text = only(convert({"/a": {"get": {"description": description, "responses": {"200": {}}}}}))
    assert re.findall(r"\]\((.*?)\)", text) == ["https://example.com", "/in/code"]
    assert "[[" not in text and "href" not in text and "/docs/" not in text
    assert "### Heading" in text and text.count("```") == 2


@settings(max_examples=150)
@given(st.text() | st.sampled_from(["no", "1.0", "a: b", "a #b", "null", "~", "2020-01-01", "a\xa0", "*a"]))
def test_any_text_gives_frontmatter_that_another_yaml_library_reads_alike(text):
    parameter = {"name": text, "in": "query", "description": text, "schema": {"enum": [text]}}
    operation = {"summary": text, "description": text, "operationId": text, "tags": [text]}
    bundle = convert({"/a": {"get": {**operation, "parameters": [parameter]}}})
    [(name, values)] = concepts(bundle).items()
    assert YAML(typ="safe", pure=True).load(bundle.files[name].encode().split(b"\n---\n")[0]) == values
    assert faults(values) == []


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, (dict, list)):
            yield from places(child)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_a_damaged_spec_is_converted_or_refused_but_never_crashes(random):
    document = copy.deepcopy(PETSTORE)
    for node, key in random.sample(list(places(document)), 120):
        node[key] = random.choice([None, True, 3, "x", [], [[]], [{}], {}, {"$ref": 1}, {"a": None}])
    try:
        bundle = bundle_of(document)
    except Failure:
        return
    assert all(faults(values) == [] for values in concepts(bundle).values())


@pytest.mark.parametrize(
    ("scheme", "row"),
    [
        ({"type": "http", "scheme": "Bearer"}, "KNOWLEDGE_AUTH_MODE=bearer"),
        ({"type": "oauth2"}, "KNOWLEDGE_AUTH_MODE=bearer"),
        ({"type": "http", "scheme": "basic"}, "KNOWLEDGE_AUTH_MODE=basic"),
        ({"type": "apiKey", "in": "header", "name": "X-Key"}, "KNOWLEDGE_API_KEY_HEADER=X-Key"),
        ({"type": "apiKey", "in": "cookie", "name": "sid"}, "KNOWLEDGE_AUTH_MODE=custom"),
        (
            {"type": "apiKey", "in": "query", "name": "k"},
            "KNOWLEDGE_BASE_URL=https://eu.example.com/v1?k=<key>",
        ),
    ],
)
def test_the_settings_that_a_spec_implies(scheme, row):
    servers = [{"url": "https://{region}.example.com/v1/", "variables": {"region": {"default": "eu"}}}]
    components = {"securitySchemes": {"unused": {"type": "mutualTLS"}, "main": scheme}}
    bundle = convert({"/a": {"get": {}}}, servers=servers, components=components, security=[{"main": []}])
    assert row in bundle.settings
