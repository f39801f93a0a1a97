"""How concepts are found by asking: search, its filters and passages, and scoring it."""

__all__ = ()
