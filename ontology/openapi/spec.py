"""A parsed spec with its local references followed. Real specs break the rules, so every read is tolerant."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import unquote

from ontology.errors import Failure


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: Any) -> str:
    """A scalar as text, without the control characters and lone surrogates that no file should hold."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, (str, int, float)):
        return ""
    if str(value).isprintable():
        return str(value).strip()
    text = re.sub("\r\n?|[\x85\u2028\u2029]", "\n", str(value))
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]", "", text).strip()


def line(value: Any) -> str:
    return " ".join(string(value).split())


class Spec:
    def __init__(self, document: Any) -> None:
        self.root = mapping(document)
        version = line(self.root.get("openapi") or self.root.get("swagger"))
        if not version:
            raise Failure("it has no `openapi` or `swagger` key; give an OpenAPI 3 or Swagger 2.0 document")
        if version.partition(".")[0] not in ("2", "3"):
            raise Failure(f"version {version} is not supported; give Swagger 2.0, OpenAPI 3.0 or 3.1")
        self.swagger = version.startswith("2")
        self._problems: dict[str, None] = {}
        self._targets: dict[str, dict[str, Any]] = {}

    @property
    def problems(self) -> list[str]:
        return list(self._problems)

    def report(self, problem: str) -> None:
        self._problems[line(problem)] = None

    def resolve(self, node: Any) -> dict[str, Any]:
        """What `node` refers to, or itself. Keys beside a `$ref` override the target's."""
        found, seen = mapping(node), set()
        while isinstance(found.get("$ref"), str):
            reference = found["$ref"]
            siblings = {key: value for key, value in found.items() if key != "$ref"}
            if reference in seen:
                self.report(f"$ref {reference} refers only to itself; it is read as empty")
                return siblings
            seen.add(reference)
            found = {**self.target(reference), **siblings} if siblings else self.target(reference)
        return found

    def target(self, reference: str) -> dict[str, Any]:
        if reference not in self._targets:
            self._targets[reference] = self._look_up(reference)
        return self._targets[reference]

    def _look_up(self, reference: str) -> dict[str, Any]:
        if not reference.startswith("#"):
            self.report(f"external $ref {reference} was not fetched; bundle the spec into one file")
            return {}
        node: Any = self.root if reference.startswith("#/") else None
        for step in unquote(reference).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")  # RFC 6901
            if isinstance(node, list):
                node = {str(position): item for position, item in enumerate(node)}
            node = mapping(node).get(key)
        if node is None:
            self.report(f"$ref {reference} points at nothing; it is read as empty")
        return mapping(node)
