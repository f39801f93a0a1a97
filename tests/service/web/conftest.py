"""Servers that the tests of `web` share, and a way to start one with other settings."""

from contextlib import ExitStack

import pytest

from clients import write_files
from servers import AWKWARD, Web


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    with Web(tmp_path_factory.mktemp("cache")) as web:
        yield web


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    bundle = write_files(tmp_path_factory.mktemp("awkward"), AWKWARD)
    with Web(tmp_path_factory.mktemp("cache"), "--bundle", bundle) as web:
        web.bundle = bundle
        yield web


@pytest.fixture
def start(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *given, **env: stack.enter_context(Web(tmp_path_factory.mktemp("cache"), *given, **env))
