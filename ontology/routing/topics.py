"""Derive a line for a group of concepts from what sets it apart: subfolders, labels, then titles or words."""

from __future__ import annotations

import re
from collections import Counter
from math import log
from typing import Iterable, Iterator, Sequence

from ontology.concept import Card
from ontology.routing.tree import Tree
from ontology.snapshot import Snapshot
from ontology.syntax import inline
from ranking import tokens
from ranking.stopwords import FILLER, FOREIGN, STOP

_CHARS, _CHARS_A_GROUP = 3000, (240, 1000)  # for all the lines, and for one
_LONGEST_TITLE = 60
_PLAIN_SHARE = 0.5  # of a line, up to which titles are given in full
_STRIDE = 3
_CARDS, _CARDS_A_GROUP = 2400, (12, 200)  # sampled in all, and from one group; more is truer and slower
_TITLES_UP_TO = 160  # concepts; in a larger group a few titles mislead, and common words say more
_MOST_FOLDERS, _MOST_LABELS = 12, 10
_WORD = re.compile(r"[^\W\d_][^\s\x00-,./:-@\[-`{-\x7f、。，：（）]{2,23}")
_EMPTY_WORDS = STOP.union(
    FILLER, *FOREIGN, "page pages document documents index readme command information".split()
)


def keywords(text: str) -> list[str]:
    """The words of a text that could be a topic, in order, once each."""
    words = (word.rstrip("-") for word in _WORD.findall(text))
    return list({word.lower(): word for word in words if word.lower() not in _EMPTY_WORDS}.values())


def after(lead: str, derived: str) -> str:
    return f"{lead} Holds: {derived}" if lead and derived else lead or derived


def describe(snapshot: Snapshot, groups: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[str]:
    """A line for each group of (concept ids, subfolders), worded against the others."""
    sizes = snapshot.derive(Tree).sizes
    each, room = _share(_CARDS, _CARDS_A_GROUP, len(groups)), _share(_CHARS, _CHARS_A_GROUP, len(groups))
    samples = [[snapshot.card(snapshot.pages[member]) for member in _spread(ids, each)] for ids, _ in groups]
    labels = _distinctive(
        [Counter(x for card in cards for x in {*card.tags, card.type} if x) for cards in samples], samples
    )
    large = any(len(ids) > _TITLES_UP_TO for ids, _ in groups)
    words = _distinctive([_word_counts(cards if large else []) for cards in samples], samples)
    everywhere = Counter(_name(folder) for _, folders in groups for folder in folders)
    lines = []
    for (ids, folders), cards, its_labels, its_words in zip(groups, samples, labels, words):
        largest = sorted(folders, key=sizes.__getitem__, reverse=True)[:_MOST_FOLDERS]
        names = [name for name in map(_name, largest) if everywhere[name] <= max(2, len(groups) / 2)]
        steps = set(ids[0].lower().split("/")[:-1])
        shared = [label for label in its_labels if label.lower() not in steps][:_MOST_LABELS]
        titles = [inline.clip(card.title, _LONGEST_TITLE) for card in cards]
        if len(ids) > _TITLES_UP_TO:
            lines.append(_joined([*names, *shared, *its_words, *map(_name, largest), *titles], room))
        elif sum(map(len, titles)) + 2 * len(titles) <= room * _PLAIN_SHARE:
            lines.append(_joined([*names, *titles], room))
        else:
            lines.append(_joined([*names, *shared, *_condensed(ids, cards)], room))
    return lines


def _share(total: int, bounds: tuple[int, int], groups: int) -> int:
    return max(bounds[0], min(bounds[1], total // max(1, groups)))


def _name(folder: str) -> str:
    return folder.rpartition("/")[2]


def _condensed(ids: Sequence[str], cards: list[Card]) -> Iterator[str]:
    """Of each title, the words not yet said: the least nested first, and in strides, so a cut line spans them."""
    said: set[str] = set()
    sampled = _spread(ids, len(cards))
    for at in sorted(range(len(cards)), key=lambda at: (sampled[at].count("/"), at % _STRIDE)):
        title = cards[at].title
        words = [word for word in keywords(title) if not re.search(r"\d\d", word)]
        new = [word for word in words if tokens.cached_stem(word.lower()) not in said]
        said.update(tokens.cached_stem(word.lower()) for word in new)
        if new or not words:
            yield inline.clip(" ".join(new) or title, _LONGEST_TITLE)


def _spread(ids: Sequence[str], count: int) -> Sequence[str]:
    return ids if len(ids) <= count else [ids[at * len(ids) // count] for at in range(count)]


def _word_counts(cards: Iterable[Card]) -> Counter[str]:
    """A title's words count twice. The forms of a word count together, under the first one seen."""
    counts: Counter[str] = Counter()
    forms: dict[str, str] = {}
    for card in cards:
        for word in keywords(card.title.lower()) * 2 + keywords(card.description[:200].lower()):
            counts[forms.setdefault(tokens.cached_stem(word), word)] += 1
    return counts


def _distinctive(counts: list[Counter[str]], samples: list[list[Card]]) -> list[list[str]]:
    """For each group, what recurs in it and in few others, best first."""
    spread = Counter(item for group in counts for item in group)
    ranked = []
    for group, cards in zip(counts, samples):
        worth = {
            item: count * log(1 + len(counts) / spread[item]) ** 2
            for item, count in group.items()
            if count > 1 and not (count >= len(cards) and spread[item] == len(counts))
        }
        ranked.append(sorted(sorted(worth), key=worth.__getitem__, reverse=True)[:80])
    return ranked


def _joined(items: Iterable[str], room: int) -> str:
    kept: dict[str, str] = {}
    for item in items:
        name = item.lower().replace("-", " ").rstrip("s")
        if name not in kept:
            room -= len(item) + 2
            if room < 0:
                break
            kept[name] = item
    return ", ".join(kept.values())
