"""Inputs that the cases and benchmarks of several suites use."""

import hashlib
from random import Random

ALL_ONES = 2**256 - 1


def arbitrary(label: str, size: int) -> bytes:
    """Bytes with no pattern that are the same in every run."""
    return hashlib.shake_128(label.encode()).digest(size)


def le(value: int, size: int = 32) -> bytes:
    return value.to_bytes(size, "little")


def carry_prone(random: Random, size: int = 32) -> bytes:
    """Half the time uniform bytes. Otherwise extreme words, which make long chains of carries."""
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


# Benchmarks of protocols use strings as long as those of RFC 9807's first test vector.
BENCH_PASSWORD = arbitrary("password", 25)
BENCH_USER = arbitrary("user", 4)
BENCH_CONTEXT = arbitrary("context", 10)
BENCH_SESSION_ID = arbitrary("session", 16)
