"""Resolve links to addresses, forwards and back."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator

from ontology import address, concept
from ontology.address import Address
from ontology.part import Part
from ontology.snapshot import Snapshot
from ontology.syntax import inline
from ontology.syntax.inline import Link
from ontology.tree import Tree, folder_of
from ranking.folding import fold_name
from ranking.segment import NAME, STRIDE, TITLE

_PAGE_EXTENSION = r"(?i)\.(?:md|markdown|mdx|html?)$"
_FOLDER_PAGES = ("index", "README", "_index", "_index.en")


def _split(link: Link) -> tuple[str, str]:
    path, _, anchor = link.target.partition("#")
    if link.wiki:
        return concept.readable(path.strip()), "" if anchor.startswith("^") else inline.slug(anchor.strip())
    return address.unquote(path.partition("?")[0]).replace("\\", "/"), address.unquote(anchor)


def _name(path: str) -> str:
    """What a link's target and the page that it means have in common."""
    return re.sub(_PAGE_EXTENSION, "", path.rstrip("/").rpartition("/")[2]).lower()


class Links:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._tree = snapshot.derive(Tree)
        self._named: dict[str, list[str]] = {}
        for page in sorted(snapshot.pages):
            self._named.setdefault(page.rpartition("/")[2].lower(), []).append(page)

    def written_in(self, number: int) -> list[Link]:
        return Part.links(*self._snapshot.locate(number))

    def resolve(self, number: int, link: Link) -> Address | None:
        """Where a page's link leads: a page, a folder's table or a text file. An anchor is kept only if it exists."""
        snapshot = self._snapshot
        path, anchor = _split(link)
        places = list(self._places(number, path, link.wiki))
        page = self._page(number, path, places, link.wiki)
        if page is not None:
            anchors = (
                [each[-1] for each in Part.outline(*snapshot.locate(snapshot.pages[page]))[1]]
                if anchor
                else []
            )
            return Address(
                "document", page, next((each for each in (anchor, anchor.lower()) if each in anchors), "")
            )
        for place in places:
            if place and place in self._tree.sizes:
                return Address("table", place)
            if (
                not place.lower().endswith(concept.EXTENSIONS)
                and snapshot.around.read_text(place) is not None
            ):
                return Address("document", place)
        return None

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
            if node_id.rpartition("/")[2] in _FOLDER_PAGES:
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
        if path.startswith(
            "/"
        ):  # from the bundle's root, or from that of a site that lives in a folder of it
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
            fronts = [posixpath.join(place, name) for name in _FOLDER_PAGES]
            alike = [each for each in self._named.get(_name(place), ()) if each.lower() == bare.lower()]
            own = self._snapshot.files.get(place)
            for page in [*([] if own is None else [self._snapshot.ids[own]]), bare, *alike, bare + ".en"]:
                if page in pages:
                    return page
            for page in fronts:
                if page in pages and (
                    pages[page] not in self._snapshot.listings or place not in self._tree.sizes
                ):
                    return page
        return self._by_name(source, path) if wiki else None

    def _by_name(self, source: str, path: str) -> str | None:
        """A wikilink names the end of a page's path, else its title or an alias. The nearest such page wins."""
        snapshot = self._snapshot
        ending = "/" + re.sub(_PAGE_EXTENSION, "", path).lower().lstrip("/")
        found = [page for page in self._named.get(_name(path), ()) if ("/" + page.lower()).endswith(ending)]
        if not found:
            slots = snapshot.index.slots([NAME + fold_name(path)])
            found = sorted(snapshot.ids[slot // STRIDE] for slot in slots if slot % STRIDE == TITLE)
        steps = source.split("/")
        return min(
            found,
            key=lambda page: (-len(posixpath.commonprefix([steps, page.split("/")])), page.count("/")),
            default=None,
        )


def _linkers(part: Part) -> dict[str, list[int]]:
    if part.linkers is None:
        linkers: dict[str, list[int]] = {}
        for number, flags in enumerate(part.flags):
            for name in (
                {_name(_split(link)[0]) for link in part.links(number)} if flags & concept.LINKED else ()
            ):
                linkers.setdefault(name, []).append(number)
        part.linkers = linkers
    return part.linkers
