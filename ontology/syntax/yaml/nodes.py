"""What nodes are in either style: tags, anchors, aliases and merges, and the limits that hold them."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ontology.limits import NESTING
from ontology.syntax.yaml.error import YamlError, YamlLimitError
from ontology.syntax.yaml.schema import resolve

NAME = r"[^ \t\n,\[\]{}]"
PROPERTY = rf"(?:&{NAME}+|!<[^> \t\n]*>|!{NAME}*)"
MERGE = object()  # the key `<<`
COLLECTION_AS_KEY = "a list or mapping as a key, as in {{name}}, is not supported; put the text in quotes"

_PROPERTY = re.compile(PROPERTY + r"(?=[ \t\n,\]}])")
_ALIAS = re.compile(rf"\*({NAME}*)")
_CORE_TAGS = frozenset(
    form.format(name)
    for form in ("!!{}", "!<tag:yaml.org,2002:{}>")
    for name in ("int", "float", "bool", "null")
)

# Aliases share their value, but whoever walks the result pays for every copy. Written out in full they may
# add this many characters, plus this multiple of the document's length.
_ALIAS_CHARS = 1_000_000
_ALIAS_GROWTH = 20


class _Anchored(NamedTuple):
    value: Any
    spelling: str
    chars: int  # its length with every alias inside it written out
    height: int


class Opened(NamedTuple):
    """An anchor whose node is being read, with the reader's counters as they stood before it."""

    name: str
    pos: int
    expanded: int
    deepest: int


class NodeReader:
    """The cursor and the counters. Anchors last from one document read to the next."""

    def __init__(self, as_typed: bool) -> None:
        self.as_typed = as_typed
        self.text = ""
        self.pos = 0
        self.spelling = ""  # the latest scalar as typed, which is what it is called as a key
        self._anchors: dict[str, _Anchored] = {}
        self._depth = self._deepest = self._expanded = 0
        self._allowance = _ALIAS_CHARS

    def begin(self, text: str, pos: int) -> None:
        self.text, self.pos = text, pos
        self._depth = self._deepest = 0
        self._allowance = max(self._allowance, _ALIAS_CHARS + _ALIAS_GROWTH * len(text))

    def error(self, cause: str, pos: int | None = None) -> YamlError:
        return YamlError(cause, self.text, self.pos if pos is None else pos)

    def plain(self, spelling: str, tag: str) -> Any:
        self.spelling = spelling
        if tag and tag not in _CORE_TAGS:
            return spelling
        if not spelling:
            return None
        return spelling if self.as_typed else resolve(spelling)

    def string(self, spelling: str, tag: str) -> Any:
        self.spelling = spelling
        return self.plain(spelling, tag) if tag in _CORE_TAGS else spelling

    def descend(self) -> None:
        self._depth += 1
        if self._depth > self._deepest:
            self._reach(self._depth)

    def ascend(self) -> None:
        self._depth -= 1

    def _reach(self, depth: int) -> None:
        if depth > NESTING:
            raise YamlLimitError(f"nesting is deeper than the limit of {NESTING}", self.text, self.pos)
        self._deepest = max(self._deepest, depth)

    def node_property(self, tag: str, anchored: bool) -> tuple[str, Opened | None]:
        """Read one `!tag` or `&anchor` of a node, which may have one of each."""
        found = _PROPERTY.match(self.text, self.pos)
        sign = self.text[self.pos]
        if found is None or (anchored if sign == "&" else tag):
            raise self.error(f"{sign!r} starts no valid anchor or tag here; put the value in quotes")
        self.pos = found.end()
        if sign == "!":
            return found.group(), None
        opened = Opened(found.group()[1:], self.pos, self._expanded, self._deepest)
        self._anchors.pop(opened.name, None)
        self._deepest = self._depth
        return tag, opened

    def close_anchor(self, opened: Opened | None, value: Any) -> Any:
        if opened:
            chars = self.pos - opened.pos + self._expanded - opened.expanded
            anchored = _Anchored(value, self.spelling, chars, self._deepest - self._depth)
            self._anchors.setdefault(opened.name, anchored)
            self._deepest = max(self._deepest, opened.deepest)
        return value

    def alias(self) -> Any:
        found = _ALIAS.match(self.text, self.pos)
        assert found
        anchored = self._anchors.get(found.group(1))
        if anchored is None:
            raise self.error(
                "this alias names no finished anchor (none is recursive); put the value in quotes"
            )
        self._expanded += anchored.chars
        if self._expanded > self._allowance:
            cause = f"runaway alias expansion, beyond the limit of {self._allowance:,} characters"
            raise YamlLimitError(cause, self.text, self.pos)
        self._reach(self._depth + anchored.height)
        self.pos, self.spelling = found.end(), anchored.spelling
        return anchored.value

    def as_key(self, value: Any, start: int) -> Any:
        """The key that the node just read from `start` stands for: its text, or MERGE."""
        if isinstance(value, (list, dict)):
            raise self.error(COLLECTION_AS_KEY, start)
        return MERGE if self.spelling == "<<" and self.text[start] == "<" else self.spelling

    def put(self, mapping: dict[Any, Any], key: Any, value: Any, start: int) -> None:
        if key is MERGE:
            sources = value if isinstance(value, list) else [value]
            if not all(isinstance(source, dict) for source in sources):
                raise self.error("the merge key << takes a mapping or a list of mappings", start)
            mapping.setdefault(MERGE, []).extend(sources)
        elif key in mapping:
            self.put_again(mapping, key, value, start)
        else:
            mapping[key] = value

    def put_again(self, mapping: dict[Any, Any], key: str, value: Any, start: int) -> None:
        raise self.error(f"duplicate key {key[:60]!r}; remove one of the two", start)


def merged(mapping: dict[Any, Any]) -> dict[str, Any]:
    """A mapping's own keys win over merged ones, and an earlier merge over a later."""
    for source in mapping.pop(MERGE, ()):
        for key, value in source.items():
            mapping.setdefault(key, value)
    return mapping
