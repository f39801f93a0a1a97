"""Matches a call's arguments to the declared params, and names each one that is missing or mistyped."""

from __future__ import annotations

import json
import re
from typing import Any, Callable, Mapping

from ontology import limits
from ontology.calling import media
from ontology.calling.operation import BODY_METHODS, Operation, Param
from ontology.errors import Failure

_KINDS: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "file": (str, dict),
}
# Outside a JSON body every value travels as text, so "7" is as good as 7.
_SPELLINGS = {
    "integer": r"-?[0-9]+",
    "number": r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?",
    "boolean": "true|false",
}


def bind(
    operation: Operation, arguments: Mapping[str, Any], supplied: Callable[[Param], bool]
) -> list[tuple[Param, Any]]:
    """Each param to send, with its value. `supplied` says which ones the settings already fill."""
    for name, value in arguments.items():
        _check_sendable(name, value)
    declared = {param.name for param in operation.params}
    rest = "body" if operation.method in BODY_METHODS else "query"
    params = [*operation.params, *(Param(name, rest, name) for name in arguments if name not in declared)]
    bodiless = operation.optional_body and not any(
        p.location == "body" and p.name in arguments for p in params
    )
    bound, problems = [], []
    for param in params:
        if supplied(param) or (bodiless and param.location == "body"):
            continue
        as_json = param.location == "body" and media.is_json(operation.content_type or media.JSON)
        value = arguments.get(param.name)
        if value is not None:
            problems.append(_mismatch(param, value, as_json))
            bound.append((param, _whole_number(value) if param.type == "integer" else value))
        elif as_json and param.name in arguments and (param.nullable or not param.required):
            bound.append((param, None))
        elif param.required:
            kind = f"{param.type}, " if param.type else ""
            problems.append(f"Missing required argument `{param.name}` ({kind}in {param.location})")
    if any(problems):
        raise Failure(". ".join(dict.fromkeys(filter(None, problems))) + ".")
    return bound


def _check_sendable(name: str, value: Any) -> None:
    level = [value]
    for _ in range(limits.NESTING):
        nested = (each for each in level if isinstance(each, (list, dict)))
        level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
        if not level:
            break
    else:
        raise Failure(f"Argument {name!r} is nested more than {limits.NESTING} deep.")
    try:
        json.dumps({name: value}, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, TypeError):
        raise Failure(f"Argument {name!r} holds NaN, an infinity or invalid Unicode.") from None


def _mismatch(param: Param, value: Any, as_json: bool) -> str:
    if param.type == "array" and not as_json and not isinstance(value, list):
        value = [value]
    if not _fits(param.type, value, as_json):
        return f"Argument `{param.name}` must be of type {param.type}, not {_kind(value)}"
    for item in value if param.type == "array" else ():
        if item is not None and not _fits(param.items, item, as_json):
            return f"Each item of argument `{param.name}` must be of type {param.items}, not {_kind(item)}"
    return ""


def _fits(kind: str, value: Any, as_json: bool) -> bool:
    if kind not in _KINDS or type(_whole_number(value)) in _KINDS[kind]:
        return True
    if as_json:
        return False
    if isinstance(value, str):
        return kind in _SPELLINGS and bool(re.fullmatch(_SPELLINGS[kind], value))
    return kind == "string" and not isinstance(value, (list, dict))


def _whole_number(value: Any) -> Any:
    """JSON does not tell 3.0 from 3."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _kind(value: Any) -> str:
    return next((kind for kind, types in _KINDS.items() if type(value) in types), "null")
