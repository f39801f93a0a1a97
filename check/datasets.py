"""The public relevance sets in ../shared, unpacked once into the temporary folder."""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from pipe_client import SHARED

ARCHIVES = Path(SHARED, "data", "relevance")


def unpacked(name):
    """The folder that holds the set's `bundle/` and `queries.jsonl`."""
    archive = ARCHIVES / f"{name}.tar.gz"
    home = Path(tempfile.gettempdir(), "fingerpost-sets", f"{name}-{archive.stat().st_size}")
    if not home.exists():
        home.parent.mkdir(exist_ok=True)
        work = tempfile.mkdtemp(dir=home.parent)
        with tarfile.open(archive) as tar:
            tar.extractall(work, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
        try:
            os.rename(work, home)
        except OSError:  # another run was quicker
            shutil.rmtree(work)
    return home / name


def queries(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line.strip()]
