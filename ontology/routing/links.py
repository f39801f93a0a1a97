"""Resolve links to addresses, forwards and back."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator
from weakref import WeakKeyDictionary

from ontology import address, concept
from ontology.address import Address
from ontology.part import Part
from ontology.routing.tree import Tree, folder_of
from ontology.snapshot import Snapshot
from ontology.syntax import inline
from ontology.syntax.inline import Link
from ranking.folding import fold_name

_PAGE_EXTENSION = r"(?i)\.(?:md|markdown|mdx|html?)$"
_SNIFFED_BYTES = 8000
# For each part, the files with a link that ends in each name. A part outlives many snapshots.
_LINKERS: WeakKeyDictionary[Part, dict[str, list[int]]] = WeakKeyDictionary()


def _split(link: Link) -> tuple[str, str]:
    path, _, anchor = link.target.partition("#")
    if link.wiki:
        return concept.readable(path.strip()), "" if anchor.startswith("^") else inline.slug(anchor.strip())
    return address.unquote(path.partition("?")[0]).replace("\\", "/"), address.unquote(anchor)


def _name(path: str) -> str:
    """What a link's target and the page that it means have in common."""
    return fold_name(re.sub(_PAGE_EXTENSION, "", path.rstrip("/").rpartition("/")[2]))


class Links:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._tree = snapshot.derive(Tree)
        self._named: dict[str, list[str]] = {}
        for page in sorted(snapshot.pages):
            self._named.setdefault(fold_name(page.rpartition("/")[2]), []).append(page)

    def written_in(self, number: int) -> list[Link]:
        return Part.links(*self._snapshot.locate(number))

    def resolve(self, number: int, link: Link) -> Address | None:
        """Where a page's link leads: a page, a folder's table or a text file. An anchor is kept only if it exists."""
        snapshot = self._snapshot
        path, anchor = _split(link)
        places = list(self._places(number, path, link.wiki))
        page = self._page(number, path, places, link.wiki)
        if page is not None:
            return Address("document", page, self._known_anchor(page, anchor) if anchor else "")
        for place in places:
            if place and place in self._tree.sizes:
                return Address("table", place)
            if (
                not place.lower().endswith(concept.EXTENSIONS)
                and snapshot.around.read_text(place, _SNIFFED_BYTES) is not None
            ):
                return Address("document", place)
        return None

    def _known_anchor(self, page: str, anchor: str) -> str:
        sections = Part.outline(*self._snapshot.locate(self._snapshot.pages[page]))[1]
        return next((each.anchor for each in sections if each.anchor in (anchor, anchor.lower())), "")

    def is_broken(self, number: int, link: Link) -> bool:
        places = self._places(number, _split(link)[0], link.wiki)
        return not self.resolve(number, link) and not any(map(self._snapshot.around.exists, places))

    def backlinks(self, node_id: str) -> list[int]:
        """The pages that link to a page or a file. Only links that end in one of its names are resolved."""
        snapshot = self._snapshot
        names = {_name(node_id)}
        if node_id in snapshot.pages:
            card = snapshot.card(snapshot.pages[node_id])
            names.update(map(_name, [card.title, *card.more.get("aliases", ())]))
            if concept.front_rank(node_id):
                names.update([_name(folder_of(node_id)), ".", "..", ""])
        suspects = {
            first + number
            for first, part in ((0, snapshot.stored), (len(snapshot.stored.paths), snapshot.recent))
            for name in names
            for number in _linkers(part).get(name, ())
        }
        return [
            number
            for number in sorted(suspects - snapshot.replaced, key=snapshot.ids.__getitem__)
            if snapshot.ids[number] != node_id and self._leads_to(number, names, node_id)
        ]

    def _leads_to(self, number: int, names: set[str], node_id: str) -> bool:
        found = (
            self.resolve(number, link) for link in self.written_in(number) if _name(_split(link)[0]) in names
        )
        return any(each and each[:2] == ("document", node_id) for each in found)

    def _places(self, number: int, path: str, wiki: bool) -> Iterator[str]:
        """The paths that a target may mean, likeliest first, none of them outside its own bundle."""
        source = self._snapshot.ids[number]
        prefix = self._snapshot.prefix_of(source)
        own = source[len(prefix) :]
        if path.startswith("/"):  # from the bundle's root, or that of a site in a folder of it
            steps = own.split("/")[:-1]
            bases = ["/".join(steps[:depth]) for depth in range(len(steps) + 1)]
        else:  # a site generator serves `a/b.md` at `a/b/`, and its authors link from there
            bases = [folder_of(own), ""] + ([own] if path.startswith("../") and not wiki else [])
        for base in bases:
            place = posixpath.normpath(posixpath.join(base, path.lstrip("/")))
            if place.split("/")[0] != "..":
                yield prefix[:-1] if place == "." else prefix + place

    def _page(self, number: int, path: str, places: list[str], wiki: bool) -> str | None:
        pages, source = self._snapshot.pages, self._snapshot.ids[number]
        if not path:
            return source
        for place in places:
            bare = re.sub(_PAGE_EXTENSION, "", place)
            alike = [each for each in self._named.get(_name(place), ()) if each.lower() == bare.lower()]
            own = self._snapshot.files.get(place)
            for page in [*([] if own is None else [self._snapshot.ids[own]]), bare, *alike, bare + ".en"]:
                if page in pages:
                    return page
            for front in self._tree.fronts.get(place, ()):
                if front not in self._snapshot.listings or place not in self._tree.sizes:
                    return self._snapshot.ids[front]
        return self._by_name(source, path) if wiki else None

    def _by_name(self, source: str, path: str) -> str | None:
        """A wikilink names the end of a page's path, else its title or an alias. The nearest such page wins."""
        snapshot = self._snapshot
        ending = "/" + re.sub(_PAGE_EXTENSION, "", path).lower().lstrip("/")
        found = [page for page in self._named.get(_name(path), ()) if ("/" + page.lower()).endswith(ending)]
        if not found:
            found = sorted(map(snapshot.ids.__getitem__, snapshot.index.titled(path)))
        steps = source.split("/")
        return min(
            found,
            key=lambda page: (-len(posixpath.commonprefix([steps, page.split("/")])), page.count("/")),
            default=None,
        )


def _linkers(part: Part) -> dict[str, list[int]]:
    if part not in _LINKERS:
        linkers: dict[str, list[int]] = {}
        for number, flags in enumerate(part.flags):
            links = part.links(number) if flags & concept.LINKED else []
            for name in {_name(_split(link)[0]) for link in links}:
                linkers.setdefault(name, []).append(number)
        _LINKERS[part] = linkers
    return _LINKERS[part]
