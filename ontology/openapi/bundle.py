"""Puts a spec's concepts and their index files together as an OKF bundle."""

from __future__ import annotations

from typing import Any, NamedTuple

from ontology.errors import Failure
from ontology.openapi import access, areas, naming, pages, prose
from ontology.openapi.endpoints import endpoints_of
from ontology.openapi.schemas import Shapes
from ontology.openapi.spec import Spec, line, mapping, string

_ABOUT_CHARS = 300


class Bundle(NamedTuple):
    title: str
    files: dict[str, str]  # text by relative path, with `/`
    operations: int
    folders: int
    settings: list[str]
    problems: list[str]


def bundle_of(document: Any) -> Bundle:
    """The same document always gives the same bundle. Raises Failure if it is not a spec with operations."""
    spec = Spec(document)
    shapes = Shapes(spec)
    endpoints = endpoints_of(spec, shapes)
    if not endpoints:
        raise Failure("; ".join(["it has no operations under `paths`", *spec.problems[:1]]))
    for name in mapping(spec.root.get("webhooks")):
        spec.report(f"webhook {name} is left out: the API sends it, so it cannot be called")
    titles = naming.titles(endpoints)
    descriptions = [naming.description(*each) for each in zip(endpoints, titles)]
    folders = areas.folders_of(spec, endpoints)
    files = {}
    for folder in folders:
        entries = []
        for at, name in zip(folder.members, naming.file_names([endpoints[at] for at in folder.members])):
            tags = list(endpoints[at].tags) or [folder.name]
            text = pages.page(endpoints[at], titles[at], descriptions[at], tags, shapes)
            files[f"{folder.name}/{name}.md"] = text
            entries.append(_entry(titles[at], f"{name}.md", descriptions[at]))
        heading = folder.subject[0].upper() + folder.subject[1:]
        files[f"{folder.name}/index.md"] = f"# {heading}\n\n" + "".join(entries)
    info = mapping(spec.root.get("info"))
    title = prose.inline(line(info.get("title")), naming.TITLE_CHARS) or "API"
    about = prose.sentence(string(info.get("description")), _ABOUT_CHARS)
    lines = areas.lines(folders, titles, descriptions)
    listing = "".join(_entry(each.name, f"{each.name}/index.md", text) for each, text in zip(folders, lines))
    blocks = ['---\nokf_version: "0.2"\n---', f"# {title}", about, listing]
    files["index.md"] = "\n\n".join(filter(None, blocks))
    settings = access.settings_of(spec)
    return Bundle(title, dict(sorted(files.items())), len(endpoints), len(folders), settings, spec.problems)


def _entry(title: str, target: str, text: str) -> str:
    return f"* [{prose.label(title)}]({target}) - {text}\n"
