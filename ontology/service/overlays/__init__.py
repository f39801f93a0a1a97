"""Overlays on this machine: their routes, and the store behind them."""

from ontology.service.overlays.routes import Overlays

__all__ = ["Overlays"]
