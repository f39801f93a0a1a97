"""Other spellings of a query word: corrections of a typo, and inflected forms."""

from __future__ import annotations

from ranking import stemming, tokens
from ranking.index import Index
from ranking.levenshtein import similarity
from ranking.options import Options
from ranking.segment import word_key

_TWO_EDITS_FROM = 8  # letters; in shorter words two edits reach too many others
_MOST_CORRECTIONS = 3
_SHORTEST_ROOT = 4  # letters that two forms must share
_LONGEST_ENDING = 3  # letters that the shorter form may have beyond them
_LONGEST_TAIL = 5  # and the longer form


def corrections(index: Index, word: str, options: Options) -> list[tuple[str, float]]:
    """The nearest words that the index has, the commonest first, each with its weight."""
    most = min(2 if len(word) >= _TWO_EDITS_FROM else 1, int(len(word) * options.fuzzy_max_ratio))
    if not (options.fuzzy_expand and most) or len(word) < options.fuzzy_min_token_len or _is_everyday(word):
        return []
    near, edits = _near(index, word, 1) | _swapped(index, word), 1
    near = near or _near_inflected(index, word)
    if not near and most > 1:
        near, edits = _near(index, word, 2), 2
    forms = {tokens.cached_stem(each): each for each in sorted(near, reverse=True)}
    best = sorted(forms, key=lambda stem: (-len(index.term(stem).documents), stem))[:_MOST_CORRECTIONS]
    return [
        (forms[stem], similarity(word, forms[stem], edits) ** options.fuzzy_weight_power) for stem in best
    ]


def _near(index: Index, word: str, edits: int) -> set[str]:
    near = {each for segment in index.segments for each in segment.words.near(word, edits)}
    return {each for each in near if index.has_key(word_key(each, tokens.cached_stem(each)))}


def _swapped(index: Index, word: str) -> set[str]:
    """The word with two letters swapped, where the index has it in any form: `polciy` for `policies`."""
    swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    return {each for each in swaps if index.live_keys_from(stemming.stem(each) + " ")}


def _near_inflected(index: Index, word: str) -> set[str]:
    """What is one edit away once the word has another ending: `parcl` for `parcels`."""
    stem = tokens.cached_stem(word)
    near = _near(index, stem, 1) if stem != word and len(stem) > _SHORTEST_ROOT else set()
    for ending in ("s", "ed", "ing"):
        near.update(each for each in _near(index, word + ending, 1) if each.endswith(ending))
    return near


def _is_everyday(word: str) -> bool:
    from ranking.vocabulary import EVERYDAY

    plain = word[2:] if word.startswith("un") and word.endswith("ed") else word
    stem = (
        tokens.cached_stem(plain)
        if plain.endswith(("ed", "ing"))
        else plain[:-1]
        if plain[-1] == "s"
        else plain
    )
    return word in EVERYDAY or stem in EVERYDAY or (plain != word and plain[:-1] in EVERYDAY)


def family(index: Index, stem: str) -> list[str]:
    """The keys that differ from `stem` in their ending alone: inflection, for any language that adds suffixes."""
    root = stem[: max(_SHORTEST_ROOT, len(stem) - _LONGEST_ENDING)]
    keys = index.live_keys_from(root if len(root) >= _SHORTEST_ROOT else stem + " ")
    return [key for key in keys if stem.startswith(key[: key.index(" ")][:-_LONGEST_TAIL])]


def longer_forms(index: Index, word: str) -> list[str]:
    """The keys that are the word and a short ending: the last resort for a word in a language unknown."""
    if len(word) <= _SHORTEST_ROOT or _is_everyday(word):
        return []
    return [key for key in index.live_keys_from(word) if key.index(" ") - len(word) <= _LONGEST_ENDING]
