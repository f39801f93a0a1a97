"""HTTP/1.1 messages as bytes, with no I/O. Whatever a proxy might frame differently is refused (RFC 9112).

`http.server` is not used: it parses headers with the `email` package, which takes longer than a search.
"""

from __future__ import annotations

import re
from http import HTTPStatus
from typing import Any, Mapping, NamedTuple
from urllib.parse import parse_qs

from ontology import limits
from ontology.errors import Failure
from ontology.shapes import compact

LINE_BYTES = 13 * limits.QUERY_CHARS  # room for the longest query, percent-encoded
HEADER_BYTES, MOST_HEADERS = 32 * 1024, 100
BODY_BYTES = limits.MESSAGE_BYTES

JSON, TEXT = "application/json", "text/plain; charset=utf-8"

_REQUEST_LINE = re.compile(rb"([A-Z]{1,20}) (?:https?://([^/ ]+))?(/[^\x00-\x20\x7f]*) HTTP/1\.([01])")
_FIELD = re.compile(r"^([-!#$%&'*+.^_`|~0-9A-Za-z]+):([^\x00\r\n]*)\r$", re.MULTILINE)
_MOST_PARAMETERS = 200
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_ALWAYS = (
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Cache-Control: private, no-cache\r\n"
)
_INERT = "default-src 'none'; frame-ancestors 'none'; sandbox"


class Request(NamedTuple):
    method: str
    path: str  # still percent-encoded
    query: str
    headers: Mapping[str, str]  # by names in lower case
    keep_alive: bool
    body: bytes = b""

    def parameters(self) -> dict[str, list[str]]:
        if self.query.count("&") > _MOST_PARAMETERS:
            raise Failure(f"A URL may have at most {_MOST_PARAMETERS} parameters.")
        return parse_qs(self.query) if self.query else {}


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    content_type: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    policy: str = _INERT  # the content security policy

    def with_header(self, name: str, value: str) -> Reply:
        return Reply(self.status, self.body, self.content_type, (*self.headers, (name, value)), self.policy)


def json_reply(value: Any, status: int = 200) -> Reply:
    return text_reply(compact(value), JSON, status)


def text_reply(text: str, content_type: str = TEXT, status: int = 200) -> Reply:
    return Reply(status, text.encode(errors="replace"), content_type)


def refusal(failure: Failure) -> Reply:
    reply = json_reply({"error": str(failure)}, failure.status)
    return reply.with_header("WWW-Authenticate", "Bearer") if failure.status == 401 else reply


def wrong_method(*allowed: str) -> Reply:
    failure = Failure(f"This address takes only {' and '.join(allowed)}.", 405)
    return refusal(failure).with_header("Allow", ", ".join(allowed))


def check_head(data: bytes | bytearray) -> None:
    """Refuse a head, whole or not, that is over a limit or cannot become one."""
    line_end = data.find(b"\n")
    if (len(data) if line_end < 0 else line_end) > LINE_BYTES:
        raise Failure(f"The URL is over the limit of {LINE_BYTES:,} bytes.", 414)
    if line_end >= 0 and (len(data) - line_end > HEADER_BYTES or data.count(b"\n") > MOST_HEADERS + 2):
        raise Failure(f"The headers are over the limit of {MOST_HEADERS} and {HEADER_BYTES:,} bytes.", 431)
    if data[:1] == b"\x16":
        raise Failure("This server speaks plain HTTP; use http://, or put a TLS proxy before it.")
    if data.count(b"\n") != data.count(b"\r\n"):
        raise Failure("A line of the request does not end in CRLF.")


def parse_head(data: bytes) -> Request:
    """`data` ends with the CRLF of its last header."""
    check_head(data)
    first, _, rest = data.partition(b"\r\n")
    line, fields = _REQUEST_LINE.fullmatch(first), _FIELD.findall(rest.decode("latin-1"))
    if not line or len(fields) != rest.count(b"\n"):
        raise Failure("That is not a well-formed HTTP/1.1 request.")
    headers: dict[str, str] = {}
    for name, value in fields:
        name, value = name.lower(), value.strip(" \t")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    if line[2]:
        headers["host"] = line[2].decode("latin-1")
    if line[4] == b"0":
        headers.setdefault("host", "localhost")
    path, _, query = line[3].decode(errors="replace").partition("#")[0].partition("?")
    keep_alive = line[4] == b"1" and "close" not in headers.get("connection", "").lower()
    return Request(line[1].decode(), path, query, headers, keep_alive)


def body_length(request: Request) -> int | None:
    """None for a chunked body."""
    coding, length = request.headers.get("transfer-encoding"), request.headers.get("content-length")
    if coding is not None:
        if coding.lower() != "chunked" or length is not None:
            raise Failure("Send either Content-Length or Transfer-Encoding: chunked.")
        return None
    if length is None:
        return 0
    if not re.fullmatch("[0-9]{1,18}", length):
        raise Failure("Content-Length must be one whole number.")
    return within_limit(int(length))


def chunk_length(line: bytes) -> int:
    size = re.fullmatch(rb"([0-9A-Fa-f]{1,15})(?:;[^\r\n]*)?", line)
    if not size:
        raise Failure("A chunk does not start with its size.")
    return int(size[1], 16)


def within_limit(length: int) -> int:
    if length > BODY_BYTES:
        raise Failure(f"The body is over the limit of {BODY_BYTES >> 20} MB.", 413)
    return length


def serialize(reply: Reply, keep_alive: bool, head_only: bool = False) -> bytes:
    head = f"HTTP/1.1 {reply.status} {_PHRASES.get(reply.status, '')}\r\n{_ALWAYS}"
    if reply.status != 304:
        head += f"Content-Length: {len(reply.body)}\r\nContent-Security-Policy: {reply.policy}\r\n"
    if reply.content_type:
        head += f"Content-Type: {reply.content_type}\r\n"
    for name, value in reply.headers:
        head += f"{name}: {value}\r\n"
    head += "\r\n" if keep_alive else "Connection: close\r\n\r\n"
    return head.encode() if head_only else head.encode() + reply.body
