"""The payload of a call and of its result: little-endian words and padded byte fields."""

FILL = 0xA5
"""What a device puts in and around an output before the call."""

_FILLER = b"\x5a"  # around an input; zeros could hide a read past its end


def _padding(shift: int, size: int) -> int:
    """One to four bytes follow a field's data, so that a write past any output shows."""
    return 4 - (shift + size) % 4


class FieldWriter:
    """Lays out arguments so that each lands `shift` bytes past a word boundary."""

    def __init__(self, shift: int) -> None:
        self._shift = shift
        self.payload = bytearray()

    def number(self, value: int) -> None:
        self.payload += value.to_bytes(4, "little")

    def field(self, data: bytes) -> None:
        self.number(len(data))
        self.payload += _FILLER * self._shift + data + _FILLER * _padding(self._shift, len(data))


class FenceBroken(Exception):
    """The bytes around an output were overwritten."""


class FieldReader:
    def __init__(self, payload: bytes, shift: int) -> None:
        self._rest, self._shift = payload, shift

    def number(self, signed: bool = False) -> int:
        return int.from_bytes(self._take(4), "little", signed=signed)

    def field(self) -> bytes:
        size = self.number()
        before, data = self._take(self._shift), self._take(size)
        if set(before + self._take(_padding(self._shift, size))) != {FILL}:
            raise FenceBroken
        return data

    def _take(self, size: int) -> bytes:
        if size > len(self._rest):
            raise FenceBroken
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken
