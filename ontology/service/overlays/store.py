"""Overlay records in SQLite: one file that several processes share, and a write is on disk before it is answered."""

from __future__ import annotations

import json
import os
import threading
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Iterator

from ontology.errors import Unavailable
from ontology.shapes import Json

if TYPE_CHECKING:
    import sqlite3

FORMAT = 1  # kept in SQLite's `user_version`
FILE = "overlays.sqlite3"

_SCHEMA = (
    "CREATE TABLE overlays (id TEXT PRIMARY KEY, ends_at REAL NOT NULL, record TEXT NOT NULL)",
    "CREATE INDEX overlays_by_end ON overlays (ends_at)",
    f"PRAGMA user_version = {FORMAT}",
)
_BUSY_SECONDS = 20  # to wait for another process; less than a client waits for us


class Transaction:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def get(self, overlay_id: str, ending_after: float) -> Json | None:
        query = "SELECT record FROM overlays WHERE id = ? AND ends_at > ?"
        found = self._execute(query, (overlay_id, ending_after)).fetchall()
        return json.loads(found[0][0]) if found else None

    def ending_after(self, moment: float) -> list[Json]:
        """The latest first."""
        query = "SELECT record FROM overlays WHERE ends_at > ? ORDER BY ends_at DESC, rowid DESC"
        return [json.loads(text) for (text,) in self._execute(query, (moment,)).fetchall()]

    def put(self, record: Json, ends_at: float) -> None:
        self._execute("REPLACE INTO overlays VALUES (?, ?, ?)", (record["id"], ends_at, json.dumps(record)))

    def forget(self, ended_by: float) -> None:
        self._execute("DELETE FROM overlays WHERE ends_at <= ?", (ended_by,))


class Store:
    def __init__(self, folder: str) -> None:
        self._folder, self._path = folder, os.path.join(folder, FILE)
        self._lock = threading.Lock()  # our own threads queue here, since SQLite's waiting is by sleeping

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[Transaction]:
        """Committed when the block ends, and rolled back if it raises."""
        import sqlite3

        try:
            os.makedirs(self._folder, exist_ok=True)
            with self._lock, closing(
                sqlite3.connect(self._path, _BUSY_SECONDS, isolation_level=None)
            ) as connection:
                self._begin(connection, writes)
                yield Transaction(connection)
                connection.execute("COMMIT")
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise Unavailable(
                f"The overlay store {self._path} cannot be used: {reason}; "
                "check it, or set ONTOLOGY_OVERLAYS to another folder"
            ) from None

    def _begin(self, connection: sqlite3.Connection, writes: bool) -> None:
        connection.execute("PRAGMA synchronous = EXTRA")
        is_new = self._format(connection) == 0
        connection.execute("BEGIN IMMEDIATE" if writes or is_new else "BEGIN")
        if self._format(connection) == 0:  # asked again, now that no other process can be creating it
            for statement in _SCHEMA:
                connection.execute(statement)

    def _format(self, connection: sqlite3.Connection) -> int:
        found: int = connection.execute("PRAGMA user_version").fetchall()[0][0]
        if found > FORMAT:
            raise Unavailable(
                f"The overlay store {self._path} has format version {found}, and this release knows only "
                f"version {FORMAT}; upgrade Fingerpost, or set ONTOLOGY_OVERLAYS to another folder"
            )
        return found
