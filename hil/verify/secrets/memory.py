"""Memory in which every byte is either a known value or a secret.

A word is a Python integer. A public one is its value. One with any secret byte is negative and has
its two low bits set, so `word < 0` asks whether it is secret, and `address & 3` catches secret and
unaligned addresses at once. `SECRET` is wholly secret; other negatives keep their public bytes.
"""

from collections.abc import Sequence
from functools import lru_cache

from opaquegen.hil.image import Segment

SECRET = -1
NOISE = 0xDEAD_BEEF  # what was never written; not zero, which would flatter the code

# The stack and the arguments live where no Cortex-M chip has memory.
STACK = range(0x3F00_0000, 0x3F01_0000)
ARGUMENTS = range(STACK.stop, 0x3F10_0000)


class Stuck(Exception):
    """The code did something that cannot be followed any further."""


@lru_cache(maxsize=1 << 12)
def split(word: int) -> tuple[int, ...]:
    """The four bytes of a word, lowest first, each a value or `SECRET`."""
    if word >= 0:
        return tuple(word.to_bytes(4, "little"))
    known = ~word >> 2
    return tuple(known >> 8 * i & 0xFF if known >> 32 + i & 1 else SECRET for i in range(4))


def join(parts: Sequence[int]) -> int:
    """The word made of four bytes."""
    if min(parts) >= 0:
        return int.from_bytes(parts, "little")
    known = sum(byte << 8 * i | 1 << 32 + i for i, byte in enumerate(parts) if byte >= 0)
    return ~(known << 2)


@lru_cache(maxsize=1 << 12)
def _with_byte(word: int, index: int, byte: int) -> int:
    parts = list(split(word))
    parts[index] = byte
    return join(parts)


class Memory(dict[int, int]):
    """Words by aligned address. Those not yet touched come from the image."""

    def __init__(self, segments: list[Segment]) -> None:
        super().__init__()
        # GNU ld can stretch a segment of zeros over another, so the innermost one counts.
        self.segments = sorted(segments, key=lambda segment: len(segment.data))

    def __missing__(self, address: int) -> int:
        if address in STACK or address in ARGUMENTS:
            return NOISE
        word = int.from_bytes(self.initial_bytes(address, 4), "little")
        self[address] = word
        return word

    def initial_bytes(self, address: int, size: int) -> bytes:
        """Up to `size` bytes of the image."""
        for segment in self.segments:
            if 0 <= (offset := address - segment.address) < len(segment.data):
                return segment.data[offset : offset + size]
        raise Stuck(f"it reads {address:#x}, which is outside the image")

    def load(self, address: int, size: int) -> int:
        """A zero-extended value of any alignment."""
        if size == 1:
            return split(self[address & ~3])[address & 3]
        parts = [self.load(address + i, 1) for i in range(size)]
        return join(parts + [0] * (4 - size))

    def store(self, address: int, size: int, value: int) -> None:
        for at, byte in enumerate(split(value)[:size], address):
            self[at & ~3] = _with_byte(self[at & ~3], at & 3, byte)

    def fill_with_secrets(self, address: int, size: int) -> None:
        for at in range(address, address + size):
            self.store(at, 1, SECRET)

    def secret_addresses(self) -> list[int]:
        """Of every secret byte outside the arguments, in rising order."""
        words = sorted(at for at, word in self.items() if word < 0 and at not in ARGUMENTS)
        return [at + i for at in words for i, byte in enumerate(split(self[at])) if byte < 0]
