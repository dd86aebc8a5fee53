class Error(RuntimeError):
    """A failure. The message says what was found, what was expected and what to do."""


class UsageError(Error, ValueError):
    """A request that cannot be right whatever the files hold."""
