"""A meter runs one call of machine code and says what it cost. `CallMemory` holds its arguments."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from opaquegen.hil.calls.memory import Callback

Basis = Literal["modelled", "measured"]

MEMORY_LIMIT = 3712
"""Bytes for the arguments of one call."""
WORK_AREA_SIZE = 8 * 1024
MEMORY_SIZE = WORK_AREA_SIZE + 1024
"""A meter's memory has the arguments at its start, and any work area at its end. No call needs the
most of both, and a chip with 32 KiB of RAM would have no room for that."""


@dataclass(frozen=True)
class Reading:
    """What a call left and what it cost, from its first instruction through its return."""

    r0: int
    memory: bytes
    cycles: int | None
    stack: int
    profile: Mapping[str, int] = field(default_factory=dict)


class Meter(Protocol):
    basis: Basis
    symbols: Mapping[str, int]
    memory_address: int

    def run(
        self, function: str, registers: Sequence[int], stacked: Sequence[int], memory: bytes
    ) -> Reading:
        """Call with `registers` from r0 up, `stacked` above SP and `memory` at `memory_address`."""
        ...


class CallMemory:
    """An `ArgumentMemory` that packs one call's arguments into a block that a meter can load.

    Byte strings go to odd addresses, as the fields of a packet might.
    """

    def __init__(self, meter: Meter) -> None:
        self.block = bytearray()
        self.outputs: dict[str, slice] = {}  # where in the block each parameter's output is
        self._base, self._symbols = meter.memory_address, meter.symbols
        self._work_start = MEMORY_SIZE

    def input(self, data: bytes, aligned: bool = False, public: int = 0) -> int:
        padding = -len(self.block) % 8 + (0 if aligned else 1)
        self.block += bytes(padding) + data
        self._check_room()
        return self._base + len(self.block) - len(data)

    def output(self, name: str, size: int, aligned: bool = False) -> int:
        return self._place_output(name, bytes(size), aligned)

    def state(self, name: str, value: object, size: int) -> int:
        assert isinstance(value, bytes)
        return self._place_output(name, value * size if len(value) == 1 else value, aligned=True)

    def structure(self, words: Sequence[int]) -> int:
        return self.input(struct.pack(f"<{len(words)}I", *words), aligned=True)

    def inline(self, data: bytes) -> list[int]:
        return [word for (word,) in struct.iter_unpack("<I", data)]

    def callback(self, callback: Callback) -> int:
        return self._symbols[callback.stand_in] if callback.stand_in else 0

    def work_area(self, size: int) -> int:
        if size > WORK_AREA_SIZE:
            raise ValueError(f"a work area must fit in {WORK_AREA_SIZE} bytes")
        self._work_start = (MEMORY_SIZE - size) // 8 * 8
        self._check_room()
        return self._base + self._work_start

    def _check_room(self) -> None:
        if len(self.block) > (room := min(MEMORY_LIMIT, self._work_start)):
            raise ValueError(f"the arguments of one call must fit in {room} bytes")

    def _place_output(self, name: str, content: bytes, aligned: bool) -> int:
        address = self.input(content, aligned)
        self.outputs[name] = slice(address - self._base, len(self.block))
        return address
