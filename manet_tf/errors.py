"""The one error type that users are meant to see."""


class ManetError(Exception):
    """A problem with the caller's input or set-up. The message names the cause."""
