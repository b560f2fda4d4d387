"""Memory in which every byte is either a known value or a secret.

A word is held in one Python integer. If all four bytes are public, the integer is the word's value.
Otherwise it is `~(known << 2)`, where bits 0 to 31 of `known` hold the public bytes and bits 32 to
35 say which bytes those are. With no public byte that gives -1, which is `SECRET`.

This makes the two commonest tests quick. `word < 0` asks whether any byte is secret, and
`address & 3` is non-zero both for a secret address and for an unaligned one.
"""

from collections.abc import Sequence
from functools import lru_cache

from opaquegen.errors import UsageError
from opaquegen.hil.cores.thumb.tracking.statements import SECRET as SECRET
from opaquegen.hil.image import Segment

# The content of whatever was never written. Zero could hide code that relies on it by mistake.
NOISE = 0xDEAD_BEEF

# The stack and the arguments share one area, which goes where the image has nothing.
_AREA_SIZE, _STACK_SIZE = 0x10_0000, 0x1_0000
_AREA_STARTS = range(0x3F00_0000, 0xD000_0000, _AREA_SIZE)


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


def _free_area(segments: list[Segment]) -> int:
    for start in _AREA_STARTS:
        if not any(-len(s.data) < s.address - start < _AREA_SIZE for s in segments):
            return start
    raise UsageError("the image's segments leave no room for a stack. Pass a Cortex-M image.")


class TrackedMemory(dict[int, int]):
    """Maps aligned addresses to words. A word that was never written is read from the image."""

    def __init__(self, segments: list[Segment]) -> None:
        super().__init__()
        # GNU ld can emit a zero-filled segment that spans another segment. Searching the
        # smallest first finds the one with the real content.
        self.segments = sorted(segments, key=lambda segment: len(segment.data))
        start = _free_area(segments)
        self.stack = range(start, start + _STACK_SIZE)
        self.arguments = range(self.stack.stop, start + _AREA_SIZE)

    def __missing__(self, address: int) -> int:
        if address in self.stack or address in self.arguments:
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
        """Read `size` bytes at any alignment, and fill the rest of the word with zeros."""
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
        """The address of every secret byte outside the arguments, in rising order."""
        words = sorted(at for at, word in self.items() if word < 0 and at not in self.arguments)
        return [at + i for at in words for i, byte in enumerate(split(self[at])) if byte < 0]
