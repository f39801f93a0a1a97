"""Every test gets a cache and a working folder of its own, and none of the user's settings."""

import os

import pytest
from hypothesis import HealthCheck, settings

from clients import backend_for, write_files

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("KNOWLEDGE_", "CONCEPTROUTER_", "ONTOLOGY_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KNOWLEDGE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture
def served(tmp_path):
    """Write files into `tmp_path`, and get the backend that serves them."""
    return lambda files, **fields: backend_for(write_files(tmp_path, files), **fields)
