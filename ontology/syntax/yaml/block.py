"""Block style, where indentation gives the structure, and the document around it."""

from __future__ import annotations

import re
from typing import Any

from ontology.syntax.yaml import scalars
from ontology.syntax.yaml.error import YamlError
from ontology.syntax.yaml.flow import FlowReader
from ontology.syntax.yaml.nodes import COLLECTION_AS_KEY, MERGE, NAME, PROPERTY, merged

_BLANK_LINES = r"(?:[ \t]*(?:#[^\n]*)?\n)*"
_DOCUMENT_START = re.compile(rf"{_BLANK_LINES}(?:%[^\n]*\n{_BLANK_LINES})*---(?=[ \t\n])")
_DOCUMENT_MARKER = re.compile(r"\n(?:---|\.\.\.)(?=[ \t\n])")
_AFTER_DOCUMENT = re.compile(r"(?:(?:---|\.\.\.)?(?:[ \t]*|(?:[ \t]+|(?<=\n))#[^\n]*)\n)*")
_NEXT_LINE = re.compile(rf"[ \t]*(?:(?<=[ \t])#[^\n]*)?\n{_BLANK_LINES}( *)[ \t]*")
_SPACES = re.compile(r"[ \t]*")
_PLAIN_KEY = scalars.PLAIN_START + r"[^\n:#]*(?:(?::(?![ \t\n])|(?<![ \t])#)[^\n:#]*)*"
_QUOTED_KEY = r"""'[^'\n]*(?:''[^'\n]*)*'|"[^"\\\n]*(?:\\.[^"\\\n]*)*\""""
_KEY = re.compile(
    rf"(?:(?P<plain>{_PLAIN_KEY})|(?:{PROPERTY}[ \t]+){{0,2}}"
    rf"(?:{_PLAIN_KEY}|(?:{_QUOTED_KEY}|\*{NAME}+(?=[ \t]))[ \t]*)?):(?=[ \t\n])"
)
_END = -1  # the indentation of the end of the document, which closes every collection


class Reader(FlowReader):
    """After each block node the cursor is on the first token of the next line, indented by `_indent`."""

    _indent = _END

    def read(self, source: str) -> Any:
        self.begin(*_only_document(source))
        value = self._block_node(_END)
        if self._indent != _END:
            raise self.error("this line fits nothing above it; check its indentation")
        return value

    def _block_node(
        self,
        parent: int,
        compact: bool = False,
        is_value: bool = False,
        tag: str = "",
        anchored: bool = False,
    ) -> Any:
        """The node after an indicator, in a collection indented by `parent`.

        `compact` lets a collection start on the same line, as after `-`. A mapping's value (`is_value`)
        may be a list that is indented no further than its key.
        """
        if self._next_line():
            if self._indent <= parent and not (is_value and self._indent == parent and self._at("-")):
                return self.plain("", tag)
            compact = True
        else:
            self._skip_spaces()
        if compact:
            if self._at("-"):
                return self._block_sequence(self._column())
            if self._at("?") or _KEY.match(self.text, self.pos):
                return self._block_mapping(self._column())
        if self.text[self.pos] in "&!":
            tag, opened = self.node_property(tag, anchored)
            value = self._block_node(parent, False, is_value, tag, anchored or opened is not None)
            return self.close_anchor(opened, value)
        return self._leaf(parent, tag)

    def _leaf(self, parent: int, tag: str) -> Any:
        start = self.pos
        if self.text[start] in "|>":
            spelling, self.pos = scalars.block(self.text, start, parent)
            value = self.string(spelling, tag)
        else:
            value = self.content(parent, False, tag)
        if self._next_line():
            return value
        self._skip_spaces()
        if not self._at(":"):
            raise self.error("text follows the end of a value; put the whole value in quotes")
        if self.text[start] in "[{":
            raise self.error(COLLECTION_AS_KEY, start)
        raise self.error("': ' inside a value; put the value in quotes, or check the line's indentation")

    def _block_sequence(self, indent: int) -> list[Any]:
        self.descend()
        items = []
        while True:
            self.pos += 1
            items.append(self._block_node(indent, compact=True))
            if not (self._continues(indent) and self._at("-")):
                break
        self.ascend()
        return items

    def _block_mapping(self, indent: int) -> dict[str, Any]:
        self.descend()
        mapping: dict[Any, Any] = {}
        while True:
            start = self.pos
            if self._at("?"):
                key, value = self._explicit_entry(indent)
            else:
                key, value = self._implicit_key(), self._block_node(indent, is_value=True)
            self.put(mapping, key, value, start)
            if not self._continues(indent):
                break
        self.ascend()
        return merged(mapping)

    def _explicit_entry(self, indent: int) -> tuple[Any, Any]:
        start = self.pos
        self.pos += 1
        key = self.as_key(self._block_node(indent, compact=True, is_value=True), start)
        if not (self._continues(indent) and self._at(":")):
            return key, None
        self.pos += 1
        return key, self._block_node(indent, compact=True, is_value=True)

    def _implicit_key(self) -> Any:
        start = self.pos
        found = _KEY.match(self.text, start)
        if found is None:
            is_collection = self.text[start] in "[{"
            raise self.error(COLLECTION_AS_KEY if is_collection else "expected 'key: value'; add the colon")
        plain = found.group("plain")
        if plain:
            self.pos = found.end()
            plain = plain.rstrip(" \t")
            return MERGE if plain == "<<" else plain
        tag, anchor = "", None
        while self.text[self.pos] in "&!":
            tag, opened = self.node_property(tag, anchor is not None)
            anchor = anchor or opened
            self._skip_spaces()
        node = self.plain("", tag) if self._at(":") else self.content(len(self.text), False, tag)
        self.close_anchor(anchor, node)
        self.pos = found.end()
        return self.as_key(node, start)

    def _continues(self, indent: int) -> bool:
        """Whether the line at the cursor belongs to the collection at `indent`."""
        if self._indent < indent:
            return False
        if self._column() > indent:
            raise self.error("this line is indented unlike its neighbours; line it up with them")
        return True

    def _column(self) -> int:
        line_start = self.text.rfind("\n", 0, self.pos) + 1
        if "\t" in self.text[line_start : self.pos]:
            raise self.error("a tab is used as indentation; use spaces")
        return self.pos - line_start

    def _at(self, indicator: str) -> bool:
        return self.text[self.pos] == indicator and self.text[self.pos + 1] in " \t\n"

    def _skip_spaces(self) -> None:
        spaces = _SPACES.match(self.text, self.pos)
        assert spaces
        self.pos = spaces.end()

    def _next_line(self) -> bool:
        """Move to the next line that has content, unless some is left on this one."""
        gap = _NEXT_LINE.match(self.text, self.pos)
        if gap is None:
            return False
        self.pos = gap.end()
        self._indent = _END if self.text[self.pos] == "\0" else len(gap.group(1))
        return True


def _only_document(source: str) -> tuple[str, int]:
    """The document between a line end and the closing zero, and the position at which its node starts."""
    text = "\n" + source.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.endswith("\n"):
        text += "\n"
    if "\0" in text:
        raise YamlError("a zero byte is not text; save the file as UTF-8", text + "\0", text.index("\0"))
    opening = _DOCUMENT_START.match(text)
    start = opening.end() if opening else 0
    marker = _DOCUMENT_MARKER.search(text, start)
    if marker:
        end = marker.start() + 1
        rest = _AFTER_DOCUMENT.match(text, end)
        if rest is None or rest.end() < len(text):
            raise YamlError("multiple documents are not supported; keep one to a file", text + "\0", end)
        text = text[:end]
    return text + "\0", start
