"""Inputs that only just pass or fail a check, so that a check which is slightly wrong shows.

A comparison of byte strings goes wrong by leaving out some bytes, or by letting two differences
cancel. Every tag, MAC and validity check of a protocol is given the inputs from this module.
"""

from collections.abc import Iterable
from typing import Any

from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.kit.inputs import flip, le, overwrite
from opaquegen.reference.exchange import LONGEST_STRING
from opaquegen.reference.field import SQRT_M1, P

_CANCELLING_DISTANCE = 8
"""Equal differences this far apart cancel, whether they are XORed as bytes or as words."""


def forgeries(message: bytes, start: int = 0, size: int | None = None) -> list[bytes]:
    """Copies whose field differs at its first, a middle or its last byte, or at two that cancel.

    The pair are the top bits of their bytes, so they also cancel in a sum that is kept in a byte.
    """
    size = len(message) - start if size is None else size
    return [
        flip(message, start),
        flip(message, start + size // 2 + 1, bit=7),
        flip(message, start + size - 1, bit=4),
        flip(flip(message, start + 4, bit=7), start + 4 + _CANCELLING_DISTANCE, bit=7),
    ]


def every_forgery(message: bytes) -> list[bytes]:
    """For a check that is cheap to reach: also a difference in each byte, and at each bit."""
    return [*forgeries(message), *(flip(message, at, at % 8) for at in range(len(message)))]


def nearly_zero(first: int = 1, middle: int = 128, last: int = 1, pair: int = 128) -> list[bytes]:
    """32 zero bytes, with one of these values in the places that `forgeries` changes."""
    values = (first, middle, last, pair)
    marks = zip(forgeries(bytes(32)), values, strict=True)
    return [bytes(value if byte else 0 for byte in mark) for mark, value in marks]


NEARLY_IDENTITY = nearly_zero(first=4, middle=2, last=11, pair=2)
"""Valid encodings of ristretto255 elements."""

_NOT_A_SQUARE, _NEGATIVE_PRODUCT, _ZERO_Y = 14, 2, P - 1
_ZERO_DENOMINATOR = SQRT_M1  # 1 + s^2 = 0


def spoiled_elements(message: bytes, offset: int = 0) -> list[bytes]:
    """Copies whose ristretto255 element at `offset` is refused, each for a single reason.

    The identity is well formed. The next three are not canonical, and the fourth is negative.
    """
    s = int.from_bytes(message[offset : offset + 32], "little")
    spoiled = [0, P, s + P, s + 2**255, P - s]
    spoiled += [_NOT_A_SQUARE, _NEGATIVE_PRODUCT, _ZERO_Y, _ZERO_DENOMINATOR]
    return [overwrite(message, offset, le(value)) for value in spoiled]


def wrong_lengths(message: bytes) -> list[bytes]:
    """The last is right if a length is cut to one byte."""
    return [b"", message[:-1], message + b"\0", message + bytes(256)]


CROSSING_LENGTHS = (127, 128, 255, 256, 8192, 16384)
"""A length takes a second byte at 128 in LEB128, at 256 in binary, and a third at 16,384 in LEB128.
A count of bits outgrows 16 bits at 8,192 bytes."""


def strings_of(size: int, names: Iterable[str]) -> dict[str, Any]:
    """A different string for each name. Long ones differ in length, and are cheap to send."""
    if size > 256:
        return {name: counting(size + number) for number, name in enumerate(names)}
    return {name: counting(size + number)[number:] for number, name in enumerate(names)}


def longest(*names: str) -> list[dict[str, Any]]:
    """Each string at the limit, and then two that are over it only if their sizes are added."""
    alone = [{name: counting(LONGEST_STRING)} for name in names]
    return [*alone, strings_of(LONGEST_STRING // 2 + 1, names[:2])]


def too_long(*names: str) -> list[dict[str, Any]]:
    return [{name: counting(LONGEST_STRING + 1)} for name in names]
