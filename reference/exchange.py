"""Helpers that all the protocols share: states, input checks, and calls to callbacks."""

from collections.abc import Callable
from hmac import compare_digest
from itertools import accumulate, pairwise
from typing import TypeVar

from opaquegen.reference.errors import (
    ArgumentError,
    AuthError,
    MessageError,
    RandomError,
    StateError,
    StretchError,
)
from opaquegen.reference.ristretto255 import IDENTITY, Element

__all__: list[str] = []

LONGEST_STRING = 65535

Random = Callable[[int], bytes]
"""Returns that many secure random bytes, as `secrets.token_bytes` does."""

_T = TypeVar("_T")


class State:
    """The secrets that one step saves for the next. That step empties it, even if it fails.

    `State()` is empty, like a zeroed state in C. `bool(state)` is true while it holds secrets.
    """

    def __init__(self, secrets: object = None) -> None:
        self._secrets = secrets

    def __bool__(self) -> bool:
        return self._secrets is not None


def take(state: State, kind: type[_T]) -> _T:
    """Empty `state` and return its contents. Raises `StateError` if they are not a `kind`."""
    secrets, state._secrets = state._secrets, None
    if not isinstance(secrets, kind):
        raise StateError("this step needs the unused state of the step before it; start afresh")
    return secrets


def refill(state: State, secrets: object) -> None:
    state._secrets = secrets


def require(callback: _T | None, name: str, owner: str = "config") -> _T:
    if callback is None:
        raise ArgumentError(f"this step needs {owner}.{name}")
    return callback


def check_strings(**strings: bytes) -> None:
    for name, string in strings.items():
        if len(string) > LONGEST_STRING:
            raise ArgumentError(f"{name} has {len(string)} bytes; the limit is {LONGEST_STRING}")


def check_size(name: str, argument: bytes, size: int) -> None:
    """Check the size of an argument that is a fixed-size array in C."""
    if len(argument) != size:
        raise ArgumentError(f"{name} must have {size} bytes, not {len(argument)}")


def split(name: str, message: bytes, *sizes: int) -> list[bytes]:
    """Cut a message into fields of these sizes."""
    if len(message) != sum(sizes):
        raise MessageError(f"{name} must have {sum(sizes)} bytes, not {len(message)}")
    return [message[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def deserialize_element(data: bytes) -> Element:
    """Decode a peer's ristretto255 element, which must not be the identity."""
    element = Element.decode(data)
    if element == IDENTITY:
        raise MessageError("the identity element is not allowed here")
    return element


def check_tag(name: str, tag: bytes, expected: bytes) -> None:
    if not compare_digest(tag, expected):
        raise AuthError(f"{name} does not verify: a wrong password, or the wrong peer")


def draw(random: Random, size: int) -> bytes:
    return call_back(lambda: random(size), size, "the random source", RandomError)


def stretched(run: Callable[[], bytes], size: int) -> bytes:
    return call_back(run, size, "key stretching", StretchError)


def call_back(run: Callable[[], bytes], size: int, name: str, failure: type[Exception]) -> bytes:
    try:
        result = run()
    except Exception as error:
        raise failure(f"{name} failed: {error}") from error
    if not isinstance(result, bytes | bytearray) or len(result) != size:
        raise failure(f"{name} must return {size} bytes")
    return bytes(result)
