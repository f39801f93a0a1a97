"""A file's frontmatter and where its body starts, however imperfectly the block was written.

>>> split("---\\nTitle: 1.10\\ntags: [a, true]\\n---\\nBody").values
{'title': '1.10', 'tags': ['a', 'true']}
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ontology.limits import FRONTMATTER_BYTES
from ontology.syntax.frontmatter.simple import read_simple
from ontology.syntax.markdown import unix_lines

__all__ = ("Frontmatter", "key_line", "split")

_OPENING = re.compile(r"\ufeff?(?:[ \t\r\n]*[\r\n])?(---|\+\+\+)[ \t]*(?:\r\n?|\n)")
_CLOSING_FENCE = r"(?:---+|\.\.\.|\+\+\+)[ \t]*(?:\r\n?|\n|\Z)"
# A literal first character makes the search several times faster.
_CLOSING = re.compile("\n" + _CLOSING_FENCE)
_MOST_BYTES_PER_CHAR = 4


class Frontmatter(NamedTuple):
    values: dict[str, Any]  # top-level keys in lower case; scalars are the text typed, or None
    body_start: int  # an offset in the file's text
    present: bool
    problems: tuple[tuple[int, str], ...]  # each a line of the file, and a cause with its fix


def split(text: str) -> Frontmatter:
    """Never raises. What cannot be read as frontmatter is left to the body, or named among the problems."""
    opening = _OPENING.match(text)
    if opening is None:
        return Frontmatter({}, 0, False, ())
    start = opening.end()
    closer = _CLOSING if text[start - 1] == "\n" else re.compile("[\r\n]" + _CLOSING_FENCE)
    closing = closer.search(text, start - 1)
    if closing is None:
        return _read_unclosed(text, start, len(text))
    end = closing.start() + 1
    block = text[start:end]
    if len(block) * _MOST_BYTES_PER_CHAR > FRONTMATTER_BYTES and _is_too_large(block):
        return _read_unclosed(text, start, end, closing.end())
    values = read_simple(unix_lines(block) if "\r" in block else block)
    if values is not None:
        return Frontmatter(values, closing.end(), True, ())
    return _read_block(text, start, end, closing.end()) or _read_unclosed(text, start, end)


def key_line(text: str, key: str) -> int:
    """The line of the file on which a top-level key stands, or 1."""
    block = unix_lines(text[: split(text).body_start])
    name = re.escape(key)
    for margin, flags in (("", 0), ("", re.IGNORECASE), ("[ \t]+", re.IGNORECASE)):
        found = re.search(rf"(?m)^{margin}(?:[\"']?{name}[\"']?[ \t]*[:=]|\[\[?{name}[\].])", block, flags)
        if found:
            return block.count("\n", 0, found.start()) + 1
    return 1


def _read_block(text: str, start: int, end: int, body_start: int) -> Frontmatter | None:
    """The keys in `text[start:end]`, or None if that is prose."""
    from ontology.syntax.frontmatter import shape

    block = unix_lines(text[start:end])
    if shape.is_toml(block):
        from ontology.syntax.frontmatter.toml_block import read_toml

        reading = read_toml(block)
    else:
        from ontology.syntax.frontmatter.yaml_block import read_yaml

        reading = read_yaml(block)
    if reading is None:
        return None
    values, problems = reading
    fence = _fence_line(text, start)
    located = tuple((fence + line, message) for line, message in sorted(problems))
    return Frontmatter(_lower_keys(values), body_start, True, located)


def _read_unclosed(text: str, start: int, end: int, after_fence: int = 0) -> Frontmatter:
    """The key lines that follow the opening fence; `after_fence` is given for a block over the limit."""
    from ontology.syntax.frontmatter import shape

    keys_end = shape.end_of_keys(text, start, min(end, start + 2 * FRONTMATTER_BYTES))
    fence = _fence_line(text, start)
    if _is_too_large(text[start:keys_end]):
        problem = (
            f"frontmatter is over the limit of {FRONTMATTER_BYTES // 10**6} MB; move its data to the body"
        )
        return Frontmatter({}, after_fence or start, True, ((fence, problem),))
    found = _read_block(text, start, keys_end, keys_end) if keys_end > start else None
    if found is None or not found.values:
        return Frontmatter({}, 0, False, ())
    problem = f"frontmatter is never closed; add a line of {text[:start].rstrip()[-3:]} after its last key"
    return found._replace(problems=((fence, problem), *found.problems))


def _lower_keys(values: dict[str, Any]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in values.items():
        if key == key.lower() or key.lower() not in lowered:
            lowered[key.lower()] = value
    return lowered


def _is_too_large(block: str) -> bool:
    return len(block) > FRONTMATTER_BYTES or len(block.encode("utf-8", "replace")) > FRONTMATTER_BYTES


def _fence_line(text: str, start: int) -> int:
    return unix_lines(text[:start]).count("\n")
