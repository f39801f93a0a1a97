"""The listening socket, and a thread for each connection up to a cap."""

from __future__ import annotations

import errno
import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from ontology.errors import Failure, Unavailable, UsageError
from ontology.service.logs import Log
from ontology.service.web import wire
from ontology.service.web.connection import Connection
from ontology.service.web.site import Site

MOST_CONNECTIONS = 200  # within the 256 open files that macOS allows by default

_WAKE_SECONDS = 0.5  # Windows delivers Ctrl-C only between calls
_PAUSE_SECONDS = 0.05
_BUSY = wire.refusal(Unavailable(f"All {MOST_CONNECTIONS} connections are busy; try again."))


def resolve(host: str, port: int) -> tuple[int, tuple[Any, ...]]:
    """The address family and the address to listen on; IPv4 where a name has both."""
    if not 0 <= port <= 65535:
        raise UsageError("--port must be from 0 to 65535")
    try:
        found = socket.getaddrinfo(
            host.strip("[]") or None, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE
        )
    except (OSError, UnicodeError):
        raise UsageError(f"--host {host} is not a known name or address; try 127.0.0.1") from None
    first = min(found, key=lambda each: each[0] != socket.AF_INET)
    return first[0], first[4]


def listen(family: int, place: tuple[Any, ...]) -> socket.socket:
    server = socket.socket(family)
    try:
        # On Windows SO_REUSEADDR would let two servers share the port.
        server.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
        server.bind(place)
        server.listen(socket.SOMAXCONN)
    except OSError as error:
        server.close()
        if error.errno == errno.EADDRINUSE:
            raise Failure(
                f"Port {place[1]} is already in use on {place[0]}; choose another with --port, or --port 0 for any"
            ) from None
        reason = os.strerror(error.errno or 0)
        raise Failure(
            f"Cannot listen on {place[0]} port {place[1]}: {reason}; check --host and --port"
        ) from None
    return server


def url_of(server: socket.socket) -> str:
    host, port = server.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Listener:
    def __init__(self, site: Site, log: Log) -> None:
        self._site, self._log = site, log
        self._open: set[Connection] = set()

    def run(self, server: socket.socket) -> None:
        """Until the socket is closed."""
        server.settimeout(_WAKE_SECONDS)
        while server.fileno() >= 0:
            try:
                self._admit(server.accept()[0])
            except socket.timeout:
                pass
            except OSError:  # out of files, or the client left first
                time.sleep(_PAUSE_SECONDS)

    def _admit(self, peer: socket.socket) -> None:
        connection = Connection(peer)
        try:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if len(self._open) < MOST_CONNECTIONS or self._make_room():
                self._open.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()
                return
            connection.send(wire.serialize(_BUSY.with_header("Retry-After", "1"), keep_alive=False))
        except (OSError, RuntimeError):  # the client has gone, or no thread can be had
            self._open.discard(connection)
        connection.close()

    def _make_room(self) -> bool:
        """End the connection that has kept us waiting longest, so that idle ones cannot shut others out."""
        waits = {each: each.waiting_since or float("inf") for each in self._open.copy()}
        oldest = min(waits, key=waits.__getitem__, default=None)
        if oldest and oldest.waiting_since is not None:
            self._open.discard(oldest)
            oldest.interrupt()
        return len(self._open) < MOST_CONNECTIONS

    def _serve(self, connection: Connection) -> None:
        try:
            with suppress(EOFError, OSError):
                while self._exchange(connection):
                    pass
        except Exception:
            self._log.exception("a connection failed")
        finally:
            self._open.discard(connection)
            connection.close()

    def _exchange(self, connection: Connection) -> bool:
        """Whether the connection may carry another request. A body is read only once its sender is admitted."""
        head_only = False
        try:
            request = connection.read_head()
            head_only = request.method == "HEAD"
            self._site.admit(request)
            request = connection.with_body(request)
        except Failure as failure:
            self._log.info(f"refused a request with {failure.status}: {failure}")
            connection.send(wire.serialize(wire.refusal(failure), False, head_only))
            connection.linger()
            return False
        connection.send(wire.serialize(self._site.answer(request), request.keep_alive, head_only))
        return request.keep_alive
