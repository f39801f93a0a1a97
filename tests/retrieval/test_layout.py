import ast
import subprocess
import sys
from pathlib import Path

import pytest

from clients import LAUNCHER, ROOT, SAMPLE, shared

LAYERS = ("ontology.service", "ontology.sources", "ontology", "ranking")
MODULES = sorted(path for package in ("ranking", "ontology") for path in Path(ROOT, package).rglob("*.py"))


def layer(module):
    return next((at for at, name in enumerate(LAYERS) if f"{module}.".startswith(name + ".")), None)


def imports():
    for path in MODULES:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 7))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((module, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_point_one_way_and_only_to_the_standard_library():
    for module, imported in imports():
        if layer(imported) is None:
            assert imported.split(".")[0] in sys.stdlib_module_names, module
        else:
            assert layer(imported) >= layer(module), (module, imported)


def test_the_inner_layers_touch_no_socket_process_or_environment():
    outer = ("socket", "subprocess", "http", "urllib.request", "sqlite3", "os.environ", "ssl")
    assert [pair for pair in imports() if layer(pair[0]) >= 2 and pair[1].startswith(outer)] == []


def test_a_start_imports_nothing_heavy():
    command = [sys.executable, "-S", "-X", "importtime", LAUNCHER]
    log = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "json" in imported
    assert not imported & {"urllib.request", "http.client", "logging", "subprocess", "tarfile", "dataclasses"}


@pytest.mark.parametrize(
    "tree",
    [
        "",
        *"foam-docs hugo-learn kepano-obsidian okf-gem".split(),
        *(f"knowledge-catalog/{name}" for name in ("acme_retail", "crypto_bitcoin", "ga4", "stackoverflow")),
    ],
)
def test_the_walk_reaches_every_file(tree):
    bundle = shared(f"trees/{tree}") if tree else SAMPLE
    command = [sys.executable, f"{ROOT}/check/mcp-check.py", "--bundle", bundle]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert f"; {len(list(bundle.rglob('*.md')))} documents reached" in printed
