"""Readers of the knowledge take turns, first come first served, on one thread.

Python runs one at a time anyway. Left to their own threads, all of them would work out the same tree and areas
after each change, and the C allocator would keep a snapshot's worth of freed memory for each thread.
"""

from __future__ import annotations

import threading
from queue import SimpleQueue
from typing import Any, Callable, TypeVar

T = TypeVar("T")


class Turns:
    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], Any], SimpleQueue[Any]]] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def take(self, work: Callable[[], T]) -> T:
        """What `work` returns or raises, once its turn has come."""
        outcome: SimpleQueue[T | Exception] = SimpleQueue()
        self._waiting.put((work, outcome))
        result = outcome.get()
        if isinstance(result, Exception):
            raise result
        return result

    def _serve(self) -> None:
        while True:
            work, outcome = self._waiting.get()
            try:
                outcome.put(work())
            except Exception as error:
                outcome.put(error)
