"""The one error that users see."""


class MatsearchError(Exception):
    """A failure that the user can mend. Its message is one line: the cause, then the remedy."""


class QueryError(MatsearchError):
    """A query that was read but cannot be answered."""

    def __init__(self, message: str, composition: dict[str, float]) -> None:
        super().__init__(message)
        self.composition = composition


class CatalogError(MatsearchError):
    """A catalog or device that no query can use."""
