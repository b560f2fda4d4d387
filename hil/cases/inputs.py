"""Inputs that several layers' cases share."""

from collections.abc import Callable
from random import Random

from opaquegen.hil.runner.case import Check
from opaquegen.reference.field import P

RandomScript = Callable[[Check, Random], object]

NEVER_STARTED = b"\0"
"""As a state: all zero."""


def le(value: int, size: int = 32) -> bytes:
    return value.to_bytes(size, "little")


def carry_prone(random: Random, size: int = 32) -> bytes:
    """Uniform bytes, or as often words of mostly zeros or ones, which reach the carries."""
    if random.getrandbits(1):
        return random.randbytes(size)
    extremes = (0, 1, 2**31, 2**32 - 1, 2**32 - 1, 2**32 - 19, 2**32 - 38)
    words = (random.choice((*extremes, random.getrandbits(32))) for _ in range(size // 4))
    return b"".join(le(word, 4) for word in words)


def text(random: Random) -> bytes:
    """A string that is often empty, and sometimes longer than a block of SHA-512."""
    return random.randbytes(random.choice((0, random.randint(1, 40), random.randint(1, 200))))


def flip(data: bytes, offset: int, bit: int = 0) -> bytes:
    return data[:offset] + bytes([data[offset] ^ 1 << bit]) + data[offset + 1 :]


def overwrite(data: bytes, offset: int, part: bytes) -> bytes:
    return data[:offset] + part + data[offset + len(part) :]


def spoiled_elements(message: bytes, offset: int) -> list[bytes]:
    """The message with its element as the identity, not canonical, and with bit 255 set."""
    replaced = [overwrite(message, offset, le(value)) for value in (0, P)]
    return [*replaced, flip(message, offset + 31, bit=7)]


def wrong_lengths(message: bytes) -> list[bytes]:
    return [b"", message[:-1], message + b"\0"]
