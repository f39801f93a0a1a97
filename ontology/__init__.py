"""What the knowledge is: concepts, areas, addresses and tables. Nothing in here is public but the version."""

__all__ = ["__version__"]

__version__ = "1.0.0"
