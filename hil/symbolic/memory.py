"""The memory of one call: its buffers, its stack, and the read-only part of the image.

Any other access is refused. Addresses are always known numbers, and contents may be terms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.image import Image
from opaquegen.hil.symbolic.terms import Integer, join, split, unset

# All of this lies in a Cortex-M's system region, where no image has code or constants.
STACK = range(0xF000_0000, 0xF001_0000)
_FIRST_BUFFER = 0xF010_0000
_SLOT_BITS = 17  # each buffer has a slot of its own, with room for a string that is too long


@dataclass(frozen=True)
class _Buffer:
    addresses: range
    content: Sequence[Integer] | None  # what it holds at first, if that is known
    writable: bool


class Memory:
    """`memory[address]` is the word at an aligned address.

    A value is kept as it was stored, as a word or as bytes, until it is needed in the other form.
    """

    def __init__(self, image: Image) -> None:
        self._image = image
        self._buffers: dict[int, _Buffer] = {}
        self._words: dict[int, Integer] = {}
        self._bytes: dict[int, Integer] = {}  # only of addresses that no word covers
        self.constants_read: set[int] = set()

    def allocate(
        self, size: int, content: Sequence[Integer] | None, writable: bool, misalignment: int = 0
    ) -> int:
        start = _FIRST_BUFFER + (len(self._buffers) << _SLOT_BITS) + misalignment
        assert misalignment + size < 1 << _SLOT_BITS
        self._buffers[start >> _SLOT_BITS] = _Buffer(range(start, start + size), content, writable)
        return start

    def allocate_words(self, words: Sequence[Integer], writable: bool = False) -> int:
        start = self.allocate(4 * len(words), None, writable)
        self._words.update(zip(range(start, start + 4 * len(words), 4), words, strict=True))
        return start

    def __getitem__(self, address: int) -> Integer:
        word = self._words.get(address)
        if word is None:
            return join([self._byte(at) for at in range(address, address + 4)], 8)
        return word

    def __setitem__(self, address: int, word: Integer) -> None:
        if address not in self._words or address not in STACK:
            self._require_writable(address, 4)
            for at in range(address, address + 4):
                self._bytes.pop(at, None)
        self._words[address] = word

    def load(self, address: int, size: int) -> Integer:
        """The little-endian number in `size` bytes, at any alignment."""
        if size == 1:
            return self._byte(address)
        if (address | size) & 3:
            return join(self.load_bytes(address, size), 8)
        return join([self[at] for at in range(address, address + size, 4)], 32)

    def load_bytes(self, address: int, size: int) -> list[Integer]:
        return [self._byte(at) for at in range(address, address + size)]

    def store(self, address: int, size: int, value: Integer) -> None:
        if (address | size) & 3:
            self.store_bytes(address, [value & 0xFF] if size == 1 else split(value, 8, size))
        else:
            for index, word in enumerate(split(value, 32, size // 4)):
                self[address + 4 * index] = word

    def store_bytes(self, address: int, values: Iterable[Integer]) -> None:
        for at, value in enumerate(values, address):
            self._require_writable(at, 1)
            if at & ~3 in self._words:
                self._split_word(at & ~3)
            self._bytes[at] = value

    def forget_stack_below(self, sp: int) -> None:
        """A function that was not followed may have left anything there."""
        for cells in (self._words, self._bytes):
            for address in [address for address in cells if STACK.start <= address < sp]:
                del cells[address]

    def _byte(self, address: int) -> Integer:
        value = self._bytes.get(address)
        if value is None:
            if address & ~3 in self._words:
                self._split_word(address & ~3)
            else:
                self._bytes[address] = self._initial_byte(address)
            return self._bytes[address]
        return value

    def _split_word(self, address: int) -> None:
        self._bytes.update(enumerate(split(self._words.pop(address), 8, 4), address))

    def _initial_byte(self, address: int) -> Integer:
        buffer = self._buffers.get(address >> _SLOT_BITS)
        if buffer and address in buffer.addresses:
            offset = address - buffer.addresses.start
            return unset(8) if buffer.content is None else buffer.content[offset]
        if address in STACK:
            return unset(8)
        if constant := read_only(self._image, address, 1):
            self.constants_read.add(address)
            return constant[0]
        raise Unproved(f"it reads {address:#x}, outside its arguments, its stack and the constants")

    def _require_writable(self, address: int, size: int) -> None:
        buffer = self._buffers.get(address >> _SLOT_BITS)
        allowed = buffer.addresses if buffer and buffer.writable else STACK
        if not allowed.start <= address <= allowed.stop - size:
            raise Unproved(f"it writes to {address:#x}, outside its outputs and its stack")


def read_only(image: Image, address: int, size: int) -> bytes:
    """Up to `size` bytes. None of writable memory, which may have changed since it was loaded."""
    for segment in image.segments:
        if not segment.writable and 0 <= (offset := address - segment.address) < len(segment.data):
            return segment.data[offset : offset + size]
    return b""
