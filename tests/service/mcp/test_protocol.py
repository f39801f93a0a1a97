import asyncio
import json
import os
import sys

import jsonschema
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from clients import LAUNCHER, PipeClient, shared, write_files
from pipe_client import MODERN, REVISIONS

META = "io.modelcontextprotocol/"
REQUESTS = [
    ("tools/list", {}, "ListToolsResult"),
    ("tools/call", {"name": "discover_concepts", "arguments": {"query": "refund"}}, "CallToolResult"),
    ("tools/call", {"name": "knowledge_read"}, "CallToolResult"),
    ("resources/list", {}, "ListResourcesResult"),
    ("resources/templates/list", {}, "ListResourceTemplatesResult"),
    ("resources/read", {"uri": "concept://delivery/courier-sla"}, "ReadResourceResult"),
    ("prompts/list", {}, "ListPromptsResult"),
    ("prompts/get", {"name": "knowledge_start"}, "GetPromptResult"),
]


def validator(revision):
    schema = json.loads(shared(f"mcp-schemas/{revision}.json").read_text(encoding="utf-8"))
    home = "$defs" if "$defs" in schema else "definitions"
    kind = jsonschema.validators.validator_for(schema)
    return lambda value, name: kind({**schema, "$ref": f"#/{home}/{name}"}).validate(value)


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_kind_of_reply_validates_against_its_revision(revision):
    validate = validator(revision)
    with PipeClient(revision=revision) as client:
        validate(client.opening, "DiscoverResult" if revision == MODERN else "InitializeResult")
        for method, params, name in REQUESTS:
            reply = client.request(method, **params)
            validate(reply, "JSONRPCMessage")
            validate(reply["result"], name)
        missing = client.request("resources/read", uri="concept://no/such")
        validate(missing, "JSONRPCMessage")
        assert missing["error"]["code"] == (-32602 if revision == MODERN else -32002)
        assert ("result" in client.request("ping")) == (revision != MODERN)
        client.write(b"{\n")
        assert client.receive().get("id", "absent") == ("absent" if revision >= "2025-11-25" else None)


@pytest.mark.parametrize("revision", ["2025-11-25", MODERN])
def test_changed_areas_reach_the_client_and_its_model(tmp_path, revision):
    with PipeClient("--bundle", write_files(tmp_path, {"old/a.md": "otter"}), revision=revision) as client:
        if revision == MODERN:
            listening = client.send("subscriptions/listen", notifications={"toolsListChanged": True})
            assert client.receive()["params"]["notifications"] == {"toolsListChanged": True}
        write_files(tmp_path, {"fresh/b.md": "heron"})
        changed = client.receive()  # nothing was asked: the idle server noticed
        assert changed["method"] == "notifications/tools/list_changed"
        assert "new: fresh" in client.search("heron")["note"]
        assert "note" not in client.search("heron")
        assert "/v1/regions/fresh" in client.tools()["knowledge_table"]["description"]
    if revision == MODERN:
        assert changed["params"]["_meta"] == {META + "subscriptionId": listening}
        validator(MODERN)(client.others[-1], "SubscriptionsListenResultResponse")
        validator(MODERN)(changed, "ToolListChangedNotification")


def test_both_eras_open_with_the_same_areas_within_the_budgets():
    with PipeClient() as old, PipeClient(revision=MODERN) as new:
        old.text("knowledge_table")
        tools, instructions = old.tools(), old.opening["instructions"]
        assert instructions == new.opening["instructions"]
    areas = instructions[instructions.index("Areas, and") :]
    assert areas in tools["knowledge_table"]["description"]
    assert tools["discover_concepts"]["description"].startswith(instructions.split("\n")[0])
    assert "sample" in instructions
    everyday = [
        tools[name] for name in ("discover_concepts", "knowledge_read", "knowledge_table", "refresh_index")
    ]
    assert len(json.dumps(everyday)) - len(areas) < 3000
    assert [name for name, tool in tools.items() if "_meta" in tool] == [
        "discover_concepts",
        "knowledge_read",
    ]


def test_an_unknown_revision_is_countered_or_refused():
    with PipeClient(revision="1999-01-01") as client:
        assert client.opening["protocolVersion"] == "2025-11-25"
        error = client.request("tools/list", _meta={META + "protocolVersion": "2099-01-01"})["error"]
        assert (error["code"], error["data"]["requested"]) == (-32022, "2099-01-01")


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18"])
def test_only_one_revision_has_batches(revision):
    with PipeClient(revision=revision) as client:
        client.write(b'[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","method":"x"},7]\n')
        reply = client.receive()
    if revision == "2025-03-26":
        assert [each["id"] for each in reply] == ["a", None]
    else:
        assert reply["error"]["code"] == -32600


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"query": 3},
        {"query": " "},
        {"query": "x", "top_k": 0},
        {"query": "x", "top_k": True},
        {"query": "x", "where": 3},
    ],
)
def test_wrong_arguments_get_a_result_that_says_how_to_call(arguments):
    with PipeClient() as client:
        result = client.call("discover_concepts", **arguments)
    assert result["isError"]
    assert 'Call discover_concepts with {"query"' in result["content"][0]["text"]


def test_what_models_commonly_send_is_forgiven():
    with PipeClient() as client:
        found = client.ids(
            "parcel", top_k="2", tags="delivery", where='{"status": "stable"}', area=None, why="x"
        )
        assert len(found) == 2
        assert client.ids("parcel", tags=[""], where={"status": None, "type": []}) == client.ids("parcel")
        assert client.text("knowledge_table", address="/v1/regions/delivery").startswith("Area delivery")
        assert client.request("tools/call", name="nope")["error"]["code"] == -32602


def test_resources_are_paged(tmp_path):
    with PipeClient("--bundle", write_files(tmp_path, {f"é {n}.md": str(n) for n in range(130)})) as client:
        first = client.result("resources/list")
        second = client.result("resources/list", cursor=first["nextCursor"])
        uris = {each["uri"] for each in first["resources"] + second["resources"]}
        assert (len(uris), "nextCursor" in second) == (130, False)
        assert client.result("resources/read", uri="concept://%C3%A9%207")["contents"][0]["text"] == "7"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_sdk_lists_searches_and_reads(mode):
    async def use():
        server = StdioServerParameters(command=sys.executable, args=[LAUNCHER], env=dict(os.environ))
        async with Client(stdio_client(server, errlog=sys.__stderr__), mode=mode) as client:
            assert "discover_concepts" in [tool.name for tool in (await client.list_tools()).tools]
            found = await client.call_tool("discover_concepts", {"query": "late parcel voucher"})
            hit = json.loads(found.content[0].text)["results"][0]
            read = await client.call_tool("knowledge_read", {"path": hit["address"]})
            return read.content[0].text, (await client.read_resource(hit["read_uri"])).contents[0].text

    section, whole = asyncio.run(use())
    assert section.startswith("## Late parcels")
    assert section in whole
