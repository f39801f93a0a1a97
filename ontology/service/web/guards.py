"""Who may ask: the Host and Origin checks that stop a stranger's web page, and the token."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import re
import socket
from functools import lru_cache
from urllib.parse import quote, urlsplit

from ontology.errors import Failure
from ontology.service.settings import Settings
from ontology.service.web.wire import Request

_AUTHORITY = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(?::([0-9]{1,5}))?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_ADVICE = "if that is its public name, set KNOWLEDGE_PUBLIC_URL."


def _ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return None


@lru_cache(maxsize=64)
def is_loopback(name: str) -> bool:
    number = _ip(name)
    return number.is_loopback if number else name == "localhost"


class Guard:
    """`exposed` says that the server listens beyond loopback."""

    def __init__(self, settings: Settings, host: str, exposed: bool) -> None:
        self._exposed = exposed
        self._token = _digest(settings.token.encode(errors="surrogateescape")) if settings.token else b""
        self._names = {host.lower(), *([socket.gethostname().lower()] if exposed else [])}
        self._public_url = ""
        self._public_origin: tuple[str, str, str] | None = None
        if settings.public_url:
            parts = urlsplit(settings.public_url)
            origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].encode('idna').decode()}"
            self._public_url = origin + quote(parts.path.rstrip("/"), safe="/%")
            self._public_origin = _origin(origin)
            self._names.update(self._public_origin[1:2] if self._public_origin else ())

    def base(self, request: Request) -> str:
        """What goes before an address to make a whole URL. The request has passed `check_site`."""
        return self._public_url or f"http://{request.headers['host']}"

    def check_site(self, request: Request) -> None:
        host = _AUTHORITY.fullmatch(request.headers.get("host", "").lower())
        if not host:
            raise Failure("A request must have one valid Host header.")
        # DNS rebinding needs a name, so where the server is meant to be reached any number is safe.
        if not (host[1] in self._names or is_loopback(host[1]) or (self._exposed and _ip(host[1]))):
            raise Failure(f"This server does not answer to the Host {host[1][:100]}; {_ADVICE}", 403)
        origin = request.headers.get("origin")
        if origin is not None and not self._is_own(_origin(origin), host[1], host[2] or "80"):
            raise Failure(f"This server does not answer pages from the Origin {origin[:100]}; {_ADVICE}", 403)

    def check_token(self, request: Request) -> None:
        if not self._token:
            return
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(_digest(given.strip(" ").encode("latin-1")), self._token)
        if scheme.lower() != "bearer" or not matches:
            raise Failure("This server needs its KNOWLEDGE_TOKEN, sent as Authorization: Bearer TOKEN.", 401)

    def _is_own(self, origin: tuple[str, str, str] | None, name: str, port: str) -> bool:
        if origin is None:
            return False
        same_name = origin[1] == name or (is_loopback(origin[1]) and is_loopback(name))
        if self._public_origin and origin[1] == self._public_origin[1] and not is_loopback(name):
            return origin == self._public_origin
        return origin == self._public_origin or (same_name and origin[::2] == ("http", port))


def _origin(text: str) -> tuple[str, str, str] | None:
    """Its scheme, name and port."""
    scheme, _, rest = text.lower().partition("://")
    authority = _AUTHORITY.fullmatch(rest)
    if not authority or scheme not in _DEFAULT_PORTS:
        return None
    return scheme, authority[1], authority[2] or _DEFAULT_PORTS[scheme]


def _digest(secret: bytes) -> bytes:
    """Digests are compared, so that not even the token's length shows in the time taken."""
    return hashlib.sha256(secret).digest()
