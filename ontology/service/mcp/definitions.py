"""The tools as they are listed. Schemas are flat and words are few: every one is paid for in each conversation."""

from __future__ import annotations

from ontology import limits
from ontology.printing import advert
from ontology.shapes import Json

_ALWAYS_LOAD = {"_meta": {"anthropic/alwaysLoad": True}}
_READS = {"readOnlyHint": True, "openWorldHint": False}

EXAMPLES = {
    "discover_concepts": '{"query": "refund for a late parcel"}',
    "knowledge_read": '{"path": "an address that a hit or a table printed"}',
    "knowledge_table": '{} for the areas, or {"path": "an address that a table printed"}',
    "refresh_index": "{}",
    "execute_concept": '{"concept_id": "the id of an executable hit", "arguments": {"a_param": "its value"}}',
    "knowledge_overlay": '{"op": "create", "question": "…", "members": [{"address": "/v1/regions/…", "why": "…"}]}',
}


def _field(kind: str, description: str = "", **more: object) -> Json:
    return {"type": kind, **({"description": description} if description else {}), **more}


def _tool(name: str, description: str, hints: Json, required: str = "", **properties: Json) -> Json:
    schema = {"type": "object", "properties": properties, **({"required": [required]} if required else {})}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


def discover(areas: Json) -> Json:
    description = (
        f"{advert.topic_line(areas)}\nKeyword search: use the words that a document would. Each hit has the passage "
        'that best answers the query, and an address for knowledge_read. Typos are corrected; "quote" an exact phrase.'
    )
    tool = _tool(
        "discover_concepts",
        description,
        _READS,
        "query",
        query=_field("string", "A question or key words."),
        top_k=_field("integer", f"How many hits, up to {limits.TOP_K}."),
        area=_field("string", "Only this area or folder."),
        type=_field("string", "Only concepts of this type."),
        tags=_field("array", "Only concepts with all of these.", items=_field("string")),
        where=_field(
            "object", 'Frontmatter that must match, as {"status": "stable"}.', additionalProperties=True
        ),
    )
    return {**tool, **_ALWAYS_LOAD}


def table(areas: Json) -> Json:
    path = _field("string", "A printed table address. Leave it out for the areas.")
    return _tool("knowledge_table", advert.table_description(areas), _READS, path=path)


READ = {
    **_tool(
        "knowledge_read",
        "Read a document or a section of the team's knowledge, with its links. A long one comes in pages.",
        _READS,
        "path",
        path=_field("string", "An address exactly as a hit, table or link printed it."),
    ),
    **_ALWAYS_LOAD,
}
REFRESH = _tool(
    "refresh_index",
    "Pull a git source, read every file again and list problems. Edits to local files are seen without this.",
    {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True, "openWorldHint": True},
)
EXECUTE = _tool(
    "execute_concept",
    "Call the HTTP API operation of a hit that is executable; the hit gives its params. It may change things.",
    {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True},
    "concept_id",
    concept_id=_field("string", "The hit's id."),
    arguments=_field("object", "Values by param name.", additionalProperties=True),
)
_MEMBER = _field(
    "object", properties={"address": _field("string"), "why": _field("string")}, required=["address", "why"]
)
OVERLAY = _tool(
    "knowledge_overlay",
    "The working set for one question: the rows you picked, as one table. Create it, add or remove with a reason, "
    "and close it with what you used. It narrows where to look and never shows that something is missing.",
    {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": False, "openWorldHint": False},
    "op",
    op=_field("string", enum=["create", "get", "add", "remove", "close"]),
    question=_field("string", "For create."),
    members=_field("array", "For create: printed addresses.", items=_MEMBER),
    id=_field("string", "The overlay's, for every op but create."),
    address=_field("string", "For add and remove."),
    why=_field("string", "For add and remove."),
    outcome=_field("string", "For close.", enum=["answered", "not_found"]),
    used=_field("array", "For close: the addresses that the answer came from.", items=_field("string")),
)
