"""A small MCP client over real pipes, for the checks and the tests. Standard library, Python 3.7."""

import json
import os
import subprocess
import sys
import tempfile

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LAUNCHER = os.path.join(ROOT, "knowledge_mcp.py")
SHARED = os.path.join(os.path.dirname(ROOT), "shared")
REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28")
MODERN = REVISIONS[-1]


class PipeClient:
    """Starts the server with `arguments`, or another `command`, and opens in `revision` unless that is None."""

    def __init__(self, *arguments, revision="2025-11-25", env=None, cwd=None, command=None):
        self.revision = revision
        self.others = []  # what arrived while a reply was awaited
        self._last_id = 0
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*(command or [sys.executable, LAUNCHER]), *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env={**os.environ, **(env or {})},
            cwd=cwd,
        )
        self.opening = self._open() if revision else None

    def _open(self):
        if self.revision == MODERN:
            return self.result("server/discover")
        client = {"name": "check", "version": "0"}
        opening = self.result("initialize", protocolVersion=self.revision, capabilities={}, clientInfo=client)
        self.notify("notifications/initialized")
        return opening

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        if failure[0]:
            self.process.kill()
        self.close()

    def close(self):
        """End the input, and return the exit status. What was still to come is added to `others`."""
        if not self.process.stdout.closed:
            rest = self.process.communicate(timeout=120)[0]
            self.others += map(json.loads, rest.splitlines())
        return self.process.returncode

    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode() + b"\n")

    def send(self, method, **params):
        """Send a request without waiting, and return its id."""
        self._last_id += 1
        if self.revision == MODERN:
            meta = "io.modelcontextprotocol/"
            ours = {meta + "protocolVersion": MODERN, meta + "clientCapabilities": {}}
            params["_meta"] = {**ours, **params.get("_meta", {})}
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        self.write(json.dumps(request).encode() + b"\n")
        return self._last_id

    def receive(self):
        line = self.process.stdout.readline()
        if not line:
            raise EOFError("the server ended: " + self.stderr())
        return json.loads(line)

    def reply(self, request_id):
        for message in self.others:
            if message.get("id") == request_id:
                self.others.remove(message)
                return message
        while True:
            message = self.receive()
            if message.get("id") == request_id:
                return message
            self.others.append(message)

    def request(self, method, **params):
        return self.reply(self.send(method, **params))

    def result(self, method, **params):
        reply = self.request(method, **params)
        if "result" not in reply:
            raise AssertionError(f"{method} failed: {reply}")
        return reply["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.result("tools/list")["tools"]}

    def call(self, tool, **arguments):
        return self.result("tools/call", name=tool, arguments=arguments)

    def text(self, tool, **arguments):
        """The first block of a call that must succeed."""
        result = self.call(tool, **arguments)
        if result.get("isError"):
            raise AssertionError(f"{tool} {arguments} failed: {result['content']}")
        return result["content"][0]["text"]

    def search(self, query, **arguments):
        return json.loads(self.text("discover_concepts", query=query, **arguments))

    def ids(self, query, **arguments):
        return [hit["id"] for hit in self.search(query, **arguments)["results"]]
