import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from clients import ROOT, PipeClient

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, so that the checkout stays clean."""
    source = tmp_path_factory.mktemp("source")
    for name in ("ranking", "ontology"):
        shutil.copytree(Path(ROOT, name), source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("knowledge_mcp.py", "pyproject.toml", "README.md"):
        shutil.copy(Path(ROOT, name), source)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_product(wheel):
    files = [path for name in ("ranking", "ontology") for path in Path(ROOT, name).rglob("[!.]*.*")]
    expected = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    assert expected - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_both_command_names_work_once_installed(wheel, tmp_path):
    run(find_uv_bin(), "venv", "--python", sys.executable, tmp_path / "env")
    run(find_uv_bin(), "pip", "install", "--offline", "--no-cache", "--python", tmp_path / "env", wheel)
    for name, sample, query in (
        ("fingerpost", "okf-sample", "voucher"),
        ("conceptrouter", "petstore-api", "pet"),
    ):
        with PipeClient(
            "--bundle", f"sample/{sample}", command=[str(tmp_path / "env" / SCRIPTS / name)]
        ) as client:
            assert client.ids(query)
    assert str(tmp_path / "env") in run(tmp_path / "env" / SCRIPTS / "fingerpost", "config", "cursor")
