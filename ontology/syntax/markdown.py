"""The block structure of a markdown body: its headings, and the code and comments that hide them.

Every pattern here and in `inline` stops at the next character of its own kind, which keeps hostile text linear.
"""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from ontology.syntax import inline

# Starting each pattern with a line break lets the regex engine skip from line to line, and the
# look-ahead turns the commonest lines away at once.
_MARK = re.compile(
    r"\n(?![\nA-Za-z]|`[^`]|- [^`~])(?:[ \t>]*(?:[-*+] +|\d{1,3}[.)] +)?(?P<fence>```+(?=[^`\n]*(?:\n|$))|~~~+)"
    r"| {0,3}(?:(?P<hashes>#{1,6})(?=\s|$)(?P<text>[^\n]*)|(?P<rule>=+|--+)[ \t]*(?=\n|$)"
    r"|(?P<hidden><!--|<(?:style|script)\b|\{%-? *(?:highlight|comment)\b|\{\{[<%] *highlight\b)"
    r"|<h(?P<level>[1-6])\b[^<>]{0,300}>(?P<html>(?:[^<]|<(?!/?h[1-6])){1,600})</h[1-6]>))"
)
# How each kind of hidden block ends, by a piece of how it starts.
_HIDDEN_ENDS = {
    "<!": "-->",
    "<st": "</style>",
    "<sc": "</script>",
    "{%": r"\{%-? *end(?:highlight|comment)",
    "{{": "/ *highlight",
}
_FENCE_END = re.compile(r"\n[ \t>]*(```+|~~~+)[ \t]*(?=\n|$)")
_EXPLICIT_ANCHOR = re.compile(r"\{ ?:? ?#([^\s{}]+) ?\}$")
_NOT_PROSE = re.compile(
    r"[-*+][ \t]|\d{1,9}[.)][ \t]|#{1,6}(?:\s|$)|\||[-=*_ ]{3,}$|\[[^\[\]]+\]:|\[!\w|:::|!!!|\?\?\?|\{[:%#]|\$\$|%%"
    r"|--8<--|import\s+(?:[{*\"']|\S+\s+from\s|\w+,)|export\s+(?:const|default|function|let|\{)|\[(?:TOC|toc)\]|</?[A-Z]\w*\s*$"
)
_OWNS_NEXT_LINES = re.compile(
    r"[-*+][ \t]|\d{1,9}[.)][ \t]|\||import\s|export\s|\$\$|!!!|\?\?\?|<"
)  # up to a blank one
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\bvs)(?<!\betc)(?<!\b[DM]r)[.!?](?=[\"')”]?\s+[^a-z\s])|[。！？।]"
)
_LONGEST_HEADING = 300
_LONGEST_LEAD = 240


class Heading(NamedTuple):
    offset: int  # of its first line
    level: int
    text: str
    anchor: str


class Structure(NamedTuple):
    headings: list[Heading]
    fences: list[tuple[int, int]]
    comments: list[tuple[int, int]]  # styles and scripts too: what a reader does not see


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def scan(body: str) -> Structure:
    """`body` has `\\n` line ends."""
    text = "\n" + body  # so the offset of a line break here is that of the line after it in `body`
    found = Structure([], [], [])
    anchors: dict[str, int] = {}
    unclosed: set[str] = set()
    at = 0
    while True:
        mark = _MARK.search(text, at)
        if not mark:
            return found
        start, before, at = mark.start(), at, mark.end()
        if mark["fence"]:
            ends = (end for end in _FENCE_END.finditer(text, at) if end[1].startswith(mark["fence"]))
            at = next((end.end() for end in ends), len(text))
            found.fences.append((start, at - 1))
        elif mark["hidden"]:
            kind = next(filter(mark["hidden"].startswith, _HIDDEN_ENDS))
            closing = (
                None
                if kind in unclosed
                else re.compile(_HIDDEN_ENDS[kind] + r"[^\n]*" * (kind != "<!")).search(text, at)
            )
            if closing:
                at = closing.end()
                (found.comments if kind.startswith("<") else found.fences).append((start, at - 1))
            else:
                unclosed.add(kind)  # so that it is looked for only once
        elif mark["html"]:
            _add_heading(found, anchors, start, int(mark["level"]), mark["html"])
        elif mark["hashes"]:
            title = mark["text"][:_LONGEST_HEADING].strip()
            bare = title.rstrip("#")
            _add_heading(found, anchors, start, len(mark["hashes"]), bare if bare[-1:] in " \t" else title)
        else:
            above = text.rfind("\n", before, start)
            line = text[above + 1 : start]
            if (
                above >= 0
                and line.strip()
                and not line.startswith(("    ", ">"))
                and not _NOT_PROSE.match(line.strip())
            ):
                _add_heading(found, anchors, above, 1 if "=" in mark["rule"] else 2, line[:_LONGEST_HEADING])


def _add_heading(found: Structure, anchors: dict[str, int], offset: int, level: int, raw: str) -> None:
    explicit = _EXPLICIT_ANCHOR.search(raw.rstrip()) if "{" in raw else None
    text = inline.plain(raw[: explicit.start()] if explicit else raw)
    if not text:
        return
    anchor = first = explicit[1] if explicit else inline.slug(text) or "section"
    while anchor in anchors:
        anchors[first] += 1
        anchor = f"{first}-{anchors[first]}"
    anchors[anchor] = 0
    found.headings.append(Heading(offset, level, text, anchor))


def blanked(body: str, spans: list[tuple[int, int]]) -> str:
    """`body` with the spans turned to spaces, so that lines and offsets stay where they are."""
    if not spans:
        return body
    pieces, at = [], 0
    for start, end in sorted(spans):
        pieces += [body[at:start], "\n".join([" " * len(line) for line in body[start:end].split("\n")])]
        at = end
    return "".join([*pieces, body[at:]])


def lead(body: str, structure: Structure) -> str:
    """The first sentence of prose, as plain text; empty where there are only headings, lists, code and links."""
    headings = {heading.offset for heading in structure.headings}
    for paragraph in _paragraphs(blanked(body, structure.fences + structure.comments), headings):
        text = inline.plain(paragraph)
        if inline.has_own_words(paragraph):
            end = _SENTENCE_END.search(text)
            return inline.clip(text[: end.end()] if end else text, _LONGEST_LEAD)
    return ""


def has_content(body: str, structure: Structure) -> bool:
    """Whether it says anything beyond headings and entries that link elsewhere."""
    headings = {heading.offset for heading in structure.headings}
    offset, in_entry = 0, False
    for line in blanked(body, structure.comments).split("\n"):
        in_entry = bool(re.search(r"\]\(|\]\[|\[\[|\]:", line)) or (in_entry and line.startswith(" "))
        if offset not in headings and not in_entry and inline.has_own_words(line[:2000]):
            return True
        offset += len(line) + 1
    return False


def _paragraphs(body: str, headings: set[int]) -> Iterator[str]:
    lines: list[str] = []
    offset, skipping = 0, False
    for raw in [*body.split("\n"), ""]:
        line = raw[:2000].lstrip("> \t").rstrip()
        other = offset in headings or _NOT_PROSE.match(line) or (not lines and raw.startswith(("    ", "\t")))
        if line and not other and not skipping and len(lines) < 20:
            lines.append(line)
        elif lines:
            yield " ".join(lines)
            lines = []
        if not line or other:
            skipping = bool(_OWNS_NEXT_LINES.match(line)) or (
                bool(line) and skipping and offset not in headings
            )
        offset += len(raw) + 1
