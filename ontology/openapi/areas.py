"""Groups endpoints into folders, and words the line that says when to use each."""

from __future__ import annotations

import re
from collections import Counter
from typing import Iterator, NamedTuple, Sequence

from ontology.openapi import naming, prose
from ontology.openapi.endpoints import Endpoint
from ontology.openapi.spec import Spec, line, mapping, sequence, string
from ontology.routing import topics
from ranking import tokens

# All the folders' names and lines should fit the server's advertisement. With very many folders
# even the shortest lines do not, and the advertisement gives way.
_ALL_LINES_CHARS = 1300
_LINE_CHARS_MOST = 150
_LINE_CHARS_CROWDED = 80  # when they cannot fit anyway, and will be read in the table of areas
_ROW_CHARS = 22  # what the advertisement puts around a name and its line
_OVERLAP = 0.6  # of their words, from which `lint` says that two lines do not tell their areas apart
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


class _Wording(NamedTuple):
    text: str
    stems: frozenset[str]
    spare: bool  # used only in place of one that is too like another folder's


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
        usual = _wordings(subject, about, [titles[member] for member in folder.members])
        spare = _detailed(subject, [descriptions[member] for member in folder.members])
        texts = [*((text, False) for text in usual), *((text, True) for text in spare)]
        wordings.append([_Wording(text, _stems(text), is_spare) for text, is_spare in texts])
    room = _ALL_LINES_CHARS - sum(len(folder.name) + _ROW_CHARS for folder in folders)
    taken = {text.casefold().rstrip(".") for text in descriptions}
    found = []
    for folder, text in zip(folders, _within(wordings, room)):
        found.append(f"{text} ({folder.name})" if text.casefold() in taken else text)
        taken.add(found[-1].casefold())
    return found


def _within(wordings: list[list[_Wording]], room: int) -> list[str]:
    """Lowers one cap on all lines until they fit, so that short lines leave their room to long ones."""
    for most in range(_LINE_CHARS_MOST, 0, -1) if room > 0 else ():
        chosen = _capped(wordings, most)
        if sum(map(len, chosen)) <= room:
            return chosen
    return _capped(wordings, _LINE_CHARS_CROWDED)


def _capped(wordings: list[list[_Wording]], most: int) -> list[str]:
    """Each folder's best wording within the cap, or the nearest in length that is unlike the earlier ones."""
    chosen: list[_Wording] = []
    for each in wordings:
        best = [wording for wording in reversed(each) if len(wording.text) <= most and not wording.spare]
        order = [*(best or each)[:1], *sorted(each[1:], key=lambda wording: abs(len(wording.text) - most))]
        unlike = (one for one in order if not any(_overlap(one.stems, other.stems) for other in chosen))
        chosen.append(next(unlike, order[0]))
    return [wording.text for wording in chosen]


def _overlap(first: frozenset[str], second: frozenset[str]) -> bool:
    return bool(first) and len(first & second) >= _OVERLAP * len(first | second)


def _stems(text: str) -> frozenset[str]:
    return frozenset(tokens.stems(" ".join(topics.keywords(text))))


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
        yield from _as_purpose(titles[0])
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


def _detailed(subject: str, descriptions: Sequence[str]) -> Iterator[str]:
    """The subject with more and more of the words that its concepts' descriptions use."""
    if len(descriptions) == 1 and _verb(descriptions[0].split()[0]):
        yield from _as_purpose(descriptions[0])
    text, joint, said = f"Use for {subject}", ": ", _stems(subject)
    counts = Counter(word.lower() for each in descriptions for word in topics.keywords(each))
    for word, _ in counts.most_common(_LINE_CHARS_MOST):
        if (
            _stem(word) not in _VERBS
            and not _stems(word) <= said
            and len(text + joint + word) <= _LINE_CHARS_MOST
        ):
            text, joint, said = text + joint + word, ", ", said | _stems(word)
            yield text


def _as_purpose(sentence: str) -> Iterator[str]:
    """`Lists the pets.` gives `Use to list the pets`, unless that is too long."""
    first, space, rest = sentence.rstrip(".").partition(" ")
    text = f"Use to {_stem(first)}{space}{rest}"
    if len(text) <= _LINE_CHARS_MOST:
        yield text


def _verb(title: str) -> str:
    """The first word, or else the last that can be a verb, as in `Admin invite requests list`."""
    stems = [_stem(word) for word in naming.words(title)]
    return next((stem for stem in [*stems[:1], *reversed(stems)] if stem in _VERBS), "")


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
