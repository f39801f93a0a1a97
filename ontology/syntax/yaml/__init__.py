"""A YAML 1.2 reader for one document, in time linear in its length.

>>> load("version: 1.10\\ntags: [a, true]")
{'version': 1.1, 'tags': ['a', True]}
>>> load("version: 1.10", as_typed=True)
{'version': '1.10'}

Scalars follow the core schema, so timestamps stay text. Keys are always the text typed, and `<<` merges.
Refused by name: a list or mapping as a key, a second document, deep nesting, runaway aliases.
"""

from __future__ import annotations

from typing import Any

from ontology.syntax.yaml.block import Reader
from ontology.syntax.yaml.error import YamlError

__all__ = ("YamlError", "load")


def load(text: str, as_typed: bool = False) -> Any:
    """The document's value. With `as_typed`, every scalar is the text typed and only an empty one is None."""
    return Reader(as_typed).read(text)
