"""Find the strings within one or two edits of a given one, without scanning them all.

One edit cannot touch both halves of a string, so a near string has its first half or its last. Strings of each
length are kept sorted, forwards and backwards, and each half is a range there. For two edits the two ends are
shorter; a string with an edit at each end is missed.
"""

from __future__ import annotations

from typing import Iterable, Sequence

from ranking.levenshtein import distance


class NearIndex:
    def __init__(self, column: Sequence[bytes]) -> None:
        self._column = column
        self._rows: dict[int, str] = {}

    @staticmethod
    def pack(strings: Iterable[str]) -> list[bytes]:
        """Value `2 * n` holds the strings of length n end to end, and the next one holds them backwards."""
        by_length: dict[int, list[str]] = {}
        for string in strings:
            by_length.setdefault(len(string), []).append(string)
        column = []
        for length in range(max(by_length, default=-1) + 1):
            group = by_length.get(length, [])
            column += ["".join(sorted(group)), "".join(sorted([string[::-1] for string in group]))]
        return [row.encode(errors="replace") for row in column]

    def near(self, text: str, edits: int) -> list[str]:
        end = (len(text) - 1) // 2 if edits == 1 else max(2, len(text) // 3)
        head, tail = text[: len(text) // 2 if edits == 1 else end], text[::-1][:end]
        candidates = set()
        for length in range(max(1, len(text) - edits), len(text) + edits + 1):
            candidates.update(self._starting(2 * length, head))
            candidates.update([string[::-1] for string in self._starting(2 * length + 1, tail)])
        strange = set(text).symmetric_difference  # an edit changes two letters of the set at most
        return [
            string
            for string in candidates
            if len(strange(string)) <= 2 * edits and distance(text, string, edits) <= edits
        ]

    def _starting(self, number: int, prefix: str) -> list[str]:
        if number >= len(self._column):
            return []
        if number not in self._rows:
            self._rows[number] = self._column[number].decode()
        row, length = self._rows[number], number // 2
        low, high = 0, len(row) // length
        while low < high:
            middle = (low + high) // 2
            if row[middle * length : middle * length + length] < prefix:
                low = middle + 1
            else:
                high = middle
        found = []
        at = low * length
        while at < len(row) and row.startswith(prefix, at):
            found.append(row[at : at + length])
            at += length
        return found
