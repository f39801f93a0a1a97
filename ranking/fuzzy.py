"""Other spellings of a query word: corrections of a typo, and inflected forms."""

from __future__ import annotations

from ranking import tokens
from ranking.index import Index
from ranking.levenshtein import similarity
from ranking.options import Options

_TWO_EDITS_FROM = 8  # letters; in shorter words two edits reach too many others
_MOST_CORRECTIONS = 3
_SHORTEST_ROOT = 4  # letters that two forms must share
_LONGEST_ENDING = 3  # letters that the shorter form may have beyond them
_LONGEST_TAIL = 5  # and the longer form


def corrections(index: Index, word: str, options: Options) -> list[tuple[str, float]]:
    """The nearest words that the index has, the commonest first, each with its weight."""
    if not options.fuzzy_expand or len(word) < options.fuzzy_min_token_len:
        return []
    if _is_everyday(word):
        return []
    most = min(2 if len(word) >= _TWO_EDITS_FROM else 1, int(len(word) * options.fuzzy_max_ratio))
    stem = tokens.cached_stem(word)
    # The index may hold the word in another form only: `parcle` is one edit from `parcels` once it has the `s`.
    other_form = stem if stem != word and len(stem) > options.fuzzy_min_token_len else word + "s"
    for typed, edits in ((word, 1), (other_form, 1), (word, 2)):
        if edits > most:
            break
        near = {each for segment in index.segments for each in segment.words.near(typed, edits)}
        forms = {
            tokens.cached_stem(each): each for each in sorted(near, reverse=True) if index.has_word(each)
        }
        best = sorted(forms, key=lambda each: (-len(index.term(each).documents), each))[:_MOST_CORRECTIONS]
        if best:
            return [(forms[s], similarity(word, forms[s], edits) ** options.fuzzy_weight_power) for s in best]
    return []


def _is_everyday(word: str) -> bool:
    from ranking.vocabulary import EVERYDAY

    plain = word[2:] if word.startswith("un") and word.endswith("ed") else word
    stem = tokens.cached_stem(plain) if plain.endswith(("ed", "ing")) else plain[:-1] if plain[-1] == "s" else plain
    return word in EVERYDAY or stem in EVERYDAY or (plain != word and plain[:-1] in EVERYDAY)


def family(index: Index, stem: str) -> list[str]:
    """The keys that differ from `stem` in their ending alone: inflection, for any language that adds suffixes."""
    root = stem[: max(_SHORTEST_ROOT, len(stem) - _LONGEST_ENDING)]
    if len(root) < _SHORTEST_ROOT:
        return index.keys_from(stem + " ")
    return [key for key in index.keys_from(root) if stem.startswith(key[: key.index(" ")][:-_LONGEST_TAIL])]
