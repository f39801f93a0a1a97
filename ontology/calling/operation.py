"""The HTTP operation that a concept's frontmatter declares, and what is wrong with the declaration."""

from __future__ import annotations

import re
from typing import Any, Iterator, Mapping, NamedTuple

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "TRACE")
BODY_METHODS = ("POST", "PUT", "PATCH", "DELETE")
LOCATIONS = ("path", "query", "header", "cookie", "body")
STYLES = (
    "simple",
    "label",
    "matrix",
    "form",
    "spaceDelimited",
    "pipeDelimited",
    "tabDelimited",
    "deepObject",
)
HOLE = r"\{([^{}]+)\}"
TOKEN = r"[\w!#$%&'*+.^`|~-]+"  # RFC 9110 section 5.6.2, with re.ASCII

# What a hit spends on params. Descriptions shrink, then go, to stay within the first figure, which keeps
# five hits near 5,000 characters. Names matter more: optional ones go only beyond the second.
_HIT_CHARS = 400
_HIT_CHARS_MOST = 1200
_DESCRIPTION_CHARS = (120, 60, 30, 0)
_ENUM_CHARS = 120

_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "double": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}


class Param(NamedTuple):
    name: str  # the argument's name
    location: str
    sent_as: str  # its name in the request, which differs when two locations use one name
    required: bool = False
    type: str = ""  # a JSON type or `file`; anything else is not checked
    description: str = ""
    items: str = ""  # an array's element type
    enum: tuple[str, ...] = ()
    style: str = ""
    explode: bool | None = None
    nullable: bool = False
    whole: bool = False  # the value is the body, not one of its fields
    content_type: str = ""  # of a multipart field; JSON, for any other param that is sent as JSON text


class Operation(NamedTuple):
    method: str
    path: str
    params: tuple[Param, ...] = ()
    content_type: str = ""  # of the body; JSON when empty
    optional_body: bool = False  # the body may be left out altogether, even if it has required fields

    def describe(self) -> dict[str, Any]:
        """What a search hit carries, so that an agent can call the concept without reading it."""
        params: list[dict[str, Any]] = []
        for chars in _DESCRIPTION_CHARS:
            params = [_describe(param, chars) for param in self.params]
            if sum(map(_size, params)) <= _HIT_CHARS:
                break
        shown = _fitting(params)
        hit = {"method": self.method, "path": self.path, "params": shown}
        if len(shown) < len(params):
            hit["more_params"] = f"{len(params) - len(shown)} more, all optional: read the concept"
        return hit


def operation_of(values: Mapping[str, Any]) -> Operation | None:
    """None unless the frontmatter has an HTTP `method` and a `path`. Senseless params are left out."""
    method, path = _text(values.get("method")).upper(), _text(values.get("path"))
    if method not in METHODS or not path:
        return None
    holes = re.findall(HOLE, path)
    read = (_param(entry, method, holes) for entry in _entries(values.get("params")))
    params = [param for param in read if param.name and param.location in LOCATIONS]
    if sum(param.location == "body" for param in params) > 1:
        params = [param._replace(whole=False) if param.name == "body" else param for param in params]
    filled = {param.sent_as for param in params if param.location == "path"}
    implied = [
        Param(hole, "path", hole, required=True) for hole in dict.fromkeys(holes) if hole not in filled
    ]
    optional_body = bool(_switch(values.get("optional_body")))
    return Operation(method, path, (*implied, *params), _text(values.get("content_type")), optional_body)


def faults(values: Mapping[str, Any]) -> list[str]:
    """What an author should mend. Plain documents use `method` and `path` too, and those have none."""
    operation = operation_of(values)
    if operation is None:
        if values.get("params") and values.get("method") and values.get("path"):
            return [f"`method` must be one of {', '.join(METHODS)} and `path` a string, to be callable"]
        return []
    found = [path_fault(operation.path)]
    if not isinstance(values.get("params") or [], (list, dict)):
        found.append("`params` must be a list of {name, in, required, type, description}")
    holes = re.findall(HOLE, operation.path)
    seen = set()
    for number, entry in enumerate(_entries(values.get("params")), 1):
        param = _param(entry, operation.method, holes)
        found.extend(_param_faults(param, entry, holes) if param.name else [f"param {number} needs a `name`"])
        if (param.location, param.sent_as) in seen and param.name:
            found.append(f"param `{param.name}` is declared twice; remove one")
        seen.add((param.location, param.sent_as))
    for hole in dict.fromkeys(holes):
        if ("path", hole) not in seen:
            found.append(f"`path` has {{{hole}}} but no param for it; add {{name: {hole}, in: path}}")
    whole = any(_switch(entry.get("whole")) for entry in _entries(values.get("params")))
    if whole and sum(param.location == "body" for param in operation.params) > 1:
        found.append("a param with `whole: true` is the entire body; remove the other body params")
    return [fault for fault in found if fault]


def path_fault(path: str) -> str:
    """Why no request may be made to this path; empty if one may."""
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*://|//", path):
        return "`path` must be relative to the base URL, such as /orders/{id}, and not a URL"
    if re.search(r"[\x00-\x1f\x7f\\#]", path):
        return "`path` must not hold a control character, a backslash or `#`"
    if climbs(path.partition("?")[0]):
        return "`path` must not have a `.` or `..` segment"
    if re.search(r"[{}]", re.sub(HOLE, "", path)):
        return "`path` has a brace that is not part of a {name} hole"
    return ""


def climbs(path: str) -> bool:
    """Whether some server would see a dot segment: many decode first, even twice, or drop a `;suffix`."""
    separator = r"[/\\]|%(?:25)*(?:2f|5c)"
    segment = r"(?:\.|%(?:25)*2e){1,2}(?:$|[/\\;]|%(?:25)*(?:2f|5c|3b|00))"
    return bool(re.search(rf"(?i)(?:^|{separator}){segment}", path))


def _entries(params: Any) -> list[Mapping[str, Any]]:
    """Besides the documented list of mappings, people write bare names, or one mapping keyed by name."""
    if isinstance(params, dict):
        if isinstance(params.get("name"), str) and ("in" in params or "location" in params):
            return [params]
        return [{**(v if isinstance(v, dict) else {"type": v}), "name": k} for k, v in params.items()]
    if isinstance(params, list):
        return [entry if isinstance(entry, dict) else {"name": entry} for entry in params]
    return []


def _param(entry: Mapping[str, Any], method: str, holes: list[str]) -> Param:
    name = _text(entry.get("name"))
    sent_as = _text(entry.get("sent_as")) or name
    usual = "path" if sent_as in holes else "body" if method in BODY_METHODS else "query"
    location = _text(entry.get("in") or entry.get("location")).lower() or usual
    enum, kind = entry.get("enum"), _type(entry.get("type") or entry.get("schema_type"))
    whole = _switch(entry.get("whole"))
    if whole is None:  # Swagger 2.0's way to say it
        whole = sent_as == "body" and kind in ("object", "array")
    return Param(
        name=name,
        location=location,
        sent_as=sent_as,
        required=(location == "path" and sent_as in holes) or bool(_switch(entry.get("required"))),
        type=kind,
        description=" ".join(_text(entry.get("description")).split()),
        items=_type(entry.get("items")),
        enum=tuple(filter(None, map(_text, enum))) if isinstance(enum, list) else (),
        style=_text(entry.get("style")),
        explode=_switch(entry.get("explode")),
        nullable=bool(_switch(entry.get("nullable"))),
        whole=location == "body" and whole,
        content_type=_text(entry.get("content_type")),
    )


def _param_faults(param: Param, entry: Mapping[str, Any], holes: list[str]) -> Iterator[str]:
    label = f"param `{param.name}`"
    if param.location not in LOCATIONS:
        yield f"{label}: `in` must be one of {', '.join(LOCATIONS)}"
    if param.location == "path" and param.sent_as not in holes:
        yield f"{label} is `in: path`, but `path` has no {{{param.sent_as}}}; add the hole or move the param"
    if param.location in ("header", "cookie") and not re.fullmatch(TOKEN, param.sent_as, re.ASCII):
        yield f"{label} is not a valid {param.location} name; rename it"
    if param.style and param.style not in STYLES:
        yield f"{label}: `style` must be one of {', '.join(STYLES)}"
    for key in ("required", "explode", "nullable", "whole"):
        if entry.get(key) is not None and _switch(entry[key]) is None:
            yield f"{label}: `{key}` must be true or false"


def _describe(param: Param, description_chars: int) -> dict[str, Any]:
    shown: dict[str, Any] = {"name": param.name, "in": param.location}
    if param.required:
        shown["required"] = True
    if param.type:
        shown["type"] = param.type
    if param.items:
        shown["items"] = param.items
    if param.whole:
        shown["whole"] = True
    if param.enum and sum(len(value) + 3 for value in param.enum) <= _ENUM_CHARS:
        shown["enum"] = list(param.enum)
    if param.description and description_chars:
        text = param.description
        clipped = text[:description_chars].rsplit(" ", 1)[0] + "…"
        shown["description"] = text if len(text) <= description_chars else clipped
    return shown


def _size(param: dict[str, Any]) -> int:
    """About its length as compact JSON, which has two spaces fewer for each key than a repr."""
    return len(repr(param)) - 2 * len(param)


def _fitting(params: list[dict[str, Any]]) -> list[dict[str, Any]]:
    room = _HIT_CHARS_MOST - sum(_size(param) for param in params if "required" in param)
    kept = []
    for param in params:
        room -= 0 if "required" in param else _size(param)
        if "required" in param or room >= 0:
            kept.append(param)
    return kept


def _text(value: Any) -> str:
    return str(value).strip() if isinstance(value, (str, int, float)) else ""


def _switch(value: Any) -> bool | None:
    text = _text(value).lower()
    return (
        True if text in ("true", "yes", "on", "1") else False if text in ("false", "no", "off", "0") else None
    )


def _type(value: Any) -> str:
    text = _text(value.get("type") if isinstance(value, dict) else value).lower()
    return _TYPES.get(text, text)
