"""Choose the words of a document that best answer a query.

The index already knows which blocks hold which query words, so only the few best blocks are read. The best piece
of those (a short block, a sentence, a list item or a table row) is given what it needs to be understood, and then
grown within its section.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from heapq import nlargest
from typing import NamedTuple, Sequence, Tuple

from ontology.part import block_starts
from ontology.syntax import markdown
from ranking.evidence import Evidence

LONGEST = 500

_BLOCKS_READ = 3
_LONGEST_PIECE = 330  # a block up to this long is one piece; longer pieces leave less room to grow
_MOST_READ = 20_000  # characters of one block
_FROM_HEADING = 0.7  # what a word in the section's heading counts, for a piece that lacks it
_FROM_AROUND = 0.35  # and one in the same block or the piece before
_NEXT, _PREVIOUS = 0.45, 0.3  # the pull of a neighbour, as a share of the best piece's worth
_LEAST_PULL = 0.25
_GAP = "\n…\n"
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s")
_RULE_ROW = re.compile(r"[ \t|:]*-[ \t|:-]*\|[ \t|:-]*$")
_BREAK = re.compile(
    r"\n(?=\s{0,40}(?:[-*+#|>]|\d{1,9}[.)]\s|```))|(?<=\|)\n|(?<=[.!?])(?<!\b\w\.)\s+(?![a-z])|(?<=[。！？।])"
)

Outline = Sequence[Tuple[int, int, str]]


class _Piece(NamedTuple):
    start: int
    end: int
    block: int
    mask: int


def choose(body: str, headings: Outline, evidence: Evidence) -> tuple[str, str]:
    """The passage, and the anchor of its section."""
    page = _Page(markdown.unix_lines(body), headings, evidence)
    best = page.best()
    if best is None:
        return "", ""
    return page.grown(best), page.anchor(best)


class _Page:
    def __init__(self, body: str, headings: Outline, evidence: Evidence) -> None:
        self.body, self.headings, self.evidence = body, headings, evidence
        self.blocks = body.split("\n\n")
        self.starts = block_starts(self.blocks)
        self.offsets = [offset for _, offset, _ in headings]
        self._heading_blocks = [block for block, _, _ in headings]
        self._pieces: dict[int, list[_Piece]] = {}

    def best(self) -> _Piece | None:
        masks = self.evidence.blocks
        matching = [block for block, mask in enumerate(masks) if mask]
        if not matching:
            return next((piece for block in range(len(masks)) for piece in self.pieces(block)), None)
        likely = nlargest(_BLOCKS_READ, matching, key=self._block_worth)
        scored = []
        for block in likely:
            before = masks[block - 1] if block and block not in self._heading_blocks else 0
            for piece in self.pieces(block):
                around = before | (masks[block] if len(self.blocks[block]) <= 3 * LONGEST else 0)
                scored.append((self._worth(piece.mask, block, around), -piece.start, piece))
                before = piece.mask
        return max(scored)[2] if scored else None

    def _block_worth(self, block: int) -> float:
        return self._worth(self.evidence.blocks[block], block, 0)

    def _worth(self, mask: int, block: int, around: int) -> float:
        worth = self.evidence.worth
        section = bisect_right(self._heading_blocks, block) - 1
        above = self._heading_blocks[section] if section >= 0 else block
        heading = self.evidence.blocks[above] & ~mask if above != block else 0
        return worth(mask) + _FROM_HEADING * worth(heading) + _FROM_AROUND * worth(around & ~mask & ~heading)

    def pieces(self, block: int) -> list[_Piece]:
        if block not in self._pieces:
            text, start, mask = self.blocks[block], self.starts[block], self.evidence.blocks[block]
            if len(text) <= _LONGEST_PIECE and "\n#" not in text:
                found = (
                    [_Piece(start, start + len(text), block, mask)]
                    if text.strip() and not text.startswith("<!--")
                    else []
                )
            else:
                spans = _split(text)
                found = [
                    _Piece(start + a, start + b, block, mask and self.evidence.of(text[a:b]))
                    for a, b in spans
                ]
            self._pieces[block] = found
        return self._pieces[block]

    def anchor(self, piece: _Piece) -> str:
        """None where the section is the whole page."""
        section = bisect_right(self.offsets, piece.start + 1) - 1
        opens_page = section == 0 and not self.body[: self.offsets[0]].strip()
        return "" if section < 0 or opens_page else self.headings[section][2]

    def grown(self, best: _Piece) -> str:
        section = bisect_right(self.offsets, best.start + 1)
        low = self.offsets[section - 1] if section else 0
        high = self.offsets[section] if section < len(self.offsets) else len(self.body)
        if (
            not self.body[best.end : high].strip()
            and self.body[low : best.end].strip().count("\n") == 0
            and section
        ):
            high = len(self.body)  # a heading with nothing under it but further headings
        if high - low <= LONGEST:
            return self.body[low:high].strip("\n").rstrip()
        near = self._near(best, low, high)
        chosen = {near.index(best)}
        room = LONGEST - (best.end - best.start)
        lead = self._introduction(best)
        if lead and lead.end - lead.start + len(_GAP) <= room:
            near = sorted(
                {piece for piece in near if piece.end <= lead.start or piece.start >= lead.end} | {lead, best}
            )
            chosen = {near.index(best), near.index(lead)}
            room -= lead.end - lead.start + len(_GAP)
        self._fill(near, chosen, best, room)
        return self._joined(near, chosen)

    def _near(self, best: _Piece, low: int, high: int) -> list[_Piece]:
        """The pieces within reach of the best one, and those of its section that have been read already."""
        first = bisect_right(self.starts, max(low, best.start - LONGEST // 3)) - 1
        last = bisect_right(self.starts, min(high - 1, best.end + LONGEST - (best.end - best.start))) - 1
        blocks = sorted({*range(first, last + 1), *self._pieces})
        return [
            piece
            for block in blocks
            for piece in self.pieces(block)
            if (low < piece.end and piece.start + 1 < high) or piece == best
        ]

    def _fill(self, near: list[_Piece], chosen: set[int], best: _Piece, room: int) -> None:
        worth = self.evidence.worth
        scale = worth(best.mask) or 1.0
        pulls = {
            at: (worth(piece.mask & ~best.mask) + worth(piece.mask)) / 2 / scale
            for at, piece in enumerate(near)
            if piece.mask and at not in chosen
        }
        tried = set(chosen)
        at = near.index(best)
        while True:
            for other, pull in ((at + 1, _NEXT), (at - 1, _PREVIOUS)) if at in chosen else ():
                if 0 <= other < len(near) and other not in tried and self._touch(near, min(at, other)):
                    pulls[other] = pulls.get(other, 0.0) + pull
            at = max(pulls, key=pulls.__getitem__, default=-1)
            if at < 0 or pulls.pop(at) < _LEAST_PULL:
                return
            tried.add(at)
            size = near[at].end - near[at].start + len(_GAP)
            if size <= room:
                chosen.add(at)
                room -= size

    def _touch(self, near: list[_Piece], at: int) -> bool:
        return near[at + 1].start - near[at].end <= len(_GAP)

    def _joined(self, near: list[_Piece], chosen: set[int]) -> str:
        text, end = "", -1
        for at in sorted(chosen):
            piece = near[at]
            joint = (
                "" if end < 0 else self.body[end : piece.start] if piece.start - end <= len(_GAP) else _GAP
            )
            text += joint + self.body[piece.start : piece.end]
            end = piece.end
        return text.strip("\n").rstrip()

    def _introduction(self, piece: _Piece) -> _Piece | None:
        """A table row's header, or the line that leads into a list or a piece of code."""
        body, top = self.body, self.starts[piece.block]
        line_start = body.rfind("\n", 0, piece.start + 1) + 1
        lines = body[top : max(top, line_start - 1)].split("\n")
        for at, line in enumerate(lines[1:4], 1):
            if "|" in line and _RULE_ROW.match(line[:1000]):
                start = top + sum(len(each) + 1 for each in lines[: at - 1])
                return _Piece(start, start + len(lines[at - 1]), piece.block, 0)
        if not (_ITEM.match(body, line_start) or body.startswith("`", top)):
            return None
        for block in range(piece.block, max(-1, piece.block - 12), -1):
            for other in reversed(self.pieces(block)):
                own_line = body.rfind("\n", 0, other.start + 1) + 1
                if other.end <= piece.start and (
                    body.startswith("`", top) or not _ITEM.match(body, own_line)
                ):
                    if (
                        other.block == piece.block
                        or body.startswith("#", own_line)
                        or body.endswith(":", 0, other.end)
                    ):
                        return other
                    return None
        return None


def _split(text: str) -> list[tuple[int, int]]:
    """Rows, items and sentences; failing those, lines; failing those, words."""
    spans = []
    start = 0
    for end, following in [
        *(match.span() for match in _BREAK.finditer(text, 0, _MOST_READ)),
        (min(len(text), _MOST_READ), 0),
    ]:
        while end - start > LONGEST - 60:
            reach = start + _LONGEST_PIECE // 2
            cut = (
                max(text.rfind("\n", start + 1, reach), 0)
                or max(text.rfind(" ", start + 1, reach), 0)
                or reach
            )
            spans.append((start, cut))
            start = cut + text[cut].isspace()
        if any(map(str.isalnum, text[start:end])):
            spans.append((start, end))
        start = following
    return spans
