"""One server for a team: the v1 API, MCP over HTTP and the map."""

from __future__ import annotations

from ontology.errors import UsageError
from ontology.service.local import LocalBackend
from ontology.service.logs import Log, say
from ontology.service.settings import Settings
from ontology.service.web import guards, listener
from ontology.service.web.site import Site

__all__ = ["serve_web"]


def serve_web(backend: LocalBackend, settings: Settings, log: Log, host: str, port: int) -> None:
    """Serve until the process is interrupted."""
    family, place = listener.resolve(host, port)
    exposed = not guards.is_loopback(place[0])
    if exposed and not settings.token:
        raise UsageError(
            f"Listening on {host or place[0]} reaches beyond this machine; "
            "set KNOWLEDGE_TOKEN to a secret that clients must send"
        )
    site = Site(backend, settings, log, guards.Guard(settings, host, exposed))
    with listener.listen(family, place) as server:
        backend.start(lambda areas: None)
        url = listener.url_of(server)
        say(f"fingerpost: listening on {url}")
        say("The map is at /, the API at /v1 and MCP at /mcp. Ctrl-C stops it.")
        log.info(f"listening on {url}")
        if settings.public_url and not settings.token:
            log.warning(
                "KNOWLEDGE_PUBLIC_URL is set and KNOWLEDGE_TOKEN is not, so the proxy must decide who may read"
            )
        listener.Listener(site, log).run(server)
