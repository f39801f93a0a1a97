"""The ways that tests reach the product: over pipes, by the command line, and in process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ontology.service.local import LocalBackend
from ontology.service.logs import Log
from ontology.service.settings import load_settings
from pipe_client import LAUNCHER, ROOT, SHARED, PipeClient

__all__ = ["LAUNCHER", "ROOT", "SAMPLE", "PipeClient", "backend_for", "cli", "shared", "write_files"]

SAMPLE = Path(ROOT, "ontology", "samples", "okf-sample")


def cli(*arguments, env=None, cwd=None, stdin=""):
    command = [sys.executable, LAUNCHER, *map(str, arguments)]
    environment = {**os.environ, **(env or {})}
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=environment, cwd=cwd, timeout=120
    )


def backend_for(*sources, **fields):
    settings = load_settings({"bundle_source": tuple(map(str, sources)), **fields}, os.environ)[0]
    return LocalBackend(settings, Log(settings))


def write_files(folder, files):
    """`files` maps relative paths to text or bytes, which are written exactly."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def shared(path):
    """A path in the public test data, which lies beside the checkout where it is present."""
    found = Path(SHARED, "data", path)
    if not found.exists():
        pytest.skip(f"../shared/data/{path} is absent")
    return found
