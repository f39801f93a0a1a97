"""The formats that people's files are written in."""

__all__ = ()
