"""Reduces a JSON Schema, with its references and compositions, to the one shape that a caller needs."""

from __future__ import annotations

from typing import Any, NamedTuple

from ontology import limits
from ontology.openapi.spec import Spec, line, mapping, sequence, string

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "file", "null")
_FACTS = ("format", "default", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


class Shape(NamedTuple):
    """`properties` and `items` are still schemas, so a recursive type unfolds only as far as it is read."""

    types: frozenset[str] = frozenset()  # without null; none means any
    name: str = ""
    description: str = ""
    nullable: bool = False
    enum: tuple[str, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    flags: frozenset[str] = frozenset()  # of readOnly, writeOnly, deprecated, binary and union
    properties: tuple[tuple[str, Any], ...] = ()
    required: frozenset[str] = frozenset()
    items: Any = None

    @property
    def type(self) -> str:
        """The one type that covers every value, if there is one."""
        types = self.types - {"integer"} if "number" in self.types else self.types
        return next(iter(types)) if len(types) == 1 else ""


class Shapes:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        # Keyed by identity. The schema is kept too, so that its id is never reused.
        self._known: dict[int, tuple[Any, Shape]] = {}

    def of(self, schema: Any, depth: int = 0) -> Shape:
        if not isinstance(schema, dict) or depth > limits.NESTING:
            return Shape()
        if id(schema) not in self._known:
            self._known[id(schema)] = (schema, Shape())  # what a cycle back to here sees
            self._known[id(schema)] = (schema, self._composed(schema, depth + 1))
        return self._known[id(schema)][1]

    def _composed(self, schema: dict[str, Any], depth: int) -> Shape:
        shape = _own(schema)
        reference = schema.get("$ref")
        if isinstance(reference, str):
            target = self.of(self._spec.target(reference), depth)
            shape = _both(shape, target) if len(schema) > 1 else target
            shape = shape._replace(name=line(reference.rpartition("/")[2]))
        for part in sequence(schema.get("allOf")):
            shape = _both(shape, self.of(part, depth))
        for key in ("oneOf", "anyOf"):
            if sequence(schema.get(key)):
                shape = _both(shape, _either([self.of(part, depth) for part in schema[key]]))
        return shape


def _own(schema: dict[str, Any]) -> Shape:
    declared = {each for each in sequence(schema.get("type")) or [schema.get("type")] if each in _TYPES}
    if not declared:
        declared = {"object"} if "properties" in schema else {"array"} if "items" in schema else set()
    values = [schema["const"]] if "const" in schema else sequence(schema.get("enum"))
    flags = {flag for flag in ("readOnly", "writeOnly", "deprecated") if schema.get(flag) is True}
    raw = "contentMediaType" in schema and "contentEncoding" not in schema
    if raw or "file" in declared or "binary" in (schema.get("format"), schema.get("contentEncoding")):
        flags.add("binary")
    return Shape(
        types=frozenset(declared - {"null"}),
        description=string(schema.get("description")),
        nullable="null" in declared or True in (schema.get("nullable"), schema.get("x-nullable")),
        enum=tuple(filter(None, map(line, values))),
        facts=tuple((key, line(schema[key])) for key in _FACTS if key in schema and line(schema[key])),
        flags=frozenset(flags),
        properties=tuple(mapping(schema.get("properties")).items()),
        required=frozenset(map(line, sequence(schema.get("required")))),
        items=schema.get("items"),
    )


def _both(first: Shape, second: Shape) -> Shape:
    """A value that satisfies the two; where they disagree, the first is believed."""
    return Shape(
        types=(first.types & second.types) or first.types or second.types,
        name=first.name or second.name,
        description=first.description or second.description,
        nullable=first.nullable or second.nullable,
        enum=first.enum or second.enum,
        facts=tuple({**dict(second.facts), **dict(first.facts)}.items()),
        flags=first.flags | second.flags,
        properties=_joined([first, second], "allOf"),
        required=first.required | second.required,
        items=second.items if first.items is None else first.items,
    )


def _either(shapes: list[Shape]) -> Shape:
    """A shape loose enough for every alternative: all their fields, required only where all require it."""
    nullable = any(shape.nullable for shape in shapes)
    real = [shape for shape in shapes if shape.types or not shape.nullable]
    if len(real) <= 1:
        return (real[0] if real else Shape())._replace(nullable=nullable)
    items = [shape.items for shape in real if shape.items is not None]
    values = [value for shape in real for value in shape.enum]
    typed = all(shape.types for shape in real)
    return Shape(
        types=frozenset(each for shape in real for each in shape.types if typed),
        nullable=nullable,
        enum=tuple(dict.fromkeys(values)) if all(shape.enum for shape in real) else (),
        flags=frozenset.intersection(*(shape.flags for shape in real)) | {"union"},
        properties=_joined(real, "anyOf"),
        required=frozenset.intersection(*(shape.required for shape in real)),
        items={"anyOf": items} if items else None,
    )


def _joined(shapes: list[Shape], keyword: str) -> tuple[tuple[str, Any], ...]:
    versions: dict[str, dict[int, Any]] = {}
    for shape in shapes:
        for name, schema in shape.properties:
            versions.setdefault(name, {})[id(schema)] = schema
    lists = ((name, list(each.values())) for name, each in versions.items())
    return tuple((name, each[0] if len(each) == 1 else {keyword: each}) for name, each in lists)
