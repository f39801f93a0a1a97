"""Who is refused, and the caps on what a client may send."""

import socket
import threading
import time
from contextlib import ExitStack, suppress

import pytest

from clients import backend_for, cli
from ontology.errors import Failure
from ontology.service.logs import Log
from ontology.service.settings import Settings
from ontology.service.web import connection, listener, wire
from ontology.service.web.guards import Guard
from ontology.service.web.site import Site
from servers import until_closed

GET = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
POST = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\n"
CLOSE = b"Connection: close\r\n\r\n"
PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'


@pytest.fixture
def port(tmp_path):
    """A server in this process, so that a test can shorten its limits."""
    settings = Settings(log_dir=str(tmp_path))
    site = Site(backend_for(), settings, Log(settings), Guard(settings, "127.0.0.1", exposed=False))
    with listener.listen(*listener.resolve("127.0.0.1", 0)) as server:
        threading.Thread(
            target=listener.Listener(site, Log(settings)).run, args=(server,), daemon=True
        ).start()
        yield server.getsockname()[1]


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=20)


def test_it_listens_on_loopback_by_default(sample):
    assert sample.url.startswith("http://127.0.0.1:")
    assert sample.ask("/healthz").json == {"ok": True}


def test_beyond_loopback_it_will_not_start_without_a_token():
    ended = cli("web", "--host", "0.0.0.0", "--port", "0")
    assert (ended.returncode, "KNOWLEDGE_TOKEN" in ended.stderr) == (2, True)


def test_a_port_in_use_or_out_of_range_is_one_clear_line(sample):
    ended = cli("web", "--port", sample.port)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (1, 1)
    assert f"Port {sample.port} is already in use" in ended.stderr
    assert cli("web", "--port", 70000).returncode == 2


@pytest.mark.parametrize("path", ["/", "/v1/regions", "/mcp", "/healthz"])
def test_a_strange_host_or_origin_is_refused(sample, path):
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example"):
        assert sample.ask(path, Host=host).status == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", sample.url + ".other.example"):
        assert sample.ask(path, Origin=origin).status == 403


def test_its_own_names_are_admitted(sample):
    for name in ("localhost", "127.0.0.1", "[::1]"):
        own = f"{name}:{sample.port}"
        assert sample.ask("/v1/regions", Host=own, Origin=f"http://{own}").status == 200


def test_an_exposed_server_answers_to_any_number_and_to_no_strange_name():
    guard = Guard(Settings(token="t"), "0.0.0.0", exposed=True)
    guard.check_site(wire.parse_head(b"GET / HTTP/1.1\r\nHost: 192.0.2.7:8080\r\n"))
    with pytest.raises(Failure, match="KNOWLEDGE_PUBLIC_URL"):
        guard.check_site(wire.parse_head(b"GET / HTTP/1.1\r\nHost: other.example\r\n"))


def test_behind_a_proxy_the_public_name_is_admitted_and_printed(start):
    web = start(KNOWLEDGE_PUBLIC_URL="https://kb.example/team/")
    for host in ("kb.example", f"127.0.0.1:{web.port}"):
        answer = web.ask("/v1/regions", Host=host, Origin="https://kb.example", Accept="text/plain")
        assert " https://kb.example/team/v1/regions/delivery " in answer.text
    assert web.ask("/v1/regions", Host="kb.example", Origin="http://kb.example").status == 403


def test_a_token_guards_all_the_knowledge(start):
    web = start(KNOWLEDGE_TOKEN="s3cret")
    for path in ("/v1/regions", "/api/knowledge/nodes", "/v1/map/agent", "/v1/overlays", "/mcp", "/map/x"):
        for given in (
            {},
            *({"Authorization": each} for each in ("Bearer s3cre", "Basic s3cret", "Bearer é")),
        ):
            answer = web.ask(path, **given)
            assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert [web.ask(path).status for path in ("/", "/map/main.js", "/healthz")] == [200] * 3
    told = web.ask("/v1/map/agent", Authorization="bearer s3cret")
    assert "Authorization: Bearer TOKEN" in told.text
    assert "s3cret" not in told.text


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"nonsense\r\n\r\n", 400),
        (b"\x16\x03\x01\x02", 400),
        (b"GET / HTTP/1.1\r\n\r\n", 400),
        (b"GET / HTTP/1.1\nHost: localhost\n\n", 400),
        (GET + b"Host: localhost\r\n\r\n", 400),
        (GET + b"Name : value\r\n\r\n", 400),
        (GET + b"A: b\r\n folded\r\n\r\n", 400),
        (GET + b"A: " + b"a" * 40_000, 431),
        (GET + b"A: b\r\n" * 101 + b"\r\n", 431),
        (b"GET /" + b"a" * 140_000, 414),
        (POST + b"Content-Length: -1\r\n\r\n", 400),
        (POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n", 400),
        (POST + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
        (POST + b"Content-Length: 5000000\r\n\r\n" + b"a" * 5_000_000, 413),
        (POST + b"Transfer-Encoding: chunked\r\n\r\nffffff\r\n", 413),
        (POST + b"Transfer-Encoding: chunked\r\n\r\nxyz\r\n", 400),
    ],
    ids=lambda value: value if isinstance(value, int) else len(value),
)
def test_a_bad_request_is_refused_and_its_connection_closed(sample, data, status):
    assert until_closed(sample.port, data).startswith(b"HTTP/1.1 %d " % status)


def test_requests_may_be_pipelined_chunked_or_old(sample):
    chunked = POST + b"Transfer-Encoding: chunked\r\n\r\n4\r\n%s\r\n%x;x=y\r\n%s\r\n0\r\n\r\n"
    data = chunked % (PING[:4], len(PING) - 4, PING[4:]) + GET + b"\r\nGET /healthz HTTP/1.0\r\n\r\n"
    assert until_closed(sample.port, data).count(b"HTTP/1.1 200 OK") == 3


def test_a_client_that_waits_to_send_its_body_is_told_to_go_on(sample):
    with connect(sample.port) as peer:
        peer.sendall(POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(PING))
        assert peer.recv(100).startswith(b"HTTP/1.1 100 ")
        peer.sendall(PING)
        assert peer.recv(100).startswith(b"HTTP/1.1 200 ")


@pytest.mark.parametrize("sent", [b"", GET, POST + b"Content-Length: 10\r\n\r\nabc"])
def test_a_silent_client_is_dropped(port, monkeypatch, sent):
    for name in ("IDLE_SECONDS", "HEAD_SECONDS", "TRANSFER_SECONDS"):
        monkeypatch.setattr(connection, name, 0.1)
    assert until_closed(port, sent) == b""


def test_dripping_headers_do_not_extend_the_deadline(port, monkeypatch):
    monkeypatch.setattr(connection, "HEAD_SECONDS", 0.2)
    with connect(port) as peer, pytest.raises(ConnectionError):
        for _ in range(400):
            peer.sendall(b"G")
            time.sleep(0.05)


def test_at_the_cap_an_idle_connection_makes_way(port, monkeypatch):
    monkeypatch.setattr(listener, "MOST_CONNECTIONS", 3)
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(port)) for _ in range(6)]
        assert until_closed(port, GET + CLOSE).startswith(b"HTTP/1.1 200 ")
        with suppress(ConnectionError):
            assert idle[0].recv(1) == b""


def test_with_every_connection_at_work_another_gets_503(port, monkeypatch):
    working, done = threading.Event(), threading.Event()
    monkeypatch.setattr(listener, "MOST_CONNECTIONS", 1)
    monkeypatch.setattr(Site, "answer", lambda *_: (working.set(), done.wait(20), wire.Reply(200))[-1])
    with connect(port) as first:
        first.sendall(GET + CLOSE)
        assert working.wait(20)
        assert until_closed(port, b"").startswith(b"HTTP/1.1 503 ")
        done.set()
        assert first.recv(100).startswith(b"HTTP/1.1 200 ")
