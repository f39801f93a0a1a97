"""Check a tool's arguments, which no client does for us. What is unambiguous is forgiven; the rest is explained."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, Iterable

from ontology import limits
from ontology.errors import Failure, UsageError
from ontology.retrieval.search import Question
from ontology.shapes import Json


class WrongArgument(Failure):
    """The tool adds an example of how to call it."""


def text(arguments: Json, name: str, required: bool = False) -> str:
    value = arguments.get(name)
    if value is not None and not isinstance(value, str):
        raise WrongArgument(f"{name} must be a string.")
    if required and not (value or "").strip():
        raise WrongArgument(f"{name} is required.")
    return (value or "").encode(errors="replace").decode()


def structure(arguments: Json, name: str, kind: type) -> Any:
    """An object or an array, which models often send as JSON in a string."""
    value = arguments.get(name)
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value or "null")
    if value is not None and not isinstance(value, kind):
        raise WrongArgument(f"{name} must be {'an object' if kind is dict else 'an array'}.")
    return kind() if value is None else value


def question(arguments: Json, default_top_k: int) -> Question:
    tags = arguments.get("tags")
    if isinstance(tags, str) and not tags.startswith("["):
        tags = [tag.strip() for tag in tags.split(",") if tag.strip()]
    else:
        tags = structure(arguments, "tags", list)
    given = structure(arguments, "where", dict)
    where = {key: _values(value, f"where.{key[:50]}") for key, value in given.items()}
    return Question(
        text(arguments, "query", required=True),
        _top_k(arguments.get("top_k"), default_top_k),
        text(arguments, "area"),
        text(arguments, "type"),
        _values(tags, "tags"),
        {key: values for key, values in where.items() if values},
    )


def path(arguments: Json, required: bool = False) -> str:
    """Our own words call it an address, so models do too."""
    return text(
        arguments, "address" if arguments.get("address") and not arguments.get("path") else "path", required
    )


def pairs(items: Iterable[str]) -> dict[str, list[str]]:
    """`where` from any number of `KEY=VALUE`."""
    where: dict[str, list[str]] = {}
    for key, equals, value in (each.partition("=") for each in items):
        if not equals:
            raise UsageError(f"where takes KEY=VALUE, not {key[:100]!r}")
        where.setdefault(key, []).append(value)
    return where


def _top_k(value: Any, default: int) -> int:
    if value is None:
        return default
    if (isinstance(value, str) and value.isdecimal() and len(value) < 10) or (
        type(value) is float and value.is_integer()
    ):
        value = int(value)
    if type(value) is not int or value < 1:
        raise WrongArgument(f"top_k must be a whole number from 1 to {limits.TOP_K}.")
    return min(value, limits.TOP_K)


def _values(value: Any, name: str) -> list[str]:
    values = [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
    if not all(isinstance(each, (str, int, float)) for each in values):
        raise WrongArgument(f"{name} must hold strings, numbers or booleans.")
    return [each if isinstance(each, str) else json.dumps(each) for each in values]
