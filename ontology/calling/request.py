"""Builds the HTTP request for an operation and its arguments, and keeps it under the base URL."""

from __future__ import annotations

import re
from typing import Any, Mapping, NamedTuple, Sequence
from urllib.parse import quote, unquote, urljoin, urlsplit

from ontology.calling import body, styles
from ontology.calling.arguments import bind
from ontology.calling.operation import HOLE, TOKEN, Operation, Param, climbs, path_fault
from ontology.errors import Failure

_URL_PUNCTUATION = "/%:@!$&'()*+,;=?"
_PORTS = {"http": 80, "https": 443}
# Headers that frame the message, or that ask a server or proxy to use another host, path or method.
_RESERVED = (
    r"host|connection|content-length|transfer-encoding|te|trailer|upgrade|expect|keep-alive|accept-encoding"
    r"|proxy-.*|forwarded|x-forwarded-(host|server|port|proto|scheme|prefix|uri)|x-host"
    r"|x-(original|rewrite)-(url|uri|method)|x-(http-)?method(-override)?"
)


class Base(NamedTuple):
    """Where calls may go, and what the settings add to each."""

    origin: str  # scheme://host[:port]
    prefix: str  # no trailing slash
    query: tuple[str, ...] = ()  # encoded pairs


class Request(NamedTuple):
    method: str
    origin: str
    target: str  # the path and the query, encoded
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes | None = None
    ignored: tuple[str, ...] = ()  # arguments that the settings overrule


def base_of(url: str) -> Base:
    """Raises ValueError for a URL that no request could be sent to."""
    parts = urlsplit(url)
    query = filter(None, quote(parts.query, _URL_PUNCTUATION).split("&"))
    return Base(_origin(url), quote(parts.path, _URL_PUNCTUATION).rstrip("/"), tuple(query))


def build(
    operation: Operation, arguments: Mapping[str, Any], base: Base, configured: Sequence[tuple[str, str]] = ()
) -> Request:
    """`configured` are the headers from the settings, which no argument can replace."""
    fault = path_fault(operation.path)
    if fault:
        raise Failure(f"This concept cannot be called: its {fault}.")
    fixed = _fixed(base, configured)

    def supplied(param: Param) -> bool:
        return (param.location, _key(param.sent_as)) in fixed

    bound = bind(operation, arguments, supplied)
    path, own_query = _filled(operation.path, _located(bound, "path"))
    pairs = [*own_query, *(pair for each in _located(bound, "query") for pair in styles.in_query(*each))]
    headers = _headers(bound, configured)
    content = body.encode(operation, _located(bound, "body"))
    if content:
        headers["content-type"] = ("Content-Type", _field_value("This concept's content_type", content[0]))
    return Request(
        operation.method,
        base.origin,
        _target(base, base.prefix + path, pairs),
        tuple(headers.values()),
        content[1] if content else None,
        tuple(param.name for param in operation.params if supplied(param) and param.name in arguments),
    )


def redirected(request: Request, status: int, location: str, base: Base) -> Request | None:
    """The request that follows a redirect; None if it leaves the base URL or could repeat or drop a write."""
    try:
        url = urljoin(request.origin + request.target, quote(location, _URL_PUNCTUATION + "[]#", "latin-1"))
        origin, parts = _origin(url), urlsplit(url)
    except ValueError:
        return None
    path = parts.path or "/"
    if origin != base.origin or climbs(path) or not (path + "/").startswith(base.prefix + "/"):
        return None
    moved = request._replace(target=_target(base, path, list(filter(None, parts.query.split("&")))))
    if status in (307, 308) or request.method in ("GET", "HEAD"):
        return moved
    if status == 303 or (status == 302 and request.method == "POST"):
        headers = tuple(header for header in request.headers if _key(header[0]) != "content-type")
        return moved._replace(method="GET", headers=headers, body=None)
    return None


def is_settable(header: str) -> bool:
    """Whether an argument may set this header."""
    return bool(re.fullmatch(TOKEN, header, re.ASCII)) and not re.fullmatch(_RESERVED, _key(header))


def _origin(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname:
        raise ValueError("not an HTTP URL")
    host = parts.hostname if parts.hostname.isascii() else parts.hostname.encode("idna").decode()
    port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def _key(name: str) -> str:
    """CGI-style servers read `X_Api_Key` as `X-Api-Key`."""
    return name.strip().lower().replace("_", "-")


def _pair_key(pair: str) -> str:
    return _key(unquote(pair.partition("=")[0]))


def _fixed(base: Base, configured: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    """The location and key of everything that the settings fill."""
    cookies = [pair for name, value in configured if _key(name) == "cookie" for pair in value.split(";")]
    return {
        *(("header", _key(name)) for name, _ in configured),
        *(("cookie", _pair_key(pair)) for pair in cookies),
        *(("query", _pair_key(pair)) for pair in base.query),
    }


def _located(bound: list[tuple[Param, Any]], location: str) -> list[tuple[Param, Any]]:
    return [(param, value) for param, value in bound if param.location == location]


def _filled(template: str, bound: list[tuple[Param, Any]]) -> tuple[str, list[str]]:
    """The path with its holes filled, and the pairs of any query that is written into it."""
    values = {param.sent_as: styles.in_path(param, value) for param, value in bound}
    for param, _ in bound:
        if not values[param.sent_as] or climbs(values[param.sent_as]):
            raise Failure(f"Argument `{param.name}` is a path segment, so it cannot be empty, `.` or `..`.")
    pieces = re.split(HOLE, template if template.startswith("/") else "/" + template)
    filled = (values[piece] if at % 2 else quote(piece, _URL_PUNCTUATION) for at, piece in enumerate(pieces))
    path, _, query = "".join(filled).partition("?")
    if climbs(path):
        raise Failure(f"Arguments {', '.join(f'`{name}`' for name in values)} make a `.` or `..` segment.")
    return path, list(filter(None, query.split("&")))


def _target(base: Base, path: str, pairs: list[str]) -> str:
    fixed = set(map(_pair_key, base.query))
    query = "&".join([*base.query, *(pair for pair in pairs if _pair_key(pair) not in fixed)])
    return f"{path}?{query}" if query else path


def _headers(
    bound: list[tuple[Param, Any]], configured: Sequence[tuple[str, str]]
) -> dict[str, tuple[str, str]]:
    headers = {}
    for param, value in _located(bound, "header"):
        if not is_settable(param.sent_as):
            raise Failure(
                f"Argument `{param.name}` would set the header {param.sent_as!r}, which is refused."
            )
        text = _field_value(f"Argument `{param.name}`", styles.in_header(param, value))
        headers[_key(param.sent_as)] = (param.sent_as, text)
    headers.update((_key(name), (name, value)) for name, value in configured)
    cookies = []
    for param, value in _located(bound, "cookie"):
        if not re.fullmatch(TOKEN, param.sent_as, re.ASCII):
            raise Failure(f"Argument `{param.name}` has no valid cookie name.")
        cookies.extend(styles.in_cookie(param, value))
    if cookies:
        headers["cookie"] = ("Cookie", "; ".join([*headers.get("cookie", ())[1:], *cookies]))
    return headers


def _field_value(subject: str, text: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", text):
        raise Failure(f"{subject} goes into a header, so it cannot hold a line break or a control character.")
    return text
