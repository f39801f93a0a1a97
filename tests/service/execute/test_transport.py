"""TLS with a test certificate, and the proxy variables."""

import contextlib
import select
import socket
import ssl

import pytest
import trustme

from upstreams import serving

AUTHORITY = trustme.CA()


def secure_server(name="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert(name).configure_cert(context)
    return serving(context)


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))


def test_a_trusted_certificate_is_accepted(call, trusted):
    with secure_server() as server:
        assert call(base_url=server.url)["content"] == {"ok": True}


def test_an_unknown_authority_is_refused(call):
    with secure_server() as server:
        result = call(base_url=server.url)
    assert result["status"] == 502 and "SSL_CERT_FILE" in result["content"]
    assert not server.seen


def test_a_certificate_for_another_name_is_refused(call, trusted):
    with secure_server("other.example.com") as server:
        assert call(base_url=server.url)["status"] == 502
    assert not server.seen


def test_a_redirect_from_https_to_http_is_not_followed(call, trusted):
    with secure_server() as server:
        server.routes["/thing"] = lambda each: each.reply(status=302, Location=server.url.replace("s:", ":"))
        assert call(base_url=server.url)["status"] == 302


def test_the_deadline_drops_a_tls_connection(call, trusted):
    with secure_server() as server:
        server.routes["/thing"] = lambda each: each.hang()
        assert call(base_url=server.url, request_timeout=1)["status"] == 504
        assert server.dropped.wait(5)


def test_http_goes_through_the_proxy(api, elsewhere, call, monkeypatch):
    monkeypatch.setenv("http_proxy", elsewhere.url.replace("//", "//ann:pw@"))
    assert call()["status"] == 200
    assert elsewhere.seen[0].target == api.url + "/v1/thing"
    assert elsewhere.seen[0].headers["Proxy-Authorization"] == "Basic YW5uOnB3"
    assert not api.seen


def test_no_proxy_is_honoured(api, elsewhere, call, monkeypatch):
    monkeypatch.setenv("http_proxy", elsewhere.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert call()["status"] == 200
    assert api.seen and not elsewhere.seen


def test_https_is_tunnelled_so_the_proxy_sees_no_credential(elsewhere, call, trusted, monkeypatch):
    def tunnel(each):
        with socket.create_connection(server.server_address) as far, contextlib.suppress(OSError):
            each.start()
            other = {each.connection: far, far: each.connection}
            while True:
                ready = select.select(list(other), [], [])[0][0]
                data = ready.recv(65536)
                if not data:
                    return
                other[ready].sendall(data)

    monkeypatch.setenv("https_proxy", elsewhere.url.replace("//", "//ann:pw@"))
    with secure_server() as server:
        elsewhere.routes[f"127.0.0.1:{server.server_port}"] = tunnel
        assert call(base_url=server.url, auth_mode="bearer", bearer_token="t")["content"] == {"ok": True}
    assert elsewhere.seen[0].method == "CONNECT" and "Authorization" not in elsewhere.seen[0].headers
    assert "Proxy-Authorization" not in server.seen[0].headers


def test_a_socks_proxy_is_refused_rather_than_bypassed(api, elsewhere, call, monkeypatch):
    monkeypatch.setenv("all_proxy", elsewhere.url.replace("http", "socks5"))
    assert call()["status"] == 502
    assert not api.seen
