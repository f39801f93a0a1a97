"""Overlays: the working set for one question. The rules for changing one.

A record is what is stored. Its sections are looked up whenever it is shown, so they follow the files.
"""

from __future__ import annotations

import time
from typing import Any, Callable, NamedTuple, Optional

from ontology import address, lifecycle
from ontology.address import Address
from ontology.errors import Failure
from ontology.printing import tables
from ontology.shapes import Json
from ontology.syntax.inline import clip

MOST_MEMBERS, MOST_ROWS = 8, 120  # beyond these an overlay no longer narrows anything
ABANDONED_SECONDS = 24 * 3600
KEPT_SECONDS = 30 * 24 * 3600
STATES = ("open", "closed", "abandoned")
ACTOR_CHARS = 64
ABSENCE = (
    "An overlay narrows where to look and never shows that something is missing. "
    f"If nothing here fits, search, or return to the areas: {address.AREAS}"
)

_OUTCOMES = ("answered", "not_found")
_MOST_CHANGES = 200
_TEXT_CHARS = {"question": 2000, "why": 1000, "address": 4000}


class Holding(NamedTuple):
    """What an address gives an overlay: one level of rows."""

    title: str
    rows: list[Json]


Lookup = Callable[[Address], Optional[Holding]]  # None where nothing has the address


def create(overlay_id: str, body: Json, lookup: Lookup, now: float) -> Json:
    question, given = _text(body, "question"), body.get("members")
    if not isinstance(given, list) or not given or not all(isinstance(each, dict) for each in given):
        raise Failure('members must list at least one {"address": …, "why": …}.')
    reasons = {str(_address(each.get("address"))): _text(each, "why") for each in given}
    members = [{"address": at, "why": why} for at, why in reasons.items()]
    _check_members(members, members, lookup)
    by, at = _actor(body), timestamp(now)
    return {
        "id": overlay_id,
        "question": question,
        "by": by,
        "state": "open",
        "at": at,
        "touched_at": at,
        "closed_at": None,
        "members": members,
        "trail": [{"op": "add", **member, "by": by, "at": at} for member in members],
        "outcome": None,
        "used": [],
    }


def change(record: Json, body: Json, lookup: Lookup, now: float) -> Json:
    _require_open(record)
    ops = [op for op in ("add", "remove") if body.get(op) is not None]
    if len(ops) != 1:
        raise Failure("Give either add or remove, with an address and a why.")
    why = _text(body, "why")
    member = {"address": str(_address(body[ops[0]])), "why": why}
    if len(record["trail"]) >= _MOST_CHANGES:
        raise Failure(f"An overlay takes at most {_MOST_CHANGES} changes; close it and create another.", 409)
    members = _with(record, member, lookup) if ops == ["add"] else _without(record, member["address"])
    step = {"op": ops[0], **member, "by": _actor(body), "at": timestamp(now)}
    return {**record, "members": members, "trail": [*record["trail"], step], "touched_at": step["at"]}


def close(record: Json, body: Json, lookup: Lookup, now: float) -> Json:
    _require_open(record)
    given = [] if body.get("used") is None else body["used"]
    if body.get("outcome") not in _OUTCOMES:
        raise Failure(f"outcome must be {' or '.join(_OUTCOMES)}.", 422)
    if not isinstance(given, list) or len(given) > MOST_ROWS:
        raise Failure(f"used must be a list of at most {MOST_ROWS} addresses.", 422)
    used = [
        {"address": str(at), "how": _how(record, at, lookup)} for at in dict.fromkeys(map(_address, given))
    ]
    ending = {"outcome": body["outcome"], "used": used, "closed_by": _actor(body)}
    return {**record, **ending, "state": "closed", "touched_at": timestamp(now), "closed_at": timestamp(now)}


def judged(record: Json, now: float) -> Json:
    """The record as it stands at `now`, by when an open one may have been abandoned."""
    if record["state"] != "open" or now < ends_at(record):
        return record
    return {**record, "state": "abandoned", "outcome": "abandoned", "closed_at": timestamp(ends_at(record))}


def ends_at(record: Json) -> float:
    """When it was closed, or when it is abandoned unless someone touches it."""
    touched = lifecycle.instant(record["touched_at"]) or 0.0
    return touched if record["state"] == "closed" else touched + ABANDONED_SECONDS


def shown(record: Json, lookup: Lookup) -> Json:
    """The object of the API."""
    sections = [_section(member, lookup) for member in record["members"]]
    rows = sum(len(section["rows"]) for section in sections)
    return {**record, "sections": sections, "rows": rows, "absence": ABSENCE}


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _text(body: Json, name: str) -> str:
    value = body.get(name)
    if not isinstance(value, str) or not value.strip():
        raise Failure(f"{name} is required{': every change has a reason' if name == 'why' else ''}.")
    if len(value) > _TEXT_CHARS[name]:
        raise Failure(f"{name} is over the limit of {_TEXT_CHARS[name]:,} characters.")
    return value.strip().encode(errors="replace").decode()


def _actor(body: Json) -> Json:
    given = body.get("by")
    by = given if isinstance(given, dict) else {"name": given}
    kind, name = (
        tables.one_line(by.get(key))[:ACTOR_CHARS].encode(errors="replace").decode()
        for key in ("kind", "name")
    )
    return {"kind": kind or "agent", "name": name or "unknown"}


def _address(given: Any) -> Address:
    text = given.encode(errors="replace").decode() if isinstance(given, str) else ""
    at = address.parse(text) if len(text) <= _TEXT_CHARS["address"] else None
    if at is None or at.kind == "areas":
        raise Failure(
            f"{clip(repr(given), 200)} is not the address of an area, a table or a document. "
            "Use one exactly as a row or a hit printed it.",
            422,
        )
    return at._replace(page=1, anchor=at.anchor if at.kind == "document" else "")


def _held(at: Address, lookup: Lookup) -> Holding:
    holding = lookup(at)
    if holding is None:
        raise Failure(f"Nothing has the address {at}. Use one exactly as a row or a hit printed it.", 422)
    return holding


def _require_open(record: Json) -> None:
    if record["state"] != "open":
        raise Failure(f"Overlay {record['id']} is {record['state']}; create another to go on.", 409)


def _check_members(members: list[Json], new: list[Json], lookup: Lookup) -> None:
    if len(members) > MOST_MEMBERS:
        raise Failure(
            f"That makes {len(members)} members, over the cap of {MOST_MEMBERS} members. Leave some out.", 409
        )
    for member in new:
        _held(_address(member["address"]), lookup)
    sizes = {member["address"]: len(_section(member, lookup)["rows"]) for member in members}
    if sum(sizes.values()) > MOST_ROWS:
        largest = max(sizes, key=sizes.__getitem__)
        raise Failure(
            f"That makes {sum(sizes.values()):,} rows, over the cap of {MOST_ROWS} rows. "
            f"{largest} has {sizes[largest]:,}: pick rows from its table instead.",
            409,
        )


def _with(record: Json, member: Json, lookup: Lookup) -> list[Json]:
    if any(each["address"] == member["address"] for each in record["members"]):
        raise Failure(f"{member['address']} is already a member.", 409)
    members = [*record["members"], member]
    _check_members(members, [member], lookup)
    return members


def _without(record: Json, removed: str) -> list[Json]:
    members = [each for each in record["members"] if each["address"] != removed]
    if len(members) == len(record["members"]):
        known = "  ".join(each["address"] for each in members) or "none"
        raise Failure(f"{removed} is not a member. The members are: {known}", 422)
    return members


def _how(record: Json, at: Address, lookup: Lookup) -> str:
    """A section counts as its document."""
    for how, steps in (("member", record["members"]), ("removed", record["trail"])):
        if any(_address(step["address"])[:2] == at[:2] for step in steps):
            return how
    _held(at, lookup)
    return "reached"


def _section(member: Json, lookup: Lookup) -> Json:
    at = _address(member["address"])
    holding = lookup(at)
    found = {"title": at.id, "rows": [], "gone": True} if holding is None else holding._asdict()
    return {"member": member["address"], "why": member["why"], **found}
