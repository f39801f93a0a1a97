"""The request that arguments make: checks, styles, bodies, and staying under the base URL."""

import email
import json
import posixpath
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.calling import operation_of
from ontology.calling.request import base_of, build
from ontology.errors import Failure

BASE = base_of("https://API.example.com:443/v1/")
LIST, MAP = ["blue", "black"], {"R": 100, "G": 200}


def request(route, arguments, *params, configured=(), **frontmatter):
    method, path = route.split(" ", 1)
    operation = operation_of({"method": method, "path": path, "params": list(params), **frontmatter})
    return build(operation, arguments, BASE, configured)


def test_the_path_goes_under_the_base_url():
    made = request("GET café/{id}?view=full", {"id": "a/b?c#d%", "on": True, "off": False, "none": None})
    assert made.origin == "https://api.example.com"
    assert made.target == "/v1/caf%C3%A9/a%2Fb%3Fc%23d%25?view=full&on=true&off=false"


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_undeclared_arguments_of_a_write_go_to_the_json_body(method):
    made = request(f"{method} /a", {"a": {"b": [1, None]}, "c": None})
    assert json.loads(made.body) == {"a": {"b": [1, None]}, "c": None}
    assert dict(made.headers) == {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("style", "explode", "value", "query"),
    [
        (None, None, LIST, "c=blue&c=black"),
        (None, None, MAP, "R=100&G=200"),
        (None, None, [], ""),
        ("form", "false", ["a,b", "c"], "c=a%2Cb,c"),
        ("form", "false", MAP, "c=R,100,G,200"),
        ("spaceDelimited", None, LIST, "c=blue%20black"),
        ("pipeDelimited", None, LIST, "c=blue%7Cblack"),
        ("deepObject", "true", {"R": 1, "n": {"l": [True]}}, "c%5BR%5D=1&c%5Bn%5D%5Bl%5D%5B0%5D=true"),
    ],
)
def test_query_styles(style, explode, value, query):
    made = request("GET /a", {"c": value}, {"name": "c", "style": style, "explode": explode})
    assert made.target.partition("?")[2] == query


@pytest.mark.parametrize(
    ("style", "explode", "value", "segment"),
    [
        (None, None, LIST, "blue,black"),
        ("simple", "true", MAP, "R=100,G=200"),
        ("label", "true", LIST, ".blue.black"),
        ("matrix", "false", LIST, ";c=blue,black"),
        ("matrix", "true", MAP, ";R=100;G=200"),
    ],
)
def test_path_styles(style, explode, value, segment):
    made = request("GET /{c}", {"c": value}, {"name": "c", "style": style, "explode": explode})
    assert made.target == "/v1/" + segment


@pytest.mark.parametrize("value", [".", "..", "", [], "../admin", "%2e%2e", "..\\admin", "..;x"])
def test_a_path_value_cannot_climb_or_vanish(value):
    with pytest.raises(Failure, match="`id`"):
        request("GET /a/{id}/b", {"id": value})


PIECES = st.lists(
    st.sampled_from([".", "/", "\\", "%2e", "%2F", "%", "25", "?", "#", "@", ";", "a", "\n", " "])
)


@settings(max_examples=300)
@given(PIECES, PIECES, PIECES)
def test_no_path_and_value_leave_the_prefix(before, value, after):
    try:
        made = request(f"GET {''.join(before)}{{x}}{''.join(after)}", {"x": "".join(value)})
    except Failure:
        return
    decoded = unquote(made.target.partition("?")[0]).replace("\\", "/")
    assert made.origin == BASE.origin and (posixpath.normpath(decoded) + "/").startswith("/v1/")
    assert made.target.isascii() and not set(made.target) & set(" \n#")


@pytest.mark.parametrize(
    ("param", "value"),
    [
        ({"in": "query", "type": "integer"}, "seven"),
        ({"in": "query", "type": "integer"}, True),
        ({"in": "query", "type": "integer"}, 1.5),
        ({"in": "query", "type": "boolean"}, "maybe"),
        ({"in": "query", "type": "string"}, {"a": 1}),
        ({"in": "query", "type": "array", "items": "integer"}, [1, "b"]),
        ({"in": "body", "type": "integer"}, "7"),
        ({"in": "body", "type": "string"}, 7),
        ({"in": "body", "type": "array"}, "a"),
        ({"in": "body", "required": "true"}, None),
        ({"in": "body"}, float("nan")),
        ({"in": "query"}, "\ud800"),
        ({"in": "body"}, json.loads("[" * 200 + "]" * 200)),
        ({"in": "header"}, "a\r\nX-Admin: 1"),
    ],
)
def test_a_bad_argument_is_named(param, value):
    with pytest.raises(Failure, match=r"[`']size[`']"):
        request("POST /a", {"size": value}, {"name": "size", **param})


def test_every_missing_argument_is_named_at_once():
    with pytest.raises(Failure, match=r"`id`.*`name`"):
        request("POST /a/{id}", {}, {"name": "name", "required": "true"})


def test_outside_a_json_body_a_value_may_come_as_its_text():
    params = [
        {"name": name, "type": kind}
        for name, kind in zip("abcd", ["integer", "integer", "string", "array"], strict=False)
    ]
    assert (
        request("GET /a", {"a": "7", "b": 7.0, "c": 7, "d": "x"}, *params).target == "/v1/a?a=7&b=7&c=7&d=x"
    )


@pytest.mark.parametrize(
    "name",
    ["Host", "content-length", "Transfer_Encoding", "X-HTTP-Method-Override", "X-Original-URL", "A\nB"],
)
def test_no_param_sets_a_header_that_reroutes_the_request(name):
    with pytest.raises(Failure, match="refused"):
        request("GET /a", {name: "x"}, {"name": name, "in": "header"})


def test_cookies_join_the_configured_ones_and_cannot_replace_them():
    params = [{"name": name, "in": "cookie"} for name in ("sid", "theme", "map")]
    arguments = {"sid": "forged", "theme": "a; sid=forged", "map": {"sid": "forged"}}
    made = request("GET /a", arguments, *params, configured=[("Cookie", "sid=real")])
    assert made.headers == (("Cookie", "sid=real; theme=a%3B%20sid=forged; map=sid,forged"),)


def test_one_name_in_two_locations():
    made = request("PUT /{id}", {"id": 1, "new_id": 2}, {"name": "new_id", "sent_as": "id", "in": "body"})
    assert (made.target, made.body) == ("/v1/1", b'{"id":2}')


def test_a_whole_body():
    assert request("POST /a", {"ids": [1, 2]}, {"name": "ids", "whole": "true"}).body == b"[1,2]"
    assert (
        request("POST /a", {"body": {"a": 1}, "b": 2}, {"name": "body", "type": "object"}).body
        == b'{"a":1,"b":2}'
    )
    raw = request(
        "PUT /a", {"f": {"base64": "AP8="}}, {"name": "f", "whole": "true"}, content_type="image/png"
    )
    assert raw.body == b"\x00\xff"
    with pytest.raises(Failure, match="`extra`"):
        request("POST /a", {"ids": [1], "extra": 1}, {"name": "ids", "whole": "true"})


def test_a_body_is_empty_absent_or_optional():
    assert request("POST /a", {}).body is None
    assert request("POST /a", {}, {"name": "note"}).body == b"{}"
    params = [{"name": "name", "required": "true"}, {"name": "note"}]
    assert request("POST /a", {}, *params, optional_body="true").body is None
    with pytest.raises(Failure, match="`name`"):
        request("POST /a", {"note": "x"}, *params, optional_body="true")


def test_a_form_body():
    made = request("POST /a", {"a": "x y&z", "b": [1, 2]}, content_type="application/x-www-form-urlencoded")
    assert made.body == b"a=x%20y%26z&b=1&b=2"


def test_a_multipart_body():
    arguments = {"photo": {"base64": "AP8=", "filename": 'a"\r\n.png'}, "tags": ["x", "y"], "meta": {"a": 1}}
    made = request(
        "POST /a", arguments, {"name": "photo", "type": "file"}, content_type="multipart/form-data"
    )
    head = f"Content-Type: {dict(made.headers)['Content-Type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + made.body).get_payload()
    assert [part.get_payload(decode=True) for part in parts] == [b"\x00\xff", b"x", b"y", b'{"a":1}']
    assert parts[0].get_filename() == "a%22%0D%0A.png"
    assert parts[3].get_content_type() == "application/json"
