"""How concepts are found by walking: the tree, its areas and their lines, links, and nodes."""

__all__ = ()
