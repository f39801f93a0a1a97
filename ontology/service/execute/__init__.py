"""Sends the requests of callable concepts."""

from ontology.service.execute.caller import Caller

__all__ = ["Caller"]
