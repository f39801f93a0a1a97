"""MCP on standard input and output.

Requests that use the knowledge are answered in order, one at a time. The reader stays free while they wait, for
cancellations and for the requests that must never wait; an API call runs apart from both.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections import deque
from typing import Any, BinaryIO, Callable, Iterator

from ontology import limits
from ontology.service.logs import Log
from ontology.service.mcp import jsonrpc
from ontology.service.mcp.jsonrpc import RpcError
from ontology.service.mcp.protocol import Channel, Session
from ontology.service.mcp.tools import Tools
from ontology.shapes import Json

_USES_KNOWLEDGE = ("tools/call", "resources/list", "resources/read", "prompts/get")
# How long a quick request waits for earlier ones, so that a script's replies come in order.
_COURTESY_SECONDS = 0.2
_MOST_CALLS = 32  # API calls at once


class _Queue:
    """Runs jobs in order, on a thread that lives while there are any."""

    def __init__(self) -> None:
        self._jobs: deque[Callable[[], None]] = deque()
        self._lock = threading.Lock()
        self._last_added = 0.0
        self.idle = threading.Event()
        self.idle.set()

    def add(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._jobs.append(job)
            self._last_added = time.monotonic()
            if self.idle.is_set():
                self.idle.clear()
                threading.Thread(target=self._run, daemon=True).start()

    def give_way(self) -> None:
        self.idle.wait(max(0.0, self._last_added + _COURTESY_SECONDS - time.monotonic()))

    def _run(self) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self.idle.set()
                    return
                job = self._jobs.popleft()
            job()


class Server:
    def __init__(self, tools: Tools, log: Log, output: int) -> None:
        self._backend = tools.backend
        self._session = Session(tools, log, announces=True)
        self._output = output
        self._writing = threading.Lock()
        self._ordered = _Queue()
        self._calls: list[_Queue] = []
        self._pending: dict[str | int | None, threading.Event] = {}

    def run(self, source: BinaryIO) -> None:
        self._backend.start(self._announce)
        for line in _lines(source):
            try:
                self._receive(jsonrpc.decode(line))
            except RpcError as error:
                self._ordered.give_way()
                self._send(self._session.refusal(error))
        self._ordered.idle.wait()
        for queue in self._calls:
            queue.idle.wait()
        for reply in self._session.farewells():
            self._send(reply)

    def _receive(self, message: Any) -> None:
        method, params = jsonrpc.parts(message)
        if method == "notifications/cancelled":
            self._cancel(jsonrpc.id_of({"id": params.get("requestId")}))
        tool = params.get("name") if method == "tools/call" else None
        request_id, cancel = jsonrpc.id_of(message), threading.Event()

        def job() -> None:
            reply = None if cancel.is_set() else self._session.answer(message, Channel(cancel, self._send))
            self._pending.pop(request_id, None)
            if reply is not None and not cancel.is_set():
                self._send(reply)

        self._pending[request_id] = cancel
        if tool == "execute_concept":
            self._free_queue().add(job)
        elif method not in _USES_KNOWLEDGE and not isinstance(message, list):
            self._ordered.give_way()
            job()
        elif (
            tool == "discover_concepts"
            and _is_plain(params)
            and self._ordered.idle.is_set()
            and self._backend.is_quick()
        ):
            job()  # handing it to another thread would cost a good part of its time
        else:
            self._ordered.add(job)

    def _free_queue(self) -> _Queue:
        free = next((queue for queue in self._calls if queue.idle.is_set()), None)
        if free is None:
            free = _Queue() if len(self._calls) < _MOST_CALLS else self._calls.pop(0)
            self._calls.append(free)
        return free

    def _cancel(self, request_id: str | int | None) -> None:
        if request_id is not None:
            self._session.cancel(request_id)
            self._pending.get(request_id, threading.Event()).set()

    def _announce(self, areas: Json) -> None:
        for message in self._session.announcements(areas):
            self._send(message)

    def _send(self, message: Any) -> None:
        data = memoryview(jsonrpc.encode(message) + b"\n")
        with self._writing:
            try:
                while data:
                    data = data[os.write(self._output, data) :]
            except OSError:  # the client has gone; the reader may be blocked, and nothing needs flushing
                os._exit(0)


def _is_plain(params: Json) -> bool:
    """A search with no filter, whose first use may have to read every concept."""
    arguments = params.get("arguments")
    return isinstance(arguments, dict) and arguments.keys() <= {"query", "top_k"}


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """An overlong line comes cut, but still too long to be accepted."""
    most = limits.MESSAGE_BYTES + 3
    for line in iter(lambda: source.readline(most), b""):
        rest = line
        while len(rest) == most and not rest.endswith(b"\n"):
            rest = source.readline(most)
        if line.strip():
            yield line if len(line) == most else line.rstrip(b"\r\n")


def claim_output() -> int:
    """Take standard output for the protocol alone. Whatever else prints, such as an auth plugin, goes to stderr."""
    sys.stdout.flush()
    output = os.dup(1)
    os.dup2(2 if sys.stderr else os.open(os.devnull, os.O_WRONLY), 1)
    return output
