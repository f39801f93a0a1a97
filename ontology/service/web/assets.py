"""The map's files, read once and served from memory under a strict content security policy."""

from __future__ import annotations

import os
import zlib

from ontology.service.web.wire import Reply

_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "map")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def load() -> dict[str, Reply]:
    """By path. No request's path ever reaches the file system."""
    replies = {}
    for folder, _, names in os.walk(_FOLDER):
        for path in (os.path.join(folder, name) for name in names):
            kind = _TYPES.get(os.path.splitext(path)[1])
            if kind:
                replies["/map" + path[len(_FOLDER) :].replace(os.sep, "/")] = _reply(path, kind)
    replies["/"] = replies.pop("/map/index.html")
    return replies


def _reply(path: str, kind: str) -> Reply:
    with open(path, "rb") as file:
        data = file.read()
    return Reply(200, data, f"{kind}; charset=utf-8", (("ETag", f'"{zlib.crc32(data):08x}"'),), _POLICY)
