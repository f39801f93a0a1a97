"""What is wrong with a bundle and with its map. Every finding has a file, a line and a fix."""

from __future__ import annotations

import posixpath
from bisect import bisect_right
from itertools import accumulate, combinations
from typing import Iterator, NamedTuple

from ontology import address, concept, lifecycle
from ontology.calling import operation
from ontology.printing import advert, tables
from ontology.routing import topics
from ontology.routing.areas import Lines, areas
from ontology.routing.links import Links
from ontology.routing.tree import Tree, folder_of
from ontology.shapes import Json
from ontology.snapshot import Problem, Snapshot
from ontology.syntax import frontmatter, markdown
from ontology.syntax.inline import clip
from ranking import tokens

_OVERLAP = 0.6  # of their words, from which two lines no longer tell their areas apart
_MOST_COMPARED = 1000  # areas
_STATUSES = ("draft", "stable", "deprecated")


class Finding(NamedTuple):
    file: str
    line: int
    severity: str  # error or warning
    rule: str
    message: str
    fix: str


def findings(snapshot: Snapshot) -> list[Finding]:
    found = [_finding(problem, _severity(problem), "file") for problem in snapshot.problems()]
    found += [_finding(problem, "error", "nesting") for problem in snapshot.derive(Tree).faults]
    for number in snapshot.pages.values():
        found += _Page(snapshot, number).findings()
    return sorted([*found, *_duplicate_titles(snapshot), *_map(snapshot)])


def report(found: list[Finding]) -> Json:
    errors = sum(each.severity == "error" for each in found)
    return {"errors": errors, "warnings": len(found) - errors, "findings": [each._asdict() for each in found]}


def printed(found: list[Finding]) -> str:
    counts = report(found)
    lines = [f"{x.file}:{x.line}: {x.severity}: {x.message} [{x.rule}]\n    fix: {x.fix}" for x in found]
    return "\n".join(
        [*lines, f"{tables.count(counts['errors'], 'error')}, {tables.count(counts['warnings'], 'warning')}"]
    )


def _severity(problem: Problem) -> str:
    return "warning" if "link" in problem.message or "another file has the id" in problem.message else "error"


def _finding(problem: Problem, severity: str, rule: str) -> Finding:
    cause, _, fix = problem.message.rpartition("; ")
    fallback = "correct the file, or leave it out with --exclude"
    return Finding(
        concept.readable(problem.path), problem.line, severity, rule, cause or fix, fix if cause else fallback
    )


class _Page:
    def __init__(self, snapshot: Snapshot, number: int) -> None:
        self._snapshot, self._number = snapshot, number
        self._text = snapshot.text(number)
        self._front = frontmatter.split(self._text)
        self._body = markdown.unix_lines(self._text[self._front.body_start :])
        self._first_line = markdown.unix_lines(self._text[: self._front.body_start]).count("\n") + 1
        self._line_starts = list(accumulate(len(line) + 1 for line in self._body.split("\n")))
        self._okf = snapshot.prefix_of(snapshot.paths[number]) in snapshot.okf

    def findings(self) -> Iterator[Finding]:
        yield from self._broken_links()
        if self._number in self._snapshot.listings:
            yield from self._reserved() if self._okf else ()
            return
        more = self._snapshot.card(self._number).more
        if self._okf and not self._snapshot.flags[self._number] & concept.TYPED:
            yield self._at(
                "type", "error", "okf", "an OKF concept needs a type", "add `type:` to its frontmatter"
            )
        if self._okf and more.get("status", "stable") not in _STATUSES:
            yield self._at(
                "status",
                "warning",
                "okf",
                f"OKF has no status {more['status']}",
                "use " + ", ".join(_STATUSES),
            )
        if "stale_after" in more and lifecycle.instant(more["stale_after"]) is None:
            yield self._at(
                "stale_after", "warning", "stale", "stale_after is not a date", "write it as 2031-06-30"
            )
        if lifecycle.standing(more).get("stale"):
            yield self._at(
                "stale_after",
                "warning",
                "stale",
                f"stale since {more['stale_after']}",
                "review it, and move the date",
            )
        for fault in operation.faults(self._front.values):
            yield _finding(self._problem("method", fault), "error", "callable")

    def _problem(self, key: str, message: str) -> Problem:
        return Problem(self._snapshot.paths[self._number], frontmatter.key_line(self._text, key), message)

    def _at(self, key: str, severity: str, rule: str, message: str, fix: str) -> Finding:
        return _finding(self._problem(key, f"{message}; {fix}"), severity, rule)

    def _reserved(self) -> Iterator[Finding]:
        page = self._snapshot.ids[self._number]
        allowed = {"okf_version"} if page == self._snapshot.prefix_of(page) + "index" else set()
        extra = sorted(set(self._front.values) - allowed)
        if extra and self._snapshot.flags[self._number] & concept.INDEX:
            fix = "remove it, and describe a folder in its parent's index.md"
            yield self._at(extra[0], "warning", "okf", f"OKF allows no {extra[0]} in an index.md", fix)
        if self._snapshot.flags[self._number] & concept.LOG:
            for heading in markdown.scan(self._body).headings:
                if heading.level == 2 and lifecycle.instant(heading.text[:10]) is None:
                    finding = self._at(
                        "", "warning", "okf", "a log's heading is not a date", "write it as YYYY-MM-DD"
                    )
                    yield finding._replace(line=self._line(heading.offset))

    def _line(self, offset: int) -> int:
        """Of an offset in the body."""
        return self._first_line + bisect_right(self._line_starts, offset)

    def _broken_links(self) -> Iterator[Finding]:
        links = self._snapshot.derive(Links)
        first = {link.target: link for link in reversed(links.written_in(self._number))}
        for link in first.values():
            # A path in frontmatter may be the name of something that is no file, such as a table.
            guessed = (
                link.offset < 0 and not link.wiki and not link.target.lower().endswith(concept.EXTENSIONS)
            )
            if not guessed and links.is_broken(self._number, link):
                line = (
                    self._line(link.offset)
                    if link.offset >= 0
                    else self._text.count("\n", 0, self._text.find(link.target)) + 1
                )
                fix = "correct the link, or add what it names"
                yield self._at(
                    "", "warning", "link", f"broken link to {clip(link.target, 200)}", fix
                )._replace(line=line)


def _duplicate_titles(snapshot: Snapshot) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for number in sorted(snapshot.concepts(), key=snapshot.ids.__getitem__):
        title, path = snapshot.card(number).title, concept.readable(snapshot.paths[number])
        other = first.setdefault(title.casefold(), path)
        if other != path:
            line = frontmatter.key_line(snapshot.text(number), "title")
            yield Finding(
                path,
                line,
                "warning",
                "title",
                f"duplicate title {title!r}, as in {other}",
                "say what sets it apart",
            )


def _map(snapshot: Snapshot) -> Iterator[Finding]:
    listed = snapshot.derive(areas)
    regions = listed["regions"]
    if not regions:
        yield Finding(".", 1, "error", "map", "the bundle has no concepts", "check its path and --exclude")
    for region in regions:
        if region["derived"]:
            yield _on_area(snapshot, region, "has no authored line", _to_paste(snapshot, region))
        elif _repeats(snapshot, region):
            yield _on_area(
                snapshot, region, "has a line that only repeats the description", "say when to look here"
            )
    authored = [(each, _stems(each["use_when"])) for each in regions[:_MOST_COMPARED] if not each["derived"]]
    overlapping = {
        b["id"]: (a, b)
        for (a, x), (b, y) in combinations(authored, 2)
        if x and len(x & y) >= _OVERLAP * len(x | y)
    }
    for earlier, region in overlapping.values():
        yield _on_area(
            snapshot, region, f"has a line that overlaps that of {earlier['id']}", "say what sets them apart"
        )
    if advert.is_cut({**listed, "search": True}):
        message = (
            f"the advertisement is over its budget of {advert.BUDGET:,} characters, so lines are left out"
        )
        yield Finding(
            "index.md",
            1,
            "warning",
            "map",
            message,
            "shorten the lines, or group the folders into fewer areas",
        )


def _stems(line: str) -> set[str]:
    return set(tokens.stems(" ".join(topics.keywords(line))))


def _representative(snapshot: Snapshot, region: Json) -> list[int]:
    return [snapshot.pages[region["representative"]]] if region["representative"] else []


def _repeats(snapshot: Snapshot, region: Json) -> bool:
    """Whether its `use_when` says no more than the description beside it."""
    leader = _representative(snapshot, region)
    cards = map(snapshot.card, leader + snapshot.derive(Lines).front_pages(region["source"]))
    return any(
        "use_when" in card.more and _stems(card.more["use_when"]) == _stems(card.description)
        for card in cards
    )


def _to_paste(snapshot: Snapshot, region: Json) -> str:
    line = clip(region["use_when"], 200)
    if region["representative"] or snapshot.derive(Tree).areas[region["id"]].loose:
        return f"on one of its concepts, set `role: representative` and edit this: use_when: {line!r}"
    name = region["source"].rpartition("/")[2]
    index = posixpath.join(folder_of(region["source"]), "index.md")
    return f"add this to {index} and edit it: * [{name}]({address.quote(name)}/) - {line}"


def _on_area(snapshot: Snapshot, region: Json, message: str, fix: str) -> Finding:
    """At the line's own place, where it has one."""
    lines, folder = snapshot.derive(Lines), region["source"]
    leader = _representative(snapshot, region)
    members = snapshot.derive(Tree).areas[region["id"]].members
    homes = [
        *leader,
        *lines.front_pages(folder_of(folder)),
        *lines.front_pages(folder),
        snapshot.pages[members[0]],
    ]
    own = [
        number
        for number in homes
        if snapshot.prefix_of(snapshot.paths[number]) == snapshot.prefix_of(members[0])
    ]
    file, line = concept.readable(snapshot.paths[own[0]]), 1
    for number in (
        [] if region["derived"] else leader + lines.front_pages(folder) + lines.front_pages(folder_of(folder))
    ):
        text = snapshot.text(number)
        at = text.find(tables.area_line(region)[:30])
        if at >= 0:
            file, line = concept.readable(snapshot.paths[number]), text.count("\n", 0, at) + 1
            break
    return Finding(file, line, "warning", "map", f"area {region['id']} {message}", fix)
