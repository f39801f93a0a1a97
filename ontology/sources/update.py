"""Make the next snapshot from the last one and the files as they are now, parsing only what changed."""

from __future__ import annotations

import gc
from typing import Callable, Mapping
from zlib import adler32, crc32

from ontology import concept, part
from ontology.part import Part, PartBuilder
from ontology.routing.areas import areas
from ontology.snapshot import Snapshot, Surroundings
from ontology.sources.directory import UNSETTLED
from ontology.syntax.encoding import decode

Read = Callable[[str], "tuple[bytes, bool]"]
Progress = Callable[[int, int], None]

_REPORTS = 100  # of progress, in one build


def empty(around: Surroundings) -> Snapshot:
    return whole(PartBuilder().finish(), around)


def whole(stored: Part, around: Surroundings) -> Snapshot:
    return Snapshot(stored, PartBuilder().finish(), frozenset(), around)


def merged(snapshot: Snapshot) -> Part:
    """The snapshot's files as one part."""
    first = len(snapshot.stored.paths)
    kept = [number for number in range(first) if number not in snapshot.replaced]
    return part.merge([(snapshot.stored, kept), (snapshot.recent, range(len(snapshot.recent.paths)))])


def advance(
    last: Snapshot,
    known: Mapping[str, int],
    stamps: dict[str, int],
    read: Read,
    around: Surroundings,
    progress: Progress,
) -> Snapshot:
    """`stamps` is corrected in place: a file that vanished leaves it, and one that may still change is unsettled."""
    collecting = gc.isenabled()
    gc.disable()  # a build makes millions of objects and no cycles
    try:
        fresh = _parse_changed(last, known, stamps, read, progress)
    finally:
        if collecting:
            gc.enable()
    gone = {
        last.files[path] for path in {*(known.keys() - stamps.keys()), *fresh.paths} if path in last.files
    }
    if not gone and not fresh.paths and around.passed_over == last.around.passed_over:
        return last
    if not last.paths:
        return whole(fresh, around)
    first = len(last.stored.paths)
    kept = [number for number in range(len(last.recent.paths)) if first + number not in gone]
    recent = part.merge([(last.recent, kept), (fresh, range(len(fresh.paths)))]) if kept else fresh
    snapshot = Snapshot(
        last.stored, recent, {*last.replaced, *(number for number in gone if number < first)}, around
    )
    if len(gone) == len(fresh.paths) and all(_same_on_the_map(last, snapshot, path) for path in fresh.paths):
        snapshot.inherit(areas, last.derive(areas))
    return snapshot


def _parse_changed(
    last: Snapshot, known: Mapping[str, int], stamps: dict[str, int], read: Read, progress: Progress
) -> Part:
    builder = PartBuilder()
    changed = sorted([path for path, stamp in stamps.items() if known.get(path) != stamp])
    for done, path in enumerate(changed):
        if done % (len(changed) // _REPORTS + 1) == 0:
            progress(done, len(changed))
        try:
            data, settled = read(path)
        except FileNotFoundError:
            del stamps[path]
            continue
        except OSError as error:
            data, settled, failure = (
                str(error.strerror).encode(),
                not error.errno,
                f"passed over: {error.strerror}",
            )
        else:
            failure = ""
        if not settled:
            stamps[path] = UNSETTLED
        digest = _digest(path, data)
        if path in last.files and last.digests[last.files[path]] == digest:
            continue
        text = "" if failure else decode(data)
        builder.add(path, digest, text, concept.unread(path, failure) if failure else _parse(path, text))
    progress(len(changed), len(changed))
    return builder.finish()


def _parse(path: str, text: str) -> concept.Concept:
    try:
        return concept.parse(path, text)
    except Exception as error:  # a fault of ours with one file must not stop the rest
        return concept.unread(path, f"passed over: reading it failed with {error!r}; please report this file")


def _digest(path: str, data: bytes) -> int:
    name = path.encode(errors="surrogatepass")
    return crc32(data, crc32(name)) << 32 | adler32(data, adler32(name))


def _same_on_the_map(last: Snapshot, snapshot: Snapshot, path: str) -> bool:
    if path not in last.files or concept.front_rank(concept.id_of(path)):
        return False
    return last.card(last.files[path]) == snapshot.card(snapshot.files[path])
