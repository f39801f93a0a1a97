"""Groups endpoints into folders, and words the line that says when to use each."""

from __future__ import annotations

import re
from collections import Counter
from typing import Iterator, NamedTuple, Sequence

from ontology.openapi import naming, prose
from ontology.openapi.endpoints import Endpoint
from ontology.openapi.spec import Spec, line, mapping, sequence, string

# All the folders' names and lines should fit the server's advertisement. With very many folders
# even the shortest lines do not, and the advertisement gives way.
_ALL_LINES_CHARS = 1300
_LINE_CHARS_MOST = 150
_LINE_CHARS_CROWDED = 80  # when they cannot fit anyway, and will be read in the table of areas
_ROW_CHARS = 22  # what the advertisement puts around a name and its line
_MOST_VERBS = 5
_MOST_TOPIC_WORDS = 3

_VERBS = frozenset(
    """add approve archive buy cancel change check close configure create delete disable download enable
    exchange execute fetch find get invite issue join leave list lock mark open place provision purge read
    refresh register remove rename replace reset restore retrieve revoke run search send set show start stop
    submit test unlock update upload upsert verify""".split()
)
_FILLER = frozenset("a all an bulk existing given my new one single specific the this".split())
_CLAUSE = frozenset("and as at based by for from if in into of on or that to using via when with".split())


class Folder(NamedTuple):
    name: str
    subject: str  # what it is about, in words
    about: str  # the spec's description of the tag
    members: list[int]  # positions in the list of endpoints


def folders_of(spec: Spec, endpoints: Sequence[Endpoint]) -> list[Folder]:
    """In order of name. Tags that differ only in case or punctuation share a folder."""
    tags = {line(tag.get("name")): tag for tag in map(mapping, sequence(spec.root.get("tags")))}
    folders: dict[str, Folder] = {}
    for position, endpoint in enumerate(endpoints):
        group = next(iter([*endpoint.tags, *naming.resources(endpoint.operation.path)]), "general")
        name = naming.slug(group, "general")
        if name not in folders:
            about = string(tags.get(group, {}).get("description"))
            folders[name] = Folder(name, naming.phrase(group)[: naming.TITLE_CHARS] or name, about, [])
        folders[name].members.append(position)
    return [folders[name] for name in sorted(folders)]


def lines(folders: Sequence[Folder], titles: Sequence[str], descriptions: Sequence[str]) -> list[str]:
    """One for each folder, unlike every other and unlike any concept's description."""
    shared = _shared_words([folder.subject for folder in folders])
    abouts = Counter(folder.about for folder in folders)
    wordings = []
    for folder in folders:
        subject = " ".join(word for word in folder.subject.split() if word not in shared) or folder.subject
        about = folder.about if abouts[folder.about] == 1 else ""
        wordings.append(list(_wordings(subject, about, [titles[member] for member in folder.members])))
    room = _ALL_LINES_CHARS - sum(len(folder.name) + _ROW_CHARS for folder in folders)
    taken = {text.casefold().rstrip(".") for text in descriptions}
    found = []
    for folder, text in zip(folders, _within(wordings, room)):
        found.append(f"{text} ({folder.name})" if text.casefold() in taken else text)
        taken.add(found[-1].casefold())
    return found


def _within(wordings: list[list[str]], room: int) -> list[str]:
    """Lowers one cap on all lines until they fit, so that short lines leave their room to long ones."""

    def capped(most: int) -> list[str]:
        return [next((text for text in reversed(each) if len(text) <= most), each[0]) for each in wordings]

    fitting = (each for each in map(capped, range(_LINE_CHARS_MOST, 0, -1)) if sum(map(len, each)) <= room)
    return next(fitting, None) or capped(_LINE_CHARS_CROWDED)


def _shared_words(subjects: Sequence[str]) -> set[str]:
    """Words such as a product's name, which most tags carry and which tell none apart."""
    counts = Counter(word for subject in subjects for word in set(subject.split()))
    return {word for word, count in counts.items() if count > max(2, 0.7 * len(subjects))}


def _wordings(subject: str, about: str, titles: Sequence[str]) -> Iterator[str]:
    """From the barest to the best: the subject, what is done to it, then the tag's own description."""
    yield subject[0].upper() + subject[1:]
    yield from _with_topics(f"Use for {subject}", subject, titles)
    verbs = list(dict.fromkeys(map(_verb, titles)))
    if len(titles) == 1 and _verb(titles[0].split()[0]):
        yield f"Use to {titles[0][0].lower()}{titles[0][1:]}"
    elif all(verbs) and len(verbs) <= _MOST_VERBS:
        actions = f"{', '.join(verbs[:-1])}{' or ' if verbs[1:] else ''}{verbs[-1]}"
        *_, fullest = _with_topics(f"Use to {actions} {subject}", subject, titles)
        yield fullest
    text = prose.sentence(about, 2 * _LINE_CHARS_MOST).rstrip(". ")
    if text:
        yield from _with_topics(text, subject, titles)


def _with_topics(text: str, subject: str, titles: Sequence[str]) -> Iterator[str]:
    """The text, then the same with each further thing that the folder covers, the commonest first."""
    yield text
    said = set(map(_stem, naming.words(f"{text} {subject}")))
    joint = "; " if ":" in text else ": "
    for topic, _ in Counter(_topic(title, said) for title in titles).most_common():
        stems = set(map(_stem, topic.split()))
        if not stems <= said and len(text + joint + topic) <= _LINE_CHARS_MOST:
            text, joint = text + joint + topic, ", "
            said |= stems
            yield text


def _verb(title: str) -> str:
    return next((stem for stem in map(_stem, naming.words(title)) if stem in _VERBS), "")


def _topic(title: str, said: set[str]) -> str:
    """What a title acts on, beyond the subject: `Delete guild member` in guilds gives `member`."""
    kept: list[str] = []
    verb = _verb(title)
    for word in naming.phrase(re.sub(r"['’]s\b| \(.*", "", title)).split():
        if word in _CLAUSE:
            if kept:
                break
        elif word not in _FILLER and _stem(word) not in said and _stem(word) != verb:
            kept.append(word)
    return " ".join(kept[:_MOST_TOPIC_WORDS])


def _stem(word: str) -> str:
    return re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", word.lower()))
