"""Narrow a search by area, type, tags or frontmatter. An unknown value is an error that says which exist."""

from __future__ import annotations

from typing import AbstractSet, Callable, Iterable, Mapping, Sequence

from ontology import address, concept
from ontology.errors import Failure
from ontology.routing.tree import Tree
from ontology.snapshot import Snapshot
from ontology.syntax import frontmatter
from ontology.syntax.inline import clip

_MOST_OFFERED = 40


class _Facet:
    """The concepts that have each value, whatever its case."""

    def __init__(self) -> None:
        self.holders: dict[str, set[int]] = {}
        self.spellings: dict[str, str] = {}

    def add(self, number: int, values: Iterable[str]) -> None:
        for value in filter(None, values):
            self.holders.setdefault(value.casefold(), set()).add(number)
            self.spellings.setdefault(value.casefold(), value)

    def find(self, what: str, value: str) -> set[int]:
        if value.strip().casefold() not in self.holders:
            commonest = sorted(self.holders, key=lambda each: (-len(self.holders[each]), each))
            raise _unknown(what, value, [self.spellings[each] for each in commonest])
        return self.holders[value.strip().casefold()]


def _unknown(what: str, value: str, known: Sequence[str]) -> Failure:
    from difflib import get_close_matches

    offered = list(dict.fromkeys([*get_close_matches(value[:100], known[:5000]), *known]))[:_MOST_OFFERED]
    more = f", and {len(known) - len(offered)} more" if len(known) > len(offered) else ""
    choices = (
        f"These exist: {', '.join(clip(each, 80) for each in offered)}{more}." if known else "There are none."
    )
    return Failure(
        f"No concept has the {what} {clip(value, 100)!r}. {choices} Pick one, or leave the filter out."
    )


def _labels(snapshot: Snapshot) -> tuple[_Facet, _Facet]:
    types, tags = _Facet(), _Facet()
    for number in snapshot.concepts():
        card = snapshot.card(number)
        types.add(number, [card.type])
        tags.add(number, card.tags)
    return types, tags


class _Frontmatter:
    """Read for each key when it is first asked for; most keys never are."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._facets: dict[str, _Facet] = {}

    def facet(self, key: str) -> _Facet:
        if key not in self._facets:
            facet = _Facet()
            keys: set[str] = set()
            for number in self._snapshot.concepts():
                values = frontmatter.split(self._snapshot.text(number)).values
                keys.update(values)
                value = values.get(key) if key in values else _nested(values, key)
                facet.add(number, _texts(value) or ["stable"] * (key == "status"))
            if not facet.holders:
                raise _unknown("frontmatter key", key, sorted(keys))
            self._facets[key] = facet
        return self._facets[key]


def _nested(values: object, dotted: str) -> object:
    for key in dotted.split("."):
        found = values.items() if isinstance(values, dict) else ()
        values = next((value for name, value in found if name.lower() == key), None)
    return values


def _texts(value: object) -> list[str]:
    return [concept.unlinked(text).strip() for text in concept.scalars(value)]


def _in_area(snapshot: Snapshot, name: str) -> AbstractSet[int]:
    """An area by its id or address, or any folder."""
    tree = snapshot.derive(Tree)
    parsed = address.parse(name)
    wanted = parsed.id if parsed else concept.readable(name.strip().strip("/"))
    spellings: list[Callable[[str], str]] = [str, str.casefold]
    for spelt in spellings:
        members = next(
            (area.members for area in tree.areas.values() if spelt(area.id) == spelt(wanted)), None
        )
        members = members or next(
            (tree.below(each) for each in tree.sizes if spelt(each) == spelt(wanted)), None
        )
        if members:
            return set(map(snapshot.pages.__getitem__, members))
    raise _unknown("area", name, [*(each for each in tree.sizes if each.endswith("/" + wanted)), *tree.areas])


def allowed(
    snapshot: Snapshot, area: str, kind: str, tags: Sequence[str], where: Mapping[str, Sequence[str]]
) -> AbstractSet[int] | None:
    """The concepts that pass every filter, or None where there is none. Of a key's values, any will do."""
    sets = [_in_area(snapshot, area)] if area else []
    if kind:
        sets.append(snapshot.derive(_labels)[0].find("type", kind))
    sets += [snapshot.derive(_labels)[1].find("tag", tag.lstrip("#")) for tag in tags]
    for key, values in where.items():
        facet = snapshot.derive(_Frontmatter).facet(key.strip().lower())
        known = [value for value in values if value.strip().casefold() in facet.holders] or values
        sets.append({number for value in known for number in facet.find(key, value)})
    return set(sets[0]).intersection(*sets[1:]) if sets else None
