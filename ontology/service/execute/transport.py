"""One HTTP exchange at a time: through any proxy, with verified TLS, a bounded read and no retries."""

from __future__ import annotations

import contextlib
import http.client
import socket
import ssl
import threading
import time
import urllib.request
import zlib
from urllib.parse import SplitResult, unquote, urlsplit

from ontology import __version__, limits
from ontology.calling.request import Request
from ontology.calling.result import Response
from ontology.errors import Failure
from ontology.service.execute.auth import basic

# More than a result can hold, because indented JSON shrinks severalfold once it is compact.
READ_BYTES = 8 * limits.RESULT_BYTES
_DEFAULT_HEADERS = (
    ("Accept", "application/json, */*;q=0.8"),
    ("Accept-Encoding", "gzip"),
    ("User-Agent", f"fingerpost/{__version__}"),
    ("Connection", "close"),
)


class Transport:
    """`send` runs on one thread, and `abort` may come from another."""

    def __init__(self, connect_timeout: float, deadline: float) -> None:
        self.sent = False
        self.peer = "the API"  # for messages, so without any credentials
        self._connect_timeout = connect_timeout
        self._deadline = deadline
        self._lock = threading.Lock()
        self._aborted = False
        self._socket: socket.socket | None = None

    def send(self, request: Request) -> Response:
        given = {name.lower() for name, _ in request.headers}
        defaults = [header for header in _DEFAULT_HEADERS if header[0].lower() not in given]
        headers = {name: value.encode() for name, value in [*defaults, *request.headers]}
        connection, target = self._route(request, headers)
        with contextlib.closing(connection):
            connection.connect()
            with self._lock:
                connection.sock.settimeout(self._remaining())
                self._socket, self.sent = connection.sock, True
            connection.request(request.method, target, request.body, headers)
            with connection.getresponse() as response:
                return self._read(response)

    def abort(self) -> None:
        """No request leaves after this returns, and a blocked read wakes up."""
        with self._lock, contextlib.suppress(OSError):
            self._aborted = True
            if self._socket:
                # The plain socket's method: the TLS one would drop its state under the thread that uses it.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _remaining(self) -> float:
        seconds = self._deadline - time.monotonic()
        if self._aborted or seconds <= 0:
            raise socket.timeout
        return seconds

    def _route(self, request: Request, headers: dict[str, bytes]) -> tuple[http.client.HTTPConnection, str]:
        """The connection and the request target. Adds to `headers` what a plain HTTP proxy needs."""
        origin = urlsplit(request.origin)
        proxy = _proxy(origin)
        address = proxy.netloc.rpartition("@")[2] if proxy else origin.netloc
        self.peer = request.origin + (f" through the proxy {address}" if proxy else "")
        login = {}
        if proxy and proxy.username:
            login["Proxy-Authorization"] = basic(unquote(proxy.username), unquote(proxy.password or ""))
        timeout = min(self._connect_timeout, self._remaining())
        if origin.scheme == "http":
            headers.update((name, value.encode()) for name, value in login.items())
            target = request.origin + request.target if proxy else request.target
            return http.client.HTTPConnection(address, timeout=timeout), target
        port = (proxy.port or 80) if proxy else (origin.port or 443)
        host = (proxy or origin).hostname or ""
        secure = http.client.HTTPSConnection(
            host, port, timeout=timeout, context=ssl.create_default_context()
        )
        if proxy:
            secure.set_tunnel(origin.hostname or "", origin.port or 443, login)
        return secure, request.target

    def _read(self, response: http.client.HTTPResponse) -> Response:
        length, raw = response.length, bytearray()
        while len(raw) <= READ_BYTES:
            self._remaining()
            chunk = response.read1(READ_BYTES + 1 - len(raw))
            if not chunk:
                self._remaining()  # an abort looks like the end of the body
                if response.length:
                    raise http.client.IncompleteRead(b"")
                break
            raw += chunk
        body, whole = bytes(raw), len(raw) <= READ_BYTES
        coding = response.getheader("Content-Encoding", "").strip().lower()
        if body and coding in ("gzip", "x-gzip", "deflate"):
            body, coding, length = _inflate(body, whole), "", None
        return Response(
            status=response.status,
            content_type=response.getheader("Content-Type", ""),
            body=body[:READ_BYTES],
            whole=whole and len(body) <= READ_BYTES,
            length=length,
            location=response.getheader("Location", "").strip(),
            encoding="" if not body or coding == "identity" else coding,
        )


def _proxy(origin: SplitResult) -> SplitResult | None:
    proxies = urllib.request.getproxies()
    url = proxies.get(origin.scheme) or proxies.get("all")
    if not url or urllib.request.proxy_bypass(origin.netloc):
        return None
    try:
        proxy = urlsplit(url if "://" in url else "http://" + url)
        if proxy.scheme == "http" and proxy.hostname and proxy.port != 0:
            return proxy
    except ValueError:
        pass
    raise Failure(
        f"The proxy for {origin.scheme} must be an http:// URL; set {origin.scheme.upper()}_PROXY.", 502
    )


def _inflate(data: bytes, whole: bool) -> bytes:
    """Stops just past the bound, however far the data would expand."""
    wrapped = data[:2] == b"\x1f\x8b" or (data[0] & 0x0F == 8 and int.from_bytes(data[:2], "big") % 31 == 0)
    body = bytearray()
    while len(body) <= READ_BYTES:
        # Some servers send `deflate` without its zlib wrapper, and gzip may come as several members.
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32 if wrapped else -zlib.MAX_WBITS)
        body += stream.decompress(data, READ_BYTES + 1 - len(body))
        if whole and not stream.eof and len(body) <= READ_BYTES:
            raise zlib.error("the stream ends early")
        data = stream.unused_data
        if not data.startswith(b"\x1f\x8b"):
            break
    return bytes(body)
