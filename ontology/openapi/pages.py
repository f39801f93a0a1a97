"""Writes an endpoint as a concept: frontmatter that makes it callable, and a brief account of its shapes."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator

from ontology.calling import media
from ontology.calling.operation import Param, path_fault
from ontology.openapi import prose
from ontology.openapi.endpoints import Endpoint
from ontology.openapi.schemas import Shape, Shapes

_PARAM_SUMMARY_CHARS = 100  # in the frontmatter, from which a search hit is made
_PARAM_CHARS = 500
_FIELD_CHARS = 120
_MOST_ENUM_VALUES = 20
# An agent must write a request's nested fields, but only read a response's, so those get less room.
_REQUEST_DEPTH, _REQUEST_ROWS = 3, 80
_RESPONSE_FIELDS = 40
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)$)[a-z_/][\w ./+()'-]*(?<! )", re.IGNORECASE)


def page(endpoint: Endpoint, title: str, description: str, tags: list[str], shapes: Shapes) -> str:
    operation = endpoint.operation
    route = prose.code(f"{operation.method} {operation.path}")
    blocks = [
        "\n".join(["---", *_frontmatter(endpoint, title, description, tags), "---"]),
        f"# {title}",
        f"**Deprecated.** {route}" if endpoint.deprecated else route,
        prose.block(endpoint.description or endpoint.summary) or description,
        *_inputs(endpoint, shapes),
        *_replies(endpoint, shapes),
    ]
    return "\n\n".join(blocks) + "\n"


def _frontmatter(endpoint: Endpoint, title: str, description: str, tags: list[str]) -> Iterator[str]:
    operation = endpoint.operation
    fields = {
        "type": "API Endpoint",
        "title": title,
        "description": description,
        "resource": endpoint.docs_url if re.match(r"https?://", endpoint.docs_url) else "",
        "tags": tags,
        "status": "deprecated" if endpoint.deprecated else "",
        "generated": {"by": "process:fingerpost-openapi"},
        "operation_id": endpoint.operation_id,
    }
    callable_fields = {
        "method": operation.method,
        "path": operation.path,
        "content_type": "" if operation.content_type == media.JSON else operation.content_type,
        "optional_body": operation.optional_body,
    }
    safe = not path_fault(operation.path)
    for key, value in {**fields, **(callable_fields if safe else {})}.items():
        if value:
            yield f"{key}: {_yaml(value)}"
    if safe:
        yield "params:" if operation.params else "params: []"
        yield from (f"  - {_yaml(_entry(*each))}" for each in zip(operation.params, endpoint.shapes))


def _entry(param: Param, shape: Shape) -> dict[str, Any]:
    entry = {
        "name": param.name,
        "in": param.location,
        "sent_as": param.sent_as if param.sent_as != param.name else None,
        "required": param.required or None,
        "type": param.type,
        "items": param.items,
        "enum": list(param.enum) if 0 < len(param.enum) <= _MOST_ENUM_VALUES else None,
        "nullable": param.nullable or None,
        "whole": param.whole if param.whole or param.sent_as == param.location == "body" else None,
        "style": param.style,
        "explode": param.explode,
        "content_type": param.content_type,
        "description": prose.sentence(shape.description, _PARAM_SUMMARY_CHARS),
    }
    return {key: value for key, value in entry.items() if value not in (None, "")}


def _yaml(value: Any) -> str:
    """Flow style, quoted wherever any version of YAML could read it as something else."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    return (
        value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)
    )


def _inputs(endpoint: Endpoint, shapes: Shapes) -> Iterator[str]:
    operation = endpoint.operation
    plain: list[str] = []
    body: list[str] = []
    room = _REQUEST_ROWS
    for param, shape in zip(operation.params, endpoint.shapes):
        notes = [] if param.location == "body" else [f"in {param.location}"]
        notes += ["required"] * param.required + ["the whole body"] * param.whole
        notes += [f"sent as {prose.code(param.sent_as)}"] * (param.sent_as != param.name)
        nested = _nested(shape, shapes, room)
        room = max(0, room - len(nested))
        rows = body if param.location == "body" else plain
        rows += [_row(param.name, shape, shapes, notes, _PARAM_CHARS), *nested]
    if plain:
        yield from ("## Parameters", "\n".join(plain))
    if body:
        remarks = [f"Sent as {prose.code(operation.content_type)}."]
        remarks += ["It may be left out altogether."] * operation.optional_body
        remarks += ["It has several forms; give the fields of one."] * endpoint.one_of
        if any("file" in (param.type, param.items) for param in operation.params):
            remarks.append("Give a file as text, or as an object with `base64` and `filename`.")
        yield from ("## Request body", " ".join(remarks), "\n".join(body))


def _nested(shape: Shape, shapes: Shapes, room: int) -> list[str]:
    """As many levels of a value's fields as fit in `room` rows."""
    rows: list[str] = []
    for depth in range(1, _REQUEST_DEPTH + 1):
        deeper = [row for _, row in zip(range(room + 1), _fields(shape, shapes, depth, ()))]
        if len(deeper) > room:
            return rows or [*deeper[:room], "  - …"]
        rows = deeper
    return rows


def _fields(shape: Shape, shapes: Shapes, depth: int, above: tuple[Any, ...]) -> Iterator[str]:
    holder = shapes.of(shape.items) if shape.items else shape
    if len(above) >= depth or any(holder.properties is each for each in above):
        return
    for name, schema in holder.properties:
        field = shapes.of(schema)
        if "readOnly" not in field.flags:
            notes = ["required"] * (name in holder.required)
            yield "  " * (len(above) + 1) + _row(name, field, shapes, notes, _FIELD_CHARS)
            yield from _fields(field, shapes, depth, (*above, holder.properties))


def _row(name: str, shape: Shape, shapes: Shapes, notes: list[str], chars: int) -> str:
    facts = [f"{key} {prose.inline(value, _FIELD_CHARS)}" for key, value in shape.facts]
    notes = [_kind(shape, shapes), *notes, *facts, *sorted(shape.flags & {"deprecated"})]
    values = shape.enum or shapes.of(shape.items).enum
    choices = ", ".join(
        [*map(prose.code, values[:_MOST_ENUM_VALUES]), *["…"] * (len(values) > _MOST_ENUM_VALUES)]
    )
    text = " ".join(filter(None, [prose.inline(shape.description, chars), choices and f"One of {choices}."]))
    return f"- {prose.code(name)} ({', '.join(notes)})" + (f": {text}" if text else "")


def _kind(shape: Shape, shapes: Shapes) -> str:
    def named(each: Shape) -> str:
        if "binary" in each.flags:
            return "file"
        return prose.label(each.name) if each.properties and each.name else " or ".join(sorted(each.types))

    if shape.type == "array" and named(shapes.of(shape.items)):
        return f"array of {named(shapes.of(shape.items))}"
    return named(shape) or "any"


def _replies(endpoint: Endpoint, shapes: Shapes) -> Iterator[str]:
    rows = []
    for reply in endpoint.replies:
        row = f"- {prose.code(reply.status)} {prose.sentence(reply.description, _FIELD_CHARS)}".rstrip(" .")
        if reply.status.startswith("2") or len(endpoint.replies) == 1:
            other = reply.content_type and not media.is_json(reply.content_type)
            row += f" ({prose.code(reply.content_type)})" if other else ""
            row += f". Returns {_outline(reply.shape, shapes)}" if reply.shape.types else ""
        rows.append(row)
    if rows:
        yield from ("## Responses", "\n".join(rows))


def _outline(shape: Shape, shapes: Shapes) -> str:
    holder = shapes.of(shape.items) if shape.items else shape
    fields = [(name, shapes.of(schema)) for name, schema in holder.properties[:_RESPONSE_FIELDS]]
    shown = [
        prose.code(name) + (f" ({_kind(field, shapes)})" if field.type != "string" else "")
        for name, field in fields
        if "writeOnly" not in field.flags
    ]
    shown += ["…"] * (len(holder.properties) > _RESPONSE_FIELDS)
    return _kind(shape, shapes) + (f": {', '.join(shown)}" if shown else "")
