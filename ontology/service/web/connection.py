"""One client's socket: requests in and replies out, each within a deadline."""

from __future__ import annotations

import socket
import time
from contextlib import suppress

from ontology.errors import Failure
from ontology.service.web import wire
from ontology.service.web.wire import Request

IDLE_SECONDS = 30.0  # between requests
HEAD_SECONDS = 10.0  # from a request's first byte to the end of its headers, however slowly they drip
TRANSFER_SECONDS = 60.0  # for a whole body, either way

_LINGER_SECONDS = 2.0
_READ_BYTES = 65536
_CHUNK_LINE_BYTES = 1024


class Connection:
    """Raises `EOFError` or `OSError` when the client has gone or is too slow, and `Failure` for a bad request."""

    def __init__(self, peer: socket.socket) -> None:
        self.waiting_since: float | None = time.monotonic()  # None while an admitted request is in hand
        self._socket = peer
        self._buffer = bytearray()

    def read_head(self) -> Request:
        self.waiting_since = time.monotonic()
        if not self._buffer:
            self._fill(self.waiting_since + IDLE_SECONDS)
        deadline = time.monotonic() + HEAD_SECONDS
        while True:
            while self._buffer.startswith(b"\r\n"):
                del self._buffer[:2]
            end = self._buffer.find(b"\r\n\r\n")
            if end >= 0:
                return wire.parse_head(self._take(end + 4, deadline)[:-2])
            wire.check_head(self._buffer)
            self._fill(deadline)

    def with_body(self, request: Request) -> Request:
        length = wire.body_length(request)
        if length != 0:
            if request.headers.get("expect", "").lower() == "100-continue":
                self.send(b"HTTP/1.1 100 Continue\r\n\r\n")
            deadline = time.monotonic() + TRANSFER_SECONDS
            request = request._replace(
                body=self._take(length, deadline) if length else self._chunks(deadline)
            )
        self.waiting_since = None
        return request

    def send(self, data: bytes) -> None:
        self._socket.settimeout(TRANSFER_SECONDS)
        self._socket.sendall(data)

    def linger(self) -> None:
        """Closing with input unread would reset the connection, and the client might never see our refusal."""
        self._socket.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + _LINGER_SECONDS
        while True:
            self._buffer.clear()
            self._fill(deadline)

    def interrupt(self) -> None:
        """From another thread: wake its reader, which then ends."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()

    def _fill(self, deadline: float) -> None:
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            raise EOFError
        self._socket.settimeout(seconds)
        data = self._socket.recv(_READ_BYTES)
        if not data:
            raise EOFError
        self._buffer += data

    def _take(self, length: int, deadline: float) -> bytes:
        while len(self._buffer) < length:
            self._fill(deadline)
        data = bytes(self._buffer[:length])
        del self._buffer[:length]
        return data

    def _line(self, deadline: float) -> bytes:
        while b"\r\n" not in self._buffer:
            if len(self._buffer) > _CHUNK_LINE_BYTES:
                raise Failure("A chunk does not start with its size.")
            self._fill(deadline)
        return self._take(self._buffer.index(b"\r\n") + 2, deadline)[:-2]

    def _chunks(self, deadline: float) -> bytes:
        body = bytearray()
        for length in iter(lambda: wire.chunk_length(self._line(deadline)), 0):
            wire.within_limit(len(body) + length)
            body += self._take(length, deadline)
            if self._line(deadline):
                raise Failure("A chunk is longer than its size.")
        while self._line(deadline):
            pass  # trailers
        return bytes(body)
