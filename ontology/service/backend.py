"""What the tools need of the knowledge, in the shapes of the v1 API. It is a local library or a remote server."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Callable

from ontology import address
from ontology.address import Address
from ontology.errors import Failure, NotFound
from ontology.printing import reading, tables
from ontology.retrieval.search import Question
from ontology.service.logs import Log
from ontology.service.settings import Settings
from ontology.shapes import Json

OPENING_SECONDS = 0.2  # that an opening waits for the true areas; Codex goes ahead without us soon after 0.5


class Backend(ABC):
    """Every method is safe to call from any thread, and fails with a `Failure` that an agent can be shown."""

    @abstractmethod
    def start(self, on_change: Callable[[Json], None]) -> None:
        """Get ready in the background, and from then on give `on_change` the areas whenever they may have changed."""

    @abstractmethod
    def opening(self) -> Json:
        """The best `areas` at hand, at once and without fail. `partial` marks a guess at the list."""

    def is_quick(self) -> bool:
        """Whether a request would be answered from memory."""
        return False

    def wait(self, seconds: float) -> tuple[int, int] | None:
        """Wait for the first index: None once it is there, else the files done and to do."""
        return None

    @abstractmethod
    def areas(self) -> Json:
        """`GET /regions`. Ours also has `incomplete`, `search`, `overlays`, `callable`, `notices` and more."""

    @abstractmethod
    def area(self, area_id: str) -> Json: ...

    @abstractmethod
    def node(self, node_id: str) -> Json:
        """`GET /nodes/<id>`, with `body` None where there is no text."""

    @abstractmethod
    def nodes(self, start: int = 0, count: int | None = None) -> list[Json]: ...

    @abstractmethod
    def search(self, question: Question) -> Json: ...

    @abstractmethod
    def refresh(self) -> Json: ...

    @abstractmethod
    def overlay(self, method: str, path: str, body: Json | None = None) -> Json:
        """An overlay route, with `path` from `/overlays` on."""

    def table(self, path: str = "", base: str = "") -> str:
        """What `knowledge_table` prints. `base` goes before every address, to make whole URLs."""
        at, node = self._resolve(path, "table") if path.strip(" /") else (Address("areas"), {})
        if at.kind == "document":
            raise Failure(f"That is a document, not a table. Read it with knowledge_read: {base}{at}")
        if at.kind == "areas":
            return tables.areas_table(self.areas(), at.page, base)
        return tables.node_table(
            at._replace(anchor=""), self.area(at.id) if at.kind == "area" else node, base
        )

    def read(self, path: str, base: str = "") -> list[str]:
        """What `knowledge_read` prints."""
        at, node = self.document(path)
        return reading.read(at, node, base)

    def resource(self, uri: str) -> str:
        """A whole file, since a client that attaches a resource cannot turn pages; or the section or page asked for."""
        at, node = self.document(uri)
        return reading.read(at, node)[0] if at.anchor or "?page=" in uri else str(node["body"])

    def document(self, path: str) -> tuple[Address, Json]:
        at, node = self._resolve(path, "document")
        if node.get("body") is None:
            table = at if at.kind in ("areas", "area") else address.table(at.id)
            raise NotFound(f"That is a table, not a document. Open it with knowledge_table: {table}")
        return at._replace(kind="document"), node

    def _resolve(self, path: str, kind: str) -> tuple[Address, Json]:
        failures = []
        for at in address.guesses(path, kind):
            if at.page < 1:
                raise Failure(
                    "An address ends in ?page=N, with N from 1, or in #section, or in neither. Use it as printed."
                )
            if at.kind in ("areas", "area"):
                return at, {}
            try:
                node = self.node(at.id)
            except NotFound as failure:
                failures.append(failure)
            else:
                return at._replace(id=node.get("id") or at.id), node
        if kind == "table" and any(region.get("id") == at.id for region in self.areas()["regions"]):
            return at._replace(kind="area"), {}
        raise failures[-1]


def open_backend(settings: Settings, log: Log) -> Backend:
    if settings.api:
        from ontology.service.remote import RemoteBackend

        return RemoteBackend(settings, log)
    from ontology.service.local import LocalBackend

    return LocalBackend(settings, log)
