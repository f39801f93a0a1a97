"""A rotating log that several servers can share. `logging` is not used: importing it costs as much as a start."""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import suppress

from ontology.service.settings import LOG_LEVELS, Settings

_LONGEST_LINE = 4000


class Log:
    """Nothing here raises: a server that cannot log still serves."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._path = os.path.join(settings.log_dir, "fingerpost.log")
        self._levels = LOG_LEVELS[LOG_LEVELS.index(settings.log_level) :]
        self._lock = threading.Lock()
        self._handle: int | None = None
        self._broken = False

    def info(self, message: str) -> None:
        self.write("INFO", message)

    def warning(self, message: str) -> None:
        """A warning is for the user, so it goes to stderr too."""
        self.write("WARNING", message)
        if not self._settings.log_console:
            say(f"fingerpost: warning: {message}")

    def exception(self, message: str) -> None:
        import traceback

        self.write("ERROR", f"{message}: {traceback.format_exc()[-_LONGEST_LINE + 200 :]}")

    def write(self, level: str, message: str) -> None:
        if level not in self._levels:
            return
        line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {level} [{os.getpid()}] {printable(message[:_LONGEST_LINE])}"
        if self._settings.log_console:
            say(line)
        with self._lock:
            try:
                if not self._broken:
                    self._append((line + "\n").encode())
            except OSError as error:
                self._broken = True
                say(
                    f"fingerpost: warning: no log is kept in {self._path}: {error.strerror}; set KNOWLEDGE_LOG_DIR"
                )

    def _append(self, line: bytes) -> None:
        if self._handle is None:
            self._handle = self._open()
        status = os.fstat(self._handle)
        if 0 < self._settings.log_max_bytes < status.st_size + len(line) and status.st_size:
            os.close(self._handle)
            # Windows refuses while another server has it open; a later line tries again.
            with suppress(OSError):
                if os.path.samestat(status, os.stat(self._path)):
                    self._rotate()
            self._handle = self._open()
        os.write(self._handle, line)

    def _open(self) -> int:
        os.makedirs(self._settings.log_dir, 0o700, exist_ok=True)
        flags = (
            os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
        )
        return os.open(self._path, flags, 0o600)

    def _rotate(self) -> None:
        aside = f"{self._path}.0"
        os.replace(self._path, aside)  # first, so that a refusal loses no older log
        for number in range(self._settings.log_backup_count, 0, -1):
            with suppress(FileNotFoundError):
                os.replace(f"{self._path}.{number - 1}", f"{self._path}.{number}")
        with suppress(FileNotFoundError):
            os.remove(aside)


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return (
        text
        if text.isprintable()
        else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    )


def say(line: str) -> None:
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.write(printable(line) + "\n")
        sys.stderr.flush()
