"""A snapshot: the bundle at one moment. It never changes, so a request sees all of one or all of the next."""

from __future__ import annotations

from typing import AbstractSet, Any, Callable, NamedTuple, Sequence, TypeVar

from ontology import concept
from ontology.concept import Card
from ontology.part import Part
from ranking import Document, Index

_OKF_SHARE = 0.9  # of files that must have a type for a bundle to be OKF without saying so
T = TypeVar("T")


class Problem(NamedTuple):
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{concept.readable(self.path)}:{self.line}: {self.message}"


class Surroundings(NamedTuple):
    """What a snapshot knows of its bundles beyond their markdown. Other files are looked at when asked for."""

    prefixes: tuple[str, ...]  # `name/` for each of several bundles, or one empty prefix
    passed_over: tuple[Problem, ...]
    exists: Callable[[str], bool]  # for any other file in the bundle
    read_text: Callable[
        [str, int], str | None
    ]  # so many bytes at most; None unless it is text that may be served


class Snapshot:
    """Files are numbered through the parts. A page is any file that is served; a concept is a page that is searched."""

    def __init__(self, stored: Part, recent: Part, replaced: AbstractSet[int], around: Surroundings) -> None:
        self.stored, self.recent, self.replaced, self.around = stored, recent, replaced, around
        self.paths = stored.paths + recent.paths
        self.flags = stored.flags + recent.flags
        self._derived: dict[Any, Any] = {}
        self.files = {path: number for number, path in enumerate(self.paths) if number not in replaced}
        unread = set(self.flagged(concept.UNREAD))
        self.ids = list(map(concept.id_of, self.paths))
        self.pages = {self.ids[number]: number for number in self.files.values() if number not in unread}
        self.renamed = self._rename_twins(unread) if len(self.pages) + len(unread) < len(self.files) else []
        self._declaring = {self.ids[number].lower() for number in self.flagged(concept.OKF)}
        self.okf = {prefix for prefix in around.prefixes if self._is_okf(prefix)}
        self.listings = set(filter(self._is_listing, self.flagged(concept.INDEX | concept.LOG)))
        self.size = len(self.pages) - len(self.listings)
        self.index = Index(
            [part.segment for part in (stored, recent) if part.paths],
            self.ids,
            self._document,
            {*replaced, *unread, *self.listings},
            set(self.flagged(concept.DEPRECATED)),
        )
        self.digests = stored.digests + recent.digests
        self.revision = f"{sum(map(self.digests.__getitem__, self.files.values())) % 2**64:016x}"

    def derive(self, make: Callable[[Snapshot], T]) -> T:
        """`make(self)`, worked out when first asked for and then kept."""
        if make not in self._derived:
            self._derived[make] = make(self)
        result: T = self._derived[make]
        return result

    def inherit(self, make: Callable[[Snapshot], T], value: T) -> None:
        """Take what `make` would give from somewhere cheaper."""
        self._derived[make] = value

    def locate(self, number: int) -> tuple[Part, int]:
        first_recent = len(self.stored.paths)
        return (self.stored, number) if number < first_recent else (self.recent, number - first_recent)

    def card(self, number: int) -> Card:
        return Part.card(*self.locate(number))

    def text(self, number: int) -> str:
        return Part.text(*self.locate(number))

    def flagged(self, flags: int) -> list[int]:
        if not any(each & flags for each in set(self.flags)):
            return []
        return [
            number for number, each in enumerate(self.flags) if each & flags and number not in self.replaced
        ]

    def concepts(self) -> Sequence[int]:
        return [number for number in self.pages.values() if number not in self.listings]

    def prefix_of(self, path: str) -> str:
        return next(filter(path.startswith, self.around.prefixes), "")

    def problems(self) -> list[Problem]:
        found = [*self.around.passed_over, *self.renamed]
        for number in self.flagged(concept.FAULTY):
            found += [Problem(self.paths[number], *each) for each in self.card(number).more["problems"]]
        return sorted(found)

    def _document(self, number: int) -> Document:
        return concept.parse(self.paths[number], self.text(number)).document

    def _rename_twins(self, unread: AbstractSet[int]) -> list[Problem]:
        def precedence(number: int) -> tuple[int, bool, bool, str]:
            path = self.paths[number]
            extension = path[path.rindex(".") :]
            return (
                concept.EXTENSIONS.index(extension.lower()),
                not extension.islower(),
                concept.readable(path) != path,
                path,
            )

        renamed = []
        claimed = set()
        for number in sorted(set(self.files.values()) - unread, key=precedence):
            wanted = self.ids[number]
            if wanted in claimed:
                self.ids[number] = concept.readable(self.paths[number])
                while self.ids[number] in self.pages:
                    self.ids[number] += "~"
                message = (
                    f"another file has the id {wanted}, so this one is {self.ids[number]}; rename one of them"
                )
                renamed.append(Problem(self.paths[number], 1, message))
            claimed.add(wanted)
            self.pages[self.ids[number]] = number
        return renamed

    def _declares_okf(self, prefix: str) -> bool:
        return f"{prefix}index".lower() in self._declaring

    def _is_okf(self, prefix: str) -> bool:
        if self._declares_okf(prefix):
            return True
        reserved = concept.INDEX | concept.LOG | concept.UNREAD
        flags = [self.flags[number] for path, number in self.files.items() if path.startswith(prefix)]
        typed = [each & concept.TYPED for each in flags if not each & reserved]
        return bool(typed) and sum(typed) >= _OKF_SHARE * len(typed)

    def _is_listing(self, number: int) -> bool:
        """An `index.md` or `log.md` that is read but never searched."""
        prefix, flags = self.prefix_of(self.paths[number]), self.flags[number]
        if prefix not in self.okf:
            return flags & (concept.INDEX | concept.CONTENT) == concept.INDEX
        # A site whose every page has a type looks like OKF, but its typed index pages are pages like the rest.
        own_page = concept.CONTENT | concept.TYPED
        return flags & own_page != own_page or self._declares_okf(prefix)
