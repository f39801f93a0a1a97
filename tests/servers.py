"""Servers on loopback for the tests: our own `web`, and a stand-in whose answers a test chooses."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from clients import LAUNCHER

AWKWARD = {
    "guides/café menu.md": "# Café menu\n\nEspresso. See [Tokyo](../日本/東京.md#寿司) and [sql](q.sql).\n",
    "guides/body.md": "# Body\n\nA concept that is called body.\n",
    "guides/100% #1?.md" if os.name != "nt" else "guides/100% #1.md": "# Odd\n\nPunctuation in a name.\n",
    "guides/deep.md": "# Deep\n\nA page beside a folder.\n",
    "guides/deep/body/inner.md": "# Inner\r\n\r\nWindows line ends.\r\n",
    "guides/empty.md": "",
    "guides/long.md": "# Long\n\n" + "".join(f"## Part {n}\n\n{'word ' * 300}\n\n" for n in range(40)),
    "guides/q.sql": "select 1;\n",
    "日本/東京.md": "---\ntags: [a, 'b, c']\nstatus: draft\ntype: City\n---\n# 東京\n\n## 寿司\n\nSushi.\n",
    **{f"many/page-{n:03}.md": f"# Page {n}\n\n{'Filler text ' * 15}number {n}.\n" for n in range(130)},
}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Web:
    """`fingerpost web` in a process of its own, with none of the user's settings."""

    def __init__(self, cache, *arguments, port=0, **env):
        ours = ("KNOWLEDGE_", "CONCEPTROUTER_", "ONTOLOGY_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.process = subprocess.Popen(
            [sys.executable, LAUNCHER, "web", "--port", str(port), *map(str, arguments)],
            env={**inherited, "KNOWLEDGE_CACHE_DIR": str(cache), **{key: str(env[key]) for key in env}},
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=cache,
        )
        said = ""
        while not (found := re.search(r"listening on (http://\S+:(\d+))\n", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.url, self.port = found[1], int(found[2])

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stderr.close()

    def ask(self, path, method="GET", body=None, **headers):
        """A header's name is given with underscores for its hyphens."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            data = json.dumps(body) if isinstance(body, (dict, list)) else body
            connection.request(method, path, data, {key.replace("_", "-"): headers[key] for key in headers})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()


def until_closed(port, data):
    """Send bytes, and give all that comes back."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as peer:
        peer.sendall(data)
        return b"".join(iter(lambda: peer.recv(65536), b""))


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class StandIn:
    """`answer(method, path)` gives a status, a body and perhaps headers. `seen` has each path and its headers."""

    def __init__(self, answer):
        self.answer, self.seen = answer, []
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def reply(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                stand_in.seen.append((self.path, self.headers))
                status, body, *extra = stand_in.answer(self.command, self.path)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **(extra[0] if extra else {})}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PATCH = reply

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self._server.shutdown()
        self._server.server_close()
