"""Requests to a knowledge server over kept-alive connections, with every way of failing put into words."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

import ontology
from ontology import limits, overlay
from ontology.errors import Failure, NotFound, Unavailable, UsageError
from ontology.printing import tables
from ontology.service.settings import Settings
from ontology.shapes import Json
from ontology.syntax.inline import clip

if TYPE_CHECKING:
    from http.client import HTTPConnection, HTTPResponse

WAIT_SECONDS = 30.0

_REPLY_BYTES = 8 * limits.FILE_BYTES  # the largest file, once JSON has escaped it
_READ_BYTES = 1 << 20
_MOST_IDLE = 4
NO_ROUTE = (404, 405, 501)
_NO_EVIDENCE = "That says nothing about what the knowledge holds"


class NoRoute(Unavailable):
    """A 404 or the like that is not in the API's own words, so it may be a proxy's and never means absence."""


class Client:
    def __init__(self, settings: Settings) -> None:
        self._url = urlsplit(settings.api)
        try:
            self._port = self._url.port or (443 if self._url.scheme == "https" else 80)
        except ValueError:
            raise UsageError("The port in --api must be from 1 to 65535") from None
        self._root = quote(self._url.path.rstrip("/"), safe="/%:@") or "/v1"
        self._origin = f"{self._url.scheme}://{self._url.netloc.rpartition('@')[2]}"
        self.label = self._origin + self._root  # for messages, so without credentials
        actor = quote(settings.actor[: overlay.ACTOR_CHARS], safe="", errors="replace")
        self._headers = {
            "Accept": "application/json",
            "User-Agent": f"fingerpost/{ontology.__version__}",
            "X-Knowledge-Actor": actor,
            "X-Actor": actor,
        }
        if not settings.token.isprintable():
            raise UsageError("KNOWLEDGE_TOKEN has a character that no header can carry; set it again")
        if settings.token:
            self._headers["Authorization"] = "Bearer " + settings.token.encode().decode("latin-1")
        elif self._url.username:
            self._headers["Authorization"] = _basic(self._url.username, self._url.password)
        self._idle: list[tuple[HTTPConnection, str, dict[str, str]]] = []

    def json(self, method: str, path: str, body: Json | None = None) -> Any:
        try:
            return json.loads(self.fetch(method, path, body))
        except (ValueError, RecursionError):
            raise self.misshapen(path, "it is not JSON") from None

    def fetch(self, method: str, path: str, body: Json | None = None) -> bytes:
        from http.client import HTTPException

        try:
            response, data = self._exchange(method, path, None if body is None else json.dumps(body).encode())
        except (OSError, HTTPException, ValueError) as error:
            harmless = method == "GET" or isinstance(error, ConnectionRefusedError)
            doubt = "" if harmless else " The change may or may not have been made."
            raise Unavailable(
                f"The knowledge server at {self.label} cannot be reached: {_reason(error)}. "
                f"{_NO_EVIDENCE}; try again shortly.{doubt}"
            ) from None
        if response.status >= 300:
            raise self._failure(response, data)
        return data

    def misshapen(self, path: str, fault: str) -> Failure:
        return Failure(
            f"The answer from {self.label}{clip(path.partition('?')[0], 100)} is not that of a knowledge server: "
            f"{fault}. {_NO_EVIDENCE}; check that --api ends in /v1 or /api/knowledge.",
            502,
        )

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[HTTPResponse, bytes]:
        """Only a GET goes on a used connection, since only a GET can be sent again if that has been closed."""
        from http.client import BadStatusLine
        from ssl import SSLError

        deadline = time.monotonic() + WAIT_SECONDS
        if method == "GET":
            with suppress(IndexError, ConnectionError, BadStatusLine, SSLError):
                return self._send(self._idle.pop(), method, path, body, deadline)
        return self._send(self._connect(), method, path, body, deadline)

    def _send(
        self,
        line: tuple[HTTPConnection, str, dict[str, str]],
        method: str,
        path: str,
        body: bytes | None,
        deadline: float,
    ) -> tuple[HTTPResponse, bytes]:
        connection, prefix, headers = line
        try:
            typed = {} if body is None else {"Content-Type": "application/json"}
            connection.request(method, prefix + path, body, {**headers, **typed})
            with connection.getresponse() as response:
                data = _read(response, deadline)
        except BaseException:
            connection.close()
            raise
        if response.will_close or len(self._idle) >= _MOST_IDLE:
            connection.close()
        else:
            self._idle.append(line)
        return response, data

    def _connect(self) -> tuple[HTTPConnection, str, dict[str, str]]:
        """A connection, what goes before a path on it, and its headers. The usual proxy variables are obeyed."""
        from http.client import HTTPConnection, HTTPSConnection

        host, secure = self._url.hostname or "", self._url.scheme == "https"
        kind = HTTPSConnection if secure else HTTPConnection
        proxy = urlsplit(_proxy_for(self._url.scheme, host))
        if not proxy.hostname:
            return kind(host, self._port, timeout=WAIT_SECONDS), self._root, self._headers
        connection = kind(proxy.hostname, proxy.port or 80, timeout=WAIT_SECONDS)
        login = {"Proxy-Authorization": _basic(proxy.username, proxy.password)} if proxy.username else {}
        if not secure:
            return connection, self.label, {**self._headers, **login}
        connection.set_tunnel(host, self._port, login)
        return connection, self._root, self._headers

    def _failure(self, response: HTTPResponse, data: bytes) -> Failure:
        status, said = response.status, _complaint(data)
        start = f"The knowledge server at {self.label} answered {status}"
        if status < 400:  # never followed: the token is for this server alone
            place = clip(tables.one_line(response.getheader("Location")).partition("?")[0], 200)
            return Unavailable(f"{start}, a redirect to {place}. {_NO_EVIDENCE}; give --api the final URL.")
        if status in (401, 403):
            advice = "check KNOWLEDGE_TOKEN" if status == 401 else "check --api and KNOWLEDGE_TOKEN"
            return Unavailable(
                f"{start}: {(said or 'access refused').rstrip('.')}. {_NO_EVIDENCE}; {advice}."
            )
        if status in NO_ROUTE and not said:
            return NoRoute(f"{start}, and not as the API does. {_NO_EVIDENCE}; check --api, or try again.")
        if status in (408, 429) or (status >= 500 and status != 501):
            return Unavailable(f"{start}: {(said or response.reason).rstrip('.')}. {_NO_EVIDENCE}.")
        return NotFound(said) if status == 404 else Failure(said or f"{start}.", status)


def _read(response: HTTPResponse, deadline: float) -> bytes:
    data = bytearray()
    for piece in iter(lambda: response.read1(_READ_BYTES), b""):
        data += piece
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
        if len(data) > _REPLY_BYTES:
            raise ValueError(f"its answer is over the limit of {_REPLY_BYTES:,} bytes")
    if response.length:
        raise ValueError("its answer was cut short")
    return bytes(data)


def _complaint(data: bytes) -> str:
    """What an error's body says, as we put it or as RouteMind's proxy does."""
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        return ""
    said = (body.get("error") or body.get("detail")) if isinstance(body, dict) else None
    return clip(str(said or ""), 6000)


def _reason(error: Exception) -> str:
    reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return f"no answer in {WAIT_SECONDS:g} s" if "timed out" in reason else clip(tables.one_line(reason), 200)


def _proxy_for(scheme: str, host: str) -> str:
    if host in ("localhost", "127.0.0.1", "::1"):
        return ""
    from urllib.request import getproxies, proxy_bypass

    proxy = getproxies().get(scheme, "")
    if not proxy or proxy_bypass(host):
        return ""
    return proxy if "://" in proxy else "http://" + proxy


def _basic(user: str, password: str | None) -> str:
    from base64 import b64encode

    return "Basic " + b64encode(f"{unquote(user)}:{unquote(password or '')}".encode()).decode()
