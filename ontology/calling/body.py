"""Encodes a request's body: JSON, a form, multipart, or raw text and bytes."""

from __future__ import annotations

import base64
import hashlib
import re
from typing import Any, Iterator
from urllib.parse import unquote

from ontology.calling import media, styles
from ontology.calling.operation import Operation, Param
from ontology.errors import Failure


def encode(operation: Operation, fields: list[tuple[Param, Any]]) -> tuple[str, bytes] | None:
    """The content type and the bytes, or None for a request without a body."""
    content_type = operation.content_type or media.JSON
    family = media.essence(content_type)
    if not fields:
        expected = any(param.location == "body" and not param.whole for param in operation.params)
        if not expected or operation.optional_body or not media.is_json(family):
            return None
    for whole, value in fields:
        if not whole.whole:
            continue
        others = [field for field in fields if field[0] is not whole]
        if isinstance(value, dict) and (media.is_json(family) or family in (media.FORM, media.MULTIPART)):
            fields = [*((Param(key, "body", key), item) for key, item in value.items()), *others]
            break
        if others:
            raise Failure(f"Argument `{others[0][0].name}` has no place: `{whole.name}` is the whole body.")
        raw = styles.compact(value).encode() if media.is_json(family) else _bytes(whole, value)
        return content_type, raw
    if media.is_json(family):
        return content_type, styles.compact({param.sent_as: value for param, value in fields}).encode()
    if family == media.FORM:
        return content_type, "&".join(pair for field in fields for pair in styles.in_query(*field)).encode()
    if family == media.MULTIPART:
        return _multipart(fields)
    raise Failure(f"Argument `{fields[0][0].name}` has no place: a {family} body is one `whole` param.")


def _multipart(fields: list[tuple[Param, Any]]) -> tuple[str, bytes]:
    parts = [part for param, value in fields if value is not None for part in _parts(param, value)]
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:40]  # no content can hold its own hash
    rule = f"--{boundary}".encode()
    body = b"".join(rule + b"\r\n" + part + b"\r\n" for part in parts) + rule + b"--\r\n"
    return f"{media.MULTIPART}; boundary={boundary}", body


def _parts(param: Param, value: Any) -> Iterator[bytes]:
    if param.style and param.explode is False:  # a list that is sent as one delimited field
        value = [unquote(pair.partition("=")[2]) for pair in styles.in_query(param, value)]
    several = isinstance(value, list) and not media.is_json(param.content_type)
    for item in value if several else [value]:
        head = f'Content-Disposition: form-data; name="{_quoted(param.sent_as)}"'
        if "file" in (param.type, param.items):
            details = item if isinstance(item, dict) else {}
            head += f'; filename="{_quoted(str(details.get("filename") or param.sent_as))}"'
            content_type = str(details.get("content_type") or param.content_type or media.BYTES)
            content = _bytes(param, item)
        else:
            content_type = param.content_type or (media.JSON if isinstance(item, (dict, list)) else "")
            content = styles.text(item).encode()
        if not re.fullmatch(r"[ -~]*", content_type):
            raise Failure(f"The content type of argument `{param.name}` is not a media type.")
        head += f"\r\nContent-Type: {content_type}" if content_type else ""
        yield f"{head}\r\n\r\n".encode() + content


def _quoted(name: str) -> str:
    """As browsers escape a field's or a file's name."""
    return re.sub(r'["\\\x00-\x1f]', lambda match: f"%{ord(match[0]):02X}", name)


def _bytes(param: Param, value: Any) -> bytes:
    """A file's content comes in the argument itself: no argument ever names a file on this machine."""
    if not isinstance(value, (dict, list)):
        return styles.text(value).encode()
    if isinstance(value, dict) and isinstance(value.get("content"), str):
        return str(value["content"]).encode()
    if isinstance(value, dict) and isinstance(value.get("base64"), str):
        try:
            return base64.b64decode("".join(value["base64"].split()), validate=True)
        except ValueError:
            raise Failure(f"The `base64` of argument `{param.name}` is not valid Base64.") from None
    raise Failure(f"Argument `{param.name}` must be text, or an object with `content` (text) or `base64`.")
