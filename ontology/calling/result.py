"""Turns an HTTP response into a call's result: decoded, with secrets hidden, and within the size budget."""

from __future__ import annotations

import codecs
import json
import re
from typing import Any, Iterable, NamedTuple
from urllib.parse import quote

from ontology import limits
from ontology.calling import media
from ontology.calling.styles import compact

REDACTED = "[redacted]"
_SECRET_CHARS = 6  # hiding anything shorter would mangle ordinary words and numbers
_LABEL_CHARS = 200  # of a content type, which the other side chooses
_NOTE_CHARS = 500
_BOMS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_TEXT = r"text/.*|.*[/+-](json|xml|yaml|javascript|ndjson|urlencoded|graphql|csv)"
_BINARY = r"(image|audio|video|font)/.*|application/(pdf|zip|gzip)"


class Response(NamedTuple):
    status: int
    content_type: str = ""
    body: bytes = b""  # already decompressed
    whole: bool = True  # false when reading stopped at its bound
    length: int | None = None  # of the whole body, where the server said
    location: str = ""
    encoding: str = ""  # a content coding that could not be undone


class Secrets:
    """Hides credentials, which a server may echo in an error or a debugging endpoint."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms: set[str] = set()
        for secret in secrets:
            if len(secret) >= _SECRET_CHARS:
                escaped = json.dumps(secret)[1:-1]
                forms.update((secret, quote(secret), quote(secret, ""), escaped, escaped.replace("/", "\\/")))
        self._forms = sorted(forms, key=lambda form: (-len(form), form))

    def hide(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, REDACTED)
        return text


def result_of(response: Response, secrets: Secrets, note: str = "") -> dict[str, Any]:
    result: dict[str, Any] = {
        "status": response.status,
        "contentType": secrets.hide(response.content_type)[:_LABEL_CHARS],
        "content": _content(response, secrets),
    }
    if note:
        result["note"] = secrets.hide(note)[:_NOTE_CHARS]
    return _fitted(result)


def refusal(status: int, message: str, secrets: Secrets) -> dict[str, Any]:
    """The result of a call that got no response."""
    text = secrets.hide(message).encode("utf-8", "replace").decode()
    return _fitted({"status": status, "contentType": "text/plain", "content": text})


def _content(response: Response, secrets: Secrets) -> Any:
    text = None if response.encoding else _decoded(response)
    if text is None:
        size = len(response.body) if response.whole else response.length or f"over {len(response.body)}"
        kind = secrets.hide(response.encoding or media.essence(response.content_type))[:_LABEL_CHARS]
        return f"[binary content, not shown: {size} bytes of {kind or 'an unknown type'}]"
    if not response.whole:
        return secrets.hide(text) + "\n[cut: the response goes on]"
    if media.is_json(response.content_type or media.JSON):
        try:
            value = _hidden(json.loads(text), secrets, limits.NESTING)
            compact(value).encode()  # refuses NaN and lone surrogates, which a client could not read
            return value
        except (ValueError, RecursionError):
            pass
    return secrets.hide(text)


def _decoded(response: Response) -> str | None:
    """None for binary content."""
    body, essence = response.body, media.essence(response.content_type)
    declared = re.search(r"""(?i)charset\s*=\s*["']?([\w.:-]+)""", response.content_type)
    textual = declared or re.fullmatch(_TEXT, essence)
    if body and not re.fullmatch(_TEXT, essence) and re.fullmatch(_BINARY, essence):
        return None
    marked = [name for bom, name in _BOMS if textual and body.startswith(bom)]
    for charset in marked or ([declared[1]] if declared else []):
        try:
            return body.decode(charset, "replace").encode("utf-8", "replace").decode()
        except (LookupError, ValueError):
            pass
    if b"\0" in body:
        return None
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(body, final=response.whole)
    except UnicodeDecodeError:
        return body.decode("cp1252", "replace") if textual else None


def _hidden(value: Any, secrets: Secrets, depth: int) -> Any:
    if depth < 0:
        raise ValueError("nested too deeply")
    if isinstance(value, dict):
        return {secrets.hide(key): _hidden(item, secrets, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_hidden(item, secrets, depth - 1) for item in value]
    hidden = secrets.hide(str(value))
    return value if hidden == str(value) else hidden


def _fitted(result: dict[str, Any]) -> dict[str, Any]:
    if _fits(result):
        return result
    text = result["content"] if isinstance(result["content"], str) else compact(result["content"])

    def cut(chars: int) -> dict[str, Any]:
        mark = f"\n[cut after {chars} characters: ask for less, with a filter or a smaller page]"
        return {**result, "content": text[:chars] + mark, "truncated": True}

    low, high = 0, min(len(text), limits.RESULT_BYTES)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _fits(cut(middle)) else (low, middle - 1)
    return cut(low)


def _fits(result: dict[str, Any]) -> bool:
    """The result travels as a string inside a JSON message, so it is escaped twice."""
    return len(compact(compact(result)).encode()) < limits.RESULT_BYTES
