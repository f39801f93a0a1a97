"""Writes a value into a path, query, header or cookie as OpenAPI's `style` and `explode` say."""

from __future__ import annotations

import json
from typing import Any, Callable, Iterator
from urllib.parse import quote

from ontology.calling import media
from ontology.calling.operation import Param

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}
_COOKIE_OCTETS = "!#$%&'()*+/:<=>?@[]^`{|}"  # RFC 6265 section 4.1.1, beyond what `quote` always keeps


def text(value: Any) -> str:
    """A string as it is, and anything else as JSON: so booleans are `true` and `false`."""
    return value if isinstance(value, str) else compact(value)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def in_path(param: Param, value: Any) -> str:
    value, explode = _prepared(param, value), bool(param.explode)
    if param.style == "matrix":
        return "".join(f";{pair}" for pair in _form(param.sent_as, value, explode, ",", _escape))
    if param.style == "label":
        return "." + ("." if explode else ",").join(_pieces(value, explode, _escape))
    return ",".join(_pieces(value, explode, _escape))


def in_header(param: Param, value: Any) -> str:
    delimiter = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}.get(param.style, ",")
    return delimiter.join(_pieces(_prepared(param, value), bool(param.explode), text))


def in_query(param: Param, value: Any) -> list[str]:
    """`name=value` pairs, for a query or a form body."""
    value = _prepared(param, value)
    if param.style == "deepObject":
        return list(_deep(param.sent_as, value))
    explode = param.style in ("", "form") if param.explode is None else param.explode
    return _form(param.sent_as, value, explode, _DELIMITERS.get(param.style, ","), _escape)


def in_cookie(param: Param, value: Any) -> list[str]:
    """An object's keys never become cookie names, since one could be the name of a session cookie."""
    value = _prepared(param, value)
    explode = isinstance(value, list) and param.explode is not False
    return _form(param.sent_as, value, explode, ",", lambda each: quote(text(each), _COOKIE_OCTETS))


def _prepared(param: Param, value: Any) -> Any:
    return compact(value) if media.is_json(param.content_type) else value


def _escape(value: Any) -> str:
    return quote(text(value), safe="")


def _pieces(value: Any, explode: bool, escape: Callable[[Any], str]) -> list[str]:
    if isinstance(value, dict):
        joint = "=" if explode else ","
        return [escape(key) + joint + escape(item) for key, item in value.items() if item is not None]
    return [escape(item) for item in (value if isinstance(value, list) else [value]) if item is not None]


def _form(name: str, value: Any, explode: bool, delimiter: str, escape: Callable[[Any], str]) -> list[str]:
    pieces = _pieces(value, explode, escape)
    if explode and isinstance(value, dict):
        return pieces
    if pieces and not explode:
        pieces = [delimiter.join(pieces)]
    return [f"{escape(name)}={piece}" for piece in pieces]


def _deep(name: str, value: Any) -> Iterator[str]:
    """OpenAPI defines one level. Deeper ones follow the bracket convention of Rails, PHP and Stripe."""
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _deep(f"{name}[{key}]", item)
    elif value is not None:
        yield f"{_escape(name)}={_escape(value)}"
