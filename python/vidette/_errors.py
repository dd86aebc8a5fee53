class Error(RuntimeError):
    """A failure. The message says what was found, what was expected and what to do."""


class UsageError(Error, ValueError):
    """Invalid arguments or options, regardless of what the input files contain."""
