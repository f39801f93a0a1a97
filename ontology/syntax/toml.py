"""A TOML reader for `+++` frontmatter. Numbers, dates and booleans stay the text typed.

>>> load('version = 1.10\\n[menu]\\ntags = ["a", true]')
{'version': '1.10', 'menu': {'tags': ['a', 'true']}}
"""

from __future__ import annotations

import re
from typing import Any, Dict

from ontology.errors import Failure
from ontology.limits import NESTING

Table = Dict[str, Any]

_SPACES = re.compile(r"[ \t]*")
_BLANK = re.compile(r"(?:[ \t\n]+|#[^\n]*)*")
_LINE_END = re.compile(r"[ \t]*(?:#[^\n]*)?\n")
_BARE_KEY = re.compile(r"[\w-]+")
_BARE_VALUE = re.compile(
    r"(?:true|false|[-+]?(?:inf|nan)|0x[0-9A-Fa-f_]+|0o[0-7_]+|0b[01_]+"
    r"|(?:\d{4}-\d\d-\d\d[Tt ])?\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:[Zz]|[-+]\d\d:\d\d)?|\d{4}-\d\d-\d\d"
    r"|[-+]?\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][-+]?\d[\d_]*)?)(?=[ \t\n,\]}#])"
)
_STRINGS = {
    '"""': re.compile(r'"""\n?([^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{0,2})"""'),
    "'''": re.compile(r"'''\n?([\s\S]*?'{0,2})'''(?!')"),
    '"': re.compile(r'"([^"\\\n]*(?:\\.[^"\\\n]*)*)"'),
    "'": re.compile(r"'([^'\n]*)'"),
}
_ESCAPE = re.compile(r"\\(?:[ \t]*\n[ \t\n]*|xHH|uH{4}|UH{8}|.)".replace("H", "[0-9a-fA-F]"))
_ESCAPES = dict(zip('btnfre"\\', '\b\t\n\f\r\x1b"\\'))


class TomlError(Failure):
    def __init__(self, cause: str, text: str, pos: int) -> None:
        self.cause = cause
        self.line = text.count("\n", 0, min(pos, len(text) - 1)) + 1
        column = pos - text.rfind("\n", 0, pos)
        super().__init__(f"line {self.line}, column {column}: {cause}")


def load(text: str) -> Table:
    reader = Reader(text)
    while reader.has_statement():
        reader.statement()
    return reader.root


class Reader:
    """One statement at a time, so that a caller can pass over a faulty one and go on."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\r\n", "\n") + "\n"
        self.pos = 0
        self.root: Table = {}
        self.table = self.root  # the one that the latest header opened
        self._depth = 1
        # By identity, holding each object so that its id is not reused.
        self._declared: dict[int, Any] = {}  # tables that a header or a dotted key defined
        self._sealed: dict[int, Any] = {}  # inline tables and arrays, which nothing may extend

    def has_statement(self) -> bool:
        self._skip(_BLANK)
        return self.pos < len(self.text)

    def statement(self) -> None:
        if self._take("[["):
            self._array_header()
        elif self._take("["):
            self._table_header()
        else:
            self._pair(self.table, self._depth)
        if not self._skip(_LINE_END):
            raise self._error("text follows the end of a value; put the whole value in quotes")

    def _table_header(self) -> None:
        parent, name, depth = self._header("]")
        table = parent.setdefault(name, {})
        if not isinstance(table, dict) or id(table) in self._declared or id(table) in self._sealed:
            raise self._duplicate(name)
        self.table = self._declared[id(table)] = table
        self._depth = depth

    def _array_header(self) -> None:
        parent, name, depth = self._header("]]")
        array = parent.setdefault(name, [])
        if not isinstance(array, list) or id(array) in self._sealed:
            raise self._duplicate(name)
        self.table, self._depth = {}, depth
        array.append(self.table)

    def _header(self, closer: str) -> tuple[Table, str, int]:
        *path, name = self._key(len(closer))
        self._expect(closer)
        parent, depth = self.root, 1 + len(closer)
        for step in path:
            child = parent.setdefault(step, {})
            if isinstance(child, str) or id(child) in self._sealed:
                raise self._duplicate(step)
            parent, depth = (child[-1], depth + 2) if isinstance(child, list) else (child, depth + 1)
        self._hold_to_limit(depth)
        return parent, name, depth

    def _pair(self, table: Table, depth: int) -> None:
        *path, name = self._key(depth - 1)
        self._expect("=")
        for step in path:
            table = table.setdefault(step, {})
            if not isinstance(table, dict) or id(table) in self._sealed:
                raise self._duplicate(step)
            self._declared[id(table)] = table
        if name in table:
            raise self._duplicate(name)
        self._skip(_SPACES)
        table[name] = self._value(depth + len(path))

    def _key(self, depth: int) -> list[str]:
        parts: list[str] = []
        while not parts or self._take("."):
            self._skip(_SPACES)
            part = self._string() if self.text[self.pos] in "\"'" else self._skip(_BARE_KEY) or None
            if part is None:
                raise self._error("expected a key; write the line as key = value")
            parts.append(part)
            self._hold_to_limit(depth + len(parts))
            self._skip(_SPACES)
        return parts

    def _value(self, depth: int) -> Any:
        if self.text[self.pos] in "\"'":
            return self._string()
        if self._take("["):
            array: list[Any] = []
            while self._has_item("]", not array, depth + 1):
                array.append(self._value(depth + 1))
            return self._sealed.setdefault(id(array), array)
        if self._take("{"):
            table: Table = {}
            while self._has_item("}", not table, depth + 1):
                self._pair(table, depth + 1)
            return self._sealed.setdefault(id(table), table)
        bare = self._skip(_BARE_VALUE)
        if not bare:
            raise self._error("this is no number, date or boolean; put text in quotes")
        return bare

    def _has_item(self, closer: str, first: bool, depth: int) -> bool:
        self._hold_to_limit(depth)
        self._skip(_BLANK)
        separated = first or self._take(",")
        more = self.has_statement()
        if self._take(closer):
            return False
        if not (separated and more):
            raise self._error(f"expected a comma or {closer}; add it")
        return True

    def _string(self) -> str:
        quote = next(quote for quote in _STRINGS if self.text.startswith(quote, self.pos))
        found = _STRINGS[quote].match(self.text, self.pos)
        if found is None:
            raise self._error(f"this {quote} is never closed; add the closing quote")
        value = _ESCAPE.sub(self._unescaped, found.group(1)) if quote[0] == '"' else found.group(1)
        self.pos = found.end()
        return value

    def _unescaped(self, found: re.Match[str]) -> str:
        escape = found.group()[1:]
        if "\n" in escape:
            return ""
        if escape in _ESCAPES:
            return _ESCAPES[escape]
        code = int(escape[1:], 16) if len(escape) > 1 else -1
        if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise self._error(f"unknown escape \\{escape}; double the backslash or use single quotes")
        return chr(code)

    def _skip(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.pos)
        if found is None:
            return ""
        self.pos = found.end()
        return found.group()

    def _take(self, token: str) -> bool:
        found = self.text.startswith(token, self.pos)
        self.pos += len(token) * found
        return found

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._error(f"expected {token} after the key; add it")

    def _hold_to_limit(self, depth: int) -> None:
        if depth > NESTING:
            raise self._error(f"nesting is deeper than the limit of {NESTING}")

    def _duplicate(self, name: str) -> TomlError:
        return self._error(f"duplicate key {name[:60]!r}; remove one of the two")

    def _error(self, cause: str) -> TomlError:
        return TomlError(cause, self.text, self.pos)
