import re

import pytest

from clients import backend_for, shared, write_files
from ontology.printing import advert

ROUTEMIND = {
    "README.md": "About this repository.",
    "regions/hr/hr.md": "---\nid: hr\nname: People\nrole: representative\nuse_when: leave and pay\n---\nTop.",
    "regions/hr/leave.md": "---\nid: leave\nname: Leave\nparent: hr\n---\nOn leave.",
    "regions/hr/sick.md": "---\nid: sick\nname: Sick\none_liner: When ill\nparent: leave\n---\nStay home.",
    "regions/hr/todo.md": "---\nid: todo\nname: To do\nparent: hr\n---\n",
}


def lines(backend):
    return {region["id"]: region["use_when"] for region in backend.areas()["regions"]}


def rows(table):
    return re.findall(r"^(table|file|empty) +(\S+)", table, re.MULTILINE)


def test_an_areas_line_is_the_first_that_an_author_wrote(served):
    entries = "".join(
        f"* [{name}]({name}/{end}) - entry {name}\n" for name, end in zip("abcd", ["", "", "", "index.md"])
    )
    backend = served(
        {
            "index.md": entries,
            "a/top.md": "---\nrole: representative\nuse_when: leader\n---\n",
            "a/README.md": "---\ndescription: readme\n---\n",
            "b/_index.md": "---\ndescription: front\n---\n",
            "c/page.md": "x",
            "d/page.md": "x",
            "empty/notes.txt": "x",
        }
    )
    assert lines(backend) == {"a": "leader", "b": "front", "c": "entry c", "d": "entry d"}
    assert "does not cover it" in backend.table()
    assert "does not cover it" not in backend.table("/v1/regions/a")


def test_an_unprepared_folder_advertises_its_titles_and_claims_no_absence(served):
    backend = served({"ops/a.md": "# Rollbacks", "ops/deep/b.md": "# Paging", "note.md": "# Lunch"})
    assert lines(backend) == {"ops": "deep, Rollbacks, Paging", "root": "Lunch"}
    assert "does not cover it" not in backend.table()


def test_a_lone_wrapper_is_looked_through_with_ids_unchanged(served):
    backend = served({"x/docs/a/p.md": "1", "x/docs/b/q.md": "2", "x/docs/r.md": "3"})
    assert list(lines(backend)) == ["a", "b", "docs"]
    assert rows(backend.table("/v1/regions/a")) == [("file", "/v1/nodes/x/docs/a/p/body")]
    assert rows(backend.table("/v1/regions/docs")) == [("file", "/v1/nodes/x/docs/r/body")]


def test_root_files_and_a_folder_called_root_are_two_areas(served):
    assert list(lines(served({"root/a.md": "1", "b.md": "2"}))) == ["root", "root-files"]


@pytest.mark.parametrize(("frontmatter", "concepts"), [("---\ntype: Note\n---\n", 1), ("", 3)])
def test_index_and_log_are_concepts_only_outside_okf(served, frontmatter, concepts):
    files = {
        "a/x.md": frontmatter + "X",
        "a/index.md": "Own prose.",
        "a/log.md": "Log.",
        "index.md": "* [a](a/)",
    }
    backend = served(files)
    assert len(backend.nodes()) == concepts
    assert {"/v1/nodes/a/index/body", "/v1/nodes/a/log/body"} < {each for _, each in rows(backend.table("a"))}
    assert ("file", "/v1/nodes/index/body") in rows(backend.table())


def test_a_routemind_tree_nests_by_parent(served):
    backend = served(ROUTEMIND)
    assert lines(backend)["hr"] == "leave and pay"
    assert rows(backend.table("/v1/regions/hr")) == [
        ("file", "/v1/nodes/regions/hr/hr/body"),
        ("table", "/v1/nodes/regions/hr/leave"),
        ("empty", "/v1/nodes/regions/hr/todo/body"),
    ]
    assert rows(backend.table("/v1/nodes/regions/hr/leave")) == [
        ("file", "/v1/nodes/regions/hr/leave/body"),
        ("file", "/v1/nodes/regions/hr/sick/body"),
    ]


def test_no_page_is_lost_to_a_bad_parent(served):
    files = {f"a/{name}.md": f"---\nparent: {parent}\n---\nText" for name, parent in zip("pqrs", "qpzs")}
    backend = served(files)
    tables = backend.table("a") + backend.table("a/q")
    assert {f"/v1/nodes/a/{name}/body" for name in "pqrs"} <= {each for _, each in rows(tables)}


def test_several_bundles_share_one_list(tmp_path):
    write_files(
        tmp_path, {"x/index.md": "* [a](/a/) - of x", "x/a/p.md": "[q](/q.md)", "x/q.md": "1", "y/q.md": "2"}
    )
    backend = backend_for(f"docs={tmp_path / 'x'}", f"api={tmp_path / 'y'}")
    assert lines(backend) == {"docs/a": "of x", "docs": "q", "api": "q"}
    assert "/v1/nodes/docs/q/body" in backend.read("docs/a/p")[1]


def test_two_hundred_areas_fit_the_budgets_and_no_authored_line_is_cut(served):
    written = {
        f"area-{n:03}": f"Use for topic number {n} and everything <that> goes with it" for n in range(200)
    }
    files = {f"{name}/page.md": "Text" for name in written}
    backend = served(
        {**files, "index.md": "".join(f"* [{k}]({k}/) - {line}\n" for k, line in written.items())}
    )
    for text in (advert.instructions(backend.areas()), advert.table_description(backend.areas())):
        assert len(text.replace("<", "&lt;")) <= 2048
        assert len(text.split("\n")[0]) <= 250
        assert "partial" in text
        assert "does not cover it" not in text
        shown = dict(re.findall(r"/v1/regions/(\S+)  (.*)", text))
        assert shown
        assert shown.items() <= written.items()
    first = backend.table()
    assert "does not cover it" not in first
    assert len(rows(first + "\n" + backend.table("/v1/regions?page=2"))) == 201


def test_any_of_many_files_is_two_calls_from_its_table(served):
    backend = served({f"a/page-{n:04}.md": f"Some words about the page numbered {n}." for n in range(1500)})
    starts = re.findall(r"^  (\S+)  from (\S+)", backend.table("a"), re.MULTILINE)
    page = [address for address, first in starts if first <= "page-1234"][-1]
    assert "/v1/nodes/a/page-1234/body" in backend.table(page)


@pytest.mark.parametrize(
    ("tree", "area", "words"),
    [
        ("foam-docs", "user", ["publishing", "Templates", "Telemetry"]),
        ("hugo-learn", "shortcodes", ["Mermaid"]),
        ("kepano-obsidian", "References", ["Kyoto"]),
        ("okf-gem", "gems", ["four packages"]),
    ],
)
def test_real_trees_advertise_their_topics(tree, area, words):
    line = lines(backend_for(shared(f"trees/{tree}")))[area]
    assert [word for word in words if word not in line] == []


@pytest.mark.parametrize(
    "content", ["1. Unplug it.\n2. Wait.", "| a | b |\n|---|---|\n| c | d |", "```\nreset\n```"]
)
def test_an_index_page_of_steps_a_table_or_code_is_a_concept(served, content):
    assert list(lines(served({"a/x.md": "X", "b/index.md": f"# Router\n\n{content}"}))) == ["a", "b"]


def test_a_site_with_a_type_on_every_page_keeps_its_index_pages(served):
    page = "---\ntype: docs\n---\nText."
    assert len(served({"a/x.md": page, "a/install/index.md": page}).nodes()) == 2


def test_a_readme_beside_a_docs_folder_does_not_hide_its_areas(served):
    backend = served(
        {"README.md": "Hello.", "docs/a/x.md": "1", "docs/b/Index.md": "---\nuse-when: bees\n---\nB."}
    )
    assert list(lines(backend)) == ["a", "b", "root"]
    assert lines(backend)["b"] == "bees"


def test_a_folder_whose_pages_have_parents_elsewhere_can_still_be_opened(served):
    backend = served({"a/top.md": "T", "a/sub/x.md": "---\nid: canary\nparent: top\n---\nX", "b/y.md": "Y"})
    assert rows(backend.table("/v1/nodes/a/sub")) == [("file", "/v1/nodes/a/sub/x/body")]
    assert backend.node("canary")["id"] == "a/sub/x"


def test_no_absence_is_claimed_while_something_is_passed_over(served, tmp_path):
    backend = served({"index.md": "* [a](a/) - ants", "a/x.md": "X"})
    assert "does not cover it" in backend.table()
    (tmp_path / "b").symlink_to(tmp_path.parent)
    assert "does not cover it" not in backend.table()
