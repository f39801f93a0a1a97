"""Check that a server's answers have the v1 shapes, and fill in what a RouteMind server leaves out."""

from __future__ import annotations

from typing import Any

from ontology import address
from ontology.shapes import Json

_TEXTS = ("id", "name", "one_liner", "type", "fetch", "body", "use_when", "member", "address")


class Misshapen(Exception):
    """Its message says what is wrong with an answer."""


def areas(answer: Any) -> Json:
    found = _object(answer)
    regions = [
        {**each, "fetch": each.get("fetch") or address.area(_id(each))} for each in _objects(found, "regions")
    ]
    notices = found.get("notices")
    return {
        **found,
        "regions": regions,
        "listings": _entries(found, "listings", required=False),
        "notices": notices if isinstance(notices, list) else [],
    }


def area(answer: Any) -> Json:
    found = _object(answer)
    return {**found, "entries": _entries(found, "entries")}


def node(answer: Any) -> Json:
    """RouteMind's empty body means none. Ours means an empty file, and comes with `backlinks`."""
    found = _object(answer)
    _id(found)
    body = found.get("body") if "backlinks" in found else found.get("body") or None
    entries = _entries(found, "entries", required=False)
    filled = _entry({"has_body": body is not None, "children": len(entries), **found})
    return {"links": [], "backlinks": [], **filled, "body": body, "entries": entries}


def nodes(answer: Any) -> list[Json]:
    listed = _objects({"nodes": answer} if isinstance(answer, list) else _object(answer), "nodes")
    return [{**each, "id": _id(each)} for each in listed]


def hits(answer: Any) -> Json:
    found = _object(answer)
    _objects(found, "results")
    return found


def report(answer: Any) -> Json:
    found = _object(answer)
    if "concepts" not in found:
        raise Misshapen("it has no count of concepts")
    return found


def overlay(answer: Any) -> Json:
    """One overlay, or the list of them."""
    found = {"overlays": answer} if isinstance(answer, list) else _object(answer)
    if "overlays" in found:
        return {**found, "overlays": _objects(found, "overlays")}
    _id(found)
    _objects(found, "used", required=False)
    sections = [
        {**section, "rows": _entries(section, "rows", required=False)}
        for section in _objects(found, "sections", required=False)
    ]
    return {**found, "sections": sections}


def _object(answer: Any) -> Json:
    if not isinstance(answer, dict):
        raise Misshapen("an object was expected")
    for key in _TEXTS:
        if not isinstance(answer.get(key), (str, type(None))):
            raise Misshapen(f"{key} is not a string")
    return answer


def _objects(parent: Json, key: str, required: bool = True) -> list[Json]:
    found = parent.get(key)
    if found is None and not required:
        return []
    if not isinstance(found, list):
        raise Misshapen(f"it has no list of {key}")
    return list(map(_object, found))


def _id(found: Json) -> str:
    if not found.get("id"):
        raise Misshapen("an id is missing")
    return str(found["id"])


def _entries(parent: Json, key: str, required: bool = True) -> list[Json]:
    return list(map(_entry, _objects(parent, key, required)))


def _entry(found: Json) -> Json:
    kind = found.get("type") or (
        "dr" if found.get("children") else "data" if found.get("has_body", True) else "empty"
    )
    fetch = found.get("fetch") or (address.document if kind == "data" else address.table)(_id(found))
    blank = {
        "name": found.get("id") or "",
        "kind": "",
        "one_liner": "",
        "has_body": kind == "data",
        "children": 0,
    }
    return {**blank, **found, "type": kind, "fetch": fetch}
