"""The block that registers this server in a client, so that it starts from any folder."""

from __future__ import annotations

import json
import os
import sys

import ontology
from ontology.service.settings import Settings
from ontology.sources import bundles

_PLACES = {
    "claude-code": "your project's .mcp.json",
    "codex": "~/.codex/config.toml",
    "cursor": "~/.cursor/mcp.json, or your project's .cursor/mcp.json",
    "claude-desktop": "claude_desktop_config.json (Settings > Developer > Edit Config)",
}


def block(client: str, settings: Settings) -> tuple[str, str]:
    """Where it goes, and the text."""
    launcher = os.path.join(
        os.path.dirname(os.path.dirname(os.path.abspath(ontology.__file__))), "knowledge_mcp.py"
    )
    server = {"command": os.path.abspath(sys.executable), "args": [launcher, *_arguments(settings)]}
    if client != "codex":
        return _PLACES[client], json.dumps(
            {"mcpServers": {"fingerpost": server}}, ensure_ascii=False, indent=2
        )
    # JSON's strings and arrays are TOML's too. Without the last line, Codex defers every tool's description.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()]
    return _PLACES[client], "\n".join(["[mcp_servers.fingerpost]", *lines, 'omit_tools_from = ["deferred"]'])


def _arguments(settings: Settings) -> list[str]:
    # A wrong source is an error now, not in the client.
    bundles.sources(settings.bundle_source, settings.cache_dir)
    arguments = ["--api", settings.api] if settings.api else []
    for name, spec in map(bundles.named, settings.bundle_source):
        source = spec if spec.startswith("git+") else bundles.locate(spec)
        arguments += ["--bundle", f"{name}={source}" if name else source]
    arguments += [f"--exclude={glob}" for glob in settings.exclude]
    arguments += ["--follow-links"] if settings.follow_links else []
    return arguments + (["--actor", settings.actor] if settings.actor != Settings().actor else [])
