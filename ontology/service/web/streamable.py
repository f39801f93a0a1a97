"""MCP's Streamable HTTP transport, in both eras. Nothing outlives a request, so any copy of the server can answer."""

from __future__ import annotations

import base64
import threading
from functools import partial
from typing import Any

from ontology.service.backend import Backend
from ontology.service.logs import Log
from ontology.service.mcp import jsonrpc
from ontology.service.mcp.jsonrpc import RpcError
from ontology.service.mcp.protocol import (
    HANDSHAKE_REVISIONS,
    META,
    MODERN,
    REVISIONS,
    UNSUPPORTED_REVISION,
    Channel,
    Session,
    meta_of,
    unsupported,
)
from ontology.service.mcp.tools import Tools
from ontology.service.settings import Settings
from ontology.service.web import wire
from ontology.service.web.api import actor_of
from ontology.service.web.turns import Turns
from ontology.service.web.wire import Reply, Request
from ontology.shapes import Json

HEADER_MISMATCH = -32020

_WITHOUT_HEADER = "2025-03-26"  # the last revision that had no MCP-Protocol-Version header
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_READING_TOOLS = ("discover_concepts", "knowledge_read", "knowledge_table")
_READING_METHODS = ("resources/list", "resources/read", "prompts/get")
_MALFORMED = (jsonrpc.PARSE_ERROR, jsonrpc.INVALID_REQUEST, HEADER_MISMATCH, UNSUPPORTED_REVISION)
_MODERN_STATUSES = {jsonrpc.METHOD_NOT_FOUND: 404, jsonrpc.INVALID_PARAMS: 400}
_MOST_IN_A_BATCH = 100
_NEVER = threading.Event()


class McpEndpoint:
    def __init__(self, backend: Backend, settings: Settings, log: Log, turns: Turns) -> None:
        self._settings, self._log, self._turns = settings, log, turns
        self._tools = Tools(backend, settings, log, executes=settings.web_execute)

    def answer(self, request: Request) -> Reply:
        if request.method != "POST":
            return wire.wrong_method("POST")
        revision = request.headers.get("mcp-protocol-version", _WITHOUT_HEADER)
        message = None
        try:
            message = jsonrpc.decode(request.body)
            _check(request, message, revision)
        except RpcError as error:
            refusal = Session(self._tools, self._log, revision).refusal(error, jsonrpc.id_of(message))
            return Reply(400, jsonrpc.encode(refusal), wire.JSON)
        method, params = jsonrpc.parts(message)
        tool = params.get("name") if method == "tools/call" else None
        session = Session(self._tools_for(request, tool), self._log, revision)
        notified: list[Json] = []
        work = partial(session.answer, message, Channel(_NEVER, notified.append))
        reply = self._turns.take(work) if tool in _READING_TOOLS or method in _READING_METHODS else work()
        if reply is None:
            return Reply(202)
        if method == "subscriptions/listen" and notified:
            return _events([*notified, reply])
        return Reply(_status(reply, revision), jsonrpc.encode(reply), wire.JSON)

    def _tools_for(self, request: Request, tool: Any) -> Tools:
        """An overlay records the actor that the request names."""
        actor = actor_of(request) if tool == "knowledge_overlay" else ""
        if not actor:
            return self._tools
        return Tools(self._tools.backend, self._settings._replace(actor=actor), self._log, executes=False)


def _check(request: Request, message: Any, revision: str) -> None:
    """From 2026-07-28 the headers must repeat the body, so that what a gateway routed by is what we do."""
    method, params = jsonrpc.parts(message)
    claimed = meta_of(params).get(META + "protocolVersion")
    if isinstance(message, list) and len(message) > _MOST_IN_A_BATCH:
        raise RpcError(jsonrpc.INVALID_REQUEST, f"A batch may have at most {_MOST_IN_A_BATCH} messages")
    if method == "initialize" and claimed is None:
        return  # it negotiates its revision in the body
    is_request = isinstance(method, str) and "id" in message
    if (
        is_request
        and isinstance(claimed, str)
        and not (claimed in HANDSHAKE_REVISIONS and revision != MODERN)
    ):
        _expect(request, "MCP-Protocol-Version", claimed)
    if revision not in REVISIONS:
        raise unsupported(revision)
    if is_request and revision == MODERN:
        if claimed is None:
            raise RpcError(jsonrpc.INVALID_PARAMS, f"_meta must have {META}protocolVersion")
        _expect(request, "Mcp-Method", method)
        if isinstance(params.get(_NAMED_BY.get(method, "")), str) and method in _NAMED_BY:
            _expect(request, "Mcp-Name", params[_NAMED_BY[method]])


def _expect(request: Request, header: str, value: str) -> None:
    given = request.headers.get(header.lower())
    if given is None:
        raise RpcError(HEADER_MISMATCH, f"Header mismatch: the {header} header is missing")
    if not given.isascii() or (_decoded(given) if header == "Mcp-Name" else given) != value:
        raise RpcError(
            HEADER_MISMATCH, f"Header mismatch: {header} is {given[:100]!r} and the body says {value[:100]!r}"
        )


def _decoded(value: str) -> str | None:
    if not (value.startswith("=?base64?") and value.endswith("?=")):
        return value
    try:
        return base64.b64decode(value[len("=?base64?") : -len("?=")], validate=True).decode()
    except ValueError:
        return None


def _status(reply: Any, revision: str) -> int:
    """Before 2026-07-28 a 404 meant that the session had ended, so there an answered request is always 200."""
    code = reply.get("error", {}).get("code") if isinstance(reply, dict) else None
    if code in _MALFORMED:
        return 400
    return _MODERN_STATUSES.get(code or 0, 200) if revision == MODERN else 200


def _events(messages: list[Json]) -> Reply:
    body = b"".join(b"event: message\ndata: " + jsonrpc.encode(message) + b"\n\n" for message in messages)
    return Reply(200, body, "text/event-stream", (("X-Accel-Buffering", "no"),))
