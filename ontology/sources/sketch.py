"""A first list of areas from folder names and index lines, for an opening that cannot wait for the index."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import islice
from typing import Mapping, Sequence

from ontology import areas, concept
from ontology.areas import Json, Line
from ontology.sources import directory
from ontology.sources.source import Source
from ontology.syntax.encoding import decode

_MOST_ENTRIES = 3000  # looked at in one folder
_MOST_INDEXES = 40  # front pages read
_LONGEST_INDEX = 100_000


def sketch(sources: Mapping[str, Source], exclude: Sequence[str]) -> Json:
    regions = []
    for prefix, source in sources.items():
        with suppress(OSError):
            regions += [] if source.foreign else _regions(source.folder(), prefix, exclude)
    return {"regions": regions, "partial": True}


def _regions(root: str, prefix: str, exclude: Sequence[str]) -> list[Json]:
    folder = ""
    names, has_pages = _look(root, folder, exclude)
    while len(names) == 1 and not has_pages and _look(root, f"{folder}{names[0]}/", exclude)[0]:
        folder += names[0] + "/"
        names, has_pages = _look(root, folder, exclude)
    entries = areas.entries_in(_front_page(os.path.join(root, folder)))
    regions = []
    for number, name in enumerate(names):
        text = _front_page(os.path.join(root, folder, name)) if number < _MOST_INDEXES else ""
        name = concept.readable(name)
        line = areas.front_line([concept.parse("index.md", text).card] if text else [], entries.get(name, ""))
        regions.append(areas.region(prefix + name, prefix + concept.readable(folder) + name, line))
    if has_pages:
        name = prefix[:-1] or concept.readable(os.path.basename(folder[:-1])) or "root"
        regions.append(areas.region(name, prefix + concept.readable(folder[:-1]), Line("", False)))
    return regions


def _look(root: str, folder: str, exclude: Sequence[str]) -> tuple[list[str], bool]:
    """The subfolders, and whether there are pages beside them."""
    excluded = directory.excluder(exclude)
    with os.scandir(os.path.join(root, folder)) as listing:
        entries = [each for each in islice(listing, _MOST_ENTRIES) if not directory.is_skipped(each.name)]
    entries = [each for each in entries if not excluded(folder + each.name)]
    pages = {each.name.lower() for each in entries if each.name.lower().endswith(concept.EXTENSIONS)}
    return sorted(each.name for each in entries if each.is_dir(follow_symlinks=False)), bool(
        pages - {"index.md", "log.md"}
    )


def _front_page(folder: str) -> str:
    for path in (os.path.join(folder, name) for name in ("index.md", "_index.md", "README.md")):
        with suppress(OSError):
            if not os.path.islink(path):
                return decode(directory.read_file(path)[0][:_LONGEST_INDEX])
    return ""
