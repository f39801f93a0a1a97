"""Check a tool's arguments, which no client does for us. What is unambiguous is forgiven; the rest is explained."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from ontology import limits
from ontology.areas import Json
from ontology.errors import Failure
from ontology.search import Question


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
    return Question(
        text(arguments, "query", required=True),
        _top_k(arguments.get("top_k"), default_top_k),
        text(arguments, "area"),
        text(arguments, "type"),
        _values(tags, "tags"),
        {
            key: _values(value, f"where.{key[:50]}")
            for key, value in structure(arguments, "where", dict).items()
        },
    )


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
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, (str, int, float)) for each in values):
        raise WrongArgument(f"{name} must hold strings, numbers or booleans.")
    return [each if isinstance(each, str) else json.dumps(each) for each in values]
