"""Split text into words. The unit of work is a chunk, the text between spaces and brackets, as chunks repeat."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple, Pattern

from ranking.folding import fold
from ranking.stemming import stem
from ranking.stopwords import ACRONYMS, STOP

LONGEST_WORD = 80  # anything longer is data, and is cut here
_MOST_PARTS = 12  # a longer compound is found by its parts alone

_LETTER = r"[^\x00-/:-@\[-`{-\x7f]"
_ATOM = rf"(?:[A-Za-z](?:\+\+|#(?![A-Za-z]))|{_LETTER}+)"
_COMPOUND = re.compile(rf"{_ATOM}(?:[-./]{{1,2}}{_ATOM})*")
_NOISE = re.compile(r"(?<=[A-Za-z])'(?:s|t|re|ve|ll|d|m|S)\b|(?<=\d),(?=\d{3}\b)")
_PIECE = re.compile(r"[0-9]+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_JOINT = re.compile(r"(?<![0-9])[-./]+|[-./]+(?![0-9])|^v(?=[0-9]+\.)")
_PLAIN = re.compile(r"[a-z]+(?:[-./][a-z]+)*").fullmatch
EDGES = "',-./"
# Punctuation that never joins words ends a chunk, and joints of one kind are made alike.
_BREAKS = b'!"$%&()*;<=>?[]^`{|}~'
_PUNCTUATION = bytes.maketrans(_BREAKS + b"_:@\\", b" " * len(_BREAKS) + b"-///")


class Chunk(NamedTuple):
    words: tuple[str, ...]  # in order, less the stop words
    stops: tuple[str, ...] = ()
    wholes: tuple[str, ...] = ()  # compounds as one word, and the single characters of Chinese


def chunks(text: str) -> list[str]:
    return text.encode(errors="replace").translate(_PUNCTUATION).decode().split()


def split(chunk: str) -> Chunk:
    text = chunk.strip(EDGES)
    short = len(text) <= LONGEST_WORD
    if short and text.isalpha() and text.isascii() and (text.islower() or text.istitle()):
        word = text.lower()
        return Chunk((), (word,), ()) if word in STOP else Chunk((word,), (), ())
    parts: list[str] = []
    wholes: list[str] = []
    if short and _PLAIN(text):  # most compounds, and nothing to fold
        _compound(text, "/.-", parts, wholes)
    else:
        text = fold(text)
        text = _NOISE.sub("", text) if "'" in text or "," in text else text
        for number, run in enumerate([text] if text.isascii() else _unspaced().split(text)):
            if number % 2:
                _grams(run, parts, wholes)
                continue
            for compound in _COMPOUND.findall(run):
                _compound(compound, "/.-", parts, wholes)
        parts = [part if part in ACRONYMS else part[:LONGEST_WORD].casefold() for part in parts]
    if STOP.isdisjoint(parts) and ACRONYMS.isdisjoint(parts):
        return Chunk(tuple(parts), (), tuple(wholes))
    words = tuple([part.lower() for part in parts if part not in STOP])
    return Chunk(words, tuple(filter(STOP.__contains__, parts)), tuple(wholes))


@lru_cache(maxsize=None)
def _unspaced() -> Pattern[str]:
    """Runs of Thai, Lao, Burmese and Khmer, or of Chinese, Japanese and Korean. Slow to compile, so lazy."""
    return re.compile(
        "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"
        "|[\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]+)"
    )


def is_gram(word: str) -> bool:
    return not word.isascii() and _unspaced().match(word) is not None


def is_spelt(word: str) -> bool:
    """Whether it is a word of letters, which can be misspelt or inflected: no number, code or n-gram."""
    return word.isalpha() if word.isascii() else not (is_gram(word) or any(map(str.isdigit, word)))


def _grams(run: str, parts: list[str], wholes: list[str]) -> None:
    size = 3 if run[0] < "\u3000" else 2
    parts += [run[at : at + size] for at in range(max(1, len(run) - size + 1))]
    if len(run) > 1:
        wholes += [char for char in run if char >= "\u3400"]


def _compound(text: str, joints: str, parts: list[str], wholes: list[str]) -> None:
    """Split at the loosest joint first: `web/app/boot.ts` holds `boot.ts`, and `jobs.flush_queue` `flush_queue`."""
    before = len(parts)
    while joints and joints[0] not in text:
        joints = joints[1:]
    if not joints:
        parts += _pieces(text)
    for piece in text.split(joints[0]) if joints else ():
        if piece.isalpha() and piece.islower():
            parts.append(piece)
        elif piece:
            _compound(piece, joints[1:], parts, wholes)
    if 1 < len(parts) - before <= _MOST_PARTS and len(text) <= LONGEST_WORD:
        # Joints are dropped, so `user_id` meets `userId` and `e-mail` meets `email`; between digits they stay.
        whole = "".join(parts[before:])
        whole = whole.casefold() if whole.isalpha() else _JOINT.sub("", text.casefold())
        if whole not in STOP:
            wholes.append(whole)


def _pieces(atom: str) -> list[str]:
    """`getHTTPStatus` and `sha256` in pieces; a hash, which would shatter, whole."""
    if not atom.isascii() or not atom.isalnum() or (atom.isalpha() and atom.islower()):
        return [atom]
    pieces: list[str] = _PIECE.findall(atom)
    return [atom] if len(pieces) > _MOST_PARTS or sum(map(str.isdigit, pieces)) > 1 else pieces


cached_stem = lru_cache(maxsize=8192)(stem)
_split_short = lru_cache(maxsize=8192)(split)


def cached_split(chunk: str) -> Chunk:
    return _split_short(chunk) if len(chunk) <= LONGEST_WORD else split(chunk)


def stems(text: str) -> list[str]:
    """The stems of a text, in order: what a document's stream holds for it."""
    return [cached_stem(word) for chunk in chunks(text) for word in cached_split(chunk).words]
