"""`--api`: the same as the folder against our server, and workable against RouteMind's or a failing one."""

import os
import re
import subprocess
import sys
import threading

import pytest

from clients import ROOT, PipeClient, cli, write_files
from ontology.errors import Failure, NotFound, Unavailable
from ontology.retrieval.search import Question
from ontology.service.logs import Log
from ontology.service.remote import RemoteBackend, client
from ontology.service.settings import load_settings
from servers import AWKWARD, StandIn, Web, eventually

READS = [
    *AWKWARD,
    "guides/long?page=2",
    "/v1/nodes/guides/long/body#part-3",
    "/v1/nodes/guides/long/body#nowhere",
    "concept://日本/東京",
    "/v1/nodes/guides/deep/%62ody",
    "/v1/nodes/../../regions/body",
    "./guides/deep/",
    "guides/bod",
    "..",
    "\ud800",
]
TABLES = [
    "",
    "guides",
    "日本",
    "guides/deep",
    "guides/deep/body",
    "/v1/regions/many?page=2",
    "/v1/regions/body",
    "x",
]
SEARCHES = [
    {"query": "sushi espreso"},
    {"query": "東京", "tags": ["b, c"], "type": "City", "where": {"status": "draft"}},
    {"query": "filler & number=7", "top_k": 50, "area": "many"},
    {"query": "sushi", "area": "nowhere"},
    {"query": "xqzvwk"},
    {"query": "東" * 50_000},
]
CALLS = [
    *(("knowledge_read", {"path": path}) for path in READS if not path.startswith("many/")),
    *(("knowledge_table", {"path": path}) for path in TABLES),
    *(("discover_concepts", arguments) for arguments in SEARCHES),
    ("refresh_index", {}),
    ("knowledge_overlay", {"op": "get", "id": "none"}),
]


def entry(node_id, kind, children=0):
    return {
        "id": node_id,
        "name": node_id.title(),
        "kind": "topic",
        "one_liner": f"About {node_id}",
        "type": kind,
        "has_body": node_id in BODIES,
        "children": children,
        "fetch": f"/v1/nodes/{node_id}" + "/body" * (kind == "data"),
    }


BODIES = {"leave": "# Leave\n\nAsk first.\n", "parental": "# Parental\n\nTwenty weeks.\n"}
ENTRIES = {
    "people": [entry("leave", "dr", 1), entry("payroll", "empty")],
    "leave": [entry("leave", "data"), entry("parental", "data")],
    "parental": [],
    "payroll": [],
}


def routemind(method, path):
    """The documented shapes of a RouteMind server behind its proxy: no search, and here no overlays."""
    region = {"id": "hr", "source": "hr", "title": "People", "description": "", "representative": "people"}
    routes = {
        "/regions": {
            "revision": "abc",
            "schema": 2,
            "regions": [{**region, "use_when": "When someone is away", "fetch": "/v1/regions/hr"}],
        },
        "/regions/hr": {
            "dir": "hr",
            "key": "hr",
            "use_when": "When someone is away",
            "entries": ENTRIES["people"],
        },
        "/nodes": {"nodes": [{"id": name, "name": name.title()} for name in ENTRIES]},
        **{
            f"/nodes/{name}": {"id": name, "region": "hr", "body": BODIES.get(name, ""), "entries": entries}
            for name, entries in ENTRIES.items()
        },
        **{f"/nodes/{name}/body": body.encode() for name, body in BODIES.items()},
    }
    found = routes.get(path.partition("?")[0].replace("/api/knowledge", "", 1))
    return (200, found) if found else (404, {"detail": "Not Found"})


def remote(url, **fields):
    settings = load_settings({"api": url, **fields}, os.environ)[0]
    return RemoteBackend(settings, Log(settings))


def mcp_check(url):
    command = [sys.executable, os.path.join(ROOT, "check", "mcp-check.py"), "--api", url]
    return subprocess.run(command, capture_output=True, text=True, timeout=300).stdout


def settled(pipe):
    """The tools, once the areas have arrived however slow this machine is."""
    pipe.call("knowledge_table")
    return pipe.tools()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    bundle = write_files(tmp_path_factory.mktemp("bundle"), AWKWARD)
    with Web(tmp_path_factory.mktemp("cache"), "--bundle", bundle) as web:
        web.bundle = bundle
        yield web


@pytest.mark.parametrize("root", ["/api/knowledge/", ""])
def test_every_tool_gives_what_it_gives_for_the_folder(team, root):
    with PipeClient("--bundle", team.bundle) as folder, PipeClient("--api", team.url + root) as api:
        assert settled(api) == settled(folder)
        for tool, arguments in CALLS:
            assert api.call(tool, **arguments) == folder.call(tool, **arguments), (tool, arguments)
        for method, params in (
            ("initialize", {}),
            ("resources/list", {}),
            ("resources/list", {"cursor": "100"}),
            ("resources/read", {"uri": "concept://guides/long"}),
            ("prompts/get", {"name": "knowledge_start"}),
        ):
            assert api.result(method, **params) == folder.result(method, **params)


def test_the_command_line_gives_the_same_too(team):
    local = cli("search", "sushi", "--explain", "--bundle", team.bundle)
    assert (
        cli("search", "sushi", "--explain", env={"KNOWLEDGE_API": team.url + "/v1"}).stdout
        == local.stdout
        != ""
    )


def test_mcp_check_passes(team):
    assert mcp_check(team.url + "/v1").startswith("ok")


def test_overlays_go_through_with_the_token_and_the_actor(tmp_path):
    members = [{"address": "/v1/regions/delivery", "why": "parcels"}]
    env = {"KNOWLEDGE_TOKEN": "sécret", "ONTOLOGY_OVERLAYS": str(tmp_path / "store")}
    with Web(tmp_path, **env) as web:
        with PipeClient("--api", web.url + "/v1", "--actor", "Zoë", env={"KNOWLEDGE_TOKEN": "sécret"}) as api:
            assert "knowledge_overlay" in settled(api)
            made = api.text("knowledge_overlay", op="create", question="Late?", members=members)
        with PipeClient(env=env) as folder:
            overlay_id = re.match(r"Overlay (\S+) \(open\), by Zoë", made)[1]
            assert folder.text("knowledge_overlay", op="get", id=overlay_id) == made
        with pytest.raises(Unavailable, match="check KNOWLEDGE_TOKEN"):
            remote(web.url + "/v1", token="wrong").table()


def test_a_routemind_server_is_walked_and_offers_no_search():
    with StandIn(routemind) as server:
        url = server.url + "/api/knowledge"
        assert "2 documents reached through 3 tables" in mcp_check(url)
        backend = remote(url, actor="Zoë " + "x" * 100, token="t")
        assert [backend.areas()[key] for key in ("search", "overlays", "callable")] == [False] * 3
        assert backend.read("leave") == [BODIES["leave"]]
        assert [node["id"] for node in backend.nodes(1, 5)] == ["parental"]
        assert backend.refresh()["concepts"] == 2
        for attempt, words in (
            (lambda: backend.search(Question("leave", 5)), "no search"),
            (lambda: backend.overlay("POST", "/overlays", {}), "Overlays are off"),
            (lambda: backend.read("/v1/nodes/payroll/body"), "not a document"),
        ):
            with pytest.raises(Failure, match=words):
                attempt()
    headers = server.seen[-1][1]
    assert headers["X-Actor"] == headers["X-Knowledge-Actor"] == "Zo%C3%AB%20" + "x" * 60
    assert headers["Authorization"] == "Bearer t"


def test_overlays_are_found_by_probing_and_a_body_by_asking_for_it():
    def answer(method, path):
        if "/overlays" in path:
            return 200, {"overlays": []}
        return (200, {"id": "leave"}) if path.endswith("/leave") else routemind(method, path)

    with StandIn(answer) as server:
        backend = remote(server.url + "/api/knowledge")
        assert backend.areas()["overlays"] and backend.areas()["overlays"]
        assert backend.read("leave") == [BODIES["leave"]]
    assert sum("/overlays" in path for path, _ in server.seen) == 1


def test_while_the_server_is_down_nothing_reads_as_absence_and_it_recovers(tmp_path):
    with Web(tmp_path) as gone:
        url = gone.url + "/v1"
    with PipeClient("--api", url) as api:
        assert url in api.opening["instructions"] and "partial" in api.opening["instructions"]
        assert "discover_concepts" in api.tools()
        for tool in ("knowledge_table", "knowledge_read", "discover_concepts", "refresh_index"):
            result = api.call(tool, path="delivery", query="late")
            assert result["isError"] and "says nothing about what" in result["content"][0]["text"]
        with Web(tmp_path, port=gone.port):
            eventually(lambda: "delivery" in api.tools()["knowledge_table"]["description"])
            assert api.ids("courier sla")[0] == "delivery/courier-sla"
        with Web(tmp_path, port=gone.port):  # the connection that was kept alive has been cut
            assert api.ids("courier sla")[0] == "delivery/courier-sla"
    assert "notifications/tools/list_changed" in [each.get("method") for each in api.others]
    remembered = remote(url).opening()
    assert remembered["partial"] and len(remembered["regions"]) == 6


def test_a_server_that_hangs_holds_up_no_opening(monkeypatch):
    released = threading.Event()
    with StandIn(lambda method, path: (released.wait(60), routemind(method, path))[1]) as server:
        opening = remote(server.url + "/api/knowledge").opening()
        assert opening["partial"] and opening["search"] and "not answered yet" in opening["notices"][0]
        monkeypatch.setattr(client, "WAIT_SECONDS", 0.1)
        with pytest.raises(Unavailable, match=r"no answer in 0\.1 s"):
            remote(server.url + "/api/knowledge").table()
        released.set()


def test_a_redirect_is_not_followed():
    with (
        StandIn(routemind) as other,
        StandIn(lambda *_: (307, b"", {"Location": other.url + "/v1"})) as server,
    ):
        with pytest.raises(Unavailable, match=f"redirect to {other.url}"):
            remote(server.url + "/v1", token="s3cret").areas()
        assert other.seen == []


def test_a_proxy_from_the_environment_is_used(monkeypatch):
    with StandIn(lambda method, path: routemind(method, path.replace("http://kb.invalid", ""))) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "localhost")
        assert "When someone is away" in remote("http://kb.invalid/api/knowledge").table()


@pytest.mark.parametrize(
    "answer",
    [
        (200, b"<html>Sign in</html>"),
        (200, []),
        (200, {"regions": [7], "entries": "x", "results": None, "id": 3}),
        (200, {"regions": [{}], "entries": [{"fetch": []}], "results": [1], "id": "x", "body": {}}),
        (200, b"{}", {"Content-Length": 50}),
        (404, b"<html>nginx</html>"),
        (404, {"detail": "Not Found"}),
        (500, {"error": "broken"}),
        (502, b"Bad Gateway"),
    ],
)
def test_a_wrong_answer_is_a_clear_failure_and_never_absence(answer):
    with StandIn(lambda method, path: answer) as server:
        backend = remote(server.url.replace("//", "//ann:s3cret@") + "/v1")
        for attempt in (
            backend.table,
            backend.nodes,
            lambda: backend.table("/v1/regions/hr"),
            lambda: backend.read("leave"),
            lambda: backend.search(Question("leave", 5)),
        ):
            with pytest.raises(Failure, match="says nothing about what") as failed:
                attempt()
            assert not isinstance(failed.value, NotFound) and "s3cret" not in str(failed.value)
