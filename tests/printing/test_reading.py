import json
import re

import pytest

from ontology.errors import Failure


def pages(backend, address):
    while address:
        blocks = backend.read(address)
        assert len(json.dumps(blocks, ensure_ascii=False).encode()) < 32_000
        yield blocks[0]
        following = re.search(r"Next: (\S+)", blocks[-1]) if len(blocks) > 1 else None
        address = following and following[1]


@pytest.mark.parametrize("piece", ["x", "字", "🚀", '"\x01', "A line.\r\n", "## Heading\n"])
def test_the_pages_of_a_long_document_joined_are_the_file(served, piece):
    text = piece * (60_000 // len(piece))
    found = list(pages(served({"long.md": text}), "/v1/nodes/long/body"))
    assert len(found) > 2
    assert "".join(found) == text


def test_a_section_runs_to_the_next_heading_of_its_level(served):
    backend = served({"a.md": "---\nt: 1\n---\n# A\n\n## B\nb\n### C\nc\n## B\nsecond\n"})
    assert backend.read("/v1/nodes/a/body#b")[0] == "## B\nb\n### C\nc\n"
    assert backend.read("/v1/nodes/a/body#b-1")[0] == "## B\nsecond\n"
    with pytest.raises(Failure, match=r"(?s)no section 'z'.*/v1/nodes/a/body#c"):
        backend.read("/v1/nodes/a/body#z")


def test_a_long_section_is_paged_and_a_long_file_has_an_outline(served):
    section = "## Big\n" + "words here\n" * 5000
    backend = served({"a.md": "## Small\nx\n" + section})
    assert "".join(pages(backend, "a#big")) == section
    assert "/v1/nodes/a/body#big" in backend.read("a")[1]
    for page in ("9", "0", "x"):
        with pytest.raises(Failure, match="page"):
            backend.read(f"/v1/nodes/a/body?page={page}")


def test_a_plain_file_has_no_second_block(served):
    assert served({"a.md": "Text"}).read("a") == ["Text"]


def test_standing_shows_in_reads_and_rows(served):
    backend = served(
        {"d/a.md": "---\nstatus: draft\nstale_after: 2001-01-01\nverified: {by: 'human:x'}\n---\nA"}
    )
    assert backend.read("d/a")[1].startswith("Status: draft. Trust: human-reviewed. This is stale")
    assert "[draft, stale, human-reviewed]" in backend.table("d")
