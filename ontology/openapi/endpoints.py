"""Reads a spec's operations into one form, whether they were written as Swagger 2.0 or OpenAPI 3."""

from __future__ import annotations

import re
from typing import Any, Iterator, NamedTuple

from ontology.calling import media
from ontology.calling.operation import HOLE, METHODS, STYLES, TOKEN, Operation, Param, path_fault
from ontology.calling.request import is_settable
from ontology.openapi.schemas import Shape, Shapes
from ontology.openapi.spec import Spec, line, mapping, sequence, string

_COLLECTION_FORMATS = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_IGNORED_HEADERS = ("accept", "content-type", "authorization")  # as OpenAPI 3's Parameter Object says


class Input(NamedTuple):
    param: Param
    shape: Shape


class Reply(NamedTuple):
    status: str
    description: str
    content_type: str
    shape: Shape


class Endpoint(NamedTuple):
    operation: Operation
    shapes: tuple[Shape, ...]  # one for each of the operation's params
    replies: tuple[Reply, ...]
    operation_id: str
    summary: str
    description: str
    tags: tuple[str, ...]
    deprecated: bool
    docs_url: str
    one_of: bool  # the body's fields come from several alternative forms


def endpoints_of(spec: Spec, shapes: Shapes) -> list[Endpoint]:
    found = []
    for path, node in mapping(spec.root.get("paths")).items():
        item = {} if path.startswith("x-") else spec.resolve(node)
        for key, operation in item.items():
            if key.upper() in METHODS and isinstance(operation, dict):
                found.append(_Reader(spec, shapes, item, spec.resolve(operation)).endpoint(key.upper(), path))
    return found


class _Reader:
    """Reads one operation, with what it inherits from its path and from the spec."""

    def __init__(self, spec: Spec, shapes: Shapes, item: dict[str, Any], operation: dict[str, Any]) -> None:
        self._spec, self._shapes, self._item, self._operation = spec, shapes, item, operation
        listed = map(
            spec.resolve, [*sequence(item.get("parameters")), *sequence(operation.get("parameters"))]
        )
        named = {(line(each.get("in")), line(each.get("name"))): each for each in listed}
        self._parameters = {key: each for key, each in named.items() if key[1] or key[0] == "body"}

    def endpoint(self, method: str, written_path: str) -> Endpoint:
        node = self._operation
        path = "/" + line(written_path).partition("#")[0].lstrip("/")  # a fragment only tells twins apart
        if path_fault(path):
            self._spec.report(f"{method} {path} is not callable: its {path_fault(path)}")
        content_type, body, required = self._swagger_body() if self._spec.swagger else self._body()
        inputs = _renamed([*self._path_inputs(path), *self._other_inputs(), *body])
        optional = not required and any(each.param.required for each in body)
        return Endpoint(
            operation=Operation(method, path, tuple(each.param for each in inputs), content_type, optional),
            shapes=tuple(each.shape for each in inputs),
            replies=tuple(self._replies()),
            operation_id=line(node.get("operationId")),
            summary=line(node.get("summary")),
            description=string(node.get("description") or self._item.get("description")),
            tags=tuple(dict.fromkeys(filter(None, map(line, sequence(node.get("tags")))))),
            deprecated=node.get("deprecated") is True,
            docs_url=line(mapping(node.get("externalDocs")).get("url")),
            one_of="union" in self._body_shape().flags and len(body) > 1,
        )

    def _path_inputs(self, path: str) -> Iterator[Input]:
        """The holes decide: a hole without a parameter gets one, and a parameter without a hole goes."""
        for hole in dict.fromkeys(re.findall(HOLE, path)):
            yield self._input("path", hole, {**self._parameters.get(("path", hole), {}), "required": True})

    def _other_inputs(self) -> Iterator[Input]:
        for (location, name), node in self._parameters.items():
            header = location == "header" and is_settable(name) and name.lower() not in _IGNORED_HEADERS
            cookie = location == "cookie" and re.fullmatch(TOKEN, name, re.ASCII)
            if header or cookie or location == "query":
                yield self._input(location, name, node)

    def _input(self, location: str, name: str, node: dict[str, Any]) -> Input:
        content_type, content = _preferred(mapping(node.get("content")))
        shape = self._shapes.of(content.get("schema") or node.get("schema") or node)
        if node.get("deprecated") is True:
            shape = shape._replace(flags=shape.flags | {"deprecated"})
        shape = shape._replace(description=string(node.get("description")) or shape.description)
        param = self._param(location, name, shape, files=location == "body")
        if self._spec.swagger and shape.type == "array" and node.get("collectionFormat") != "multi":
            usual = "form" if location in ("query", "body") else ""
            node = {**node, "style": _COLLECTION_FORMATS.get(line(node.get("collectionFormat")), usual)}
            node["explode"] = False if node["style"] else None
        param = param._replace(required=node.get("required") is True, content_type=content_type)
        return Input(_styled(param, node), shape)

    def _param(self, location: str, name: str, shape: Shape, files: bool) -> Param:
        def kind(each: Shape) -> str:
            return "file" if files and "binary" in each.flags else "" if each.type == "file" else each.type

        items = kind(self._shapes.of(shape.items)) if shape.type == "array" else ""
        return Param(name, location, name, type=kind(shape), items=items, enum=shape.enum)

    def _body_node(self) -> dict[str, Any]:
        swagger = [node for (location, _), node in self._parameters.items() if location == "body"]
        return swagger[-1] if swagger else self._spec.resolve(self._operation.get("requestBody"))

    def _body_shape(self) -> Shape:
        node = self._body_node()
        return self._shapes.of(
            node.get("schema") or _preferred(mapping(node.get("content")))[1].get("schema")
        )

    def _body(self) -> tuple[str, list[Input], bool]:
        """The content type, the inputs, and whether a body is required."""
        node = self._body_node()
        content_type, content = _preferred(mapping(node.get("content")))
        return self._fields(node, content_type, mapping(content.get("encoding")))

    def _swagger_body(self) -> tuple[str, list[Input], bool]:
        consumes = self._media_types("consumes")
        form = [
            self._input("body", name, node)
            for (at, name), node in self._parameters.items()
            if at == "formData"
        ]
        if not form:
            return self._fields(self._body_node(), _preferred(consumes)[0], {})
        only_multipart = media.MULTIPART in consumes and media.FORM not in consumes
        files = any("file" in (each.param.type, each.param.items) for each in form)
        return media.MULTIPART if files or only_multipart else media.FORM, form, True

    def _media_types(self, key: str) -> dict[str, Any]:
        return {line(each): {} for each in sequence(self._operation.get(key, self._spec.root.get(key)))}

    def _fields(
        self, node: dict[str, Any], content_type: str, encodings: dict[str, Any]
    ) -> tuple[str, list[Input], bool]:
        if not node:
            return "", [], False
        shape, required = self._body_shape(), node.get("required") is True
        if not content_type or "*" in content_type:
            content_type = media.BYTES if "binary" in shape.flags else media.JSON
        family = media.essence(content_type)
        structured = media.is_json(family) or family in (media.FORM, media.MULTIPART)
        fields = list(self._properties(shape, family, encodings)) if structured else []
        if not fields or shape.types - {"object"}:
            param = self._param("body", "body", shape, files=not structured)
            if not structured:
                text = family.startswith("text/") or family.endswith("xml")
                param = Param("body", "body", "body", type="string" if text else "file")
            shape = shape._replace(description=string(node.get("description")) or shape.description)
            return content_type, [Input(param._replace(required=required, whole=True), shape)], True
        return content_type, fields, required

    def _properties(self, body: Shape, family: str, encodings: dict[str, Any]) -> Iterator[Input]:
        for key, schema in body.properties:
            name, shape, encoding = line(key), self._shapes.of(schema), mapping(encodings.get(key))
            if not name or "readOnly" in shape.flags:
                continue
            param = self._param("body", name, shape, files=family == media.MULTIPART)
            required = name in body.required
            part_type = line(encoding.get("contentType")).partition(",")[0]
            if family == media.FORM and "object" in (shape.type, param.items) and "style" not in encoding:
                part_type = part_type or ("" if "explode" in encoding or param.items else media.JSON)
            param = param._replace(
                required=required,
                nullable=required and shape.nullable,
                content_type="" if "*" in part_type else part_type,
            )
            yield Input(_styled(param, encoding), shape)

    def _replies(self) -> Iterator[Reply]:
        for status, listed in mapping(self._operation.get("responses")).items():
            if status.startswith("x-"):
                continue
            node = self._spec.resolve(listed)
            content_type, content = _preferred(mapping(node.get("content")))
            if "schema" in node:
                content_type, content = _preferred(self._media_types("produces"))[0], node
            shape = self._shapes.of(content.get("schema"))
            yield Reply(line(status), string(node.get("description")), content_type, shape)


def _preferred(content: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Of the media types on offer, the one that an agent writes most easily."""

    def rank(content_type: str) -> int:
        family = media.essence(content_type)
        order = (family == media.JSON, media.is_json(family), family == media.FORM, family == media.MULTIPART)
        return (*order, True).index(True)

    best = min(content, key=rank, default="")
    return line(best), mapping(content.get(best))


def _styled(param: Param, node: dict[str, Any]) -> Param:
    style, explode = line(node.get("style")), node.get("explode")
    if param.type not in ("array", "object", "") and style not in ("label", "matrix"):
        return param
    return param._replace(
        style=style if style in STYLES else "", explode=explode if isinstance(explode, bool) else None
    )


def _renamed(inputs: list[Input]) -> list[Input]:
    """Arguments share one namespace, so a name that two locations use is prefixed the second time."""
    taken = {each.param.name for each in inputs}
    used: set[str] = set()
    distinct = []
    for param, shape in {(each.param.location, each.param.name): each for each in inputs}.values():
        name = param.name
        while name in used or (name != param.name and name in taken):
            name = f"{param.location}_{name}"
        used.add(name)
        distinct.append(Input(param._replace(name=name), shape))
    return distinct
