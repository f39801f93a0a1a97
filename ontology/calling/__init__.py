"""Callable concepts: what one declares, and the HTTP request that its arguments make. No I/O."""

from ontology.calling.operation import Operation, Param, faults, operation_of

__all__ = ["Operation", "Param", "faults", "operation_of"]
