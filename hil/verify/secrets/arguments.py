"""The shapes of arguments. Pointers and lengths are public, and all content is secret."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from opaquegen.hil.verify.secrets.memory import ARGUMENTS, Memory
from opaquegen.hil.verify.secrets.processor import RETURN


@dataclass(frozen=True)
class Buffer:
    """A pointer to secret bytes. Outputs are passed so too, since they may start with anything."""

    size: int
    aligned: bool = False


@dataclass(frozen=True)
class String:
    """An `og_bytes`."""

    size: int


@dataclass(frozen=True)
class Message(String):
    """An `og_bytes` that is refused if it has another size."""

    header: bytes = b""  # leading bytes that say what kind it is, and are public


@dataclass(frozen=True)
class State:
    """A pointer to memory that starts as zeros and is kept from one call to the next."""

    name: str
    size: int = 256


@dataclass(frozen=True)
class Struct:
    """A pointer to these fields, each taking as many words as it would as an argument."""

    fields: "tuple[Argument, ...]"


class Callback(IntEnum):
    """A pointer to a function of the user's, which is played by `paths`."""

    RANDOM = RETURN + 0x11
    STRETCH = RETURN + 0x21
    PASSWORD_HASH = RETURN + 0x31
    PROGRESS = RETURN + 0x41


Argument = int | Buffer | String | State | Struct


class Arena:
    """Lays arguments out in memory."""

    def __init__(self, memory: Memory, misalignment: int) -> None:
        self._memory, self._misalignment = memory, misalignment
        self._free = ARGUMENTS.start
        self._states: dict[State, int] = {}

    def words(self, arguments: Iterable[Argument]) -> list[int]:
        return [word for argument in arguments for word in self._place(argument)]

    def _place(self, argument: Argument) -> list[int]:
        match argument:
            case Buffer(size, aligned):
                address = self._allocate(size) + (0 if aligned else self._misalignment)
                self._memory.fill_with_secrets(address, size)
                return [address]
            case Message(size, header):
                [address] = self._place(Buffer(size))
                for at, byte in enumerate(header, address):
                    self._memory.store(at, 1, byte)
                return [address, size]
            case String(size):
                return [*self._place(Buffer(size)), size] if size else [0, 0]
            case State(size=size):
                if argument not in self._states:
                    self._states[argument] = self._place_words([0] * (size // 4))
                return [self._states[argument]]
            case Struct(fields):
                return [self._place_words(self.words(fields))]
        return [int(argument)]

    def _place_words(self, words: list[int]) -> int:
        address = self._allocate(4 * len(words))
        self._memory.update({address + 4 * i: word for i, word in enumerate(words)})
        return address

    def _allocate(self, size: int) -> int:
        address = self._free
        self._free += size + 16 & ~7
        return address
