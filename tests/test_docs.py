import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from clients import ROOT, PipeClient, backend_for
from ontology import lint
from ontology.service.cli import usage
from ontology.service.mcp import definitions
from ontology.service.settings import VARIABLES, Settings

README = Path(ROOT, "README.md").read_text(encoding="utf-8")
REFERENCE = Path(ROOT, "docs", "reference.md").read_text(encoding="utf-8")
posix = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")


def shell(command):
    return subprocess.run(
        command, shell=True, cwd=ROOT, capture_output=True, encoding="utf-8", check=True
    ).stdout


def test_every_command_option_tool_and_setting_is_documented():
    options = [flag for _, each in usage.COMMANDS.values() for flag in each if flag.startswith("-")]
    names = [*usage.COMMANDS, *usage.SHARED, *options, *definitions.EXAMPLES, *map(str.upper, VARIABLES)]
    assert [name for name in names if not re.search(rf"`{name}[` (]", REFERENCE)] == []


def test_the_documented_defaults_are_the_real_ones():
    for field, default in Settings._field_defaults.items():
        if default != "" and not isinstance(default, tuple):
            assert f"| `{field}` | `{default}` |".lower() in REFERENCE.lower()


@posix
def test_the_readmes_search_prints_what_it_shows():
    command, output = re.search(r"(?s)```console\n\$ (.*?)\n(.*?)```", README).groups()
    assert shell(command) == output


@posix
def test_the_readmes_probe_prints_the_areas():
    reply = json.loads(shell(re.search(r"(?m)^printf .*", README)[0]))
    assert "/v1/regions/delivery" in reply["result"]["instructions"]


def test_the_shipped_registration_starts_the_server():
    server = json.loads(Path(ROOT, ".mcp.json").read_text())["mcpServers"]["fingerpost"]
    with PipeClient(*server["args"], command=[server["command"]], cwd=ROOT) as client:
        assert client.ids("late parcel voucher")[0] == "delivery/courier-sla"


def test_every_page_is_in_the_readme_and_no_link_is_broken():
    assert [
        page.name for page in Path(ROOT, "docs").glob("*.md") if f"(docs/{page.name})" not in README
    ] == []
    findings = backend_for(ROOT, exclude=("ontology", "build")).use(lint.findings)
    assert [each for each in findings if each.rule == "link"] == []
