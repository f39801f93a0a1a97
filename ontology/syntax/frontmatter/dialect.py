"""YAML as authors of frontmatter mean it, in the few places where the standard would surprise them."""

from __future__ import annotations

import re
from typing import Any

from ontology.syntax.frontmatter.shape import MOST_PROBLEMS
from ontology.syntax.frontmatter.simple import PROSE_KEYS
from ontology.syntax.yaml.block import Reader
from ontology.syntax.yaml.schema import NULLS

# A page may well be called "null".
_NEVER_NULL_KEYS = frozenset(("title", "name", "type", "tags"))
_TAG_KEYS = frozenset(("tags", "tag", "keywords", "categories", "category"))

_WIKILINK = re.compile(r"""\[\[[^\[\]\n"'{][^\[\]\n]*\]\]""")
_ONE_LINE_ENTRY = re.compile(r"(?m)^(\w+): +(\S.*)$(?!\n[ \t-])")
_LIST_ENTRY = re.compile(r"(?m)^(\w+):[ \t]*\n(?:[ \t]*- .*\n)+")
_HASHTAG_ITEM = re.compile(r"(?m)^([ \t]*- +)(#[^\s#].*)$")
_HASH_IN_TEXT = re.compile(r"""(?![\"'|>&*])(?:.*[ \t])?#[^\s#]""")
_BRACKETED_TEXT = re.compile(r"""\[[^"'\]].*\]$|\{[^:{}]+\}$|![A-Za-z]""")


class _Null(str):
    """A plain `null` or `~`, until its key says whether it is one."""


class Dialect(Reader):
    """Scalars stay as typed, `[[a wikilink]]` is text, and a duplicate key is a problem but no error."""

    def __init__(self) -> None:
        super().__init__(as_typed=True)
        self.problems: list[tuple[int, str]] = []  # those of the latest text read

    def read(self, source: str) -> Any:
        self.problems = []
        return _settle_nulls(super().read(self._protect(source)), "")

    def plain(self, spelling: str, tag: str) -> Any:
        value = super().plain(spelling, tag)
        return _Null(value) if spelling in NULLS and not tag else value

    def flow_sequence(self) -> Any:
        link = _WIKILINK.match(self.text, self.pos)
        if link is None:
            return super().flow_sequence()
        self.pos = link.end()
        return self.string(link.group(), "")

    def put_again(self, mapping: dict[Any, Any], key: str, value: Any, start: int) -> None:
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append((self.text.count("\n", 0, start), duplicate_problem(key)))
        if value is not None:
            mapping[key] = value

    def _protect(self, source: str) -> str:
        """Quote the titles and tags that YAML would cut short or take apart. Lines keep their numbers."""
        source = _ONE_LINE_ENTRY.sub(self._protect_entry, source)
        return _LIST_ENTRY.sub(self._protect_items, source) if "#" in source else source

    def _protect_entry(self, entry: re.Match[str]) -> str:
        key, value = entry.group(1).lower(), entry.group(2).rstrip()
        is_prose = key in PROSE_KEYS
        if is_prose and _BRACKETED_TEXT.match(value):
            return f"{entry.group(1)}: {in_quotes(value)}"
        if (is_prose or (key in _TAG_KEYS and value[0] != "[")) and _HASH_IN_TEXT.match(value):
            self._note_hash(entry)
            return f"{entry.group(1)}: {in_quotes(value)}"
        return entry.group()

    def _protect_items(self, entry: re.Match[str]) -> str:
        if entry.group(1).lower() not in _TAG_KEYS or not _HASHTAG_ITEM.search(entry.group()):
            return entry.group()
        self._note_hash(entry)
        return _HASHTAG_ITEM.sub(
            lambda item: item.group(1) + in_quotes(item.group(2).rstrip()), entry.group()
        )

    def _note_hash(self, entry: re.Match[str]) -> None:
        if len(self.problems) < MOST_PROBLEMS:
            line = entry.string.count("\n", 0, entry.start()) + 1
            cause = (
                f"the # in {entry.group(1)!r} is read as text, but starts a comment for other YAML readers"
            )
            self.problems.append((line, cause + "; put the value in quotes"))


def duplicate_problem(key: str) -> str:
    return f"duplicate key {key[:60]!r} in frontmatter, so its last value is used; remove one of the two"


def in_quotes(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _settle_nulls(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _settle_nulls(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_settle_nulls(item, key) for item in value]
    if isinstance(value, _Null):
        return str(value) if key.lower() in _NEVER_NULL_KEYS else None
    return value
