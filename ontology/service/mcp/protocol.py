"""MCP in both eras, as a function from message to reply. It does no I/O of its own.

Up to 2025-11-25 a session opens with `initialize`; from 2026-07-28 every request names its revision in `_meta`.
"""

from __future__ import annotations

import threading
from typing import Any, Callable, NamedTuple

import ontology
from ontology import address
from ontology.errors import Failure, NotFound
from ontology.printing import advert, tables
from ontology.service.logs import Log
from ontology.service.mcp import jsonrpc
from ontology.service.mcp.jsonrpc import INVALID_PARAMS, INVALID_REQUEST, RpcError
from ontology.service.mcp.tools import Tools
from ontology.shapes import Json
from ontology.syntax.inline import clip

HANDSHAKE_REVISIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
MODERN = "2026-07-28"
REVISIONS = (MODERN, *HANDSHAKE_REVISIONS)
META = "io.modelcontextprotocol/"
UNSUPPORTED_REVISION = -32022

_RESOURCE_NOT_FOUND = -32002  # before 2026-07-28
_RESOURCES_A_PAGE = 100
_PROGRESS_SECONDS = 0.25
_SERVER = {"name": "fingerpost", "version": ontology.__version__}
_CACHEABLE = ("/discover", "/list", "/read")
_PROMPT = {
    "name": "knowledge_start",
    "description": "Start from the team's knowledge: its areas, and how to use them.",
}


class Channel(NamedTuple):
    """What a shell lends one request."""

    cancel: threading.Event
    notify: Callable[[Json], None]


def unsupported(revision: str) -> RpcError:
    data = {"supported": list(REVISIONS), "requested": revision[:100]}
    return RpcError(UNSUPPORTED_REVISION, "Unsupported protocol version", data)


def meta_of(params: Any) -> Json:
    meta = params.get("_meta") if isinstance(params, dict) else None
    return meta if isinstance(meta, dict) else {}


class Session:
    """One client. Over HTTP each request has a session of its own, and `announces` is false: nothing can be pushed."""

    def __init__(self, tools: Tools, log: Log, revision: str = "", announces: bool = False) -> None:
        self.revision = revision
        self._tools, self._backend, self._log = tools, tools.backend, log
        self._announces = announces
        self._initialized = False
        self._listeners: dict[str | int, bool] = {}  # open subscriptions, and whether each wants tool changes
        self._listed: list[Json] | None = None  # the tools as the client knows them
        self._told: list[tuple[str, str]] | None = None  # the areas as its model knows them
        self._latest: Json | None = None
        self._methods: dict[str, Callable[[Json, Channel], Json]] = {
            "initialize": self._initialize,
            "server/discover": lambda params, channel: {
                "supportedVersions": list(REVISIONS),
                **self._opening(),
            },
            "ping": lambda params, channel: {},
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "resources/list": self._list_resources,
            "resources/templates/list": self._list_templates,
            "resources/read": self._read_resource,
            "prompts/list": self._list_prompts,
            "prompts/get": self._get_prompt,
        }

    def answer(self, message: Any, channel: Channel) -> Any:
        """The reply, a list of them for a batch, or None."""
        if isinstance(message, list) and message and self.revision == "2025-03-26":
            return [reply for reply in (self._answer(each, channel) for each in message) if reply] or None
        return self._answer(message, channel)

    def refusal(self, error: RpcError, request_id: str | int | None = None) -> Json:
        """An id that could not be read is null, as JSON-RPC says; from 2025-11-25 MCP leaves it out."""
        known = {} if request_id is None and self.revision >= "2025-11-25" else {"id": request_id}
        return {"jsonrpc": "2.0", **known, "error": error.error}

    def announcements(self, areas: Json) -> list[Json]:
        """What to send now that the areas may have changed."""
        self._latest = areas
        listed = self._tools.listing(areas)
        if self._listed is None or self._listed == listed:
            return []
        self._listed = listed
        metas: list[Json] = [{}] if self._initialized else []
        metas += [
            {"_meta": {META + "subscriptionId": each}}
            for each, wants in list(self._listeners.items())
            if wants
        ]
        return [jsonrpc.notification("notifications/tools/list_changed", meta) for meta in metas]

    def cancel(self, request_id: str | int) -> None:
        self._listeners.pop(request_id, None)

    def farewells(self) -> list[Json]:
        """The replies that end the open subscriptions."""
        results = {
            each: {"resultType": "complete", "_meta": {META + "subscriptionId": each}}
            for each in self._listeners
        }
        return [{"jsonrpc": "2.0", "id": each, "result": result} for each, result in results.items()]

    def _answer(self, message: Any, channel: Channel) -> Json | None:
        if jsonrpc.is_response(message):
            return None
        request_id = jsonrpc.id_of(message)
        try:
            jsonrpc.check(message)
            if request_id is None:
                return None
            result = self._dispatch(request_id, message["method"], message.get("params"), channel)
            return None if result is None else {"jsonrpc": "2.0", "id": request_id, "result": result}
        except RpcError as error:
            return self.refusal(error, request_id)
        except Failure as failure:
            return self.refusal(RpcError(jsonrpc.INTERNAL_ERROR, str(failure)), request_id)
        except Exception as error:
            self._log.exception(f"{message['method'][:100]} failed")
            return self.refusal(
                RpcError(jsonrpc.INTERNAL_ERROR, f"{type(error).__name__}; the log has more"), request_id
            )

    def _dispatch(self, request_id: str | int, method: str, params: Any, channel: Channel) -> Json | None:
        params = {} if params is None else params
        if not isinstance(params, dict):
            raise RpcError(
                INVALID_PARAMS if isinstance(params, list) else INVALID_REQUEST, "params must be an object"
            )
        modern = method != "initialize" and (self._is_modern(meta_of(params)) or method == "server/discover")
        if modern and not self._initialized:
            self.revision = MODERN
        if modern and method == "subscriptions/listen":
            return self._listen(request_id, params, channel)
        if method not in self._methods or (modern and method == "ping"):
            raise RpcError(jsonrpc.METHOD_NOT_FOUND, f"There is no method {clip(method, 100)}")
        result = self._methods[method](params, channel)
        if modern:
            result.update(resultType="complete", _meta={META + "serverInfo": _SERVER})
            result.update({"ttlMs": 0, "cacheScope": "private"} if method.endswith(_CACHEABLE) else {})
        return result

    def _is_modern(self, meta: Json) -> bool:
        revision = meta.get(META + "protocolVersion")
        if revision is None or revision in HANDSHAKE_REVISIONS:
            return False
        if not isinstance(revision, str):
            raise RpcError(INVALID_PARAMS, f"_meta's {META}protocolVersion must be a string")
        if revision != MODERN:
            raise unsupported(revision)
        if not isinstance(meta.get(META + "clientCapabilities"), dict):
            raise RpcError(INVALID_PARAMS, f"_meta must have {META}clientCapabilities, as an object")
        return True

    def _initialize(self, params: Json, channel: Channel) -> Json:
        asked = params.get("protocolVersion")
        self.revision = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[0]
        opening = self._opening()
        self._initialized = True
        return {"protocolVersion": self.revision, "serverInfo": _SERVER, **opening}

    def _opening(self) -> Json:
        areas = self._backend.opening()
        self._listed, self._told = self._tools.listing(areas), _outline(areas)
        capabilities = {"tools": {"listChanged": self._announces}, "resources": {}, "prompts": {}}
        return {"capabilities": capabilities, "instructions": advert.instructions(areas)}

    def _listen(self, request_id: str | int, params: Json, channel: Channel) -> Json | None:
        wanted = params.get("notifications")
        if not isinstance(wanted, dict):
            raise RpcError(
                INVALID_PARAMS, 'notifications must be an object, such as {"toolsListChanged": true}'
            )
        granted = {"toolsListChanged": True} if self._announces and wanted.get("toolsListChanged") else {}
        meta = {META + "subscriptionId": request_id}
        self._listed = self._listed or self._tools.listing(self._backend.opening())
        channel.notify(
            jsonrpc.notification(
                "notifications/subscriptions/acknowledged", {"_meta": meta, "notifications": granted}
            )
        )
        if not self._announces:
            return {"resultType": "complete", "_meta": meta}
        self._listeners[request_id] = bool(granted)
        return None

    def _list_tools(self, params: Json, channel: Channel) -> Json:
        self._listed = self._tools.listing(self._backend.opening())
        return {"tools": self._listed}

    def _call_tool(self, params: Json, channel: Channel) -> Json:
        name = params.get("name")
        if not isinstance(name, str) or name not in self._tools.names:
            raise RpcError(
                INVALID_PARAMS,
                f"There is no tool {clip(str(name), 100)}; there are {', '.join(self._tools.names)}",
            )
        self._wait(params, channel)
        texts, failed = self._tools.call(name, params.get("arguments"), channel.cancel, self._news)
        return {"content": [{"type": "text", "text": text} for text in texts], "isError": failed}

    def _wait(self, params: Json, channel: Channel) -> None:
        token = meta_of(params).get("progressToken")
        reported = -1
        while not channel.cancel.is_set():
            progress = self._backend.wait(_PROGRESS_SECONDS)
            if progress is None:
                return
            done, total = progress
            if type(token) in (str, int) and done > reported:
                reported = done
                report = {"progressToken": token, "progress": done, **({"total": total} if total else {})}
                channel.notify(
                    jsonrpc.notification("notifications/progress", {**report, "message": "Indexing"})
                )
        raise RpcError(jsonrpc.INTERNAL_ERROR, "Cancelled")

    def _news(self) -> str:
        """Clients do not show their model a changed description, so the next result says what changed."""
        latest, self._latest = self._latest, None
        if latest is None or self._told is None or _outline(latest) == self._told:
            return ""
        before, self._told = dict(self._told), _outline(latest)
        now = dict(self._told)
        changes = {
            "new": [name for name in now if name not in before],
            "gone": [name for name in before if name not in now],
            "reworded": [name for name in now if before.get(name, now[name]) != now[name]],
        }
        said = "; ".join(f"{how}: {clip(', '.join(names), 150)}" for how, names in changes.items() if names)
        return f"The areas have changed ({said}). knowledge_table() lists them." if said else ""

    def _list_resources(self, params: Json, channel: Channel) -> Json:
        cursor = params.get("cursor") or "0"
        if not (isinstance(cursor, str) and cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
            raise RpcError(INVALID_PARAMS, "That cursor is not one that resources/list gave")
        nodes = self._backend.nodes(int(cursor), _RESOURCES_A_PAGE + 1)
        resources = [
            {
                "uri": _resource_uri(str(node.get("id"))),
                "name": tables.one_line(node.get("name") or node.get("id")),
                "description": clip(tables.one_line(node.get("one_liner")), 120),
                "mimeType": "text/markdown",
            }
            for node in nodes[:_RESOURCES_A_PAGE]
        ]
        more = {"nextCursor": str(int(cursor) + _RESOURCES_A_PAGE)} if len(nodes) > _RESOURCES_A_PAGE else {}
        return {"resources": resources, **more}

    def _list_templates(self, params: Json, channel: Channel) -> Json:
        template = {"uriTemplate": address.URI + "{path}", "name": "concept", "mimeType": "text/markdown"}
        return {
            "resourceTemplates": [
                {**template, "description": "A concept's file, by the id that a hit gives."}
            ]
        }

    def _read_resource(self, params: Json, channel: Channel) -> Json:
        uri = params.get("uri")
        if not isinstance(uri, str):
            raise RpcError(INVALID_PARAMS, "uri must be a string, such as concept://delivery/courier-sla")
        try:
            if not uri.startswith(address.URI):
                raise NotFound(f"A resource's URI starts with {address.URI}")
            text = self._backend.resource(uri)
        except Failure as failure:
            if failure.status >= 500:
                raise
            code = (
                INVALID_PARAMS
                if meta_of(params).get(META + "protocolVersion") == MODERN
                else _RESOURCE_NOT_FOUND
            )
            raise RpcError(code, str(failure), {"uri": uri[:1000]}) from None
        return {"contents": [{"uri": uri, "mimeType": "text/markdown", "text": text}]}

    def _list_prompts(self, params: Json, channel: Channel) -> Json:
        return {
            "prompts": [
                {**_PROMPT, "arguments": [{"name": "question", "description": "What you want to know."}]}
            ]
        }

    def _get_prompt(self, params: Json, channel: Channel) -> Json:
        if params.get("name") != _PROMPT["name"]:
            raise RpcError(INVALID_PARAMS, f"The only prompt is {_PROMPT['name']}")
        arguments = params.get("arguments")
        question = arguments.get("question") if isinstance(arguments, dict) else None
        text = advert.instructions(self._backend.areas()) + (
            f"\n\nThe question: {question}" if question else ""
        )
        message = {"role": "user", "content": {"type": "text", "text": text}}
        return {"description": _PROMPT["description"], "messages": [message]}


def _outline(areas: Json) -> list[tuple[str, str]]:
    return [
        (str(each.get("id")), tables.area_line(each) if tables.is_authored(each) else "")
        for each in areas["regions"]
    ]


def _resource_uri(concept_id: str) -> str:
    """The schemas ask for a strict URI here."""
    from urllib.parse import quote

    return address.URI + quote(concept_id)
