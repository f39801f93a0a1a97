"""Calls against real servers: refusals, responses, redirects, deadlines and cancellation."""

import gzip
import json
import socket
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ontology import limits
from ontology.service.execute import Caller
from ontology.service.settings import Settings

BEARER = {"auth_mode": "bearer", "bearer_token": "token-123456"}


def redirect(status, location):
    return lambda each: each.reply(status=status, Location=location)


def size(result):
    return len(json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode())


def test_a_call_gives_status_type_and_parsed_content(api, call):
    result = call("POST /pets/{id}", {"id": "a/b c", "name": "Rex"})
    assert result == {"status": 200, "contentType": "application/json", "content": {"ok": True}}
    assert api.seen[0][:2] == ("POST", "/v1/pets/a%2Fb%20c")
    assert json.loads(api.seen[0].body) == {"name": "Rex"}


@pytest.mark.parametrize(
    ("route", "settings", "cause"),
    [
        ("READ /thing", {}, "not callable"),
        ("GET /pets/{id}", {}, "`id`"),
        ("GET /thing", {"base_url": ""}, "KNOWLEDGE_BASE_URL"),
        ("DELETE /thing", {"execute_methods": ("GET",)}, "KNOWLEDGE_EXECUTE_METHODS"),
        ("GET /../admin", {}, "`..`"),
    ],
)
def test_a_refusal_is_a_400_with_its_cause_and_sends_nothing(api, call, route, settings, cause):
    result = call(route, **settings)
    assert result["status"] == 400 and cause in result["content"]
    assert not api.seen


def test_a_path_cannot_name_another_server(api, elsewhere, call):
    address = elsewhere.url[len("http://") :]
    assert call(f"GET {elsewhere.url}/x", **BEARER)["status"] == 400
    assert call(f"GET //{address}/x", **BEARER)["status"] == 400
    assert call(f"GET @{address}/x", base_url=api.url, **BEARER)["status"] == 200
    assert not elsewhere.seen


def test_an_upstream_error_is_passed_on_with_its_body_and_not_retried(api, call):
    api.routes["/v1/thing"] = lambda each: each.reply({"error": "busy"}, 503)
    assert call() == {"status": 503, "contentType": "application/json", "content": {"error": "busy"}}
    assert len(api.seen) == 1


def test_a_write_that_gets_no_answer_is_not_retried_and_says_so(api, call):
    api.routes["/v1/thing"] = lambda each: None
    result = call("POST /thing")
    assert result["status"] == 502 and "may have taken effect" in result["content"]
    assert len(api.seen) == 1


def test_an_unreachable_server_is_a_502(call):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
    result = call(base_url=f"http://ann:hunter22@127.0.0.1:{port}")
    assert result["status"] == 502 and "hunter22" not in result["content"]


def test_a_body_that_ends_early_is_a_502(api, call):
    api.routes["/v1/thing"] = lambda each: (each.start(Content_Length=100), each.wfile.write(b"half"))
    assert call()["status"] == 502


@pytest.mark.parametrize(("method", "status"), [("HEAD", 200), ("DELETE", 204)])
def test_a_response_without_a_body_has_empty_content(api, call, method, status):
    api.routes["/v1/thing"] = lambda each: each.start(status, Content_Length=9, Content_Encoding="gzip")
    assert call(f"{method} /thing") == {"status": status, "contentType": "text/plain", "content": ""}


@pytest.mark.parametrize(
    ("coding", "data"),
    [
        ("gzip", gzip.compress(b"[1, 2]")),
        ("gzip", gzip.compress(b"[1,") + gzip.compress(b" 2]")),
        ("deflate", zlib.compress(b"[1, 2]")),
        ("deflate", zlib.compress(b"[1, 2]")[2:-4]),
    ],
    ids=["gzip", "two members", "deflate", "bare deflate"],
)
def test_compression_is_undone(api, call, coding, data):
    api.routes["/v1/thing"] = lambda each: each.reply(data, Content_Encoding=coding)
    assert call()["content"] == [1, 2]


def test_broken_compression_is_a_502(api, call):
    api.routes["/v1/thing"] = lambda each: each.reply(gzip.compress(b"[1]")[:-9], Content_Encoding="gzip")
    assert call()["status"] == 502


def test_a_response_that_expands_hugely_is_cut(api, call):
    data = gzip.compress(b"a" * 30_000_000)
    api.routes["/v1/thing"] = lambda each: each.reply(
        data, content_type="text/plain", Content_Encoding="gzip"
    )
    result = call()
    assert result["truncated"] and size(result) < limits.RESULT_BYTES


def test_an_endless_response_is_cut_and_hung_up_on(api, call):
    def endless(each):
        each.start(Transfer_Encoding="chunked")
        while True:
            each.wfile.write(b"1000\r\n" + b"line\n   " * 512 + b"\r\n")

    api.routes["/v1/thing"] = endless
    result = call()
    assert result["status"] == 200 and "[cut after" in result["content"]
    assert size(result) < limits.RESULT_BYTES
    assert api.dropped.wait(5)


def test_the_deadline_covers_a_silent_server(api, call):
    api.routes["/v1/thing"] = lambda each: each.hang()
    result = call(request_timeout=0.3)
    assert result["status"] == 504 and "KNOWLEDGE_REQUEST_TIMEOUT" in result["content"]
    assert api.dropped.wait(5)


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_the_deadline_covers_a_server_that_drips(api, call, opening):
    def drip(each):
        each.wfile.write(opening)
        while True:
            each.wfile.write(b"x")
            time.sleep(0.02)

    api.routes["/v1/thing"] = drip
    started = time.monotonic()
    assert call(request_timeout=0.3)["status"] == 504
    assert time.monotonic() - started < 3


def test_a_slow_answer_is_not_held_to_the_connect_timeout(api, call):
    api.routes["/v1/thing"] = lambda each: (time.sleep(0.6), each.reply({}))
    assert call(connect_timeout=0.3)["status"] == 200


def test_a_handshake_that_never_ends_meets_the_connect_timeout(call):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        result = call(base_url=f"https://127.0.0.1:{mute.getsockname()[1]}", connect_timeout=0.2)
    assert result["status"] == 504 and "KNOWLEDGE_CONNECT_TIMEOUT" in result["content"]


def test_cancelling_returns_at_once_and_drops_the_connection(api, call):
    api.routes["/v1/thing"] = lambda each: each.hang()
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(call, cancel=cancel)
        assert api.reached.wait(5)
        cancel.set()
        assert pending.result(timeout=2)["status"] == 499
    assert api.dropped.wait(5)


def test_a_call_cancelled_beforehand_sends_nothing(api, call):
    cancel = threading.Event()
    cancel.set()
    assert call("POST /thing", cancel=cancel)["status"] == 499
    assert not api.reached.wait(0.1)


def test_one_caller_serves_many_threads(api):
    api.routes["/echo"] = lambda each: each.reply(each.path)
    caller = Caller(Settings(base_url=api.url))

    def echo(number):
        return caller.call("echo", {"method": "GET", "path": "/echo"}, {"n": number}, threading.Event())

    with ThreadPoolExecutor(8) as pool:
        assert [each["content"] for each in pool.map(echo, range(24))] == [f"/echo?n={n}" for n in range(24)]


@pytest.mark.parametrize(
    ("method", "status", "then"),
    [
        ("GET", 301, "GET"),
        ("POST", 307, "POST"),
        ("PUT", 308, "PUT"),
        ("POST", 303, "GET"),
        ("POST", 302, "GET"),
    ],
)
def test_a_redirect_under_the_base_url_is_followed_with_credentials(api, call, method, status, then):
    api.routes["/v1/thing"] = redirect(status, "moved?x=1")
    assert call(f"{method} /thing", {"a": 1}, **BEARER)["content"] == {"ok": True}
    assert api.seen[1][:2] == (then, "/v1/moved?x=1")
    assert api.seen[1].headers["Authorization"] == "Bearer token-123456"
    assert bool(api.seen[1].body) == (then != "GET")


def test_a_redirect_to_another_server_is_reported_and_not_followed(api, elsewhere, call):
    api.routes["/v1/thing"] = redirect(302, elsewhere.url + "/v1/thing")
    result = call(**BEARER)
    assert result["status"] == 302 and elsewhere.url in result["note"]
    assert not elsewhere.seen


@pytest.mark.parametrize(
    "location", ["/admin", "/v10/thing", "../admin", "/v1/%2e%2e/admin", "/v1/..;/admin"]
)
def test_a_redirect_out_of_the_prefix_is_not_followed(api, call, location):
    api.routes["/v1/thing"] = redirect(307, location)
    assert call(**BEARER)["status"] == 307
    assert len(api.seen) == 1


def test_a_redirect_that_would_turn_a_write_into_a_read_is_not_followed(api, call):
    api.routes["/v1/thing"] = redirect(301, "/v1/moved")
    assert call("DELETE /thing")["status"] == 301


def test_a_redirect_loop_ends(api, call):
    api.routes["/v1/thing"] = redirect(302, "/v1/thing")
    assert call()["status"] == 502
    assert len(api.seen) == 6


def test_making_a_caller_imports_nothing_of_http():
    script = """
import sys
before = set(sys.modules)
from ontology.service.execute import Caller
from ontology.service.settings import Settings
Caller(Settings(base_url="http://127.0.0.1", auth_mode="basic", basic_user="ann"))
print({"http.client", "ssl", "socket", "urllib.parse", "inspect"} & (set(sys.modules) - before))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], capture_output=True)
    assert done.stdout.strip() == b"set()"
