import pytest

from ontology import concept, lifecycle


def card(frontmatter, body="", path="a/file.md"):
    return concept.parse(path, f"---\n{frontmatter}\n---\n{body}" if frontmatter else body).card


def test_a_title_comes_from_the_first_place_that_has_one():
    assert card("title: A\nname: B", "# C").title == "A"
    assert card("Name: B", "# C").title == "B"
    assert card("title:", "## D\n# C {{< badge >}}").title == "C"
    assert card("", "```\n# no\n```").title == "file"


def test_values_stay_as_typed():
    assert card("title: 1.10\ntype: No\ntags: [2031-02-03, 010]")[:4] == (
        "1.10",
        "No",
        "",
        ["2031-02-03", "010"],
    )


@pytest.mark.parametrize(
    ("written", "tags"),
    [
        ("tags: a, b c", ["a", "b c"]),
        ("tags: a b", ["a", "b"]),
        ('tags: "#a #b/c"', ["a", "b/c"]),
        ("tags: #a #b", ["a", "b"]),
        ("tags: [a] [b]", ["a", "b"]),
        ("tags: [C#, '#x']", ["C#", "x"]),
        ('categories:\n- "[[Board games]]"', ["Board games"]),
        ("category: Board games", ["Board games"]),
        ("tags: [a]\nkeywords: [a, b]", ["a", "b"]),
    ],
)
def test_tags_are_read_as_people_write_them(written, tags):
    assert card(written).tags == tags


def test_aliases_are_strings_or_scoped_names():
    assert card("aliases: [PTO, {name: leave, scope: hr}]").more["aliases"] == ["PTO", "leave"]


@pytest.mark.parametrize(
    ("verified", "tier"),
    [
        ("{by: 'human:lead'}", "human-reviewed"),
        ("[{by: 'process:nightly'}, {by: 'human:lead'}]", "human-reviewed"),
        ("[{by: 'process:nightly'}]", "machine-confirmed"),
        ("[]", None),
    ],
)
def test_trust_comes_from_who_verified(verified, tier):
    assert card(f"verified: {verified}").more.get("trust") == tier


def test_staleness_is_judged_by_the_clock():
    assert lifecycle.standing({"stale_after": "2001-01-01"}) == {"stale": True}
    assert lifecycle.standing({"stale_after": "2999-01-01T00:00:00Z"}) == {}
    assert lifecycle.instant("1970-01-01T02:00:00+01:30") == 1800
    assert lifecycle.instant("2001-13-01") is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(served, encoding, line_end):
    text = "\n---\ntitle: Café\n---\nIntro.\n\n## Crème\n\nBrûlée here.\n".replace("\n", line_end)
    backend = served({"a.MD": text.encode(encoding)})
    assert backend.node("a")["name"] == "Café"
    assert backend.read("a")[0] == text
    assert backend.read("a#crème")[0] == text[text.index("##") :]


def test_files_that_would_share_an_id_are_all_served(served):
    backend = served({"a.md": "1", "a.mdx": "2", "e\u0301.md": "3", "é.md": "4"})
    texts = {node["id"]: backend.read(node["fetch"])[0] for node in backend.nodes()}
    assert texts == {"a": "1", "a.mdx": "2", "é": "4", "é.md": "3"}
    assert len(backend.refresh()["problems"]) == 2


def test_a_file_that_cannot_be_parsed_is_served_and_named_with_its_line(served, capsys):
    backend = served({"bad.md": "---\ntype: Note\ntitle: Fwd: budget\n---\nMarmots."})
    assert backend.node("bad")["name"] == "Fwd: budget"
    assert "bad.md:3:" in capsys.readouterr().err
