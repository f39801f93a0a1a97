"""A snapshot's areas and nodes in the shapes of the v1 API, from which every table and read is printed."""

from __future__ import annotations

from typing import Iterable

from ontology import address, concept, lifecycle, limits
from ontology.errors import NotFound
from ontology.routing import topics
from ontology.routing.areas import Lines, areas, listing_entry
from ontology.routing.links import Links
from ontology.routing.tree import Tree, folder_of
from ontology.shapes import Json
from ontology.snapshot import Snapshot
from ontology.syntax import inline

_MOST_LINKS = 200  # resolved for one node, each way
_MOST_COMPARED = 3000  # ids compared with an unknown one
_LONGEST_FOLDER_LINE = 220


def area(snapshot: Snapshot, area_id: str) -> Json:
    tree = snapshot.derive(Tree)
    if area_id not in tree.areas:
        near = _closest(area_id, tree.areas)
        raise NotFound(f"There is no area {inline.clip(area_id, 200)!r}.{_offer(map(address.area, near))}")
    found = tree.areas[area_id]
    leader = tree.representatives.get(area_id)
    children = [each for each in tree.children(found.folder) if not found.loose or each in snapshot.pages]
    if leader in children and leader not in tree.sizes:  # its children are the area's
        children = [*tree.children(leader), *(each for each in children if each != leader)]
        entries = [_file_entry(snapshot, leader), *_entries(snapshot, children, found.loose)]
    else:
        entries = _entries(snapshot, children, found.loose)
    line = next(each["use_when"] for each in snapshot.derive(areas)["regions"] if each["id"] == area_id)
    return {
        "dir": found.folder,
        "key": area_id,
        "representative": leader,
        "use_when": line,
        "advertises": line,
        "entries": entries + list(map(listing_entry, tree.listings.get(found.folder, ()))),
    }


def node(snapshot: Snapshot, name: str) -> Json:
    """By id or by a file's path: a page, a folder, both, or a text file that a page cites."""
    tree, links = snapshot.derive(Tree), snapshot.derive(Links)
    node_id = _find(snapshot, name)
    if node_id not in snapshot.pages and node_id not in tree.sizes:
        node_id = tree.own_ids.get(node_id, node_id)
    number = snapshot.pages.get(node_id)
    entries = _entries(snapshot, tree.children(node_id)) + list(
        map(listing_entry, tree.listings.get(node_id, ()))
    )
    backlinks = [] if number is None and entries else links.backlinks(node_id)
    if number is not None:
        card = snapshot.card(number)
        own = _file_entry(snapshot, node_id)
        fields: Json = {
            key: card.more[key]
            for key in ("aliases", "role", "use_when", "resource", "stale_after")
            if key in card.more
        }
        found = {
            **own,
            **fields,
            "tags": card.tags,
            "body": snapshot.text(number),
            "links": _links(snapshot, number),
        }
    else:
        text = snapshot.around.read_text(node_id, limits.FILE_BYTES) if backlinks else None
        if text is None and not entries:
            raise _unknown(snapshot, name)
        own = {**_entry(node_id, node_id.rpartition("/")[2]), "fetch": address.document(node_id)}
        found = {**own, "body": text, "links": [], "markdown": False}
    backlinks = [each for each in backlinks if each not in snapshot.listings][:_MOST_LINKS]
    if entries:
        found.update(_entries(snapshot, [node_id])[0])
    return {
        **found,
        "region": _region_of(tree, node_id),
        "parent": tree.parents.get(node_id),
        "backlinks": [_reference(snapshot, address.Address("document", snapshot.ids[n])) for n in backlinks],
        "entries": entries if found["body"] is None else [own, *entries],
    }


def concepts(snapshot: Snapshot, start: int = 0, count: int | None = None) -> list[Json]:
    ids = snapshot.derive(_sorted_ids)[start : None if count is None else start + count]
    return [{**_file_entry(snapshot, each), "region": snapshot.derive(Tree).area_of[each]} for each in ids]


def _sorted_ids(snapshot: Snapshot) -> list[str]:
    return sorted(snapshot.derive(Tree).area_of)


def _find(snapshot: Snapshot, name: str) -> str:
    if not name:
        raise _unknown(snapshot, name)
    if (
        name in snapshot.pages
        or name in snapshot.derive(Tree).sizes
        or not name.lower().endswith(concept.EXTENSIONS)
    ):
        return name
    return snapshot.ids[snapshot.files[name]] if name in snapshot.files else concept.id_of(name)


def _region_of(tree: Tree, node_id: str) -> str | None:
    holding = (
        area.id
        for area in tree.areas.values()
        if not area.loose and f"{node_id}/".startswith(area.folder + "/")
    )
    return tree.area_of.get(node_id) or next(holding, None)


def _entry(node_id: str, name: str, kind: str = "", line: str = "") -> Json:
    return {
        "id": node_id,
        "name": name,
        "kind": kind,
        "one_liner": line,
        "type": "data",
        "has_body": True,
        "children": 0,
    }


def _file_entry(snapshot: Snapshot, page: str) -> Json:
    card = snapshot.card(snapshot.pages[page])
    entry = {**_entry(page, card.title, card.type, card.description), "fetch": address.document(page)}
    if "empty" in card.more:
        entry.update(type="empty", has_body=False)
    if "operation" in card.more:
        entry["executable"] = True
    return {**entry, **lifecycle.standing(card.more)}


def _entries(snapshot: Snapshot, children: list[str], loose: bool = False) -> list[Json]:
    """`loose` leaves out the folders that share their names with pages, where those folders are areas."""
    tree, lines = snapshot.derive(Tree), snapshot.derive(Lines)
    folders = [] if loose else [each for each in children if each in tree.sizes]
    written = {each: lines.written(each) for each in folders if each not in snapshot.pages}
    bare = [each for each, line in written.items() if not line.authored]
    derived = dict(
        zip(bare, topics.describe(snapshot, [(tree.below(x), tree.folders.get(x, ())) for x in bare]))
    )
    entries = []
    for child in children:
        if child in written:
            line = topics.after(
                written[child].text, inline.clip(derived.get(child, ""), _LONGEST_FOLDER_LINE)
            )
            entry = {**_entry(child, child.rpartition("/")[2], line=line), "has_body": False}
        else:
            entry = _file_entry(snapshot, child)
        if child in tree.adopted or (child in tree.sizes and not loose):
            entry.update(type="dr", children=len(tree.children(child)), fetch=address.table(child))
        entries.append(entry)
    return entries


def _links(snapshot: Snapshot, number: int) -> list[Json]:
    """Each link as written, with `fetch` where it resolves."""
    links = snapshot.derive(Links)
    found = []
    for link in list(dict.fromkeys(each._replace(offset=0) for each in links.written_in(number)))[
        :_MOST_LINKS
    ]:
        target = links.resolve(number, link)
        found.append(
            {"target": link.target, "wiki": link.wiki, **(_reference(snapshot, target) if target else {})}
        )
    return found


def _reference(snapshot: Snapshot, target: address.Address) -> Json:
    is_page = target.kind == "document" and target.id in snapshot.pages
    name = snapshot.card(snapshot.pages[target.id]).title if is_page else target.id.rpartition("/")[2]
    return {"id": target.id, "name": name, "fetch": str(target)}


def _unknown(snapshot: Snapshot, name: str) -> NotFound:
    tree = snapshot.derive(Tree)
    known = [*snapshot.pages, *filter(None, tree.sizes)]
    ending = "/" + name.rpartition("/")[2].lower()
    same_name = sorted(each for each in known if ("/" + each.lower()).endswith(ending))
    if len(known) > _MOST_COMPARED:
        folder = folder_of(name)
        while folder not in tree.sizes:
            folder = folder_of(folder)
        known = sorted(
            tree.children(folder), key=lambda each: each[: len(folder) + 3] != name[: len(folder) + 3]
        )
    near = list(dict.fromkeys([*same_name[:3], *_closest(name, known[:_MOST_COMPARED])]))[:4]
    printed = [address.document(each) if each in snapshot.pages else address.table(each) for each in near]
    return NotFound(f"Nothing has the id {inline.clip(name, 200)!r}.{_offer(printed)}")


def _closest(name: str, known: Iterable[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(name[:200], list(known), cutoff=0.5)


def _offer(addresses: Iterable[str]) -> str:
    near = "  ".join(addresses)
    advice = f"Use only addresses that were printed: search, or start from the areas at {address.AREAS}"
    return f" The nearest are: {near}  {advice}" if near else f" {advice}"
