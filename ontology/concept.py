"""One file, read as a concept: its card, what is searched, its outline and its links."""

from __future__ import annotations

import re
import unicodedata
from itertools import compress
from typing import Any, Iterator, NamedTuple

from ontology import lifecycle
from ontology.calling.operation import operation_of
from ontology.syntax import frontmatter, inline, markdown
from ontology.syntax.inline import Link
from ranking import Document

EXTENSIONS = (".md", ".markdown", ".mdx")  # of two files with one id, the earlier kind keeps it

# What must be known of every file without opening its card.
TYPED, INDEX, LOG, CONTENT, OKF, DEPRECATED, CALLABLE, NESTED, LINKED, FAULTY, UNREAD = (
    1 << n for n in range(11)
)

_FRONT_RANKS = {"index": 5, "_index": 4, "readme": 3, "_index.en": 2, "index.en": 1}
_TITLES = ("title", "name")
_DESCRIPTIONS = ("description", "one_liner", "summary")
_TYPES = ("type", "kind")
_TAGS = ("tags", "keywords", "categories", "category")
_NOT_CONTEXT = {"aliases", "alias", "generated", "verified", "stale_after", "okf_version"}
_PATH_KEYS = ("resource", "sources", "computation", "executor", "attester")  # OKF's path-valued fields
_MOST_TAGS = 100
_LONGEST_LABEL = 300
_LONGEST_DESCRIPTION = 2000


class Card(NamedTuple):
    """What a row or a hit shows. `more` holds the fields that few concepts have."""

    title: str
    type: str
    description: str
    tags: list[str]
    more: dict[str, Any]


class Concept(NamedTuple):
    card: Card
    flags: int
    document: Document
    body_start: int
    body: str  # with `\n` line ends
    headings: list[markdown.Heading]
    links: list[Link]


def id_of(path: str) -> str:
    return readable(path[: path.rindex(".")])


def front_rank(page: str) -> int:
    """Above 0 for a page that speaks for its folder, and highest for the one to ask first."""
    return _FRONT_RANKS.get(page.rpartition("/")[2].lower(), 0)


def readable(path: str) -> str:
    """A path in NFC. Bytes that the locale could not decode are read as UTF-8, or failing that as Latin-1."""
    if path.isascii():
        return path
    data = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", path).encode(errors="surrogateescape")
    try:
        return unicodedata.normalize("NFC", data.decode())
    except UnicodeDecodeError:
        return data.decode("latin-1")


def parse(path: str, text: str) -> Concept:
    values, body_start, _, problems = frontmatter.split(text)
    body = markdown.unix_lines(text[body_start:])
    structure = markdown.scan(body)
    concept_id = id_of(path)
    name = concept_id.rpartition("/")[2]
    grouped = values.get("taxonomies")  # where Zola keeps tags
    rest = {**grouped, **values} if isinstance(grouped, dict) else dict(values)

    title = _take(rest, _TITLES) or next((each.text for each in structure.headings if each.level == 1), name)
    kind = unlinked(_take(rest, _TYPES))
    described = _take(rest, _DESCRIPTIONS, _LONGEST_DESCRIPTION)
    is_index = name.lower() == "index"
    lead = markdown.lead(body, structure) if is_index or not described else ""
    tags = list(dict.fromkeys(tag for key in _TAGS if key in rest for tag in _tags(rest.pop(key), key)))[
        :_MOST_TAGS
    ]
    more = _more(rest, values) if rest else {}
    if not described:
        more["undescribed"] = True
    if problems:
        more["problems"] = problems
    if not body.strip() and (not values or "parent" in more):
        more["empty"] = True

    links = list(_value_links(values)) if rest or "[[" in text[:body_start] else []
    links += inline.links(markdown.blanked(body, structure.fences + structure.comments))
    context = [each for key, value in rest.items() if key not in _NOT_CONTEXT for each in scalars(value)]
    document = Document(
        concept_id,
        "\n\n".join([title, *more.get("aliases", ())]),
        kind,
        "\n\n".join(tags),
        "\n\n".join([each.text for each in structure.headings if each.text != title]),
        inline.searchable(described),
        inline.searchable("\n\n".join([concept_id.replace("/", "\n\n"), *context])),
        inline.url_words(text),
        inline.searchable(markdown.blanked(body, structure.comments)),
    )
    card = Card(title, kind, described or lead, tags, more)
    marks = {
        TYPED: kind,
        INDEX: is_index,
        LOG: name.lower() == "log",
        CONTENT: is_index and (lead or markdown.has_content(body, structure)),
        OKF: "okf_version" in values,
        DEPRECATED: more.get("status", "").lower() == "deprecated",
        CALLABLE: "operation" in more,
        NESTED: "parent" in more or is_representative(card),
        LINKED: links,
        FAULTY: problems,
    }
    flags = sum(compress(marks, marks.values()))
    return Concept(card, flags, document, body_start, body, structure.headings, links)


def unread(path: str, reason: str) -> Concept:
    """A file that is passed over, kept so that it is reported, and not tried again until it changes."""
    return Concept(
        Card("", "", "", [], {"problems": [(1, reason)]}), UNREAD | FAULTY, Document(path), 0, "", [], []
    )


def scalars(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars(item)


def _text(value: Any, most: int = _LONGEST_LABEL) -> str:
    return inline.clip(
        " ".join((value if isinstance(value, str) else ", ".join(scalars(value))).split()), most
    )


def _take(values: dict[str, Any], keys: tuple[str, ...], most: int = _LONGEST_LABEL) -> str:
    for key in keys:
        text = _text(values[key], most) if key in values else ""
        if text:
            del values[key]
            return _less_templates(text) if "{{" in text else text
    return ""


def _less_templates(text: str) -> str:
    """Less its shortcodes; nothing where it is one unfilled placeholder."""
    return "" if re.fullmatch(r"\{\{[^{}]*\}\}", text) else re.sub(r" ?\{\{[<%][^{}]*\}\}", "", text).strip()


def unlinked(text: str) -> str:
    return re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]", r"\1", text) if "[[" in text else text


def _tags(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, str):
        # Commas, brackets or hashes show where tags end; failing those, spaces do, except in a lone category.
        marked = re.search(r"[,;\[，、]|(?:^|\s)#", value)
        separator = r"[,;\[\]，、]|(?:^|\s)#" if marked else r"\n" if key == "category" else r"\s"
        value = [piece.strip().strip("\"'") for piece in re.split(separator, value)]
    for item in scalars(value):
        tag = _text(unlinked(item).lstrip("#"))
        if tag:
            yield tag


def _more(rest: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    more: dict[str, Any] = {
        key: _text(rest.get(key)) for key in ("id", "parent", "role", "status", "stale_after")
    }
    more["use_when"] = _text(rest.get("use_when") or rest.get("use-when"), _LONGEST_DESCRIPTION)
    more["resource"] = _text(rest.get("resource"), _LONGEST_DESCRIPTION)
    more["trust"] = lifecycle.trust(rest.get("verified"))
    aliases = rest.get("aliases") or rest.get("alias") or []
    aliases = (
        aliases.split(",")
        if isinstance(aliases, str)
        else aliases
        if isinstance(aliases, list)
        else [aliases]
    )
    names = [_text(each.get("name") if isinstance(each, dict) else each) for each in aliases[:_MOST_TAGS]]
    more["aliases"] = [name for name in names if name]
    operation = operation_of(values)
    more["operation"] = operation.describe() if operation else None
    return {key: value for key, value in more.items() if value}


def is_representative(card: Card) -> bool:
    return bool(card.more.get("role", "").lower() == "representative")


def _value_links(values: dict[str, Any]) -> Iterator[Link]:
    """Links in the frontmatter, which have the offset -1: wikilinks anywhere, and OKF's paths."""
    for key, value in values.items():
        for text in scalars(value):
            if "[[" in text:
                yield from (link._replace(offset=-1) for link in inline.links(text) if link.wiki)
        for item in (value if isinstance(value, list) else [value]) if key in _PATH_KEYS else ():
            path = item.get("resource") if isinstance(item, dict) else item
            if isinstance(path, str) and re.fullmatch(r"[^\s:]{1,500}\.[A-Za-z]\w{0,9}", path):
                yield Link(path, False, -1)
