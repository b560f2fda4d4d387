"""Lays a C call's arguments out as words and one block of memory, which any meter can load."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias


class Buffer:
    """Memory that a call may change. `data` holds the result afterwards."""

    def __init__(self, content: bytes | int, aligned: bool = False) -> None:
        self.data, self.aligned = bytes(content), aligned


@dataclass(frozen=True)
class Span:
    """An `og_bytes`, by value."""

    data: bytes = b""


@dataclass(frozen=True)
class Callback:
    symbol: str


@dataclass(frozen=True)
class WorkArea:
    """The address of the free memory behind all other arguments."""


class Struct:
    """The address of a structure whose members are all made of words."""

    def __init__(self, *members: "Argument") -> None:
        self.members = members


Argument: TypeAlias = int | bytes | Buffer | Span | Callback | WorkArea | Struct

MEMORY_LIMIT = 1920
WORK_AREA_SIZE = 8 * 1024


class Layout:
    """Byte strings go to odd addresses, as the fields of a packet might."""

    def __init__(self, base: int, symbols: Mapping[str, int]) -> None:
        self.memory = bytearray()
        self._base, self._symbols = base, symbols
        self._buffers: list[tuple[Buffer, int]] = []

    def words(self, arguments: Iterable[Argument]) -> list[int]:
        return [word for argument in arguments for word in self._words(argument)]

    def read_back(self, memory: bytes) -> None:
        """Update each `Buffer` from the memory as the call left it."""
        for buffer, address in self._buffers:
            buffer.data = memory[address - self._base :][: len(buffer.data)]

    def _words(self, argument: Argument) -> list[int]:
        match argument:
            case int():
                return [argument]
            case bytes():
                return [self._place(argument, aligned=False)]
            case Buffer():
                address = self._place(argument.data, argument.aligned)
                self._buffers.append((argument, address))
                return [address]
            case Span(data):
                return [self._place(data, aligned=False) if data else 0, len(data)]
            case Callback(symbol):
                return [self._symbols[symbol]]
            case WorkArea():
                return [self._base + MEMORY_LIMIT]
            case Struct():
                words = self.words(argument.members)
                return [self._place(struct.pack(f"<{len(words)}I", *words), aligned=True)]

    def _place(self, data: bytes, aligned: bool) -> int:
        padding = -len(self.memory) % 8 + (0 if aligned else 1)
        self.memory += bytes(padding) + data
        if len(self.memory) > MEMORY_LIMIT:
            raise ValueError(f"the arguments of one call must fit in {MEMORY_LIMIT} bytes")
        return self._base + len(self.memory) - len(data)
