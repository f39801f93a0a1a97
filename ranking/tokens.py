"""Split text into words. The unit of work is a chunk, the text between white space, as chunks repeat."""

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
_COMPOUND = re.compile(rf"{_ATOM}(?:[-_./:@\\]{{1,2}}{_ATOM})*")
_NOISE = re.compile(r"(?<=[A-Za-z])'(?:s|t|re|ve|ll|d|m|S)\b|(?<=\d),(?=\d{3}\b)")
_PIECE = re.compile(r"[0-9]+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_JOINT = re.compile(r"(?<![0-9])[-_./:@\\]+|[-_./:@\\]+(?![0-9])|^[vV](?=[0-9]+\.)")
# Loosest first: `web/app/boot.ts` holds `boot.ts`, and `jobs.flush_queue` holds `flush_queue`.
_SEPARATORS = (re.compile(r"[/:@\\]+"), re.compile(r"\.+"), re.compile(r"[-_]+"))
_EDGES = "!\"$%&'()*,-./:;<=>?@[\\]^_`{|}~"


class Chunk(NamedTuple):
    words: tuple[str, ...]  # in order, less the stop words
    stops: tuple[str, ...] = ()
    wholes: tuple[str, ...] = ()  # compounds as one word, and the single characters of Chinese


def split(chunk: str) -> Chunk:
    core = chunk.strip(_EDGES)
    if core.isalpha() and core.isascii() and (core.islower() or core.istitle()):
        word = core[:LONGEST_WORD].lower()
        return Chunk((), (word,)) if word in STOP else Chunk((word,))
    text = _NOISE.sub("", fold(core))
    parts: list[str] = []
    wholes: list[str] = []
    for number, run in enumerate([text] if text.isascii() else _unspaced().split(text)):
        if number % 2:
            _grams(run, parts, wholes)
        else:
            for compound in _COMPOUND.findall(run):
                _compound(compound, 0, parts, wholes)
    words: list[str] = []
    stops: list[str] = []
    for part in parts:
        word = part[:LONGEST_WORD].casefold()
        (stops if word in STOP and part not in ACRONYMS else words).append(word)
    return Chunk(tuple(words), tuple(stops), tuple(dict.fromkeys(wholes)))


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


def _compound(text: str, level: int, parts: list[str], wholes: list[str]) -> None:
    before = len(parts)
    if text.isalnum() or level == len(_SEPARATORS):
        parts += _pieces(text)
    else:
        for piece in _SEPARATORS[level].split(text):
            if piece:
                _compound(piece, level + 1, parts, wholes)
    if 1 < len(parts) - before <= _MOST_PARTS and len(text) <= LONGEST_WORD:
        # Joints are dropped, so `user_id` meets `userId` and `e-mail` meets `email`; between digits they stay.
        whole = (text if text.isalnum() else _JOINT.sub("", text)).casefold()
        if whole not in STOP:
            wholes.append(whole)


def _pieces(atom: str) -> list[str]:
    """`getHTTPStatus` and `sha256` in pieces; a hash, which would shatter, whole."""
    if not atom.isascii() or not atom.isalnum() or (atom.isalpha() and atom.islower()):
        return [atom]
    pieces: list[str] = _PIECE.findall(atom)
    return [atom] if len(pieces) > _MOST_PARTS or sum(map(str.isdigit, pieces)) > 1 else pieces


cached_stem = lru_cache(maxsize=8192)(stem)


@lru_cache(maxsize=8192)
def _short_stems(chunk: str) -> tuple[str, ...]:
    return tuple(map(cached_stem, split(chunk).words))


def stems(text: str) -> list[str]:
    """The stems of a text, in order: what a document's stream holds for it."""
    found: list[str] = []
    for chunk in text.split():
        found += _short_stems(chunk) if len(chunk) <= LONGEST_WORD else _short_stems.__wrapped__(chunk)
    return found
