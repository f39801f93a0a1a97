"""MCP over HTTP, with the official SDK and by hand."""

import asyncio
import base64
import json

import pytest

from clients import PipeClient

MODERN, META = "2026-07-28", "io.modelcontextprotocol/"
SLA = "/v1/nodes/delivery/courier-sla/body"


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def modern(web, method, params=None, revision=MODERN, **headers):
    """A header given as None is left out."""
    params = {
        **(params or {}),
        "_meta": {META + "protocolVersion": revision, META + "clientCapabilities": {}},
    }
    usual = {"MCP_Protocol_Version": revision, "Mcp_Method": method, "Mcp_Name": params.get("name")}
    sent = {name: value for name, value in {**usual, **headers}.items() if value is not None}
    return web.ask("/mcp", "POST", request(method, **params), **sent)


def refusal(answer):
    return answer.status, answer.json["error"]["code"]


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", MODERN)])
def test_the_official_sdk_works_in_both_eras(sample, mode, revision):
    mcp = pytest.importorskip("mcp")

    async def converse():
        async with mcp.Client(sample.url + "/mcp", mode=mode) as client:
            assert (client.protocol_version, "delivery" in client.instructions) == (revision, True)
            assert "knowledge_table" in [tool.name for tool in (await client.list_tools()).tools]
            found = await client.call_tool("discover_concepts", {"query": "courier sla"})
            uri = json.loads(found.content[0].text)["results"][0]["read_uri"]
            assert (await client.read_resource(uri)).contents[0].text == sample.ask(SLA).text
            assert (await client.call_tool("knowledge_read", {"path": "nowhere"})).is_error
            assert (await client.list_resources()).resources
            assert (await client.get_prompt("knowledge_start")).messages

    asyncio.run(converse())


def test_any_copy_answers_any_request_as_stdio_does(sample, start):
    opening = sample.ask("/mcp", "POST", request("initialize", protocolVersion="2025-06-18"))
    assert opening.json["result"]["protocolVersion"] == "2025-06-18"
    assert "Mcp-Session-Id" not in opening.headers
    call = request("tools/call", name="knowledge_read", arguments={"path": SLA})
    other = start().ask("/mcp", "POST", call, MCP_Protocol_Version="2025-06-18", Mcp_Session_Id="ignored")
    with PipeClient() as client:
        assert other.json["result"] == client.call("knowledge_read", path=SLA)
        assert opening.json["result"]["instructions"] == client.opening["instructions"]


def test_a_notification_is_accepted_and_there_is_no_stream_to_get(sample):
    assert sample.ask("/mcp", "POST", {"jsonrpc": "2.0", "method": "notifications/initialized"})[::2] == (
        202,
        b"",
    )
    assert [sample.ask("/mcp", method).status for method in ("GET", "DELETE")] == [405, 405]


@pytest.mark.parametrize(
    "headers",
    [
        {"MCP_Protocol_Version": None},
        {"MCP_Protocol_Version": "2025-11-25"},
        {"Mcp_Method": None},
        {"Mcp_Method": "tools/list"},
        {"Mcp_Name": None},
        {"Mcp_Name": "refresh_index"},
        {"Mcp_Name": "=?base64?!!?="},
    ],
)
def test_modern_headers_must_repeat_the_body(sample, headers):
    assert refusal(modern(sample, "tools/call", {"name": "knowledge_table"}, **headers)) == (400, -32020)


def test_a_name_may_come_in_base64(awkward):
    uri = "concept://日本/東京"
    name = f"=?base64?{base64.b64encode(uri.encode()).decode()}?="
    assert "Sushi" in modern(awkward, "resources/read", {"uri": uri}, Mcp_Name=name).text


def test_errors_have_the_statuses_of_their_era(sample):
    unknown = modern(sample, "tools/list", revision="2099-01-01")
    assert (refusal(unknown), MODERN in unknown.json["error"]["data"]["supported"]) == ((400, -32022), True)
    assert refusal(sample.ask("/mcp", "POST", request("ping"), MCP_Protocol_Version="x")) == (400, -32022)
    assert refusal(sample.ask("/mcp", "POST", request("ping"), MCP_Protocol_Version=MODERN)) == (400, -32602)
    assert refusal(modern(sample, "no/such")) == (404, -32601)
    assert refusal(sample.ask("/mcp", "POST", request("no/such"))) == (200, -32601)
    assert refusal(sample.ask("/mcp", "POST", "{not json")) == (400, -32700)
    assert refusal(sample.ask("/mcp", "POST", "42")) == (400, -32600)


def test_only_the_revision_that_has_batches_takes_one(sample):
    batch = [request("ping"), {**request("ping"), "id": 2}]
    assert [reply["id"] for reply in sample.ask("/mcp", "POST", batch).json] == [1, 2]
    assert refusal(sample.ask("/mcp", "POST", batch, MCP_Protocol_Version="2025-06-18")) == (400, -32600)
    assert refusal(sample.ask("/mcp", "POST", batch * 51)) == (400, -32600)


def test_a_subscription_is_acknowledged_with_nothing_granted(sample):
    answer = modern(sample, "subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    first, last = (json.loads(line[6:]) for line in answer.text.splitlines() if line.startswith("data: "))
    assert answer.headers["Content-Type"] == "text/event-stream"
    assert (first["params"]["notifications"], last["result"]["resultType"]) == ({}, "complete")


@pytest.mark.parametrize("allowed", [False, True])
def test_execute_is_off_unless_the_operator_turns_it_on(start, allowed):
    web = start(**({"KNOWLEDGE_WEB_EXECUTE": "true"} if allowed else {}))
    listed = [tool["name"] for tool in modern(web, "tools/list").json["result"]["tools"]]
    called = modern(web, "tools/call", {"name": "execute_concept", "arguments": {"concept_id": "index"}})
    assert ("execute_concept" in listed, "result" in called.json) == (allowed, allowed)


def test_an_overlay_records_the_actor_that_the_request_names(start, tmp_path):
    web = start(ONTOLOGY_OVERLAYS=tmp_path)
    arguments = {"op": "create", "question": "Late?", "members": [{"address": SLA, "why": "it says"}]}
    modern(web, "tools/call", {"name": "knowledge_overlay", "arguments": arguments}, X_Actor="ann")
    assert web.ask("/v1/overlays").json["overlays"][0]["by"]["name"] == "ann"
