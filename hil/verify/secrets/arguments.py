"""Lays out a call's arguments for the secret checker. Addresses are public, and content secret."""

from collections.abc import Sequence

from opaquegen.hil.calls.memory import Callback
from opaquegen.hil.suites import SUITES
from opaquegen.hil.verify.secrets.memory import SECRET, TrackedMemory
from opaquegen.hil.verify.secrets.processor import RETURN

_ALL_CALLBACKS = dict.fromkeys(
    member.callback for operation in SUITES.operations.values() for member in operation.callbacks
)
_ADDRESSES = {callback: RETURN + 0x10 * n + 1 for n, callback in enumerate(_ALL_CALLBACKS, 1)}

CALLBACKS = {address: callback for callback, address in _ADDRESSES.items()}
"""The application's callbacks, by their made-up addresses. There is no code at those: `paths`
stops when it reaches one, and acts out what the callback would do."""


class Arena:
    """An `ArgumentMemory` that ignores the arguments' bytes, and marks them all as secret."""

    def __init__(self, memory: TrackedMemory, misalignment: int) -> None:
        self._memory, self._misalignment = memory, misalignment
        self._free = memory.arguments.start
        self._states: dict[object, int] = {}

    def input(self, data: bytes, aligned: bool = False, public: int = 0) -> int:
        address = self._secrets(len(data), aligned)
        for at, byte in enumerate(data[:public], address):
            self._memory.store(at, 1, byte)
        return address

    def output(self, name: str, size: int, aligned: bool = False) -> int:
        return self._secrets(size, aligned)  # a caller's buffer may hold anything before the call

    def state(self, name: str, value: object, size: int) -> int:
        """Calls that give the same `value` share one state, which starts as zeros."""
        if value not in self._states:
            self._states[value] = self.structure([0] * (size // 4))
        return self._states[value]

    def structure(self, words: Sequence[int]) -> int:
        address = self._allocate(4 * len(words))
        self._memory.update({address + 4 * i: word for i, word in enumerate(words)})
        return address

    def inline(self, data: bytes) -> list[int]:
        return [SECRET] * (len(data) // 4)

    def callback(self, callback: Callback) -> int:
        return _ADDRESSES[callback]

    def work_area(self, size: int) -> int:
        return self._secrets(size, aligned=True)

    def _secrets(self, size: int, aligned: bool) -> int:
        address = self._allocate(size) + (0 if aligned else self._misalignment)
        self._memory.fill_with_secrets(address, size)
        return address

    def _allocate(self, size: int) -> int:
        address = self._free
        self._free += size + 16 & ~7
        return address
