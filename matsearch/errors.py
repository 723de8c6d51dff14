"""The one error that users see."""


class MatsearchError(Exception):
    """A failure that the user can mend. Its message is one line: the cause, then the remedy."""
