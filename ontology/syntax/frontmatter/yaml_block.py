"""YAML frontmatter, keeping every key that can be made out of a faulty block.

A block that does not parse is cut into its top-level entries, and each is read alone: as written, else with
its faulty lines mended, else as plain text.
"""

from __future__ import annotations

import contextlib
import re
from typing import Any, NamedTuple

from ontology.syntax.frontmatter import shape
from ontology.syntax.frontmatter.dialect import Dialect, duplicate_problem, in_quotes
from ontology.syntax.yaml.error import YamlError, YamlLimitError

_KEY_NAME = re.compile(shape.KEY_NAME)
# Not quoted, bracketed or a block scalar, or else closed on its line: no key can be nested under it.
_FINISHED_VALUE = re.compile(r"""\s*(?:[^\s"'\[{|>&!#]|".*"$|'.*'$|\[.*\]$)""")
_ONE_WORD_KEY = re.compile(r"[ \t]+[a-z_]+:(?:[ \t]|$)")
_NESTED_VALUE = re.compile(r"([ \t]*(?:- +)+(?:[\w.-]+: +)?|[ \t]+[\w.-]+: +)(\S.*)")
_BLOCK_SCALAR = re.compile(r"[|>][-+1-9]{0,2}$")
_TAB_WIDTH = 2
# Mending costs a parse for each line, so a longer entry is kept as text instead.
_MOST_MENDED_LINES = 1000


class _Entry(NamedTuple):
    line: int
    key: str
    lines: list[str]  # the first is `key: value`
    strays: list[str]  # unindented lines among them that are neither a key nor a part of a list


def read_yaml(block: str) -> shape.Reading:
    reader = Dialect()
    try:
        values = reader.read(block)
    except YamlError as error:
        return _salvage(block, error)
    if values is None:
        # Only comments; but set off by a blank line they are headings between two rules.
        return None if block.strip() and not block.partition("\n")[0].strip() else ({}, [])
    if not isinstance(values, dict):
        return _salvage(block, None)
    return (values, reader.problems) if not values or any(map(_KEY_NAME.fullmatch, values)) else None


def _salvage(block: str, error: YamlError | None) -> shape.Reading:
    entries, problems = _entries(block)
    if len(problems) + sum(len(entry.strays) for entry in entries) >= len(entries) + (not problems):
        return None
    if not entries or _runs_into_prose(entries):
        return None
    reader = Dialect()
    values: dict[str, Any] = {}
    for entry in entries:
        if len(problems) >= shape.MOST_PROBLEMS:
            problems[shape.MOST_PROBLEMS :] = [(entry.line, shape.TOO_MANY_PROBLEMS)]
            break
        for key, value in _read_entry(reader, entry, problems).items():
            if key in values:
                problems.append((entry.line, duplicate_problem(key)))
            if value is not None or key not in values:
                values[key] = value
    if not problems:
        cause = error.cause if error else "a colon has no space after it; add one"
        problems.append((error.line if error else entries[0].line, _invalid(cause)))
    return values, problems


def _entries(block: str) -> tuple[list[_Entry], list[tuple[int, str]]]:
    """The top-level entries, and a problem for each line of text that stands before the first."""
    entries: list[_Entry] = []
    problems = []
    margin, finished = "", False
    for number, line in enumerate(block.split("\n"), 1):
        if not entries:
            margin = line[: len(line) - len(line.lstrip(" \t"))]
        if line.startswith(margin):
            line = line[len(margin) :]
        if finished and _ONE_WORD_KEY.match(line):
            line = line.lstrip(" \t")
        found = shape.YAML_KEY.match(line)
        is_text = line.strip()[:1] not in ("", "#")
        if found:
            key, value = found.group("key") or found.group("tight"), line[found.end() :].strip()
            entries.append(_Entry(number, key.strip("\"'"), [f"{key}: {value}"], []))
            finished = bool(_FINISHED_VALUE.match(value))
        elif entries:
            entries[-1].lines.append(line)
            if is_text and not shape.continues_entry(line):
                entries[-1].strays.append(line)
        elif is_text:
            problems.append((number, _invalid("this line has no key; write it as 'key: value'")))
    return entries, problems


def _runs_into_prose(entries: list[_Entry]) -> bool:
    """Whether the block was never closed, and what ended it is a rule or a code sample in the body.

    One paragraph that more keys follow is only a value that goes on unindented.
    """
    prose = [entry for entry in entries if _has_text_after_gap(entry)]
    if not prose:
        return False
    has_markdown = any(line.startswith(("#", "```", "~~~")) for line in prose[0].lines)
    return has_markdown or len(prose) > 1 or prose[0] is entries[-1]


def _has_text_after_gap(entry: _Entry) -> bool:
    before = entry.lines[1 : entry.lines.index(entry.strays[0])] if entry.strays else []
    return any(not line.strip() or line.startswith("#") for line in before)


def _read_entry(reader: Dialect, entry: _Entry, problems: list[tuple[int, str]]) -> dict[str, Any]:
    try:
        values = _read_lines(reader, entry.lines)
    except YamlError as error:
        problems.append((entry.line + error.line - 1, _invalid(error.cause)))
        return {} if isinstance(error, YamlLimitError) else _read_mended(reader, entry)
    problems += [(entry.line + line - 1, message) for line, message in reader.problems]
    return values


def _read_mended(reader: Dialect, entry: _Entry) -> dict[str, Any]:
    if len(entry.lines) <= _MOST_MENDED_LINES:
        with contextlib.suppress(YamlError):
            values = _read_lines(reader, _mended([line for line in entry.lines if line not in entry.strays]))
            if not entry.strays or any(isinstance(value, (list, dict)) for value in values.values()):
                return values
    head = entry.lines[0].partition(": ")[2]
    rest = [line.strip() for line in entry.lines[1:] if not line.startswith("#")]
    text = " ".join(filter(None, ["" if _BLOCK_SCALAR.match(head) else head, *rest]))
    return {entry.key: _without_quotes(text)}


def _read_lines(reader: Dialect, lines: list[str]) -> dict[str, Any]:
    values = reader.read("\n".join(lines).rstrip("\n") + "\n")
    if not isinstance(values, dict):
        raise reader.error("this is not 'key: value'; put the key in quotes", 1)
    return values


def _mended(lines: list[str]) -> list[str]:
    """Tabs in the indentation become spaces, and a nested value that does not parse alone is quoted."""
    if all(line.lstrip(" \t")[:2] in ("- ", "") for line in lines[1:]) and lines[0].endswith(": "):
        lines = [line.lstrip(" \t") for line in lines]  # a flat list, however ragged
    mended = []
    scalar_indent = None  # that of the line that opened a block scalar, whose own lines are left alone
    for line in lines:
        content = line.lstrip(" \t")
        indent = len(line[: len(line) - len(content)].expandtabs(_TAB_WIDTH))
        line = " " * indent + content
        if scalar_indent is None or (content and indent <= scalar_indent):
            scalar_indent = indent if _BLOCK_SCALAR.match(line.rstrip().rpartition(" ")[2]) else None
            nested = _NESTED_VALUE.match(line)
            if nested and not _parses(nested.group(2)):
                line = nested.group(1) + in_quotes(_without_quotes(nested.group(2).rstrip()))
        mended.append(line)
    return mended


def _parses(value: str) -> bool:
    try:
        Dialect().read("key: " + value)
    except YamlError:
        return False
    return True


def _without_quotes(text: str) -> str:
    """`"C:\\Users"` and `'it's'` were meant as quoted; `"a" and "b"` was not."""
    quote = text[:1]
    is_quoted = len(text) > 1 and quote in "\"'" and text[-1] == quote
    first_closer = text.find(quote, 1)
    return text[1:-1] if is_quoted and not _closes_a_phrase(text, first_closer) else text


def _closes_a_phrase(text: str, pos: int) -> bool:
    return text[pos - 1] != " " and text[pos + 1 : pos + 2] in (" ", ",")


def _invalid(cause: str) -> str:
    return f"invalid YAML in frontmatter: {cause}"
