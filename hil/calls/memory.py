"""What a parameter needs in order to pass its argument straight to 32-bit machine code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Callback:
    """A function that the application supplies and the library calls."""

    name: str
    writes: int | None
    """Bytes that it writes at its second argument. None if its third argument gives the count."""
    can_fail: bool = True
    stand_in: str | None = None
    """The C function that benchmarks pass for it. Without one they pass a null pointer."""


class ArgumentMemory(Protocol):
    """Gives addresses to the arguments of a call.

    `bench` stores the real bytes. The secret checker stores only the fact that they are secret.
    Unless it is `aligned`, a buffer may get any address.
    """

    def input(self, data: bytes, aligned: bool = False, public: int = 0) -> int:
        """The first `public` bytes may affect timing. The rest are secret."""
        ...

    def output(self, name: str, size: int, aligned: bool = False) -> int: ...

    def state(self, name: str, value: object, size: int) -> int:
        """`value` stands for what an earlier call left, or is one byte to fill a new state with."""
        ...

    def structure(self, words: Sequence[int]) -> int: ...

    def inline(self, data: bytes) -> list[int]:
        """Not an address, but the words of an array that lies inside a structure."""
        ...

    def callback(self, callback: Callback) -> int: ...

    def work_area(self, size: int) -> int: ...
