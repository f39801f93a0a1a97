"""All that an agent is shown as text, printed from the shapes of the v1 API."""

__all__ = ()
