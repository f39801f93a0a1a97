"""Each auth mode reaches the server, cannot be overruled by an argument, and stays out of results."""

import base64
import json

import pytest

from ontology.errors import UsageError
from ontology.service.execute import Caller
from ontology.service.settings import Settings

SECRET = "s3cr3t/t0ken+value"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()
MODES = [
    ({"auth_mode": "bearer", "bearer_token": SECRET}, "Authorization", f"Bearer {SECRET}"),
    ({"auth_mode": "api_key", "api_key": SECRET}, "X-API-Key", SECRET),
    ({"auth_mode": "api_key", "api_key": SECRET, "api_key_header": "X-Shop"}, "X-Shop", SECRET),
    ({"auth_mode": "basic", "basic_user": "ann", "basic_pass": SECRET}, "Authorization", BASIC),
    ({"auth_mode": "custom", "extra_headers": (("X-Shop", SECRET),)}, "X-Shop", SECRET),
    ({"auth_mode": "plugin", "auth_plugin": "shop_auth:plain"}, "X-Signature", SECRET),
]


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    (tmp_path / "shop_auth.py").write_text(f"""
import time
def plain(): return {{"X-Signature": {SECRET!r}}}
def detailed(call): return {{"X-For": " ".join([call["method"], call["path"], call["concept_id"]])}}
def failing(): raise RuntimeError({SECRET!r})
def exiting(): raise SystemExit({SECRET!r})
def broken(): return {{"X-Signature": {SECRET!r} + "\\r\\nX-Other: 1"}}
def slow(): time.sleep(0.5); return {{}}
""")
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize(("settings", "header", "value"), MODES)
def test_a_mode_sends_its_header_and_no_argument_replaces_it(api, call, settings, header, value):
    twin = header.lower().replace("-", "_")
    params = [{"name": header.upper(), "in": "header", "required": "true"}, {"name": twin, "in": "header"}]
    assert call(params=params, **settings)["status"] == 200
    result = call(arguments={header.upper(): "forged", twin: "forged"}, params=params, **settings)
    assert header.upper() in result["note"]
    for seen in api.seen:
        assert seen.headers.get_all(header) == [value]
        assert "forged" not in str(seen.headers)


@pytest.mark.parametrize("content_type", ["application/json", "text/plain"])
@pytest.mark.parametrize(("settings", "header", "value"), MODES)
def test_an_echoed_secret_is_hidden(api, call, settings, header, value, content_type):
    echo = json.dumps({"got": value}).replace("/", "\\/").encode()
    api.routes["/v1/thing"] = lambda each: each.reply(echo, 401, content_type)
    text = json.dumps(call(**settings))
    assert "[redacted]" in text
    assert "t0ken" not in text and BASIC[6:20] not in text


def test_mode_none_sends_only_the_extra_headers(api, call):
    api.routes["/v1/thing"] = lambda each: each.reply({"team": each.headers["X-Team"]})
    result = call(bearer_token=SECRET, extra_headers=(("X-Team", "web-shop"),))
    assert result["content"] == {"team": "web-shop"}
    assert "Authorization" not in api.seen[0].headers


def test_the_mode_wins_over_an_extra_header_of_the_same_name(api, call):
    call(
        auth_mode="bearer", bearer_token=SECRET, extra_headers=(("authorization", "other"), ("X-Team", "web"))
    )
    assert api.seen[0].headers.get_all("Authorization") == [f"Bearer {SECRET}"]
    assert api.seen[0].headers["X-Team"] == "web"


def test_credentials_in_the_base_url_are_sent_and_hidden(api, call):
    api.routes["/thing"] = lambda each: each.reply({"url": each.path})
    base = api.url.replace("//", "//ann:s3cr3t%2Ft0ken+value@") + "?api_key=abcdef123"
    result = call(arguments={"api_key": "forged", "q": 1}, base_url=base)
    assert api.seen[0].target == "/thing?api_key=abcdef123&q=1"
    assert api.seen[0].headers["Authorization"] == BASIC
    assert result["content"] == {"url": "/thing?api_key=[redacted]&q=1"}


def test_a_plugin_that_takes_an_argument_is_told_of_the_call(api, call):
    call("POST /things", auth_mode="plugin", auth_plugin="shop_auth:detailed")
    assert api.seen[0].headers["X-For"] == "POST /things area/thing"


@pytest.mark.parametrize("name", ["failing", "exiting", "broken", "absent"])
def test_a_faulty_plugin_stops_the_call_without_telling_its_secret(api, call, name):
    result = call(auth_mode="plugin", auth_plugin=f"shop_auth:{name}")
    assert result["status"] == 500
    assert "KNOWLEDGE_AUTH_PLUGIN" in result["content"] and SECRET not in result["content"]
    assert not api.seen


def test_a_write_that_timed_out_in_the_plugin_is_never_sent(api, call):
    result = call("POST /things", auth_mode="plugin", auth_plugin="shop_auth:slow", request_timeout=0.1)
    assert result["status"] == 504 and "may have" not in result["content"]
    assert not api.reached.wait(0.8)


@pytest.mark.parametrize(
    ("settings", "variable"),
    [
        ({"auth_mode": "bearer"}, "BEARER_TOKEN"),
        ({"auth_mode": "bearer", "bearer_token": f"{SECRET}\nX: 1"}, "BEARER_TOKEN"),
        ({"auth_mode": "api_key"}, "API_KEY"),
        ({"auth_mode": "api_key", "api_key": SECRET, "api_key_header": "X Key"}, "API_KEY_HEADER"),
        ({"auth_mode": "basic", "basic_pass": SECRET}, "BASIC_USER"),
        ({"auth_mode": "basic", "basic_user": f"ann:{SECRET}"}, "BASIC_USER"),
        ({"auth_mode": "custom"}, "EXTRA_HEADERS"),
        ({"extra_headers": (("X-Key", f"{SECRET}\r\n"),)}, "EXTRA_HEADERS"),
        ({"auth_mode": "plugin"}, "AUTH_PLUGIN"),
        ({"auth_mode": "plugin", "auth_plugin": "no_colon"}, "AUTH_PLUGIN"),
        ({"base_url": "http://127.0.0.1:99999"}, "BASE_URL"),
    ],
)
def test_inconsistent_settings_name_their_variable(settings, variable):
    with pytest.raises(UsageError, match=f"KNOWLEDGE_{variable}") as raised:
        Caller(Settings(**settings))
    assert SECRET not in str(raised.value)
