"""The Model Context Protocol: a core with no I/O, and the stdio shell around it."""

__all__ = ()
