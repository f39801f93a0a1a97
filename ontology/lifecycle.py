"""OKF's status, staleness and trust."""

from __future__ import annotations

import re
import time
from typing import Any, Mapping

_DAY = r"(\d{4})[-/](\d\d?)[-/](\d\d?)"
_INSTANT = _DAY + r"(?:[Tt ]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?:[Zz]|([-+])(\d\d?):?(\d\d)?)?)?"


def trust(verified: Any) -> str:
    """The tier that a `verified` value earns; empty for unverified."""
    events = verified if isinstance(verified, list) else [verified]
    actors = [event.get("by") for event in events if isinstance(event, dict)]
    if any(isinstance(actor, str) and actor.startswith("human:") for actor in actors):
        return "human-reviewed"
    return "machine-confirmed" if any(actors) else ""


def instant(text: str) -> float | None:
    """An ISO date or time as seconds since 1970, in UTC unless it says otherwise."""
    from datetime import datetime, timezone

    match = re.fullmatch(_INSTANT, text)
    if not match:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    offset = (int(match[8] or 0) * 3600 + int(match[9] or 0) * 60) * (-1 if match[7] == "-" else 1)
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc).timestamp() - offset
    except (ValueError, OverflowError):
        return None


def standing(more: Mapping[str, Any]) -> dict[str, Any]:
    """`status`, `stale` and `trust`, where they apply. Staleness is judged now, never when a file was indexed."""
    found = {key: more[key] for key in ("status", "trust") if key in more}
    deadline = instant(more["stale_after"]) if "stale_after" in more else None
    if deadline is not None and time.time() >= deadline:
        found["stale"] = True
    return found
