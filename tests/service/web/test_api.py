"""The v1 routes, over real sockets."""

import json
import re
import shutil
import subprocess
import time
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from clients import backend_for, write_files
from ontology.retrieval.search import Question
from ontology.service.web.plain import prefers_text
from servers import AWKWARD, eventually

SLA = "/v1/nodes/delivery/courier-sla/body"
MEMBERS = [{"address": SLA, "why": "it defines late"}]


def fetch(url, **headers):
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers)) as response:
        return response.read().decode()


def walk(url, get):
    """Every URL that tables print, with its text."""
    found, waiting = {}, [url]
    while waiting:
        url = waiting.pop()
        if url not in found:
            found[url] = get(url)
            waiting += [] if re.search(r"/body($|\?)", url) else re.findall(r"http://\S+", found[url])
    return found


@pytest.mark.parametrize("root", ["/v1", "/api/knowledge"])
def test_both_roots_give_the_documented_shapes(sample, root):
    areas = sample.ask(root + "/regions").json
    assert {"revision", "schema"} <= set(areas)
    assert set(areas["regions"][0]) >= set(
        "id source title description use_when representative fetch".split()
    )
    area = sample.ask(root + "/regions/delivery").json
    assert set(area) == set("dir key representative use_when advertises entries".split())
    assert set(area["entries"][0]) >= set("id name kind one_liner type has_body children fetch".split())
    node = sample.ask(root + "/nodes/delivery/courier-sla").json
    assert (node["region"], node["body"]) == ("delivery", sample.ask(root + SLA[3:]).text)
    assert len(sample.ask(root + "/nodes").json["nodes"]) == areas["concepts"]


def test_text_is_the_table_that_the_tool_prints_with_whole_urls(sample):
    for path in ("/v1/regions", "/v1/regions/delivery"):
        assert sample.ask(path, Accept="text/plain").text == backend_for().table(path, sample.url)


@pytest.mark.parametrize(
    ("accept", "text"),
    [
        ("text/markdown", True),
        ("text/plain, */*", True),
        ("application/json;q=0.5, text/plain", True),
        ("application/json, text/plain, */*", False),
        ("text/plain;q=0", False),
        ("text/html,*/*;q=0.8", False),
        ("", False),
    ],
)
def test_text_is_given_only_where_it_is_preferred(accept, text):
    assert prefers_text(accept) is text


def test_an_agent_that_can_only_get_reaches_every_file(awkward):
    found = walk(awkward.url + "/v1/regions", lambda url: fetch(url, Accept="text/plain"))
    bodies = {text for url, text in found.items() if url.endswith("/body")}
    assert bodies == {text for name, text in AWKWARD.items() if name.endswith(".md")}
    assert any("?page=2" in url for url in found)


def test_an_agent_that_cannot_set_headers_is_kept_on_text(awkward):
    found = walk(awkward.url + "/v1/regions?format=text", fetch)
    assert all(url.endswith("format=text") for url in found)
    assert not any(text.startswith("{") for text in found.values())
    menu = next(text for text in found.values() if text.startswith("# Café menu"))
    assert {fetch(url)[:6] for url in re.findall(r"http://\S+", menu)} == {"select", "---\nta"}


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_curl_fetches_urls_as_printed(awkward):
    tables = [awkward.ask(f"/v1/regions/{quote(area)}?format=text").text for area in ("guides", "日本")]
    urls = re.findall(r"http://\S+", "\n".join(tables))
    assert (
        subprocess.run(
            ["curl", "-fsS", "--fail-early", "--noproxy", "*", *urls], capture_output=True
        ).returncode
        == 0
    )


def test_json_tables_are_whole_and_a_body_is_paged_only_when_asked(awkward):
    assert len(awkward.ask("/v1/regions/many").json["entries"]) == 130
    path = "/v1/nodes/guides/long/body"
    pages = [awkward.ask(f"{path}?page={page}") for page in (1, 2, 3, 4)]
    assert [page.status for page in pages] == [200, 200, 200, 404]
    assert "".join(page.text for page in pages[:3]) == awkward.ask(path).text == AWKWARD["guides/long.md"]


def test_a_body_is_never_taken_for_html(sample):
    headers = sample.ask(SLA, Accept="text/html").headers
    assert headers["Content-Type"] == "text/markdown; charset=utf-8"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("query", "fields"),
    [
        ("", {}),
        ("&top_k=2&explain=true", {"top_k": 2, "explain": True}),
        ("&area=returns&type=Policy", {"area": "returns", "type": "Policy"}),
        ("&tag=sla&tag=couriers", {"tags": ["sla", "couriers"]}),
        ("&tags=sla,couriers", {"tags": ["sla", "couriers"]}),
        ("&where=status=draft", {"where": {"status": ["draft"]}}),
        ("&where=" + quote('{"status": "draft"}'), {"where": {"status": ["draft"]}}),
    ],
)
def test_search_returns_what_the_tool_does(sample, query, fields):
    expected = backend_for().search(Question("late parcle", 5)._replace(**fields))
    assert expected["results"]
    assert sample.ask("/v1/search?q=late+parcle" + query).json == json.loads(json.dumps(expected))


def test_a_search_as_text_has_whole_urls(awkward):
    assert "Sushi" in fetch(awkward.ask("/v1/search?q=sushi&format=text").json["results"][0]["address"])


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/v1/search", 400, "q is required"),
        ("/v1/search?q=a&top_k=x", 400, "top_k"),
        ("/v1/search?q=a&where=x", 400, "KEY=VALUE"),
        pytest.param("/v1/search?q=" + "%E6%9D%B1" * 10_001, 400, "10,000", id="long"),
        ("/v1/regions?page=0", 400, "page"),
        ("/v1/regions?format=xml", 400, "format"),
        ("/v1/regions/delivry", 404, "/v1/regions/delivery"),
        ("/v1/nodes/delivery/body", 404, "table"),
        ("/v1/nodes/../../../pyproject.toml/body", 404, "Nothing has"),
        ("/v1/nodes/%00%ff/body", 404, "Nothing has"),
        ("/map/../site.py", 404, "no such route"),
        ("/v1/other", 404, "no such route"),
        ("/v1/overlays?state=open", 501, "ONTOLOGY_OVERLAYS"),
    ],
)
def test_errors_are_json_that_says_why(sample, path, status, words):
    answer = sample.ask(path)
    assert (answer.status, words in answer.json["error"]) == (status, True)


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
def test_the_knowledge_is_read_only(sample, method):
    for path in (SLA, "/v1/regions", "/"):
        answer = sample.ask(path, method, {})
        assert (answer.status, answer.headers["Allow"]) == (405, "GET, HEAD")


def test_head_has_the_length_and_no_body(sample):
    answer = sample.ask(SLA, "HEAD")
    assert (answer.body, int(answer.headers["Content-Length"])) == (b"", len(sample.ask(SLA).body))


def test_an_etag_follows_the_revision_and_the_representation(start, tmp_path):
    web = start("--bundle", write_files(tmp_path, {"a/one.md": "# One\n"}))
    first = web.ask("/v1/regions")
    tag = first.headers["ETag"]
    assert first.json["revision"] in tag
    assert web.ask("/v1/regions", If_None_Match=f'"other", W/{tag}')[::2] == (304, b"")
    assert web.ask("/v1/regions", If_None_Match=tag, Accept="text/plain").status == 200
    write_files(tmp_path, {"a/two.md": "# Two\n"})
    assert web.ask("/v1/regions", If_None_Match=tag).status == 200


def test_an_etag_changes_when_a_concept_goes_stale(start, tmp_path):
    web = start("--bundle", write_files(tmp_path, {"a/one.md": "# One\n"}))
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2))
    write_files(tmp_path, {"a/one.md": f"---\nstale_after: {soon}\n---\n# One\n"})
    first = web.ask("/v1/nodes/a/one")
    held = {"If_None_Match": first.headers["ETag"]}
    eventually(lambda: first.json.get("stale") or web.ask("/v1/nodes/a/one", **held).status == 200)
    assert web.ask("/v1/nodes/a/one").json["stale"]


def test_overlays_record_the_actor_of_the_body_or_else_the_headers(start, tmp_path):
    web = start(ONTOLOGY_OVERLAYS=tmp_path)
    body = {"question": "Late?", "members": MEMBERS}
    made = web.ask("/api/knowledge/overlays", "POST", body, X_Actor="Zo%C3%AB")
    assert (made.status, made.json["by"]) == (201, {"kind": "agent", "name": "Zoë"})
    by = {"kind": "person", "name": "Ann"}
    assert web.ask("/v1/overlays", "POST", {**body, "by": by}, X_Knowledge_Actor="other").json["by"] == by
    path = "/v1/overlays/" + made.json["id"]
    assert web.url + SLA in web.ask(path, Accept="text/plain").text
    assert web.ask(path, "PATCH", "[not json").status == 400
    assert web.ask(path, "DELETE").status == 405
    assert web.ask(path + "/close", "POST", {"outcome": "answered", "used": [SLA]}).status == 200
    assert [each["by"] for each in web.ask("/v1/overlays?state=open").json["overlays"]] == [by]
