"""TOML frontmatter, keeping every key that can be made out of a faulty block."""

from __future__ import annotations

import re

from ontology.syntax.frontmatter.shape import MOST_PROBLEMS, TOO_MANY_PROBLEMS, Reading
from ontology.syntax.toml import Reader, TomlError

_PAIR = re.compile(r"([\w-]+)[ \t]*[=:](.*)")


def read_toml(block: str) -> Reading:
    reader = Reader(block)
    problems: list[tuple[int, str]] = []
    pairs = strays = 0
    while reader.has_statement() and len(problems) <= MOST_PROBLEMS:
        start = reader.pos
        known = len(reader.table)
        try:
            reader.statement()
            pairs += 1
        except TomlError as error:
            line = reader.text.count("\n", 0, start) + 1
            cause = f"invalid TOML in frontmatter: {error.cause}"
            problems.append((line, cause if len(problems) < MOST_PROBLEMS else TOO_MANY_PROBLEMS))
            kept = _keep_as_text(reader, start, half_read=len(reader.table) > known)
            pairs, strays = pairs + kept, strays + (not kept)
    return (reader.root, problems) if pairs > strays else None


def _keep_as_text(reader: Reader, start: int, half_read: bool) -> bool:
    """Take the faulty line as a key and its text if it looks like one, and move on to the next."""
    reader.pos = reader.text.index("\n", start)
    pair = _PAIR.match(reader.text, start)
    if pair is None:
        if reader.text[start] == "[":
            reader.table = {}  # the keys under a faulty header must not land in the table before it
        return False
    key, value = pair.group(1), pair.group(2).strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    if half_read or key not in reader.table:
        reader.table[key] = value
    return True
