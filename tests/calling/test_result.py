"""How a response's bytes become a result's content."""

import json

import pytest

from ontology import limits
from ontology.calling.result import Response, Secrets, result_of


@pytest.mark.parametrize(
    ("content_type", "body", "content"),
    [
        ("application/problem+json", b'{"a": [1]}', {"a": [1]}),
        ("application/json", b'\xef\xbb\xbf{"a": 1}', {"a": 1}),
        ("", b"[1]", [1]),
        ("application/json", b"<html>", "<html>"),
        ("application/json", b"[NaN]", "[NaN]"),
        ("application/json", b'"\\ud800"', '"\\ud800"'),
        ("application/json", b"[" * 500 + b"]" * 500, "[" * 500 + "]" * 500),
        ("text/plain", b"[1]", "[1]"),
        ("text/plain; charset=ISO-8859-1", b"caf\xe9", "café"),
        ('text/plain; charset="shift_jis"', "犬".encode("shift_jis"), "犬"),
        ("text/csv", "café".encode("utf-16"), "café"),
        ("text/plain; charset=nonsense", "café".encode(), "café"),
        ("text/plain; charset=hex", b"ab", "ab"),
        ("text/html", b"caf\xe9", "café"),
        ("image/svg+xml", b"<svg/>", "<svg/>"),
        ("image/png", b"\x89PNG", "[binary content, not shown: 4 bytes of image/png]"),
        ("application/pdf", b"%PDF", "[binary content, not shown: 4 bytes of application/pdf]"),
        ("", b"\x00\x01", "[binary content, not shown: 2 bytes of an unknown type]"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_content_is_parsed_decoded_or_described(content_type, body, content):
    assert result_of(Response(200, content_type, body), Secrets())["content"] == content


@pytest.mark.parametrize("unit", ["a", '"', "\x01", "犬", "🐕"], ids=ascii)
@pytest.mark.parametrize("content_type", ["application/json", "text/plain"])
def test_a_long_response_fills_the_budget_and_says_that_it_was_cut(unit, content_type):
    body = json.dumps([unit * 50] * 1000, ensure_ascii=False).encode()
    result = result_of(Response(200, content_type, body), Secrets())
    text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    assert limits.RESULT_BYTES - 50 < len(json.dumps(text, ensure_ascii=False).encode()) < limits.RESULT_BYTES
    assert result["truncated"] and "[cut after" in result["content"]


def test_a_secret_is_hidden_before_the_cut_can_split_it():
    result = result_of(Response(200, "text/plain", b"XYZZY-12345 " * 9000), Secrets(["XYZZY-12345"]))
    assert "X" not in result["content"]
