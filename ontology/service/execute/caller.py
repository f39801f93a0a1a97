"""`execute_concept` without the protocol: a concept and arguments in, a result out, within one deadline."""

from __future__ import annotations

import re
import threading
import time
from typing import TYPE_CHECKING, Any, Mapping

from ontology.calling import Operation, operation_of
from ontology.errors import Failure, UsageError
from ontology.service.execute.auth import Credentials
from ontology.service.settings import Settings

if TYPE_CHECKING:
    from ontology.service.execute.call import Call

CANCELLED = 499  # as nginx logs a request whose client went away
_POLL_SECONDS = 0.02  # how soon a cancellation is noticed; a thread cannot wait on two events


class Caller:
    """Safe to share between threads. Making one imports nothing of HTTP, so a server starts no slower."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._credentials = Credentials(settings)
        port = re.match(r"\w+://[^/?#]*:(\d+)(?:[/?#]|$)", settings.base_url)
        if port and not 0 < int(port[1]) < 65536:
            raise UsageError("KNOWLEDGE_BASE_URL must have a port from 1 to 65535")

    def call(
        self,
        concept_id: str,
        values: Mapping[str, Any],
        arguments: Mapping[str, Any],
        cancel: threading.Event,
    ) -> dict[str, Any]:
        """`status`, `contentType` and `content`, for a failed call too. `values` is the frontmatter."""
        from ontology.calling.result import Secrets, refusal
        from ontology.service.execute.call import Call

        try:
            operation = self._allowed(concept_id, values)
            if not isinstance(arguments, Mapping):
                raise Failure("`arguments` must be an object of names and values.")
            return self._await(
                Call(self._settings, self._credentials, concept_id, operation, arguments), cancel
            )
        except Failure as failure:
            return refusal(failure.status, str(failure), Secrets())

    def _allowed(self, concept_id: str, values: Mapping[str, Any]) -> Operation:
        operation = operation_of(values)
        if operation is None:
            reason = "it declares no HTTP `method` and `path`. Read it with knowledge_read"
            raise Failure(f"{concept_id} is not callable: {reason}.")
        if operation.method not in self._settings.execute_methods:
            allowed = ", ".join(self._settings.execute_methods) or "nothing"
            raise Failure(
                f"{concept_id} is a {operation.method}; KNOWLEDGE_EXECUTE_METHODS allows {allowed}."
            )
        if not self._settings.base_url:
            raise Failure(
                f"No base URL to call {concept_id} at: set KNOWLEDGE_BASE_URL and restart the server."
            )
        return operation

    def _await(self, call: Call, cancel: threading.Event) -> dict[str, Any]:
        """The work has its own thread because name lookups and plugins cannot be interrupted, only left."""
        worker = threading.Thread(target=call.run, name="execute", daemon=True)
        if not cancel.is_set():
            worker.start()
        while not cancel.is_set() and worker.is_alive() and time.monotonic() < call.deadline:
            worker.join(_POLL_SECONDS)
        if call.result is not None:
            return call.result
        call.abort()
        if cancel.is_set():
            raise Failure("The call was cancelled." + call.doubt(), CANCELLED)
        raise call.overdue()
