"""A body as passages see it: blocks between blank lines, the pieces of a block, and what a piece belongs to."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import Sequence, Tuple

from ontology.part import Section, block_starts
from ontology.syntax import markdown

Span = Tuple[int, int]

_LONGEST_PIECE, _CUT_PIECE = 400, 160  # a longer sentence or row is cut into pieces of the second length
_LONGEST_RULE, _LONGEST_KEY = 40, 80  # under a table's header, and of a row's first cell
_LIST_REACH = 2000  # characters between an item and what introduces its list
_DEEPEST = 6
_ITEM = re.compile(r"\s{0,40}(?:[-*+]|\d{1,9}[.)])\s")
_RULE_ROW = re.compile(r"\n[ \t:]{0,40}\|?[ \t:]{0,40}-[ \t:-]{0,400}\|[ \t|:-]*\n")
_BREAK = re.compile(
    r"\n(?=[ \t]{0,40}(?:[-*+#|>]|\d{1,9}[.)]\s|```|<!--))|(?<=[|:;{}>])\n"
    r"|(?<=[.!?])(?<!\b\w\.)\s+(?![a-z\s])|(?<=[。！？।])"
)


class Layout:
    def __init__(self, body: str, sections: Sequence[Section]) -> None:
        self.body, self.sections = body, sections
        self.blocks = body.split("\n\n")
        self.starts = block_starts(self.blocks)
        self.heading_starts = {each.offset for each in sections}
        self.comments = markdown.scan(body).comments if "<!--" in body else []
        self._offsets = [each.offset for each in sections]
        self._has_table = "-|" in body or "- |" in body or ":|" in body or ": |" in body

    def is_bare_heading(self, start: int, end: int) -> bool:
        return start in self.heading_starts and "\n" not in self.body[start:end].strip()

    def section_around(self, start: int, end: int) -> Span:
        """The text under a piece's heading. A heading itself speaks for its subsections too."""
        at = bisect_right(self._offsets, start + 1)
        level = self.sections[at - 1].level if self.is_bare_heading(start, end) else _DEEPEST
        ends = (each.offset - 1 for each in self.sections[at:] if each.level <= level)
        return self._offsets[at - 1] - 1 if at else 0, next(ends, len(self.body))

    def section_holding(self, start: int, end: int) -> Section | None:
        """The smallest that holds the whole span."""
        first = bisect_right(self._offsets, start + 1)
        inside = [each.level for each in self.sections[first : bisect_right(self._offsets, end - 2)]]
        for section in reversed(self.sections[:first]):
            if section.level < min(inside, default=_DEEPEST + 1):
                return section
            inside.append(section.level)
        return None

    def header(self, offset: int) -> Span | None:
        """The header of the table that a row is in, with the rule under it where that is short."""
        if not self._has_table:
            return None
        top = self._block_start(offset)
        rule = _RULE_ROW.search(self.body, top, offset)
        if not rule:
            return None
        start = max(top, self.body.rfind("\n", top, rule.start()) + 1)
        return start, rule.end() if len(rule[0]) <= _LONGEST_RULE else rule.start() + 1

    def introduction(self, offset: int) -> Span | None:
        """The first cell of a piece's row, or the sentence or heading that leads into its list or code."""
        body = self.body
        line = body.rfind("\n", 0, offset + 1) + 1
        if body.startswith("|", line):
            cell_end = body.find("|", line + 1, min(offset, line + _LONGEST_KEY))
            return (line, cell_end + 1) if cell_end > 0 else None
        code = body.startswith("`", self._block_start(offset))
        if not code and not _ITEM.match(body, line):
            return None
        end = line
        for text in reversed(body[max(0, line - _LIST_REACH) : line].split("\n")[:-1]):
            start = end - len(text) - 1
            if text and text[0] not in " \t`" and (text.endswith(":") if code else not _ITEM.match(text)):
                announces = text.rstrip("*_ ").endswith((":", "：")) or text[0] == "#"
                if not announces and "\n\n" in body[end - 1 : line]:
                    return None
                return start + cuts(text, 0, len(text))[-2], end + body.startswith("\n", end)
            end = start
        return None

    def _block_start(self, offset: int) -> int:
        return self.starts[bisect_right(self.starts, offset) - 1]


def cuts(text: str, start: int, stop: int) -> list[int]:
    """Where pieces start, and where the last ends: at rows, items and sentences, else lines, else words."""
    found = [start]
    for end in [*(match.end() for match in _BREAK.finditer(text, start, stop)), stop]:
        if text.startswith("|", found[-1]):  # a row stays whole where it can
            row_end = text.find("\n", end - 1, stop) + 1 or stop
            end = row_end if row_end - found[-1] <= _LONGEST_PIECE else end
        while end - found[-1] > _LONGEST_PIECE:
            least, most = found[-1] + _CUT_PIECE // 4, found[-1] + _CUT_PIECE
            found.append(text.rfind("\n", least, most) + 1 or text.rfind(" ", least, most) + 1 or most)
        if end > found[-1]:
            found.append(end)
    return found
