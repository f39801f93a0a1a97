"""The rules of an overlay, and its table."""

import pytest

from ontology import limits, overlay
from ontology.errors import Failure
from ontology.overlay import Holding
from ontology.printing import tables
from ontology.printing.overlay_table import overlay_table

NOW = 1_800_000_000
A, B, C = "/v1/regions/3", "/v1/nodes/1/body", "/v1/nodes/2"


def lookup(at):
    """An id is its number of rows."""
    if not at.id.isdigit():
        return None
    row = {"name": "Name", "one_liner": "長" * 400, "type": "data"}
    return Holding(at.id, [{**row, "fetch": f"/v1/nodes/row-{n}/body"} for n in range(int(at.id))])


def create(*addresses, **fields):
    members = [{"address": each, "why": "it fits"} for each in addresses]
    return overlay.create("ov-1", {"question": "Why?", "members": members, **fields}, lookup, NOW)


def change(record, **body):
    return overlay.change(record, {"why": "second thoughts", **body}, lookup, NOW + 60)


def close(record, *used, outcome="answered"):
    return overlay.close(record, {"outcome": outcome, "used": list(used)}, lookup, NOW + 120)


def test_every_change_is_in_the_trail_with_its_reason_and_actor():
    record = change(
        change(create(A, by={"kind": "person", "name": "Ann"}), add=B, by={"name": "bot"}), remove=A
    )
    assert record["members"] == [{"address": B, "why": "second thoughts"}]
    assert [(step["op"], step["address"], step["by"]["name"]) for step in record["trail"]] == [
        ("add", A, "Ann"),
        ("add", B, "bot"),
        ("remove", A, "unknown"),
    ]


def test_closing_says_how_each_address_was_come_by():
    record = close(change(create(A, B), remove=A), B + "#section", A, C)
    assert [each["how"] for each in record["used"]] == ["member", "removed", "reached"]
    assert (record["state"], record["closed_at"]) == ("closed", "2027-01-15T08:02:00Z")


def test_forms_of_one_address_are_one_member():
    assert len(create(B, "concept://1", "https://kb.example" + B + "?page=2")["members"]) == 1


@pytest.mark.parametrize(
    ("attempt", "status", "words"),
    [
        (lambda: create(A, question=" "), 400, "question"),
        (lambda: create(A, question="x" * 2001), 400, "2,000"),
        (lambda: create(), 400, "members"),
        (lambda: create(members=[A]), 400, "members"),
        (lambda: create(members=[{"address": A}]), 400, "reason"),
        (lambda: create("/v1/nodes/nowhere"), 422, "/v1/nodes/nowhere"),
        (lambda: create("/v1/regions"), 422, "not the address"),
        (lambda: create(["x"]), 422, "not the address"),
        (lambda: create(*(f"/v1/nodes/{n}" for n in range(9))), 409, "8 members"),
        (lambda: create("/v1/nodes/121"), 409, "120 rows"),
        (lambda: change(create("/v1/nodes/120"), add=B), 409, "/v1/nodes/120 has 120"),
        (lambda: change(create(A), add=A), 409, "already"),
        (lambda: change(create(A), add=B, why=""), 400, "reason"),
        (lambda: change(create(A), add=B, remove=A), 400, "either"),
        (lambda: change(create(A), remove=B), 422, A),
        (lambda: change({**create(A), "trail": [{}] * 200}, add=B), 409, "200 changes"),
        (lambda: change(close(create(A)), add=B), 409, "closed"),
        (lambda: close(close(create(A))), 409, "closed"),
        (lambda: close(create(A), outcome="maybe"), 422, "not_found"),
        (lambda: close(create(A), "/v1/nodes/nowhere/body"), 422, "nowhere"),
    ],
)
def test_refusals_name_their_cause(attempt, status, words):
    with pytest.raises(Failure, match=words) as refused:
        attempt()
    assert refused.value.status == status


def test_a_day_after_its_last_change_it_is_abandoned():
    record = change(create(A), add=B)
    assert overlay.judged(record, NOW + 60 + 86_399)["state"] == "open"
    assert overlay.judged(record, NOW + 60 + 86_400)["state"] == "abandoned"
    assert overlay.judged(close(record), NOW + 999_999)["state"] == "closed"


def test_the_table_has_the_usual_rows_and_never_claims_absence():
    shown = overlay.shown(create(A, B), lookup)
    text = overlay_table(shown)
    assert text.startswith("Overlay ov-1 (open), by unknown: Why?\n2 members, 4 rows.")
    assert tables.row(shown["sections"][0]["rows"][2]) in text.splitlines()
    assert "never shows that something is missing" in text


def test_a_full_overlay_keeps_every_row_within_the_size_of_a_result():
    text = overlay_table(overlay.shown(create("/v1/nodes/120"), lookup))
    assert (text.count("\nfile "), len(text.encode()) < limits.RESULT_BYTES) == (120, True)


def test_a_member_that_has_outgrown_a_result_is_left_to_its_own_table():
    def grown(at):
        return lookup(at._replace(id="5000") if at.kind == "area" else at)

    text = overlay_table(overlay.shown(create(A, B), grown))
    assert f"table  {A}  Too long to show here [5,000 rows]" in text
    assert text.count("\nfile ") == 1
