"""One call from start to result: credentials, the request, its redirects, and what its failures mean."""

from __future__ import annotations

import http.client
import socket
import ssl
import time
import zlib
from typing import Any, Mapping

from ontology.calling import Operation
from ontology.calling.request import Base, Request, base_of, build, redirected
from ontology.calling.result import Response, Secrets, refusal, result_of
from ontology.errors import Failure
from ontology.service.execute.auth import Credentials
from ontology.service.execute.transport import Transport
from ontology.service.settings import Settings

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 5


class Call:
    def __init__(
        self,
        settings: Settings,
        credentials: Credentials,
        concept_id: str,
        operation: Operation,
        arguments: Mapping[str, Any],
    ) -> None:
        self.deadline = time.monotonic() + settings.request_timeout
        self.result: dict[str, Any] | None = None
        self._settings = settings
        self._credentials = credentials
        self._concept_id = concept_id
        self._operation = operation
        self._arguments = arguments
        self._transport = Transport(settings.connect_timeout, self.deadline)
        self._secrets = Secrets()

    def run(self) -> None:
        try:
            result = self._perform()
        except Exception as error:  # on its own thread, even a bug must end in a result
            failure = error if isinstance(error, Failure) else self._explained(error)
            result = refusal(failure.status, str(failure), self._secrets)
        self.result = result

    def abort(self) -> None:
        self._transport.abort()

    def overdue(self) -> Failure:
        limit = f"{self._settings.request_timeout:g} s (KNOWLEDGE_REQUEST_TIMEOUT)"
        return Failure(f"Timed out: no complete response within {limit}.{self.doubt()}", 504)

    def doubt(self) -> str:
        """What an agent must know before it repeats a write that got no answer."""
        if self._transport.sent and self._operation.method not in ("GET", "HEAD", "OPTIONS", "TRACE"):
            return " The request was sent and may have taken effect: check before repeating it."
        return ""

    def _perform(self) -> dict[str, Any]:
        try:
            base = base_of(self._settings.base_url)
        except ValueError:
            raise Failure("KNOWLEDGE_BASE_URL is not a URL that can be called; correct it.") from None
        operation = self._operation
        details = {
            "concept_id": self._concept_id,
            "method": operation.method,
            "base_url": base.origin + base.prefix,
            "path": operation.path,
            "arguments": dict(self._arguments),
        }
        headers = self._credentials.headers(details)
        self._secrets = Secrets(self._credentials.secrets(headers))
        request = build(operation, self._arguments, base, headers)
        response, note = self._follow(request, base)
        if request.ignored:
            note += f" Ignored, since the server's settings supply them: {', '.join(request.ignored)}."
        return result_of(response, self._secrets, note.strip())

    def _follow(self, request: Request, base: Base) -> tuple[Response, str]:
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._transport.send(request)
            if response.status not in _REDIRECTS or not response.location:
                return response, ""
            following = redirected(request, response.status, response.location, base)
            if following is None or following.method not in self._settings.execute_methods:
                reason = "it leaves the base URL, or would change the method"
                return response, f"The redirect was not followed, since {reason}: {response.location}"
            request = following
        raise Failure(f"{base.origin} redirected more than {_MOST_REDIRECTS} times.{self.doubt()}", 502)

    def _explained(self, error: Exception) -> Failure:
        peer = self._transport.peer
        if isinstance(error, socket.timeout):
            if self._transport.sent or time.monotonic() >= self.deadline:
                return self.overdue()
            limit = f"{self._settings.connect_timeout:g} s (KNOWLEDGE_CONNECT_TIMEOUT)"
            return Failure(f"Timed out: no connection to {peer} within {limit}.", 504)
        if isinstance(error, ssl.SSLCertVerificationError):
            advice = "For a private authority, name its certificate in SSL_CERT_FILE"
            return Failure(
                f"The certificate of {peer} is not trusted: {error.verify_message}. {advice}.", 502
            )
        if isinstance(error, (http.client.HTTPException, zlib.error)):
            return Failure(f"{peer} sent a broken response ({type(error).__name__}).{self.doubt()}", 502)
        if isinstance(error, OSError):
            advice = self.doubt() or " Check KNOWLEDGE_BASE_URL, and that the API is up."
            return Failure(f"Cannot reach {peer}: {error.strerror or error}.{advice}", 502)
        return Failure(f"The call failed with {type(error).__name__}.{self.doubt()}", 500)
