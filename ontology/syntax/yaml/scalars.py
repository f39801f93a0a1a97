"""The five ways to write a scalar. Each function takes a position and returns the text and the next one.

The document always ends in a line end and a zero, so looking one character ahead needs no bounds check.
"""

from __future__ import annotations

import re

from ontology.syntax.yaml.error import YamlError

PLAIN_START = r"""(?:[^-?:,\[\]{}#&*!|>'"%@` \t\n\0]|[-?:](?![ \t\n]))"""
SINGLE_QUOTED = r"'[^']*(?:''[^']*)*'(?!')"
DOUBLE_QUOTED = r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"'

_PLAIN_START = re.compile(PLAIN_START)
_BLOCK_PLAIN_END = re.compile(r"\n|:[ \t\n]|#(?<=[ \t]#)")
_FLOW_PLAIN_END = re.compile(r"[\n,\[\]{}]|:[ \t\n,\[\]{}]|#(?<=[ \t]#)")
_PLAIN_BREAK = re.compile(r"(?:\n( *)[ \t]*)+")
_QUOTED = re.compile(SINGLE_QUOTED + "|" + DOUBLE_QUOTED)
_UNINDENTED_KEY = re.compile(r"\n[\w-]+:[ \n]")
_WHITE = r"[ \t\n]{2,}|\n"
_WHITE_RUN = re.compile(_WHITE)
_ESCAPE_OR_WHITE_RUN = re.compile(
    r"\\(?:\n[ \t\n]*|u[dD][89abAB]HH\\u[dD][c-fC-F]HH|xHH|uH{4}|UH{8}|.)|".replace("H", "[0-9a-fA-F]")
    + _WHITE
)
_ESCAPES = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029'))
_BLOCK_HEADER = re.compile(r"[|>]([1-9][-+]?|[-+][1-9]?|)(?:[ \t]+(?:#[^\n]*)?)?\n")
_FIRST_INDENT = re.compile(r"(?: *\n)*( *)")


def plain(text: str, pos: int, indent: int, in_flow: bool) -> tuple[str, int]:
    """An unquoted scalar, which goes on over the lines that are indented more than `indent`."""
    if not _PLAIN_START.match(text, pos):
        raise YamlError(f"a value cannot start with {text[pos]!r}; put it in quotes", text, pos)
    find_end = (_FLOW_PLAIN_END if in_flow else _BLOCK_PLAIN_END).search
    parts: list[str] = []
    joint, end = "", pos
    while True:
        stop = find_end(text, pos)
        if stop is None or stop.start() == pos:
            break
        line = text[pos : stop.start()].rstrip(" \t")
        parts += (joint, line)
        end = pos + len(line)
        gap = _PLAIN_BREAK.match(text, stop.start())
        if gap is None or len(gap.group(1)) <= indent or text[gap.end()] == "#":
            break
        joint, pos = _folded(gap.group()), gap.end()
    return "".join(parts), end


def quoted(text: str, pos: int) -> tuple[str, int]:
    match = _QUOTED.match(text, pos)
    # Common readers let a quoted scalar go on unindented, but one that swallows a key is a missing quote.
    if match is None or _UNINDENTED_KEY.search(match.group()):
        raise YamlError(f"this {text[pos]} is never closed; add the closing quote", text, pos)
    inner = match.group()[1:-1]
    if text[pos] == "'":
        inner = inner.replace("''", "'")
        if "\n" in inner:
            inner = _WHITE_RUN.sub(lambda run: _folded(run.group()), inner)
    elif "\\" in inner or "\n" in inner:
        inner = _ESCAPE_OR_WHITE_RUN.sub(lambda found: _unescaped(found, text, pos + 1), inner)
    return inner, match.end()


def _folded(white: str) -> str:
    breaks = white.count("\n")
    return ("\n" * (breaks - 1) or " ") if breaks else white


def _unescaped(found: re.Match[str], text: str, offset: int) -> str:
    escape = found.group()
    if escape[0] != "\\":
        return _folded(escape)
    if escape[1] == "\n":
        return "\n" * (escape.count("\n") - 1)
    if escape[1] in _ESCAPES:
        return _ESCAPES[escape[1]]
    if len(escape) == 2:
        cause = f"unknown escape {escape}; double the backslash or use single quotes"
        raise YamlError(cause, text, offset + found.start())
    if escape.count("\\") == 2:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    code = int(escape[2:], 16)
    return "\ufffd" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else chr(code)


def block(text: str, pos: int, indent: int) -> tuple[str, int]:
    """A `|` or `>` scalar inside a collection at `indent`. It stops on the line end that closes it."""
    header = _BLOCK_HEADER.match(text, pos)
    if header is None:
        raise YamlError(f"text after {text[pos]!r} belongs on the next line, or in quotes", text, pos)
    options = header.group(1)
    digit = options.strip("+-")
    width = max(indent, 0) + int(digit) if digit else _detect_width(text, header.end(), indent)
    lines, end = _indented_lines(text, header.end(), width)
    count = len(lines)
    while lines and not lines[-1]:
        lines.pop()
    value = "\n".join(lines) if text[pos] == "|" else _fold_lines(lines)
    if lines and "-" not in options:
        value += "\n"
    if "+" in options:
        value += "\n" * (count - len(lines))
    return value, end - 1


def _detect_width(text: str, pos: int, indent: int) -> int:
    first = _FIRST_INDENT.match(text, pos)
    assert first
    width = len(first.group(1))
    has_content = width > indent and text[first.end()] != "\0"
    return width if has_content else max(indent + 1, *map(len, first.group().split("\n")))


def _indented_lines(text: str, pos: int, width: int) -> tuple[list[str], int]:
    margin = " " * width
    lines = []
    while text[pos] != "\0":
        end = text.index("\n", pos)
        line = text[pos:end]
        if not line.startswith(margin) and line.strip(" "):
            break
        lines.append(line[width:])
        pos = end + 1
    return lines, pos


def _fold_lines(lines: list[str]) -> str:
    """Join neighbouring lines with a space, except where either is indented further."""
    parts: list[str] = []
    breaks, previous_folds = 0, False
    for line in lines:
        if line:
            folds = line[0] not in " \t"
            parts += (_folded("\n" * breaks) if folds and previous_folds else "\n" * breaks, line)
            breaks, previous_folds = 0, folds
        breaks += 1
    return "".join(parts)
