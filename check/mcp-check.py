#!/usr/bin/env python3
"""Check the protocol over real pipes, then reach every document using only addresses that tables printed.

python3 check/mcp-check.py [--bundle SOURCE | --api URL]
"""

import json
import os
import re
import sys
from urllib.parse import unquote

from pipe_client import MODERN, REVISIONS, PipeClient

RESULT_BYTES = 32_000
ROW = re.compile(r"^(table|file|empty) +(/v1/\S+)", re.MULTILINE)
NEXT = re.compile(r"^Page \d+ of \d+.* Next: (\S+)$", re.MULTILINE)


def expect(condition, what):
    if not condition:
        raise AssertionError(what)


def check_protocol(arguments, revision):
    with PipeClient(*arguments, revision=revision) as client:
        instructions = client.opening["instructions"]
        expect(
            len(instructions) <= 2048 and len(instructions.split("\n")[0]) <= 250,
            "instructions are within budget",
        )
        agreed = (
            client.opening["supportedVersions"] if revision == MODERN else [client.opening["protocolVersion"]]
        )
        expect(revision in agreed, f"{revision} is agreed")
        expect({"knowledge_table", "knowledge_read"} <= set(client.tools()), "the tools are listed")
        for line, code in (
            (b"{not json", -32700),
            (b"\xff\xfe", -32700),
            (b"42", -32600),
            (b"[" * 200_000, -32700),
        ):
            client.write(line + b"\n")
            reply = next(each for each in iter(client.receive, None) if "method" not in each)
            expect(reply.get("error", {}).get("code") == code, f"{line[:10]!r} gets {code}")
        expect(client.request("no/such")["error"]["code"] == -32601, "an unknown method gets -32601")
        expect(client.call("knowledge_read")["isError"], "a missing argument is an error")
        outside = client.call("knowledge_read", path="/v1/nodes/../../../../etc/passwd/body")
        expect(outside["isError"], "nothing outside the bundle is read")
        pending = client.send("tools/call", name="knowledge_table", arguments={})
        expect(client.close() == 0, "the exit status is 0")
        expect(
            any(each.get("id") == pending for each in client.others),
            "a pending request is answered at the end",
        )


def pages(client, tool, address):
    """The first block of each page."""
    while address is not None:
        result = client.call(tool, path=address)
        blocks = [block["text"] for block in result["content"]]
        expect(not result.get("isError"), f"{address} can be fetched: {blocks[0][:300]}")
        expect(len("".join(blocks).encode()) < RESULT_BYTES, f"{address} is within the size of a result")
        yield blocks[0]
        following = NEXT.search("\n".join(blocks if tool == "knowledge_table" else blocks[1:]))
        address = following and following[1]


def walk(client):
    """The text of every document that the tables lead to, by address, and the number of tables."""
    waiting, tables, documents = [""], {""}, {}
    while waiting:
        for page in pages(client, "knowledge_table", waiting.pop()):
            for kind, address in ROW.findall(page):
                if kind == "table" and address not in tables:
                    tables.add(address)
                    waiting.append(address)
                elif kind == "file" or (kind == "empty" and address.endswith("/body")):
                    documents[address] = "".join(pages(client, "knowledge_read", address))
    return documents, len(tables)


def listed_resources(client):
    result = {"nextCursor": None}
    while "nextCursor" in result:
        result = client.result(
            "resources/list", **({"cursor": result["nextCursor"]} if result["nextCursor"] else {})
        )
        yield from (resource["uri"] for resource in result["resources"])


def check_walk(arguments):
    with PipeClient(*arguments) as client:
        documents, tables = walk(client)
        reached = {
            unquote(address[len("/v1/nodes/") : -len("/body")]): text for address, text in documents.items()
        }
        expect(reached, "the tables lead to a document")
        for uri in listed_resources(client):
            concept_id = unquote(uri[len("concept://") :])
            expect(concept_id in reached, f"{concept_id} is reached from the tables")
            whole = client.result("resources/read", uri=uri)["contents"][0]["text"]
            expect(whole == reached[concept_id], f"the pages of {concept_id}, joined, are the file")
        if "discover_concepts" in client.tools():
            nonsense = json.loads(client.text("discover_concepts", query="xqzvwk jjkkpq"))
            expect(nonsense["results"] == [], "nonsense finds nothing")
    return len(documents), tables


def main(arguments):
    if {"-h", "--help"} & set(arguments):
        print(__doc__)
        return 0
    try:
        for revision in REVISIONS:
            check_protocol(arguments, revision)
        documents, tables = check_walk(arguments)
    except (AssertionError, EOFError, OSError) as failure:
        print(f"FAILED: {failure}")
        return 1
    source = " ".join(arguments) or os.environ.get("KNOWLEDGE_BUNDLE_SOURCE") or "the sample"
    print(f"ok: {source}: {len(REVISIONS)} revisions; {documents} documents reached through {tables} tables")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
