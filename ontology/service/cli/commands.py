"""One small function for each command. Each imports what only it needs, to keep a server's start short."""

from __future__ import annotations

import argparse
import json
import sys
import time
from typing import Callable, NamedTuple

from ontology import limits
from ontology.concept import readable
from ontology.errors import Failure, UsageError
from ontology.printing import tables
from ontology.retrieval.search import Question
from ontology.service.backend import Backend, open_backend
from ontology.service.cli import terminal
from ontology.service.local import LocalBackend
from ontology.service.logs import Log, say
from ontology.service.settings import Settings
from ontology.shapes import compact


class Run(NamedTuple):
    arguments: argparse.Namespace
    settings: Settings
    log: Log

    def backend(self) -> Backend:
        backend = open_backend(self.settings, self.log)
        if isinstance(backend, LocalBackend) and sys.stderr.isatty():
            backend.library.progress = terminal.show_progress
        return backend

    def local(self, command: str) -> LocalBackend:
        backend = self.backend()
        if not isinstance(backend, LocalBackend):
            raise UsageError(f"{command} needs the files themselves; give it --bundle, not --api")
        return backend


def serve(run: Run) -> int:
    from ontology.service.mcp import stdio
    from ontology.service.mcp.tools import Tools

    output = stdio.claim_output()
    tools = Tools(open_backend(run.settings, run.log), run.settings, run.log)
    if sys.stdin.isatty():
        say("fingerpost: waiting for an MCP client on standard input; Ctrl-C stops it.")
        say(
            'To try it yourself: `search "late parcel"`, `table`, `web`, or `config claude-code` to register it.'
        )
    stdio.Server(tools, run.log, output).run(sys.stdin.buffer)
    return 0


def search(run: Run) -> int:
    from ontology.service.mcp.arguments import pairs

    given = run.arguments
    top_k = run.settings.top_k if given.top_k is None else given.top_k
    query = readable(" ".join(given.query))
    if not 1 <= top_k <= limits.TOP_K:
        raise UsageError(f"--top-k must be from 1 to {limits.TOP_K}")
    if not query.strip():
        raise UsageError("The query is empty; give a question or some key words")
    where = pairs(given.where)
    found = run.backend().search(
        Question(query, top_k, given.area, given.type, given.tag, where, given.explain)
    )
    if given.json:
        terminal.show(compact(found))
    else:
        terminal.show_hits(found)
    return 0


def table(run: Run) -> int:
    terminal.show(run.backend().table(readable(run.arguments.address)))
    return 0


def read(run: Run) -> int:
    text, *notes = run.backend().read(readable(run.arguments.address))
    terminal.show(text, end="")
    for note in notes:
        terminal.show(("\n" if text.endswith("\n") else "\n\n") + note)
    return 0


def index(run: Run) -> int:
    backend, started = run.local("index"), time.monotonic()
    if sys.stderr.isatty():
        backend.library.progress = lambda done, total: terminal.show_progress(done, total, least=1)
    report = backend.refresh()
    if backend.library.store_failure:
        raise Failure("Nothing was stored, for the reason above")
    changes = ", ".join(f"{report[how]:,} {how}" for how in ("added", "changed", "removed"))
    terminal.show(
        f"{tables.count(report['concepts'], 'concept')} ({changes}) in {time.monotonic() - started:.1f} s"
    )
    terminal.show(f"Stored in {backend.library.cache.folder}")
    return 0


def lint(run: Run) -> int:
    from ontology import lint as linting

    findings = run.local("lint").library.use(linting.findings)
    report = linting.report(findings)
    terminal.show(
        json.dumps(report, ensure_ascii=False, indent=1) if run.arguments.json else linting.printed(findings)
    )
    return int(bool(report["errors"] or (run.arguments.strict and report["warnings"])))


def evaluate(run: Run) -> int:
    from ontology.retrieval import evaluation
    from ontology.syntax.encoding import decode

    path = run.arguments.queries
    try:
        with open(path, "rb") as file:
            cases = evaluation.parse(decode(file.read()), path)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
    backend = run.local("eval")
    if not run.settings.bundle_source:
        say("fingerpost: this scores the built-in sample; give --bundle for your own")
    report = backend.use(lambda snapshot: evaluation.evaluate(snapshot, cases, backend.options))
    terminal.show(
        json.dumps(report, ensure_ascii=False, indent=1) if run.arguments.json else evaluation.printed(report)
    )
    return 0


def config(run: Run) -> int:
    from ontology.service.cli import registration

    place, block = registration.block(run.arguments.client, run.settings)
    say(f"Put this in {place}:")
    terminal.show(block)
    return 0


def openapi(run: Run) -> int:
    from ontology.service.convert import convert

    terminal.show(convert(run.arguments.spec, run.arguments.out))
    return 0


def web(run: Run) -> int:
    from ontology.service.web import serve_web

    serve_web(run.local("web"), run.settings, run.log, run.arguments.host, run.arguments.port)
    return 0


COMMANDS: dict[str, Callable[[Run], int]] = {
    **{
        command.__name__: command
        for command in (serve, search, table, read, index, lint, config, openapi, web)
    },
    "eval": evaluate,
}
