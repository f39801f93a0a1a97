"""Flow style: `[a, b]`, `{a: b}`, and the scalars and aliases that fit inside them."""

from __future__ import annotations

import re
from typing import Any

from ontology.syntax.yaml import scalars
from ontology.syntax.yaml.nodes import NodeReader, merged

_SPACE = re.compile(r"(?:[ \t\n]+(?:#[^\n]*)?)*")
_SEPARATORS = " \t\n,[]{}"


class FlowReader(NodeReader):
    """Like the common readers, and unlike the specification, it asks no indentation inside brackets."""

    def content(self, indent: int, in_flow: bool, tag: str) -> Any:
        """A node after its tag and anchor, in any style that needs no lines of its own."""
        char = self.text[self.pos]
        if char in "\"'":
            spelling, self.pos = scalars.quoted(self.text, self.pos)
            return self.string(spelling, tag)
        if char == "[":
            return self.flow_sequence()
        if char == "{":
            return self._flow_mapping()
        if char == "*":
            return self.alias()
        spelling, self.pos = scalars.plain(self.text, self.pos, indent, in_flow)
        return self.plain(spelling, tag)

    def flow_sequence(self) -> Any:
        opening = self._open()
        items = []
        while self._has_entry(opening, "]"):
            start = self.pos
            explicit = self._take_question_mark()
            item = self._flow_node()
            if self._peek() == ":" or explicit:
                pair: dict[Any, Any] = {}
                self.descend()
                self._flow_value(pair, item, start)
                self.ascend()
                item = merged(pair)
            items.append(item)
            self._end_entry("]")
        return items

    def _flow_mapping(self) -> dict[str, Any]:
        opening = self._open()
        mapping: dict[Any, Any] = {}
        while self._has_entry(opening, "}"):
            start = self.pos
            self._take_question_mark()
            self._flow_value(mapping, self._flow_node(), start)
            self._end_entry("}")
        return merged(mapping)

    def _flow_value(self, mapping: dict[Any, Any], key_node: Any, start: int) -> None:
        key, value = self.as_key(key_node, start), None
        if self._peek() == ":":
            self.pos += 1
            value = self._flow_node()
        self.put(mapping, key, value, start)

    def _flow_node(self) -> Any:
        tag, anchor = "", None
        char = self._peek()
        while char in "&!":
            tag, opened = self.node_property(tag, anchor is not None)
            anchor = anchor or opened
            char = self._peek()
        empty = char in ",]}\0" or (char == ":" and self.text[self.pos + 1] in _SEPARATORS)
        value = self.plain("", tag) if empty else self.content(-1, True, tag)
        return self.close_anchor(anchor, value) if anchor else value

    def _open(self) -> int:
        self.descend()
        self.pos += 1
        return self.pos - 1

    def _has_entry(self, opening: int, closer: str) -> bool:
        char = self._peek()
        if char == closer:
            self.ascend()
            self.pos += 1
            return False
        if char == "\0":
            raise self.error(f"this {self.text[opening]} is never closed; add {closer}", opening)
        if char == ",":
            raise self.error("nothing stands before this comma; remove it")
        return True

    def _end_entry(self, closer: str) -> None:
        char = self._peek()
        if char == ",":
            self.pos += 1
        elif char not in (closer, "\0"):
            raise self.error(f"expected a comma or {closer}; put text that holds {char!r} in quotes")

    def _take_question_mark(self) -> bool:
        found = self.text[self.pos] == "?" and self.text[self.pos + 1] in " \t\n"
        self.pos += found
        return found

    def _peek(self) -> str:
        """Pass white space and comments, and return the character after them."""
        if self.text[self.pos] in " \t\n":
            space = _SPACE.match(self.text, self.pos)
            assert space
            self.pos = space.end()
        return self.text[self.pos]
