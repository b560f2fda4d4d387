"""How a proof fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from opaquegen.errors import CheckFailed


class Unproved(Exception):
    """A step of a proof did not go through. The code is wrong, or beyond the checker."""


class ProofFailed(CheckFailed):
    """A named routine or formula could not be proved."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"cannot prove {name}: {reason}")
        self.name = name
        self.reason = reason


@contextmanager
def proving(name: str) -> Iterator[None]:
    """Blame whatever is unproved inside on the routine of this name."""
    try:
        yield
    except Unproved as error:
        raise ProofFailed(name, str(error)) from error
