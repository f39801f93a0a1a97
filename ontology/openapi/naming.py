"""Titles, descriptions and file names that search well, even where a spec gives only ids and paths."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Callable, Sequence

from ontology.calling.operation import HOLE
from ontology.openapi import prose
from ontology.openapi.endpoints import Endpoint

TITLE_CHARS = 80
_DESCRIPTION_CHARS = 200
_SLUG_BYTES = 60  # a folder and a file together stay far below Windows' 260 characters
# Names that Windows, OKF or a folder's own description lay claim to.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d|index|log|readme")
_PREAMBLE = re.compile(r"(?i)api|rest|v\d[\w.]*|\d[\d.-]*")
_ASIDE = re.compile(r"(?i)\W*(note|warning|important|deprecated|beta)\b")
_VERBS = {"GET": "get", "POST": "create", "PUT": "replace", "PATCH": "update", "DELETE": "delete"}
# A description made from a title says it with another verb, so that either finds it.
_SYNONYMS = {
    "get": "Fetch or show",
    "show": "Get or fetch",
    "fetch": "Get or show",
    "list": "Get all",
    "create": "Add a new",
    "update": "Change or edit",
    "replace": "Update or set",
    "delete": "Remove",
    "remove": "Delete",
    "search": "Find",
}


@lru_cache(prose.REMEMBERED)
def words(name: str) -> tuple[str, ...]:
    """`getHTTPStatus_v2` gives get, HTTP, Status, v2."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", name)
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in unicodedata.normalize("NFC", spaced))
    return tuple("".join(kept).split())


def phrase(name: str) -> str:
    """An identifier as lower-case words; acronyms keep their capitals."""
    return " ".join(word if word.isupper() and len(word) > 1 else word.lower() for word in words(name))


def slug(name: str, fallback: str) -> str:
    """Safe on Windows and on disks that ignore case."""
    folded = unicodedata.normalize("NFC", "-".join(words(name)).casefold())
    short = folded.encode()[:_SLUG_BYTES].decode("utf-8", "ignore").strip("-") or fallback
    return f"{short}-api" if _RESERVED.fullmatch(short) else short


def resources(path: str) -> list[str]:
    """The path's fixed segments, without a leading `api` or version."""
    segments = [each for each in re.sub(HOLE, "", path.partition("?")[0]).split("/") if words(each)]
    while segments and _PREAMBLE.fullmatch(segments[0]):
        del segments[0]
    return segments


def titles(endpoints: Sequence[Endpoint]) -> list[str]:
    def with_route(endpoint: Endpoint) -> str:
        route = prose.inline(f"{endpoint.operation.method} {endpoint.operation.path}", 2 * TITLE_CHARS)
        return f"{_title(endpoint)} ({route})"

    return _distinct(endpoints, (_title, _id_title, with_route), " ")


def file_names(endpoints: Sequence[Endpoint]) -> list[str]:
    """For one folder. They come from ids and paths, which change less often than summaries."""

    def from_route(endpoint: Endpoint) -> str:
        return slug(f"{endpoint.operation.method} {endpoint.operation.path}", "call")

    return _distinct(endpoints, (lambda each: slug(_own_id(each), from_route(each)), from_route), "-")


def description(endpoint: Endpoint, title: str) -> str:
    for text in (endpoint.summary, endpoint.description):
        found = prose.sentence(text, _DESCRIPTION_CHARS)
        if (
            words(found)
            and not _ASIDE.match(found)
            and _key(found) not in (_key(title), _key(_title(endpoint)))
        ):
            return found
    verb, _, rest = _title(endpoint).partition(" ")
    if re.match(r"(?i)(a|an|the|all|new|of)\b", rest) and verb.lower() in ("create", "list"):
        verb = "Add" if verb.lower() == "create" else "Show"
    else:
        verb = _SYNONYMS.get(verb.lower(), verb)
    keys = " and ".join(phrase(hole) for hole in re.findall(HOLE, endpoint.operation.path))
    text = f"{verb} {rest}".strip() + (f", by {keys}" if keys and " by " not in rest.lower() else "")
    return prose.clipped(text, _DESCRIPTION_CHARS - 1).rstrip(".") + "."


def _title(endpoint: Endpoint) -> str:
    summary = prose.sentence(endpoint.summary, 4 * TITLE_CHARS).rstrip(". ")
    if words(summary) and (len(summary) <= TITLE_CHARS or not endpoint.operation_id):
        return prose.clipped(summary, TITLE_CHARS)
    return _id_title(endpoint)


def _id_title(endpoint: Endpoint) -> str:
    text = phrase(_own_id(endpoint)) or _route_phrase(endpoint)
    return prose.clipped(text[0].upper() + text[1:], TITLE_CHARS)


def _own_id(endpoint: Endpoint) -> str:
    """The operationId, without the path and method that FastAPI and Spring append to a function's name."""
    method, path = endpoint.operation.method, endpoint.operation.path
    suffix = re.sub(r"\W", "_", path) + "_" + method.lower()
    name = endpoint.operation_id
    return name[: -len(suffix)] if name.endswith(suffix) else re.sub(rf"Using{method}(_\d+)?$", "", name)


def _route_phrase(endpoint: Endpoint) -> str:
    method, path = endpoint.operation.method, endpoint.operation.path
    many = any(reply.shape.type == "array" for reply in endpoint.replies) and method == "GET"
    verb = "list" if many else _VERBS.get(method, method.lower())
    last = re.search(HOLE + "/?$", path)
    key = f" by {phrase(last[1])}" if last else ""
    return f"{verb} {phrase(' '.join(resources(path))) or 'root'}{key}"


def _key(text: str) -> str:
    return " ".join(words(text.casefold()))


def _distinct(
    endpoints: Sequence[Endpoint], ways: Sequence[Callable[[Endpoint], str]], joint: str
) -> list[str]:
    """Every holder of a shared name moves on to the next way, so no name depends on the spec's order."""
    names = [ways[0](endpoint) for endpoint in endpoints]
    for way in ways[1:]:
        counts = Counter(map(_key, names))
        names = [way(each) if counts[_key(name)] > 1 else name for each, name in zip(endpoints, names)]
    seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        while seen[_key(names[position])]:
            seen[_key(name)] += 1
            names[position] = f"{name}{joint}{seen[_key(name)]}"
        seen[_key(names[position])] = 1
    return names
