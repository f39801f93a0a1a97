"""A first list of areas from folder names and index lines, for an opening that cannot wait for the index.

It is a bounded guess at what `Tree` will find, and is always marked as partial.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from itertools import islice
from typing import Mapping, Sequence

from ontology import concept
from ontology.routing import areas
from ontology.routing.areas import Line
from ontology.shapes import Json
from ontology.sources import directory
from ontology.sources.source import Source
from ontology.syntax.encoding import decode

_MOST_ENTRIES = 3000  # looked at in one folder
_SECONDS = 0.04  # after which the remaining folders go by name alone
_LONGEST_INDEX = 100_000


def sketch(sources: Mapping[str, Source], exclude: Sequence[str]) -> Json:
    regions = []
    for prefix, source in sources.items():
        with suppress(OSError):
            regions += [] if source.foreign else _Sketch(source.folder(), exclude).regions(prefix)
    return {"regions": regions, "partial": True}


class _Sketch:
    def __init__(self, root: str, exclude: Sequence[str]) -> None:
        self._root = root
        self._excluded = directory.excluder(exclude)
        self._deadline = time.monotonic() + _SECONDS

    def regions(self, prefix: str) -> list[Json]:
        folder = ""
        folders, pages = self._look(folder)
        while len(folders) == 1 and all(map(concept.front_rank, pages)) and self._look(folders[0])[0]:
            folder = folders[0]
            folders, pages = self._look(folder)
        if f"{folder}regions/" in folders:
            folders = self._look(f"{folder}regions/")[0] or folders
        entries = areas.entries_in(self._front_page(folder))
        regions = []
        for each in filter(self._has_pages, folders):
            path, text = concept.readable(each[:-1]), self._front_page(each)
            name = path.rpartition("/")[2]
            cards = [concept.parse("index.md", text).card] if text else []
            regions.append(
                areas.region(prefix + name, prefix + path, areas.front_line(cards, entries.get(name, "")))
            )
        if {page.lower() for page in pages} - {"index", "log"}:
            path = concept.readable(folder[:-1])
            name = (prefix + path.rpartition("/")[2]).rstrip("/") or "root"
            regions.append(areas.region(name, prefix + path, Line("", False)))
        return regions

    def _look(self, folder: str) -> tuple[list[str], dict[str, str]]:
        """A folder's subfolders, and its files by id."""
        with os.scandir(os.path.join(self._root, folder)) as listing:
            entries = [each for each in islice(listing, _MOST_ENTRIES) if not directory.is_skipped(each.name)]
        entries = [each for each in entries if not (each.is_symlink() or self._excluded(folder + each.name))]
        pages = {
            concept.id_of(x.name): x.path for x in entries if x.name.lower().endswith(concept.EXTENSIONS)
        }
        return sorted(f"{folder}{each.name}/" for each in entries if each.is_dir()), pages

    def _has_pages(self, folder: str) -> bool:
        waiting = [folder]
        while waiting and time.monotonic() < self._deadline:
            with suppress(OSError):
                folders, pages = self._look(waiting.pop())
                if pages:
                    return True
                waiting += folders
        return bool(waiting)

    def _front_page(self, folder: str) -> str:
        with suppress(OSError):
            pages = self._look(folder)[1] if time.monotonic() < self._deadline or not folder else {}
            front = max(pages, key=concept.front_rank, default="")
            if concept.front_rank(front):
                return decode(directory.read_file(pages[front], _LONGEST_INDEX)[0])
        return ""
