"""A server's last list of areas, kept on disk, so that a far or absent server still has an opening."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from contextlib import suppress

from ontology.service.remote import shapes
from ontology.shapes import Json


class Memory:
    """Nothing here raises: without it an opening is only poorer."""

    def __init__(self, cache_dir: str, server: str) -> None:
        name = hashlib.sha256(server.encode(errors="replace")).hexdigest()[:24]
        self._path = os.path.join(cache_dir, "servers", name + ".json")

    def recall(self) -> Json | None:
        try:
            with open(self._path, "rb") as file:
                return shapes.areas(json.load(file))
        except (OSError, ValueError, RecursionError, shapes.Misshapen):
            return None

    def keep(self, areas: Json) -> None:
        draft = f"{self._path}.{os.getpid()}.{threading.get_ident()}"
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
            with open(draft, "w", encoding="ascii") as file:
                json.dump(areas, file)
            os.replace(draft, self._path)
        with suppress(OSError):
            os.remove(draft)
