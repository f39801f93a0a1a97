"""A segment: the inverted index of some documents, held as columns of bytes that can be stored as they are.

A key is `stem word` (the word left out where it is its own stem), so the forms of a stem sort together. A key's
postings hold one slot, `document * STRIDE + field`, for each occurrence. Nothing here depends on the other
documents, which is what lets segments be combined and still score as one fresh index would.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import defaultdict
from typing import Dict, Iterable, Mapping, NamedTuple, Sequence, Tuple

from ranking import tokens
from ranking.folding import fold_name
from ranking.near import NearIndex
from ranking.stemming import stem

Columns = Mapping[str, Sequence[bytes]]

STRIDE = 8
TITLE, TYPE, BODY = 0, 1, 7
NAME = "="  # starts the key of a whole title, alias or type
STOP_WORD = "_"  # starts the stem of a stop word in a title
_LONGEST_NAME = 300
_MOST_CHUNKS = 200_000  # remembered while building; more saves time and costs memory


class Document(NamedTuple):
    """In any field a blank line ends a block: words are not adjacent across it. A title's blocks are its aliases."""

    id: str
    title: str = ""
    type: str = ""
    tags: str = ""
    headings: str = ""
    description: str = ""
    context: str = ""  # other values that describe the document
    urls: str = ""  # the words of its URLs
    body: str = ""


def word_key(word: str, word_stem: str) -> str:
    return f"{word_stem} {word}" if word != word_stem else word + " "


def key_word(key: str) -> str:
    word_stem, _, word = key.partition(" ")
    return word or word_stem


def numbers(data: bytes = b"") -> array[int]:
    return array("I", data)


class Segment:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.lengths = numbers(columns["lengths"][0])  # by slot
        # A document's stems, between spaces; `|` ends a field and a line break a block.
        self.streams = columns["streams"]
        self.words = NearIndex(columns["words"])
        self.names = NearIndex(columns["names"])
        self.keys = columns["keys"][0].decode().split("\n")[:-1]

    def __len__(self) -> int:
        return len(self.streams)

    def keys_from(self, prefix: str) -> list[str]:
        return self.keys[bisect_left(self.keys, prefix) : bisect_left(self.keys, prefix + "\U0010ffff")]

    def postings(self, key: str) -> bytes:
        at = bisect_left(self.keys, key)
        return self.columns["postings"][at] if self.keys[at : at + 1] == [key] else b""


_Reading = Tuple[str, Tuple["array[int]", ...], Tuple[str, ...]]


class SegmentBuilder(Dict[str, _Reading]):
    """As a dict it remembers each chunk's piece of stream, the postings that it joins, and its stop words."""

    def __init__(self) -> None:
        self._postings: dict[str, array[int]] = defaultdict(numbers)
        self._words: dict[str, tuple[str, array[int]]] = {}
        self._lengths = numbers()
        self._streams: list[bytes] = []

    def __missing__(self, chunk: str) -> _Reading:
        if chunk == "\0":
            return self.setdefault(chunk, ("\n ", (), ()))
        if len(self) > _MOST_CHUNKS:
            self.clear()
        core = chunk.strip(tokens.EDGES)
        reading = self[core] if core != chunk and core != "\0" else self._read(chunk)
        if len(chunk) <= tokens.LONGEST_WORD:
            self[chunk] = reading
        return reading

    def _read(self, chunk: str) -> _Reading:
        words, stops, wholes = tokens.split(chunk)
        stream, joined, known = "", [], self._words.get
        for word in words:
            piece, postings = known(word) or self._learn(word)
            stream += piece
            joined.append(postings)
        for word in wholes:
            joined.append((known(word) or self._learn(word))[1])
        return stream, tuple(joined), stops

    def _learn(self, word: str) -> tuple[str, array[int]]:
        word_stem = stem(word)
        postings = self._postings[word_key(word, word_stem)] = array("I")
        learnt = self._words[word] = word_stem + " ", postings
        return learnt

    def add(self, document: Document) -> None:
        first = len(self._streams) * STRIDE
        stream, known = [" "], self.get
        for slot, text in enumerate(document[1:], first):
            pieces = []
            for chunk in tokens.chunks(text.replace("\0", " ").replace("\n\n", " \0 ")) if text else ():
                piece, joined, _ = known(chunk) or self[chunk]
                pieces.append(piece)
                for postings in joined:
                    postings.append(slot)
            field = "".join(pieces)
            self._lengths.append(field.count(" ") - field.count("\n"))
            stream += field, "| "
        self._streams.append("".join(stream[:-1]).encode())
        for chunk in tokens.chunks(document.title):
            for word in self[chunk][2]:
                self._postings[f"{STOP_WORD}{word} "].append(first + TITLE)
        self._name(document.type, first + TYPE)
        for title in document.title.split("\n\n"):
            self._name(title, first + TITLE)

    def _name(self, text: str, slot: int) -> None:
        name = fold_name(text)
        if 0 < len(name) <= _LONGEST_NAME:
            self._postings[NAME + name].append(slot)

    def finish(self) -> Segment:
        return _pack(self._postings, self._lengths, self._streams)


def merge(parts: Iterable[tuple[Segment, Sequence[int]]]) -> Segment:
    """One segment of the chosen documents of each part, in that order, without reading their text again."""
    postings: dict[str, array[int]] = defaultdict(numbers)
    lengths = numbers()
    streams: list[bytes] = []
    gone = 0xFFFFFFFF
    for segment, chosen in parts:
        moved = array("I", [gone]) * len(segment.lengths)
        for document in chosen:
            old = slice(document * STRIDE, (document + 1) * STRIDE)
            moved[old] = array("I", range(len(lengths), len(lengths) + STRIDE))
            lengths += segment.lengths[old]
            streams.append(segment.streams[document])
        for key, slots in zip(segment.keys, segment.columns["postings"]):
            kept = array("I", filter(gone.__ne__, map(moved.__getitem__, numbers(slots))))
            if kept:
                postings[key] += kept
    return _pack(postings, lengths, streams)


def _pack(postings: Mapping[str, array[int]], lengths: array[int], streams: list[bytes]) -> Segment:
    keys = sorted(postings)
    words = (key_word(key) for key in keys if key[0].isalpha())
    return Segment(
        {
            "keys": ["\n".join([*keys, ""]).encode(errors="replace")],
            "postings": [postings[key].tobytes() for key in keys],
            "lengths": [lengths.tobytes()],
            "streams": streams,
            "words": NearIndex.pack(filter(tokens.is_spelt, words)),
            "names": NearIndex.pack(key[1:] for key in keys if key[0] == NAME),
        }
    )
