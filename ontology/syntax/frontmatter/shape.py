"""Telling key lines from prose by their look, where no reader can say."""

from __future__ import annotations

import re
from typing import Any, Dict, List, Optional, Tuple

# A block's values, and its problems by line within the block. None if the block is prose.
Reading = Optional[Tuple[Dict[str, Any], List[Tuple[int, str]]]]

# Past this many faults a block is mended no further, which bounds both the time and the warnings.
MOST_PROBLEMS = 50
TOO_MANY_PROBLEMS = (
    f"frontmatter has over {MOST_PROBLEMS} faults, so the rest is not parsed; mend those above"
)

# A key has three words at most; more before a colon is a sentence. `title:Foo` counts, a URL does not.
KEY_NAME = r"[\w$@][\w.$@/-]*(?: [\w-]+){0,2}"
YAML_KEY = re.compile(
    rf"""(?P<key>{KEY_NAME}|"[^"\r\n]+"|'[^'\r\n]+'|<<)[ \t]*:(?=\s|\Z)|(?P<tight>[a-z_]{{2,}}):(?![/:\\])"""
)
_TOML_KEY = re.compile(r"""(?:[\w.-]+|"[^"\r\n]+")[ \t]*=(?!=)|\[\[?[\w.-]+\]\]?[ \t]*(?![^\r\n])""")
_COMMENTS = re.compile(r"(?:\s+|#[^\n]*)*")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n)?")
_CONTINUATION = re.compile(r"[ \t\]}]|-(?: |\Z)")


def is_toml(block: str) -> bool:
    """The first statement decides, because people put either format between either fence."""
    comments = _COMMENTS.match(block)
    return bool(comments and _TOML_KEY.match(block, comments.end()))


def continues_entry(line: str) -> bool:
    return bool(_CONTINUATION.match(line))


def end_of_keys(text: str, start: int, end: int) -> int:
    """Where the run of key lines at `start` ends. After a blank line only indented lines go on with it."""
    keys_end, after_blank, takes_list = start, False, False
    for found in _LINE.finditer(text, start, end):
        line = found.group(1).rstrip()
        if not line:
            after_blank = True
            if keys_end == start:
                break
            continue
        if not after_blank and (YAML_KEY.match(line) or _TOML_KEY.match(line)):
            takes_list = line.endswith(":")
        else:
            unindented_fits = not after_blank and (takes_list or line[0] != "-")
            if keys_end == start or not continues_entry(line) or not (line[0] in " \t" or unindented_fits):
                break
        keys_end, after_blank = found.end(), False
    return keys_end
