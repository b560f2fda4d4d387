"""The errors that reach a user. Each message names its cause and the way out."""

__all__ = ["CheckFailed", "OpaquegenError", "UsageError"]


class OpaquegenError(Exception):
    """The base of the errors that the command line shows without a traceback."""

    exit_status: int


class CheckFailed(OpaquegenError):
    """A proof, check or comparison failed."""

    exit_status = 1


class UsageError(OpaquegenError):
    """Bad usage, bad input or a missing tool."""

    exit_status = 2
