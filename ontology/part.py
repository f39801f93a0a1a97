"""A part: some files, parsed and indexed, as columns of bytes. A snapshot is a stored part and a recent one."""

from __future__ import annotations

import json
from array import array
from bisect import bisect_right
from itertools import accumulate
from typing import Iterable, NamedTuple, Sequence

from ontology import concept
from ontology.concept import Card, Concept
from ontology.shapes import compact
from ontology.syntax.inline import Link
from ranking import segment
from ranking.segment import Columns, Segment, SegmentBuilder

_BY_FILE = ("texts", "cards", "outlines", "links")


class Section(NamedTuple):
    block: int  # of its heading
    offset: int
    level: int
    anchor: str


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


class Part:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.segment = Segment(columns)
        self.paths = columns["paths"][0].decode(errors="surrogatepass").split("\0")[:-1]
        self.flags = array("H", columns["flags"][0])
        self.digests = array("Q", columns["digests"][0])  # of each file's path and bytes

    def text(self, number: int) -> str:
        return self.columns["texts"][number].decode()

    def card(self, number: int) -> Card:
        return Card(*json.loads(self.columns["cards"][number].decode()))

    def outline(self, number: int) -> tuple[int, list[Section]]:
        """Where the body starts, and its sections."""
        body_start, *lines = self.columns["outlines"][number].decode().split("\n")
        rows = [line.split(" ") for line in lines]
        return int(body_start), [Section(int(a), int(b), int(c), anchor) for a, b, c, anchor in rows]

    def links(self, number: int) -> list[Link]:
        return [Link(*link) for link in json.loads(self.columns["links"][number] or "[]")]


class PartBuilder:
    def __init__(self) -> None:
        self._segment = SegmentBuilder()
        self._columns: dict[str, list[bytes]] = {name: [] for name in _BY_FILE}
        self._flags = array("H")
        self._digests = array("Q")
        self.paths: list[str] = []

    def add(self, path: str, digest: int, text: str, parsed: Concept) -> None:
        self._segment.add(parsed.document)
        self.paths.append(path)
        self._flags.append(parsed.flags)
        self._digests.append(digest)
        self._columns["texts"].append(_bytes(text))
        self._columns["cards"].append(_bytes(compact(parsed.card)))
        self._columns["outlines"].append(_bytes(_outline(parsed)))
        self._columns["links"].append(_bytes(compact(parsed.links)) if parsed.flags & concept.LINKED else b"")

    def finish(self) -> Part:
        return _assemble(self._segment.finish(), self._columns, self.paths, self._flags, self._digests)


def _outline(parsed: Concept) -> str:
    headings = parsed.headings
    starts = block_starts(parsed.body.split("\n\n")) if headings and headings[-1].offset else [0]
    lines = [f"\n{bisect_right(starts, at) - 1} {at} {level} {anchor}" for at, level, _, anchor in headings]
    return str(parsed.body_start) + "".join(lines)


def block_starts(blocks: Sequence[str]) -> list[int]:
    return [0, *accumulate([len(block) + 2 for block in blocks])]


def merge(parts: Iterable[tuple[Part, Sequence[int]]]) -> Part:
    """One part of the chosen files of each, with nothing parsed again."""
    parts = list(parts)
    files = [(part, number) for part, chosen in parts for number in chosen]
    return _assemble(
        segment.merge([(part.segment, chosen) for part, chosen in parts]),
        {name: [part.columns[name][number] for part, number in files] for name in _BY_FILE},
        [part.paths[number] for part, number in files],
        array("H", [part.flags[number] for part, number in files]),
        array("Q", [part.digests[number] for part, number in files]),
    )


def _assemble(
    indexed: Segment, by_file: Columns, paths: list[str], flags: array[int], digests: array[int]
) -> Part:
    joined = "\0".join([*paths, ""]).encode(errors="surrogatepass")
    whole = {"paths": [joined], "flags": [flags.tobytes()], "digests": [digests.tobytes()]}
    return Part({**indexed.columns, **by_file, **whole})
