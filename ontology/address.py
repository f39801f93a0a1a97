"""Addresses: how they are printed, and how what an agent sends back is understood."""

from __future__ import annotations

import re
import unicodedata
from typing import Match, NamedTuple

AREAS = "/v1/regions"
NODES = "/v1/nodes"
URI = "concept://"

_UNSAFE = re.compile(r"""[\s\x00-\x1f\x7f-\x9f"'`()\[\]{}<>|#?%\\^‘’“”]""")
_SUFFIX = re.compile(r"(?:\?page=([^#]*))?(?:#([^?]*))?(?:\?page=(.*))?", re.DOTALL)
_ROOT = re.compile(r"(?:https?://[^?#]*?)??/?(?:v1|api/knowledge)/(regions|nodes)(?=$|[/?#])/?")


class Address(NamedTuple):
    kind: str  # areas, area, table or document
    id: str = ""
    anchor: str = ""
    page: int = 1

    def __str__(self) -> str:
        path = AREAS if self.kind in ("areas", "area") else NODES
        path += "" if self.kind == "areas" else "/" + quote(self.id)
        if self.kind == "document":
            path += "/body"
        elif path.endswith("/body"):  # only a document's address may end so
            path = path[: -len("body")] + "%62ody"
        page = f"?page={self.page}" if self.page != 1 else ""
        return path + page + (f"#{quote(self.anchor)}" if self.anchor else "")


def document(node_id: str, anchor: str = "") -> str:
    return str(Address("document", node_id, anchor))


def table(node_id: str) -> str:
    return str(Address("table", node_id))


def area(area_id: str) -> str:
    return str(Address("area", area_id))


def uri(concept_id: str) -> str:
    return URI + quote(concept_id)


def quote(text: str) -> str:
    """Letters of any script stay as they are, so that an agent can read an address."""
    return _UNSAFE.sub(_escaped, text)


def _escaped(match: Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def unquote(text: str) -> str:
    if "%" in text:
        text = re.sub(
            r"(?:%[0-9A-Fa-f]{2})+",
            lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"),
            text,
        )
    return unicodedata.normalize("NFC", text)


def parse(text: str) -> Address | None:
    """An address, a whole URL that ends in one, or a `concept://` URI. Anything else is None; a bad page is 0."""
    text = text.strip()
    root = _ROOT.match(text)
    if text.startswith(URI):
        return _with_suffix("document", text[len(URI) :])
    if not root:
        return None
    rest = text[root.end() :]
    path = re.split(r"[?#]", rest, maxsplit=1)[0]
    suffix, path = rest[len(path) :], path.rstrip("/")
    if not path:
        return _with_suffix("areas", suffix)
    if root[1] == "regions":
        return _with_suffix("area", path + suffix)
    if path.endswith("/body"):
        return _with_suffix("document", path[: -len("/body")] + suffix)
    return _with_suffix("table", path + suffix)


def guesses(text: str, kind: str) -> list[Address]:
    """What `text` may mean, likeliest first: an address, else an id or a path, as it stands or encoded."""
    address = parse(text)
    if address:
        return [address]
    literal = unicodedata.normalize("NFC", text)
    tidy = re.sub(r"^(?:\./|/)+|/+$", "", literal.strip().replace("\\", "/"))
    return list(dict.fromkeys([Address(kind, literal), Address(kind, tidy), _with_suffix(kind, tidy)]))


def _with_suffix(kind: str, text: str) -> Address:
    path = re.split(r"[?#]", text, maxsplit=1)[0]
    suffix = _SUFFIX.fullmatch(text, len(path))
    if not suffix:
        return Address(kind, unquote(path), page=0)
    page = suffix[1] or suffix[3] or "1"
    return Address(
        kind, unquote(path), unquote(suffix[2] or ""), int(page) if re.fullmatch("[0-9]{1,9}", page) else 0
    )
