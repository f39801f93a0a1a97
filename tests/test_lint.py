import json

import pytest

from clients import cli, write_files
from ontology import lint

CLEAN = {
    "index.md": '---\nokf_version: "0.2"\n---\n* [a](a/) - parcels and couriers\n* [b](b/) - refunds\n',
    "a/one.md": "---\ntype: Note\ntitle: One\n---\n[two](/b/two.md)",
    "b/two.md": "---\ntype: Note\ntitle: Two\n---\n",
}


def note(*lines):
    return "\n".join(["---", "type: Note", *lines, "---", ""])


@pytest.mark.parametrize(
    ("files", "place", "severity", "words"),
    [
        ({"a/x.md": note("title: a: b")}, "a/x.md:3", "error", ""),
        ({"a/x.md": "No type."}, "a/x.md:1", "error", "needs a type"),
        ({"a/x.md": note() + "\n[x](gone.md)"}, "a/x.md:5", "warning", "broken link to gone.md"),
        ({"b/x.md": note("title: one")}, "b/x.md:3", "warning", "duplicate title"),
        ({"a/x.md": note("stale_after: 2001-01-01")}, "a/x.md:3", "warning", "stale since"),
        ({"a/x.md": note("status: final")}, "a/x.md:3", "warning", "no status"),
        ({"a/x.md": note("parent: gone")}, "a/x.md:3", "error", "missing"),
        ({"a/x.md": note("parent: two")}, "a/x.md:3", "error", "another area"),
        ({"a/x.md": note("parent: y"), "a/y.md": note("parent: x")}, "a/y.md:3", "error", "cycle"),
        (
            {f"a/{n}.md": note("role: representative") for n in "xy"},
            "a/y.md:3",
            "error",
            "two representatives",
        ),
        ({"a/x.md": note("method: GET", "path: /x/{id}", "params: 3")}, "a/x.md:3", "error", "params"),
        ({"a/index.md": "---\ntitle: A\n---\n"}, "a/index.md:2", "warning", "OKF allows no title"),
        ({"log.md": "# Log\n\n## Monday\n"}, "log.md:3", "warning", "not a date"),
        ({"c/x.md": note("title: Lunch")}, "index.md:1", "warning", "* [c](c/) - Lunch"),
        (
            {"a/x.md": note("role: representative", "use_when: Trucks", "description: A truck.")},
            "a/x.md:4",
            "warning",
            "repeats",
        ),
        (
            {"b/x.md": note("role: representative", "use_when: couriers, parcels")},
            "b/x.md:4",
            "warning",
            "overlaps",
        ),
        (
            {"b/x.md": note("role: representative", "use_when: " + "long " * 390)},
            "index.md:1",
            "warning",
            "budget",
        ),
    ],
)
def test_each_finding_has_a_file_a_line_and_a_fix(served, files, place, severity, words):
    finding = served({**CLEAN, **files}).use(lint.findings)[0]
    assert (f"{finding.file}:{finding.line}", finding.severity) == (place, severity)
    assert words in f"{finding.message} {finding.fix}"
    assert finding.fix


def test_the_sample_is_clean():
    done = cli("lint", "--strict")
    assert (done.returncode, done.stdout) == (0, "0 errors, 0 warnings\n")


def test_errors_fail_and_warnings_fail_only_when_strict(tmp_path):
    write_files(tmp_path, {**CLEAN, "a/x.md": note() + "[x](gone.md)"})
    assert [cli("lint", *more, "--bundle", tmp_path).returncode for more in ([], ["--strict"])] == [0, 1]
    write_files(tmp_path, {"a/y.md": "No type."})
    done = cli("lint", "--json", "--bundle", tmp_path)
    assert (done.returncode, json.loads(done.stdout)["errors"]) == (1, 1)
