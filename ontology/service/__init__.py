"""How the knowledge is reached: the command line, MCP and HTTP."""

__all__ = ()
