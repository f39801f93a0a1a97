"""`--api`: the knowledge of a server elsewhere, ours or RouteMind's."""

from ontology.service.remote.backend import RemoteBackend

__all__ = ["RemoteBackend"]
