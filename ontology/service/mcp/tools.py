"""What each tool does. Results are text only: clients that get structured content hide the text from the model."""

from __future__ import annotations

import threading
import time
from typing import Any, Callable, List, Union

from ontology import address
from ontology.errors import Failure
from ontology.service.backend import Backend
from ontology.service.logs import Log
from ontology.service.mcp import arguments as given
from ontology.service.mcp import definitions
from ontology.service.mcp.arguments import WrongArgument
from ontology.service.settings import Settings
from ontology.shapes import Json, compact
from ontology.syntax import frontmatter

Result = Union[Json, List[str]]


class Tools:
    """`executes` is false where the operator has not allowed calls: over HTTP, by default."""

    def __init__(self, backend: Backend, settings: Settings, log: Log, executes: bool = True) -> None:
        self.backend, self._settings, self._log = backend, settings, log
        self._tools: dict[str, Callable[[Json, threading.Event], Result]] = {
            "discover_concepts": lambda arguments, _: backend.search(
                given.question(arguments, settings.top_k)
            ),
            "knowledge_read": lambda arguments, _: backend.read(given.path(arguments, required=True)),
            "knowledge_table": lambda arguments, _: [backend.table(given.path(arguments))],
            "refresh_index": lambda arguments, _: backend.refresh(),
            "knowledge_overlay": self._overlay,
            **({"execute_concept": self._execute} if executes else {}),
        }
        self.names = tuple(self._tools)
        self._caller: Any = None
        if executes and (settings.base_url or settings.auth_mode != "none"):
            self._connect()  # so that wrong auth settings stop the start

    def listing(self, areas: Json) -> list[Json]:
        executes = "execute_concept" in self._tools and (self._settings.base_url or areas.get("callable"))
        return [
            *([definitions.discover(areas)] if areas.get("search") else []),
            definitions.READ,
            definitions.table(areas),
            definitions.REFRESH,
            *([definitions.EXECUTE] if executes else []),
            *([definitions.OVERLAY] if areas.get("overlays") else []),
        ]

    def call(
        self, name: str, arguments: Any, cancel: threading.Event, news: Callable[[], str]
    ) -> tuple[list[str], bool]:
        """The text blocks, and whether the call failed."""
        started = time.monotonic()
        arguments = {} if arguments is None else arguments
        try:
            if not isinstance(arguments, dict):
                raise WrongArgument("The arguments must be an object.")
            result = self._tools[name](arguments, cancel)
            failed = name == "execute_concept" and isinstance(result, dict) and result["status"] >= 400
        except WrongArgument as wrong:
            result, failed = [f"Error: {wrong} Call {name} with {definitions.EXAMPLES[name]}"], True
        except Failure as failure:
            result, failed = [f"Error: {failure}"], True
        took = (time.monotonic() - started) * 1000
        self._log.info(f"{name} {'failed' if failed else 'ok'} {took:.1f} ms{self._logged(arguments)}")
        line = news()
        if isinstance(result, list):
            return [*result, line] if line else result, failed
        return [
            compact({**result, "note": f"{result.get('note', '')} {line}".strip()} if line else result)
        ], failed

    def _logged(self, arguments: Any) -> str:
        if not self._settings.log_args or not isinstance(arguments, dict):
            return ""
        shown = dict(arguments)
        if "arguments" in shown:  # an API call's values may be secrets
            shown["arguments"] = list(shown["arguments"]) if isinstance(shown["arguments"], dict) else "…"
        try:
            return " " + compact(shown)[:1000]
        except RecursionError:
            return ""

    def _connect(self) -> Any:
        from ontology.service.execute import Caller

        self._caller = self._caller or Caller(self._settings)
        return self._caller

    def _execute(self, arguments: Json, cancel: threading.Event) -> Json:
        concept_id = given.text(arguments, "concept_id", required=True)
        values = given.structure(arguments, "arguments", dict)
        try:
            at, node = self.backend.document(concept_id)
        except Failure as failure:
            return {"status": failure.status, "contentType": "text/plain", "content": str(failure)}
        declared = frontmatter.split(node["body"]).values if node.get("markdown", True) else {}
        result: Json = self._connect().call(at.id, declared, values, cancel)
        return result

    def _overlay(self, arguments: Json, cancel: threading.Event) -> list[str]:
        from ontology.printing.overlay_table import overlay_table

        return [overlay_table(self.backend.overlay(*self._overlay_request(arguments)))]

    def _overlay_request(self, arguments: Json) -> tuple[str, str, Json | None]:
        op = given.text(arguments, "op", required=True)
        by = {"kind": "agent", "name": self._settings.actor}
        if op == "create":
            members = given.structure(arguments, "members", list)
            return (
                "POST",
                "/overlays",
                {"question": given.text(arguments, "question", True), "members": members, "by": by},
            )
        if op not in ("get", "add", "remove", "close"):
            raise WrongArgument("op must be create, get, add, remove or close.")
        path = "/overlays/" + address.quote(given.text(arguments, "id", required=True)).replace("/", "%2F")
        if op == "get":
            return "GET", path, None
        if op == "close":
            used = given.structure(arguments, "used", list)
            return (
                "POST",
                path + "/close",
                {"outcome": given.text(arguments, "outcome", True), "used": used, "by": by},
            )
        return (
            "PATCH",
            path,
            {op: given.text(arguments, "address", True), "why": given.text(arguments, "why", True), "by": by},
        )
