"""Where a bundle's files come from, and the stored index of them."""

__all__ = ()
