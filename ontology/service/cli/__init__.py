"""The command line."""

from __future__ import annotations

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Sequence

from ontology.errors import Failure, UsageError
from ontology.service.cli import commands, usage
from ontology.service.logs import Log, say
from ontology.service.settings import load_settings

__all__ = ["main"]

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0, 1 for findings or a failure, 2 for wrong usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    with suppress(ValueError):  # off the main thread, signals are not ours to handle
        # So that a running git is ended.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        name, arguments, flags = usage.parse(list(sys.argv[1:] if argv is None else argv))
        settings, warnings = load_settings(flags, os.environ)
        log = Log(settings)
        for warning in warnings:
            log.warning(warning)
        status = commands.COMMANDS[name](commands.Run(arguments, settings, log))
        sys.stdout.flush()
        return status
    except Failure as failure:
        say("fingerpost: " + " ".join(str(failure).split("\n")))
        return 2 if isinstance(failure, UsageError) else 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        with suppress(OSError):  # or Python would report it again as it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
