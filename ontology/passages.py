"""Choose the words of a document that best answer a query.

The index already knows which blocks hold which query words, so only the best blocks and their neighbours are read.
They are cut into pieces: sentences, list items, table rows. Each piece gets a chance of holding the answer, from its
own words and those around it, and the passage is filled with the pieces that have the most chance for their length.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import compress
from operator import itemgetter
from typing import Iterator, Sequence, Tuple

from ontology.part import block_starts
from ontology.syntax import inline, markdown
from ranking.evidence import Clues, Evidence

LONGEST = 500

_BLOCKS_READ = 4
_SHORT_BLOCK = 160  # up to this length a block is one piece, and is not read
_LONGEST_PIECE = 400
_MOST_READ = 8000  # characters of one block
_FROM_HEADING = 0.9  # what a word in the section's heading counts, for a piece that lacks it
_FROM_AROUND = 0.2  # and one elsewhere in its block
_SHARPNESS = 3.0  # chance is worth to this power: higher stakes more on the best piece
_NEXT, _AFTER_COLON, _PREVIOUS = 0.2, 0.8, 0.1  # the share of a piece's chance that passes to a neighbour
_OTHER_SECTION = 0.6  # a passage from one section has a closer address and is easier to read
_LEAST_ELSEWHERE = 0.25  # the chance that it takes to leave the best piece's section
_BY_LENGTH = 0.5  # 1 would fill the room with scraps, 0 would ignore length
_DEEPEST = 6
_GAP = "\n…\n"

_WORD = re.compile(r"\w\w")
_ITEM = re.compile(r"\s{0,40}(?:[-*+]|\d{1,9}[.)])\s")
_RULE_ROW = re.compile(r"\n[ \t:]{0,40}\|?[ \t:]{0,40}-[ \t:-]{0,400}\|[ \t|:-]*\n")
_BREAK = re.compile(
    r"\n(?=[ \t]{0,40}(?:[-*+#|>]|\d{1,9}[.)]\s|```))|(?<=[|:;{}])\n|(?<=[.!?])(?<!\b\w\.)\s+(?![a-z\s])|(?<=[。！？।])"
)

Outline = Sequence[Tuple[int, int, int, str]]
Span = Tuple[int, int]
_Piece = Tuple[float, int, int]  # a worth or a chance, then a span


def choose(body: str, headings: Outline, clues: Clues, stream: bytes) -> tuple[str, str]:
    """The passage, and the anchor of the smallest section that holds it."""
    body = markdown.unix_lines(body)
    if headings and headings[0][2] == 1 and not body[: headings[0][1]].strip():
        headings = [(*headings[0][:3], ""), *headings[1:]]  # the title's section is the page
    if len(body) <= LONGEST and not any(map(itemgetter(3), headings)) and "<!--" not in body:
        return body.strip("\n").rstrip(), ""
    page = _Page(body, headings, Evidence(clues, stream))
    spans = page.filled(page.chances())
    runs: list[list[int]] = []
    for start, end in sorted(spans):
        if runs and start <= runs[-1][1]:
            runs[-1][1] = max(end, runs[-1][1])
        else:
            runs.append([start, end])
    text = _GAP.join([page.body[start:end].strip("\n").rstrip() for start, end in runs])
    return (text, page.anchor(runs[0][0], runs[-1][1])) if text else ("", "")


class _Page:
    def __init__(self, body: str, headings: Outline, evidence: Evidence) -> None:
        self.body, self.headings, self.evidence = body, headings, evidence
        self.blocks = body.split("\n\n")
        self.starts = block_starts(self.blocks)
        self.offsets = [each[1] for each in headings]
        self._heading_starts = set(self.offsets)
        self._has_table = "-|" in body or "- |" in body or ":|" in body or ": |" in body
        self._above = [0] * len(self.blocks)  # the evidence in the heading of each block's section
        ends = [*(each[0] for each in headings[1:]), len(self.blocks)]
        for (block, _, _, anchor), end in zip(headings, ends):
            if anchor and evidence.blocks[block]:
                self._above[block + 1 : end] = [evidence.blocks[block]] * (end - block - 1)

    def chances(self) -> list[_Piece]:
        """The pieces that are read, in order. Part of a piece's chance passes to its neighbours."""
        body, headings = self.body, self._heading_starts
        pieces = self._pieces()
        best = max(pieces)[0] if pieces else 0.0
        chances: list[_Piece] = []
        chance, first, last = 0.0, 0, -1  # the piece before
        for worth, start, end in pieces:
            own = passed = (worth / best) ** _SHARPNESS if best else float(not chances)
            if start == last and (start not in headings or self._is_bare_heading(first, last)):
                leads = first in headings or body.endswith((":\n\n", ":\n"), first, last)
                passed += chance * (_AFTER_COLON if leads else _NEXT)
                chances[-1] = (chance + own * _PREVIOUS, first, last)
            chance, first, last = piece = passed, start, end
            chances.append(piece)
        return chances

    def _is_bare_heading(self, start: int, end: int) -> bool:
        """A heading speaks for its subsections too."""
        return start in self._heading_starts and "\n" not in self.body[start:end].strip()

    def _pieces(self) -> list[_Piece]:
        """Each with the worth of its own words and those around it."""
        worth, masks, starts = self.evidence.worth, self.evidence.blocks, self.starts
        worths = [
            worth[mask] + _FROM_HEADING * worth[above & ~mask] if above else worth[mask]
            for mask, above in zip(masks, self._above)
        ]
        matching = sorted(compress(range(len(masks)), masks), key=worths.__getitem__, reverse=True)[
            :_BLOCKS_READ
        ]
        first = (
            matching[0] if matching else next((at for at, text in enumerate(self.blocks) if text.strip()), 0)
        )
        near = {*matching, *[at + 1 for at in matching], *range(max(0, first - 1), first + 4)}
        pieces: list[_Piece] = []
        for block in sorted(near):
            text = self.blocks[block] if block < len(masks) else ""
            if len(text) > _SHORT_BLOCK or "\n#" in text:
                pieces += self._split(block)
            elif text.strip() and text[:4] != "<!--":
                pieces.append((worths[block], starts[block], starts[block + 1]))
        return pieces

    def _split(self, block: int) -> Iterator[_Piece]:
        text, start, above = self.blocks[block], self.starts[block], self._above[block]
        worth, mask = self.evidence.worth, self.evidence.blocks[block]
        nearness = _FROM_AROUND * min(1, LONGEST / len(text)) ** 0.5
        cuts = _cuts(text)
        for a, b in zip(cuts, cuts[1:]):
            own = mask and self.evidence.of(inline.searchable(text[a:b]))
            around = _FROM_HEADING * worth[above & ~own] + nearness * worth[mask & ~own & ~above]
            yield worth[own] + around, start + a, start + b

    def filled(self, pieces: list[_Piece]) -> list[Span]:
        if not pieces:
            return []
        _, start, end = max(pieces, key=itemgetter(0))
        section = bisect_right(self.offsets, start + 1)
        low = self.offsets[section - 1] - 1 if section else 0
        level = self.headings[section - 1][2] if self._is_bare_heading(start, end) else _DEEPEST
        high = next((each[1] - 1 for each in self.headings[section:] if each[2] <= level), len(self.body))
        order = [
            ((chance if low <= a < high else chance * _OTHER_SECTION) / (b - a + 20) ** _BY_LENGTH, a, b)
            for chance, a, b in pieces
            if low <= a < high or chance >= _LEAST_ELSEWHERE
        ]
        lead = self._header(start) or self._introduction(start)
        chosen = {start: end}
        ends, room = {end}, LONGEST - (end - start)
        for _, a, b in ([(0.0, *lead)] if lead else []) + sorted(order, reverse=True):
            cost = b - a if a in ends or b in chosen else b - a + len(_GAP)
            if cost <= room and chosen.get(a, a) < b and (cost == b - a or _WORD.search(self.body, a, b)):
                header = self._header(a)
                if header and header[0] not in chosen:
                    cost += header[1] - header[0] + len(_GAP)
                    if cost > room:
                        continue
                    chosen[header[0]] = header[1]
                room -= cost
                chosen[a] = b
                ends.add(b)
        return list(chosen.items())

    def _header(self, offset: int) -> Span | None:
        """The header of the table that a row is in, with the rule under it where that is short."""
        if not self._has_table:
            return None
        top = self.starts[bisect_right(self.starts, offset) - 1]
        rule = _RULE_ROW.search(self.body, top, offset)
        if not rule:
            return None
        start = max(top, self.body.rfind("\n", top, rule.start()) + 1)
        return start, rule.end() if len(rule[0]) <= 40 else rule.start() + 1

    def _introduction(self, offset: int) -> Span | None:
        """The sentence or heading that leads into the list or the code that a piece is in."""
        body = self.body
        line = body.rfind("\n", 0, offset + 1) + 1
        code = body.startswith("`", self.starts[bisect_right(self.starts, offset) - 1])
        if not code and not _ITEM.match(body, line):
            return None
        reach = max(0, line - _MOST_READ // 4)
        end = line
        for text in reversed(body[reach:line].split("\n")[:-1]):
            start = end - len(text) - 1
            if text and text[0] not in " \t`" and (text.endswith(":") if code else not _ITEM.match(text)):
                last = start + _cuts(text)[-2]
                leads = (
                    text.rstrip("*_ ").endswith((":", "："))
                    or text[0] == "#"
                    or "\n\n" not in body[end - 1 : line]
                )
                return (last, end + (body[end : end + 1] == "\n")) if leads else None
            end = start
        return None

    def anchor(self, start: int, end: int) -> str:
        """None where only the whole page holds the span."""
        first = bisect_right(self.offsets, start + 1)
        inside = [each[2] for each in self.headings[first : bisect_right(self.offsets, end - 2)]]
        for at in range(first - 1, -1, -1):
            _, _, level, anchor = self.headings[at]
            if level < min(inside, default=_DEEPEST + 1):
                return anchor
            inside.append(level)
        return ""


def _cuts(text: str) -> list[int]:
    """Where a block's pieces start, and where the last ends: at rows, items and sentences, else lines, else words."""
    cuts = [0]
    size = min(len(text), _MOST_READ)
    for end in [*(match.end() for match in _BREAK.finditer(text, 0, size)), size]:
        if text[cuts[-1] : cuts[-1] + 1] == "|" and 0 < text.find("\n", end - 1) + 1 - cuts[-1] <= _LONGEST_PIECE:
            end = text.find("\n", end - 1) + 1  # a row stays whole where it can
        while end - cuts[-1] > _LONGEST_PIECE:
            start, reach = cuts[-1] + _SHORT_BLOCK // 4, cuts[-1] + _SHORT_BLOCK
            cuts.append(text.rfind("\n", start, reach) + 1 or text.rfind(" ", start, reach) + 1 or reach)
        if end > cuts[-1]:
            cuts.append(end)
    if size == len(text):
        cuts[-1] += 2  # the blank line, so that neighbouring pieces meet
    return cuts
