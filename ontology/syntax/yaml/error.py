"""What is wrong with a YAML document, and where."""

from __future__ import annotations

from ontology.errors import Failure


class YamlError(Failure):
    """`text` is the reader's copy of the document, which has a line end put before its first line."""

    def __init__(self, cause: str, text: str, pos: int) -> None:
        self.cause = cause
        self.line = max(1, text.count("\n", 0, min(pos, len(text) - 2)))
        self.column = pos - text.rfind("\n", 0, pos)
        super().__init__(f"line {self.line}, column {self.column}: {cause}")


class YamlLimitError(YamlError):
    """The document may be valid, but reading it would cost too much."""
