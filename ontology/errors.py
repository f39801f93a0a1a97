"""The failures that we explain to a user or an agent. Any other exception is a bug."""


class Failure(Exception):
    """Its message is one line that names the cause and the fix; `status` is how HTTP would put it."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class NotFound(Failure):
    def __init__(self, message: str) -> None:
        super().__init__(message, 404)


class Unavailable(Failure):
    """The knowledge cannot be reached just now, which says nothing about what it holds."""

    def __init__(self, message: str) -> None:
        super().__init__(message, 503)


class UsageError(Failure):
    """A wrong flag, setting or source: the command line exits with 2."""
