"""Real HTTP servers on loopback that stand in for the API behind a callable concept."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Seen(NamedTuple):
    method: str
    target: str
    headers: object
    body: bytes


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.server.seen.append(Seen(self.command, self.path, self.headers, body))
        self.server.reached.set()
        self.close_connection = True
        try:
            self.server.routes.get(self.path.partition("?")[0], lambda each: each.reply({"ok": True}))(self)
        except OSError:
            self.server.dropped.set()

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = answer

    def reply(self, body=b"", status=200, content_type="application/json", **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.start(status, content_type, Content_Length=len(data), **headers)
        if self.command != "HEAD":
            self.wfile.write(data)

    def start(self, status=200, content_type="text/plain", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def hang(self):
        """Says nothing until the client goes away."""
        self.connection.settimeout(30)
        self.connection.recv(1)
        self.server.dropped.set()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(tls=None):
    """A server with `url`, `routes` (path to function of the exchange), `seen`, `reached` and `dropped`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange, bind_and_activate=False)
    server.request_queue_size = 64
    server.server_bind()
    server.server_activate()
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    server.routes, server.seen = {}, []
    server.reached, server.dropped = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
