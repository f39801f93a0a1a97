import os
import threading

import pytest

from ontology.service.execute import Caller
from ontology.service.settings import Settings
from upstreams import serving


@pytest.fixture(autouse=True)
def no_proxy_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "unused.example.com")  # or macOS and Windows would ask the system


@pytest.fixture
def api():
    with serving() as server:
        yield server


@pytest.fixture
def elsewhere():
    with serving() as server:
        yield server


@pytest.fixture
def call(api):
    """Calls `METHOD /path` under the prefix /v1 of `api`; keywords are settings."""

    def call(route="GET /thing", arguments=None, params=(), cancel=None, **settings):
        method, path = route.split(" ", 1)
        caller = Caller(Settings(**{"base_url": api.url + "/v1", **settings}))
        values = {"method": method, "path": path, "params": list(params)}
        return caller.call("area/thing", values, arguments or {}, cancel or threading.Event())

    return call
