import pytest

from ontology.errors import Failure

FILES = {
    "b/My Page.md": "---\naliases: [Other name]\n---\n# Target\n\n## Deep part\n",
    "b/guide/README.md": "Guide.",
    "b/plain/x.md": "X.",
    "references/q.sql": "select 1",
    "references/uncited.sql": "select 2",
    "references/logo.png": b"\x89PNG\0\0",
}
TARGET = "/v1/nodes/b/My%20Page/body"


@pytest.mark.parametrize(
    ("link", "address"),
    [
        ("[x](../b/My%20Page.md)", TARGET),
        ("[x](<../b/My Page.md>)", TARGET),
        ("[x](/b/My%20Page.md#deep-part)", TARGET + "#deep-part"),
        ("[x](/b/my%20page#missing)", TARGET),
        ("[x][r]\n\n[r]: ../b/My%20Page.md", TARGET),
        ("[[my page]]", TARGET),
        ("[[b/My Page#Deep part|shown]]", TARGET + "#deep-part"),
        ("[[Óther name]]", TARGET),
        ('[x]({{< ref "My Page.md" >}})', TARGET),
        ('---\nsee: "[[My Page]]"\n---\n', TARGET),
        ("[x](../b/guide/)", "/v1/nodes/b/guide/README/body"),
        ("[x](/references/q.sql)", "/v1/nodes/references/q.sql/body"),
        ("---\nexecutor: {resource: references/q.sql}\n---\n", "/v1/nodes/references/q.sql/body"),
    ],
)
def test_a_link_is_printed_as_an_address_both_ways(served, link, address):
    backend = served({**FILES, "a/from.md": link})
    assert f"Links:\n  {address}  " in backend.read("a/from")[1]
    assert "Linked from:\n  /v1/nodes/a/from/body" in backend.read(address.partition("#")[0])[1]


def test_a_link_to_a_folder_is_its_table(served):
    assert "  /v1/nodes/b/plain  " in served({**FILES, "a/from.md": "[x](/b/plain/)"}).read("a/from")[1]


def test_broken_links_and_links_in_code_are_passed_over(served):
    backend = served({**FILES, "a/from.md": "[x](gone.md) [[gone]] `[[My Page]]`\n```\n[[My Page]]\n```"})
    assert len(backend.read("a/from")) == 1


def test_only_a_cited_text_file_can_be_read(served):
    backend = served({**FILES, "a/from.md": "[q](/references/q.sql) ![l](/references/logo.png)"})
    assert backend.read("/v1/nodes/references/q.sql/body")[0] == "select 1"
    for name in ("uncited.sql", "logo.png"):
        with pytest.raises(Failure, match="Nothing has the id"):
            backend.read(f"/v1/nodes/references/{name}/body")
