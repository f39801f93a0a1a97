"""Converted specs as the server sees them."""

import json

import pytest

from clients import PipeClient, cli, shared

CROWDED = ("netlify-2.0.yaml", "slack-2.0.json")  # more tags than the advertisement has room for


@pytest.mark.parametrize(
    ("name", "question", "answer"),
    [
        ("netlify-2.0.yaml", "remove a dns record", "dns-zone/delete-dns-record"),
        ("slack-2.0.json", "send a message to a channel", "chat/chat-post-message"),
        ("petstore-3.0.yaml", "upload an image of a pet", "pet/upload-file"),
        (
            "twilio-verify-3.0.json",
            "add a phone number to the safelist",
            "verify-v2-safelist/create-safelist",
        ),
        ("museum-3.1.yaml", "opening hours", "operations/get-museum-hours"),
        ("discord-3.1.json", "edit a guild emoji", "guilds/update-guild-emoji"),
    ],
)
def test_a_real_spec_passes_lint_and_can_be_searched(tmp_path, name, question, answer):
    assert cli("openapi", shared(f"openapi/{name}"), tmp_path).returncode == 0
    lint = cli("lint", "--bundle", tmp_path)
    warnings = [line for line in lint.stdout.splitlines() if "warning:" in line]
    assert lint.returncode == 0
    assert [line for line in warnings if name not in CROWDED or "over its budget" not in line] == []
    with PipeClient("--bundle", tmp_path) as client:
        assert answer in client.ids(question)[:3]


def test_the_petstore_sample_is_clean_and_its_searches_are_small():
    assert cli("lint", "--strict", "--bundle", "sample/petstore-api").returncode == 0
    with PipeClient("--bundle", "sample/petstore-api") as client:
        text = client.text("discover_concepts", query="customer account")
    assert len(json.loads(text)["results"]) == 5 and len(text) < 5000
