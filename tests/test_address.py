import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clients import backend_for, write_files
from ontology import address
from ontology.address import Address
from ontology.errors import Failure

NAME = st.text(st.characters(exclude_characters="/\0", exclude_categories=["Cs"]), min_size=1, max_size=8)
STEP = NAME | st.sampled_from(["body", "%62ody", "?page=2", "a#b", "v1", " ", "x.md"])
ID = st.lists(STEP, min_size=1, max_size=3).map(lambda steps: unicodedata.normalize("NFC", "/".join(steps)))


@given(st.sampled_from(["area", "table", "document"]), ID, ID | st.just(""), st.integers(1, 99))
def test_any_address_is_read_back_as_it_was_printed(kind, node_id, anchor, page):
    at = Address(kind, node_id, anchor, page)
    assert address.parse(str(at)) == at
    assert address.parse(f"http://localhost:8080{at}") == at
    bare = str(Address(kind, node_id))
    assert not re.search(r"""[\s"'()\[\]|#?]""", bare)
    assert bare.endswith("/body") == (kind == "document")


@given(ID)
def test_any_id_is_read_back_from_its_uri(concept_id):
    assert address.parse(address.uri(concept_id)) == Address("document", concept_id)


@given(st.lists(STEP, min_size=1, max_size=5, unique=True))
def test_any_file_name_is_fetched_by_the_address_that_a_table_prints(tmp_path_factory, names):
    files = {f"d/f{name}.md": f"Text {number}" for number, name in enumerate(names)}
    backend = backend_for(write_files(tmp_path_factory.mktemp("names"), files))
    printed = re.findall(r"^file +(\S+)", backend.table("/v1/regions/d"), re.MULTILINE)
    assert sorted(backend.read(each)[0] for each in printed) == sorted(files.values())


def test_a_page_a_folder_and_a_concept_called_body_stay_apart(served):
    backend = served(
        {"a/http.md": "page", "a/http/body.md": "called body", "a/http/body/x.md": "deep", "b/c.md": "c"}
    )
    assert re.findall(r"/v1/nodes/\S+", backend.table("/v1/nodes/a/http")) == [
        "/v1/nodes/a/http/body",
        "/v1/nodes/a/http/%62ody",
    ]
    assert backend.read("/v1/nodes/a/http/body")[0] == "page"
    assert backend.read("/v1/nodes/a/http/body/body")[0] == "called body"
    assert "/v1/nodes/a/http/body/x/body" in backend.table("/v1/nodes/a/http/%62ody")


@pytest.mark.parametrize(
    "path", ["a/80% #1", "a/80% #1.md", "./a/80% #1.md", "a\\80% #1.md", "concept://a/80%25%20%231"]
)
def test_a_read_takes_an_id_a_path_or_a_uri(served, path):
    assert served({"a/80% #1.md": "found"}).read(path)[0] == "found"


@pytest.mark.parametrize(
    "path",
    ["../secret.md", "/v1/nodes/../secret/body", "/v1/nodes/%2e%2e%2fsecret.txt/body", ".env", "a/../.env"],
)
def test_no_address_reads_outside_the_bundle_or_a_dotfile(tmp_path, path):
    page = "[a](../../secret.md) [b](../../secret.txt) [c](../.env)"
    write_files(tmp_path, {"secret.md": "s", "secret.txt": "s", "kb/.env": "s", "kb/a/page.md": page})
    with pytest.raises(Failure, match="Nothing has the id"):
        backend_for(tmp_path / "kb").read(path)


def test_an_unknown_address_offers_the_nearest(served):
    backend = served({"delivery/courier-sla.md": "x", "returns/refunds.md": "y"})
    for wrong in ("/v1/nodes/delivery/courier-sl/body", "courier-sla"):
        with pytest.raises(Failure, match="nearest are: /v1/nodes/delivery/courier-sla/body"):
            backend.read(wrong)
    with pytest.raises(Failure, match="nearest are: /v1/regions/delivery"):
        backend.table("/v1/regions/delivry")
    with pytest.raises(Failure, match="knowledge_table: /v1/regions/returns"):
        backend.read("/v1/regions/returns")
