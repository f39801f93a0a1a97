"""From a request to its reply: the guards, then the part of the server that owns the path."""

from __future__ import annotations

import re

from ontology.errors import Failure, NotFound
from ontology.service.local import LocalBackend
from ontology.service.logs import Log
from ontology.service.settings import Settings
from ontology.service.web import assets, wire
from ontology.service.web.api import Api
from ontology.service.web.guards import Guard
from ontology.service.web.streamable import McpEndpoint
from ontology.service.web.turns import Turns
from ontology.service.web.wire import Reply, Request

_API_ROOT = re.compile(r"/(?:v1|api/knowledge)(?=/|$)")
_HEALTH = "/healthz"


class Site:
    def __init__(self, backend: LocalBackend, settings: Settings, log: Log, guard: Guard) -> None:
        self._guard, self._log = guard, log
        turns = Turns()
        self._api = Api(backend, settings, turns)
        self._mcp = McpEndpoint(backend, settings, log, turns)
        self._assets = assets.load()

    def admit(self, request: Request) -> None:
        """The map's own files hold no knowledge, and it needs them to ask for the token."""
        self._guard.check_site(request)
        if request.path != _HEALTH and request.path not in self._assets:
            self._guard.check_token(request)

    def answer(self, request: Request) -> Reply:
        try:
            reply = self._route(request)
        except Failure as failure:
            reply = wire.refusal(failure)
        except Exception as error:
            self._log.exception(f"{request.method} {request.path[:200]} failed")
            reply = wire.refusal(Failure(f"{type(error).__name__}; the server's log has more", 500))
        self._log.write("DEBUG", f"{request.method} {request.path[:200]} {reply.status}")
        return _unless_held(request, reply) if "if-none-match" in request.headers else reply

    def _route(self, request: Request) -> Reply:
        root = _API_ROOT.match(request.path)
        if root:
            return self._api.answer(request, request.path[root.end() :], self._guard.base(request))
        if request.path in ("/mcp", "/mcp/"):
            return self._mcp.answer(request)
        if request.path != _HEALTH and request.path not in self._assets:
            raise NotFound(
                "There is no such route. The map is at /, the areas at /v1/regions and MCP at /mcp"
            )
        if request.method not in ("GET", "HEAD"):
            return wire.wrong_method("GET", "HEAD")
        return self._assets.get(request.path) or wire.json_reply({"ok": True})


def _unless_held(request: Request, reply: Reply) -> Reply:
    """A proxy that compresses makes a tag weak, so `W/` is ignored."""
    held = {tag.strip().replace("W/", "", 1) for tag in request.headers["if-none-match"].split(",")}
    tag = dict(reply.headers).get("ETag")
    return Reply(304, headers=reply.headers) if tag and held & {tag, "*"} else reply
