"""The v1 routes, as JSON or as the text that the tools print."""

from __future__ import annotations

import hashlib
import json
from typing import Any, NamedTuple

from ontology import address, overlay
from ontology.address import Address
from ontology.errors import Failure, NotFound
from ontology.printing import reading
from ontology.printing.overlay_table import overlay_table
from ontology.retrieval.search import Question
from ontology.service.local import LocalBackend
from ontology.service.mcp import arguments
from ontology.service.settings import YES, Settings
from ontology.service.web import plain, wire
from ontology.service.web.insight import Insight
from ontology.service.web.plain import Urls
from ontology.service.web.turns import Turns
from ontology.service.web.wire import Reply, Request
from ontology.shapes import Json, compact

_MARKDOWN = "text/markdown; charset=utf-8"


class _Asked(NamedTuple):
    path: str  # below the root
    parameters: dict[str, list[str]]
    urls: Urls
    text: bool

    def last(self, name: str) -> str | None:
        return self.parameters[name][-1] if name in self.parameters else None

    def number(self, name: str, least: int) -> int | None:
        given = self.last(name)
        if given and not (given.isascii() and given.isdigit() and len(given) < 10 and int(given) >= least):
            raise Failure(f"{name} must be a whole number from {least}.")
        return int(given) if given else None


def actor_of(request: Request) -> str:
    given = request.headers.get("x-knowledge-actor") or request.headers.get("x-actor") or ""
    return address.unquote(given.encode("latin-1").decode(errors="replace"))[: overlay.ACTOR_CHARS]


class Api:
    def __init__(self, backend: LocalBackend, settings: Settings, turns: Turns) -> None:
        self._backend, self._settings, self._turns = backend, settings, turns
        self._insight = Insight(backend, settings)

    def answer(self, request: Request, path: str, base: str) -> Reply:
        parameters = request.parameters()
        form = parameters.get("format", [""])[-1]
        if form not in ("", "text", "json"):
            raise Failure("format must be text or json.")
        text = form == "text" if form else plain.prefers_text(request.headers.get("accept", ""))
        asked = _Asked(path.rstrip("/") or "/regions", parameters, Urls(base, form == "text"), text)
        try:
            return self._route(request, asked)
        except Failure as failure:
            raise Failure(
                asked.urls.completed(str(failure)) if text else str(failure), failure.status
            ) from None

    def _route(self, request: Request, asked: _Asked) -> Reply:
        if asked.path.split("/")[1] == "overlays":
            return self._overlay(request, asked)
        if asked.path == "/refresh":
            return (
                wire.json_reply(self._backend.refresh())
                if request.method == "POST"
                else wire.wrong_method("POST")
            )
        if request.method not in ("GET", "HEAD"):
            return wire.wrong_method("GET", "HEAD")
        if asked.path == "/map/health":  # it may take seconds, so it takes no turn
            return self._tagged(wire.json_reply(self._insight.health()))
        return self._turns.take(lambda: self._tagged(self._read(asked)))

    def _read(self, asked: _Asked) -> Reply:
        if asked.path == "/search":
            return self._search(asked)
        if asked.path == "/nodes":
            nodes = self._backend.nodes(asked.number("start", 0) or 0, asked.number("count", 0))
            return wire.json_reply({"revision": self._revision(), "nodes": nodes})
        if asked.path == "/map/agent":
            return wire.json_reply(self._insight.agent(asked.urls.base))
        at = address.parse("/v1" + asked.path)
        if at is None:
            raise NotFound(f"There is no such route. The areas are at {address.AREAS}")
        at = at._replace(page=asked.number("page", 1) or 1)
        return self._document(at, asked) if at.kind == "document" else self._table(at, asked)

    def _table(self, at: Address, asked: _Asked) -> Reply:
        if asked.text:
            return wire.text_reply(asked.urls.within(self._backend.table(str(at), asked.urls.base)))
        if at.kind == "areas":
            return wire.json_reply(self._backend.areas())
        return wire.json_reply(self._backend.area(at.id) if at.kind == "area" else self._backend.node(at.id))

    def _document(self, at: Address, asked: _Asked) -> Reply:
        """The file and nothing else, whatever is accepted. Only `format=text` adds what the tool says beside it."""
        at, node = self._backend.document(str(at))
        if asked.urls.by_query:
            text, *notes = reading.read(at, node, asked.urls.base)
            return wire.text_reply("\n\n".join([text, *map(asked.urls.within, notes)]))
        text = reading.read(at, node)[0] if "page" in asked.parameters else node["body"]
        return wire.text_reply(text, _MARKDOWN if node.get("markdown", True) else wire.TEXT)

    def _search(self, asked: _Asked) -> Reply:
        found = self._backend.search(self._question(asked))
        if not asked.text:
            return wire.json_reply(found)
        hits = [{**hit, "address": asked.urls.whole(hit["address"])} for hit in found["results"]]
        note = {"note": asked.urls.completed(found["note"])} if "note" in found else {}
        return wire.text_reply(compact({**found, "results": hits, **note}))

    def _question(self, asked: _Asked) -> Question:
        query = asked.last("q") or asked.last("query") or ""
        if not query.strip():
            raise Failure("q is required: the question or its key words.")
        given: Json = {name: asked.last(name) for name in ("top_k", "area", "type", "tags")}
        given.update(query=query, where=_where(asked.parameters.get("where", [])))
        question = arguments.question(given, self._settings.top_k)
        explain = (asked.last("explain") or "").lower() in YES
        return question._replace(tags=[*question.tags, *asked.parameters.get("tag", ())], explain=explain)

    def _overlay(self, request: Request, asked: _Asked) -> Reply:
        method = "GET" if request.method == "HEAD" else request.method
        body = _overlay_body(request) if self._settings.overlays and method in ("POST", "PATCH") else None
        found = self._backend.overlay(method, f"{asked.path}?{request.query}", body)
        status = 201 if (method, asked.path) == ("POST", "/overlays") else 200
        if asked.text and "sections" in found:
            return wire.text_reply(asked.urls.completed(overlay_table(found)), status=status)
        return wire.json_reply(found, status)

    def _revision(self) -> str:
        snapshot = self._backend.library.snapshot
        return snapshot.revision if snapshot else ""

    def _tagged(self, reply: Reply) -> Reply:
        """The revision, and a digest for what varies within one: the representation, staleness, a cited file."""
        tag = f'"{self._revision()}-{hashlib.blake2b(reply.body, digest_size=8).hexdigest()}"'
        return Reply(reply.status, reply.body, reply.content_type, (("ETag", tag), ("Vary", "Accept")))


def _where(given: list[str]) -> Any:
    """One JSON object, or any number of `KEY=VALUE`."""
    if len(given) == 1 and given[0].startswith("{"):
        return given[0]
    return arguments.pairs(given)


def _overlay_body(request: Request) -> Json:
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Failure("The body must be a JSON object.")
    by = body.get("by") or {}
    if isinstance(by, dict) and not by.get("name"):
        body["by"] = {**by, "name": actor_of(request)}
    return body
