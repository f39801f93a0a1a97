"""Read a `.env` file. Nothing in it is expanded, run or exported."""

from __future__ import annotations

import re

from ontology import limits
from ontology.syntax.encoding import decode

# A quoted value may span lines; consuming it whole keeps its inner lines from being read as keys.
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:(?:export|set)[ \t]+)?(\w+)[ \t]*(?:([=:])[ \t]*
        (?:(?:"((?:[^"\\]|\\.)*)"|'([^']*)')[ \t]*(?:\#[^\n]*)?$|([^\n]*)))?""",
    re.MULTILINE | re.VERBOSE | re.DOTALL,
)


def read(path: str, prefixes: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The variables that start with one of `prefixes`, and a warning for each that has no `=`."""
    with open(path, "rb") as file:
        text = re.sub(r"\r\n?", "\n", decode(file.read(limits.FILE_BYTES)))
    variables, warnings = {}, []
    for match in _ASSIGNMENT.finditer(text):
        name, sign, double, single, bare = match.groups()
        name = name.upper()
        if not name.startswith(prefixes):
            continue
        if not sign:
            line = text.count("\n", 0, match.start()) + 1
            warnings.append(f"{path}:{line}: {name} is ignored: write it as {name}=value")
        elif double is not None:
            variables[name] = double.replace('\\"', '"')  # other backslashes are a Windows path's
        else:
            variables[name] = single if single is not None else re.split(r"\s#", bare)[0].strip()
    return variables, warnings
