"""The errors that reach a user. Each message names its cause and the way out."""

from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def hil_extra() -> Iterator[None]:
    """Turn a failed import of what the `hil` extra installs into advice. Private."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"this needs the hil extra, whose module {error.name} is missing.\n"
            '  In a clone of opaquegen, run: pip install ".[hil]"'
        ) from error
