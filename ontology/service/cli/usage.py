"""The commands and their options: parsing, and `--help`."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

import ontology
from ontology import limits
from ontology.errors import UsageError
from ontology.service.settings import VARIABLES, Settings

CLIENTS = ("claude-code", "codex", "cursor", "claude-desktop")
_SWITCH = {"action": "store_true"}

# Options that are settings, under the name of their field.
SHARED: dict[str, dict[str, Any]] = {
    "--bundle": {
        "dest": "bundle_source",
        "action": "append",
        "metavar": "SOURCE",
        "help": "a folder, a .zip or .tar.gz, or git+URL[#ref][:subdir]; repeat it as NAME=SOURCE",
    },
    "--api": {"metavar": "URL", "help": VARIABLES["api"][1]},
    "--actor": {"metavar": "NAME", "help": VARIABLES["actor"][1]},
    "--exclude": {"action": "append", "metavar": "GLOB", "help": "leave out what matches; repeatable"},
    "--follow-links": {**_SWITCH, "help": VARIABLES["follow_links"][1]},
}
COMMANDS: dict[str, tuple[str, dict[str, dict[str, Any]]]] = {
    "serve": ("speak MCP on stdio (the default)", {}),
    "search": (
        "ranked hits with passages",
        {
            "query": {"nargs": "+", "metavar": "QUERY"},
            "--json": {**_SWITCH, "help": "print what discover_concepts returns"},
            "--top-k": {"type": int, "metavar": "N", "help": f"how many hits, up to {limits.TOP_K}"},
            "--area": {"default": "", "help": "only this area or folder"},
            "--type": {"default": "", "help": "only this type"},
            "--tag": {"action": "append", "default": [], "help": "only with this tag; repeatable"},
            "--where": {
                "action": "append",
                "default": [],
                "metavar": "KEY=VALUE",
                "help": "frontmatter to match",
            },
            "--explain": {**_SWITCH, "help": "show each ranker's vote and each word's share"},
        },
    ),
    "table": (
        "the areas, or the table at an address",
        {"address": {"nargs": "?", "default": "", "metavar": "ADDRESS"}},
    ),
    "read": ("a document or a section", {"address": {"metavar": "ADDRESS"}}),
    "index": ("build and store the index", {}),
    "lint": (
        "what is wrong with the bundle and its map",
        {
            "--json": {**_SWITCH, "help": "print JSON"},
            "--strict": {**_SWITCH, "help": "fail on warnings too"},
        },
    ),
    "eval": (
        "score the search on your own labelled questions",
        {
            "queries": {
                "metavar": "QUERIES.jsonl",
                "help": 'one to a line: {"query": "…", "relevant": ["an/id"]}',
            },
            "--json": {**_SWITCH, "help": "print JSON"},
        },
    ),
    "config": ("the block that registers this server in a client", {"client": {"choices": CLIENTS}}),
    "openapi": (
        "turn an OpenAPI spec into a bundle",
        {"spec": {"metavar": "SPEC"}, "out": {"metavar": "OUT"}},
    ),
    "web": (
        "serve the HTTP API, MCP over HTTP and the map",
        {
            "--host": {"default": "127.0.0.1", "help": "where to listen (127.0.0.1)"},
            "--port": {"type": int, "default": 8080, "help": "the port (8080); 0 picks a free one"},
        },
    ),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = " (a query that starts with - goes after --)" if message.endswith("QUERY") else ""
        raise UsageError(f"{message}{hint}; see `{self.prog} --help`")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100)  # asking the terminal would import `shutil` at every start


def parse(argv: list[str]) -> tuple[str, argparse.Namespace, dict[str, Any]]:
    """The command, its arguments, and the settings that flags gave."""
    given = _pop_command(argv)
    name = given or "serve"
    if name not in COMMANDS:
        raise UsageError(
            f"There is no command {name!r}; there are {', '.join(COMMANDS)}. A folder goes after --bundle"
        )
    summary, options = COMMANDS[name]
    parser = _Parser(
        prog=f"fingerpost {given}".strip(),
        usage=None if given else "fingerpost [COMMAND] [options]",
        description=summary if given else "Give a coding agent a team's markdown knowledge.",
        epilog=_overview() if not given and {"-h", "--help"} & set(argv) else None,
        formatter_class=_Formatter,
        allow_abbrev=False,
    )
    for flag, option in options.items():
        parser.add_argument(flag, **option)
    fields = [parser.add_argument(flag, default=None, **option).dest for flag, option in SHARED.items()]
    parser.add_argument("--version", action="version", version=f"fingerpost {ontology.__version__}")
    arguments, extra = parser.parse_known_args(argv)
    if name == "search" and not any(word.startswith("-") for word in extra):
        arguments.query += extra
    elif extra:
        parser.error(
            f"{extra[0]} is not understood"
            + ("" if extra[0][:1] == "-" else ". A folder goes after --bundle")
        )
    flags = {field: getattr(arguments, field) for field in fields if getattr(arguments, field) is not None}
    return name, arguments, {field: tuple(x) if isinstance(x, list) else x for field, x in flags.items()}


def _pop_command(argv: list[str]) -> str:
    """The first word that is neither an option nor its value, so that options may stand on either side of it."""
    options = [SHARED, *(options for _, options in COMMANDS.values())]
    valued = {
        flag for each in options for flag, option in each.items() if option.get("action") != "store_true"
    }
    for at, word in enumerate(argv):
        if not word.startswith("-") and not (at and argv[at - 1] in valued):
            return argv.pop(at)
    return ""


def _overview() -> str:
    lines = [
        "commands (each has its own --help):",
        *(f"  {name:10}{summary}" for name, (summary, _) in COMMANDS.items()),
    ]
    lines += ["", "settings, from the environment or .env, as KNOWLEDGE_<NAME> or CONCEPTROUTER_<NAME>:"]
    for field, (_, summary) in VARIABLES.items():
        default = Settings._field_defaults[field]
        shown = (
            f" ({str(default).lower() if type(default) is bool else default})"
            if default not in ("", ())
            else ""
        )
        lines.append(f"  {field.upper():24}{summary}{'' if isinstance(default, tuple) else shown}")
    return "\n".join(lines)
