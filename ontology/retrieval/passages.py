"""Choose the words of a document that best answer a query.

The index already knows which blocks hold which query words, so only the best blocks and their neighbours are read.
They are cut into pieces: sentences, list items, table rows. Each piece gets a chance of holding the answer, from its
own words and those around it, and the passage is filled with the pieces that have the most chance for their length.
"""

from __future__ import annotations

import re
from itertools import compress
from operator import itemgetter
from typing import Iterator, Sequence, Tuple

from ontology.part import Section
from ontology.retrieval.layout import Layout, Span, cuts
from ontology.syntax import inline, markdown
from ranking.evidence import Clues, Evidence

LONGEST = 500

_BLOCKS_READ = 4
_SHORT_BLOCK = 160  # up to this length a block is one piece, and is not read
_SHORT_PAGE = 1500  # up to this length the room is ample, and so is a piece of twice that
_MOST_READ = 6000  # characters of one block, around its rarest query word
_FROM_HEADING = 0.9  # what a word in the section's heading counts, for a piece that lacks it
_FROM_AROUND = 0.2  # and one elsewhere in its block
_SHARPNESS = 3.0  # chance is worth to this power: higher stakes more on the best piece
_NEXT, _AFTER_COLON, _PREVIOUS = 0.2, 0.8, 0.1  # the share of a piece's chance that passes to a neighbour
_OTHER_SECTION = 0.6  # a passage from one section has a closer address and is easier to read
_LEAST_ELSEWHERE = 0.3  # the chance that it takes to leave the best piece's section
_BY_LENGTH, _LEAST_LENGTH = 0.5, 20  # a power of 1 would fill the room with scraps, and 0 would ignore length
_GAP = "\n…\n"
_WORD = re.compile(r"\w\w")

# A worth or a chance, a start and an end. There are many to a hit, and a named tuple is slow to make.
Piece = Tuple[float, int, int]


def choose(body: str, sections: Sequence[Section], clues: Clues, stream: bytes) -> tuple[str, str, int]:
    """The passage, the anchor of the smallest section that holds it, and how far into that its best piece is."""
    body = markdown.unix_lines(body)
    if sections and sections[0].level == 1 and not body[: sections[0].offset].strip():
        sections = [Section(*sections[0][:-1], ""), *sections[1:]]  # the title's section is the page
    if len(body) <= LONGEST and not (sections and sections[-1].anchor) and "<!--" not in body:
        return body.strip("\n").rstrip(), "", len(body)
    layout = Layout(body, sections)
    pieces = _pieces(layout, Evidence(clues, stream))
    spans = _filled(layout, _chances(layout, pieces)) if pieces else []
    runs: list[list[int]] = []
    for start, end in sorted(spans):
        if runs and start <= runs[-1][1]:
            runs[-1][1] = max(end, runs[-1][1])
        else:
            runs.append([start, end])
    text = _GAP.join([body[start:end].strip("\n").rstrip() for start, end in runs])
    if not text:
        return "", "", 0
    section = layout.section_holding(runs[0][0], runs[-1][1])
    middle = sum(spans[0]) // 2
    return (
        (text, section.anchor, middle - section.offset) if section and section.anchor else (text, "", middle)
    )


def _pieces(layout: Layout, evidence: Evidence) -> list[Piece]:
    """Those of the likely blocks, in order, each with the worth of its own words and those around it."""
    worth, masks, blocks, starts = evidence.worth, evidence.blocks, layout.blocks, layout.starts
    headings = _heading_evidence(layout, masks)
    worths = [
        worth[mask] + _FROM_HEADING * worth[above & ~mask] if above else worth[mask]
        for mask, above in zip(masks, headings)
    ]
    matching = sorted(compress(range(len(masks)), masks), key=worths.__getitem__, reverse=True)
    best = matching[:_BLOCKS_READ] or [next((at for at, text in enumerate(blocks) if text.strip()), 0)]
    near = {*best, *[at + 1 for at in best], *range(max(0, best[0] - 1), best[0] + _BLOCKS_READ)}
    short = _SHORT_BLOCK * (2 if len(layout.body) <= _SHORT_PAGE else 1)
    pieces: list[Piece] = []
    for block in sorted(near):
        text = blocks[block] if block < len(blocks) else ""
        if len(text) > short or "\n#" in text or (text and layout.comments):
            pieces += _split(text, starts[block], masks[block], headings[block], evidence)
        elif text.strip():
            pieces.append((worths[block], starts[block], starts[block + 1]))
    for opens, closes in layout.comments:
        pieces = [piece for piece in pieces if not opens <= piece[1] < closes]
    return pieces


def _heading_evidence(layout: Layout, masks: list[int]) -> list[int]:
    """For each block, the evidence in the heading of its section."""
    found = [0] * len(masks)
    for section, end in zip(layout.sections, [*[each.block for each in layout.sections[1:]], len(masks)]):
        if section.anchor and masks[section.block]:
            found[section.block + 1 : end] = [masks[section.block]] * (end - section.block - 1)
    return found


def _split(text: str, offset: int, mask: int, above: int, evidence: Evidence) -> Iterator[Piece]:
    start = max(0, evidence.place_in(text) - _MOST_READ // 2) if len(text) > _MOST_READ else 0
    start = text.find("\n", start, start + LONGEST) + 1 or start if start else 0
    places = cuts(text, start, min(len(text), start + _MOST_READ))
    if places[-1] == len(text):
        places[-1] += 2  # the blank line, so that neighbouring pieces meet
    worth, nearness = evidence.worth, _FROM_AROUND * min(1, LONGEST / len(text)) ** 0.5
    for a, b in zip(places, places[1:]):
        own = mask and evidence.of(inline.searchable(text[a:b]))
        around = _FROM_HEADING * worth[above & ~own] + nearness * worth[mask & ~own & ~above]
        yield worth[own] + around, offset + a, offset + b


def _chances(layout: Layout, pieces: list[Piece]) -> list[Piece]:
    """Part of each piece's chance passes to its neighbours in the section."""
    headings, best = layout.heading_starts, max(pieces)[0]
    chances: list[Piece] = []
    last_chance, last_start, last_end = 0.0, 0, -1
    for worth, start, end in pieces:
        own = chance = (worth / best) ** _SHARPNESS if best else float(not chances)
        if start == last_end and (start not in headings or layout.is_bare_heading(last_start, last_end)):
            leads = last_start in headings or layout.body.endswith((":\n\n", ":\n"), last_start, last_end)
            chance += last_chance * (_AFTER_COLON if leads else _NEXT)
            chances[-1] = (last_chance + own * _PREVIOUS, last_start, last_end)
        chances.append((chance, start, end))
        last_chance, last_start, last_end = chance, start, end
    return chances


def _filled(layout: Layout, pieces: list[Piece]) -> list[Span]:
    """The best piece, what it needs to be understood, then the others while there is room."""
    _, start, end = max(pieces, key=itemgetter(0))
    low, high = layout.section_around(start, end)
    others = [
        (chance * (1 if low <= a < high else _OTHER_SECTION) / (b - a + _LEAST_LENGTH) ** _BY_LENGTH, a, b)
        for chance, a, b in pieces
        if low <= a < high or chance >= _LEAST_ELSEWHERE
    ]
    needed = [(0.0, *span) for span in (layout.header(start), layout.introduction(start)) if span]
    chosen, ends, room = {start: end}, {end}, LONGEST - (end - start)
    for _, a, b in needed + sorted(others, reverse=True):
        touches = a in ends or b in chosen
        cost = b - a if touches else b - a + len(_GAP)
        if cost > room or chosen.get(a, a) >= b or not (touches or _WORD.search(layout.body, a, b)):
            continue
        header = layout.header(a)
        if header and header[0] not in chosen:
            cost += header[1] - header[0] + len(_GAP)
            if cost > room:
                continue
            chosen[header[0]] = header[1]
        room -= cost
        chosen[a] = b
        ends.add(b)
    return list(chosen.items())
