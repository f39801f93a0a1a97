"""How pages nest: by folder, and by `parent` where they name one. A node is a page, a folder or both."""

from __future__ import annotations

from typing import NamedTuple

from ontology import concept
from ontology.snapshot import Problem, Snapshot
from ontology.syntax import frontmatter

# What lies at a repository's root beside its one folder of docs.
_BOILERPLATE = (
    "readme",
    "index",
    "license",
    "changelog",
    "contributing",
    "code_of_conduct",
    "agents",
    "claude",
)


class Area(NamedTuple):
    id: str
    folder: str
    loose: bool  # it holds the folder's own files, not its subfolders
    members: list[str]  # the ids of its concepts, in order


def folder_of(node_id: str) -> str:
    return node_id.rpartition("/")[0]


class Tree:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.sizes: dict[str, int] = {"": 0}  # the concepts below each folder
        self.files: dict[str, list[str]] = {}  # the concepts in each folder
        self.folders: dict[str, list[str]] = {}
        # Those of a folder with no concepts go to the nearest folder that has some.
        self.listings: dict[str, list[str]] = {}
        self.fronts: dict[str, list[int]] = {}  # the pages that speak for each folder, the first to ask first
        self.own_ids: dict[str, str] = {}  # a RouteMind node's `id`, and ours
        self.adopted: dict[str, list[str]] = {}  # by `parent`
        self.parents: dict[str, str] = {}
        self.representatives: dict[str, str] = {}  # by area
        self.faults: list[Problem] = []
        self._nested = {
            snapshot.ids[n]: snapshot.card(n)
            for n in snapshot.flagged(concept.NESTED)
            if n not in snapshot.listings
        }
        self._fill_folders()
        for page in sorted(
            sorted(filter(concept.front_rank, snapshot.pages)), key=concept.front_rank, reverse=True
        ):
            self.fronts.setdefault(folder_of(page), []).append(snapshot.pages[page])
        self.areas: dict[str, Area] = {}
        for prefix in snapshot.around.prefixes:
            self._add_areas(prefix)
        self.area_of = {member: area.id for area in self.areas.values() for member in area.members}
        if self._nested:
            self._choose_representatives()
            self._adopt()

    def children(self, node_id: str) -> list[str]:
        """Folders first. A page that has the name of a folder beside it is one node with it."""
        # A page whose parent is in another folder is listed in its own as well, or that could be left empty.
        files = [
            each
            for each in self.files.get(node_id, ())
            if each not in self.parents or folder_of(self.parents[each]) != node_id
        ]
        return list(dict.fromkeys([*self.folders.get(node_id, ()), *files, *self.adopted.get(node_id, ())]))

    def below(self, folder: str) -> list[str]:
        found: list[str] = []
        waiting = [folder]
        while waiting:
            folder = waiting.pop()
            found += self.files.get(folder, ())
            waiting += reversed(self.folders.get(folder, ()))
        return found

    def _fill_folders(self) -> None:
        ids = self._snapshot.ids
        for concept_id in sorted(
            sorted([ids[number] for number in self._snapshot.concepts()]), key=str.lower
        ):
            self.files.setdefault(folder_of(concept_id), []).append(concept_id)
        for folder, files in self.files.items():
            self.sizes[""] += len(files)
            while folder:
                if folder not in self.sizes:
                    self.folders.setdefault(folder_of(folder), []).append(folder)
                self.sizes[folder] = self.sizes.get(folder, 0) + len(files)
                folder = folder_of(folder)
        for page in sorted([ids[number] for number in self._snapshot.listings]):
            folder = folder_of(page)
            while folder not in self.sizes:
                folder = folder_of(folder)
            self.listings.setdefault(folder, []).append(page)

    def _add_areas(self, prefix: str) -> None:
        levels = [prefix[:-1]]
        while self._has_lone_wrapper(levels[-1]):
            levels += self.folders[levels[-1]]
        for folder in self.folders.get(levels[-1], ()):
            for top in self.folders[folder] if self._is_routemind(folder) else [folder]:
                self._add_area(Area(prefix + top.rpartition("/")[2], top, False, self.below(top)))
        for level in reversed(levels):
            if level in self.files:
                name = prefix + level[len(prefix) :].rpartition("/")[2]
                self._add_area(Area(name.rstrip("/") or "root", level, True, self.files[level]))

    def _is_routemind(self, folder: str) -> bool:
        named = folder.rpartition("/")[2] == "regions" and folder not in self.files
        return named and any(each.startswith(folder + "/") for each in self._nested)

    def _add_area(self, area: Area) -> None:
        while area.id in self.areas:
            area = area._replace(id=area.id + "-files")
        self.areas[area.id] = area

    def _has_lone_wrapper(self, folder: str) -> bool:
        """A lone folder is looked through unless it has no subfolders, or has been written up as an area."""
        beside = [each.rpartition("/")[2].lower() for each in self.files.get(folder, ())]
        if len(self.folders.get(folder, ())) != 1 or not set(beside).issubset(_BOILERPLATE):
            return False
        lone = self.folders[folder][0]
        has_line = any("use_when" in self._snapshot.card(number).more for number in self.fronts.get(lone, ()))
        led = any(
            folder_of(each) == lone and concept.is_representative(card) for each, card in self._nested.items()
        )
        return len(self.folders.get(lone, ())) > bool(beside) and not has_line and not led

    def _fault(self, concept_id: str, key: str, message: str) -> None:
        number = self._snapshot.pages[concept_id]
        line = frontmatter.key_line(self._snapshot.text(number), key)
        self.faults.append(Problem(self._snapshot.paths[number], line, message))

    def _choose_representatives(self) -> None:
        for concept_id in sorted(self._nested, key=lambda each: (each.count("/"), each)):
            if concept.is_representative(self._nested[concept_id]):
                area = self.area_of[concept_id]
                first = self.representatives.setdefault(area, concept_id)
                if first != concept_id:
                    self._fault(
                        concept_id, "role", f"area {area} has two representatives, this and {first}; keep one"
                    )

    def _front_titles(self, page: str) -> list[str]:
        """Jekyll themes name the folder's own index page as a parent."""
        folders = (folder_of(page), folder_of(folder_of(page)))
        return [self._snapshot.card(number).title for each in folders for number in self.fronts.get(each, ())]

    def _adopt(self) -> None:
        names: dict[str, list[str]] = {}
        cards = {each: self._snapshot.card(self._snapshot.pages[each]) for each in sorted(self.area_of)}
        self.own_ids = {card.more["id"]: each for each, card in cards.items() if "id" in card.more}
        called = [
            (card.more.get("id", each), each, each.rpartition("/")[2], card.title)
            for each, card in cards.items()
        ]
        for kind_of_name in zip(*called):
            for name, concept_id in zip(kind_of_name, cards):
                names.setdefault(name, []).append(concept_id)
        tops: dict[str, str] = {}  # a short cut from a node towards the top of its chain
        for child in sorted(self._nested):
            wanted = self._nested[child].more.get("parent", "").strip("[]")
            named = names.get(wanted, [])
            near = [each for each in named if self.area_of[each] == self.area_of[child]]
            parent = next((each for each in near if each != child), child if near else "")
            if not wanted or (not parent and wanted in (self.area_of[child], *self._front_titles(child))):
                continue
            if not named:
                self._fault(child, "parent", f"parent {wanted} is missing; name a concept in this area")
            elif not parent:
                self._fault(
                    child,
                    "parent",
                    f"parent {wanted} is in another area, {self.area_of[named[0]]}; move one of them",
                )
            elif _top(tops, parent) == child or parent.startswith(child + "/"):
                self._fault(
                    child, "parent", f"parent {wanted} makes a cycle; give one of its members another parent"
                )
            elif child not in self.representatives.values():
                self.parents[child] = tops[child] = parent
                self.adopted.setdefault(parent, []).append(child)


def _top(tops: dict[str, str], node: str) -> str:
    while node in tops:
        tops[node] = tops.get(tops[node], tops[node])
        node = tops[node]
    return node
