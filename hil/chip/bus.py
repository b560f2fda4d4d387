"""Routes accesses to memory-mapped registers."""

from collections.abc import Callable
from typing import ClassVar, Protocol


class BusError(Exception):
    """No peripheral has a register at `address`."""

    def __init__(self, address: int) -> None:
        super().__init__(f"nothing is mapped at {address:#010x}")
        self.address = address


class Peripheral(Protocol):
    """A block of 32-bit registers. Offsets are multiples of four."""

    def reset(self) -> None: ...

    def read(self, offset: int) -> int: ...

    def write(self, offset: int, value: int) -> None: ...


class RegisterBlock:
    """A peripheral whose registers read back what was written to them."""

    AFTER_RESET: ClassVar[dict[int, int]] = {}

    def __init__(self) -> None:
        self.values = dict(self.AFTER_RESET)

    def reset(self) -> None:
        self.values = dict(self.AFTER_RESET)

    def read(self, offset: int) -> int:
        return self.values.get(offset, 0)

    def write(self, offset: int, value: int) -> None:
        self.values[offset] = value


class ClockedRegisters(RegisterBlock):
    """A peripheral that reads as zero and ignores writes until its clock is enabled."""

    def __init__(self, is_clocked: Callable[[], bool]) -> None:
        super().__init__()
        self.is_clocked = is_clocked

    def read(self, offset: int) -> int:
        return super().read(offset) if self.is_clocked() else 0

    def write(self, offset: int, value: int) -> None:
        if self.is_clocked():
            super().write(offset, value)


class Bus:
    """The peripherals of a chip, by address. Timers read the elapsed time from `cycles`."""

    def __init__(self, cycles: Callable[[], int]) -> None:
        self.cycles = cycles
        self._peripherals: list[Peripheral] = []
        self._words: dict[int, tuple[Peripheral, int]] = {}

    def attach(self, base: int, size: int, peripheral: Peripheral) -> None:
        """Map a peripheral at `base`. Where two overlap, the later one gets the accesses."""
        self._peripherals.append(peripheral)
        self._words.update((base + offset, (peripheral, offset)) for offset in range(0, size, 4))

    def reset(self) -> None:
        for peripheral in self._peripherals:
            peripheral.reset()

    def read(self, address: int, size: int) -> int:
        peripheral, offset = self._find(address)
        return peripheral.read(offset) >> 8 * (address & 3) & ((1 << 8 * size) - 1)

    def write(self, address: int, value: int) -> None:
        peripheral, offset = self._find(address)
        peripheral.write(offset, value << 8 * (address & 3) & 0xFFFF_FFFF)

    def _find(self, address: int) -> tuple[Peripheral, int]:
        try:
            return self._words[address & ~3]
        except KeyError:
            raise BusError(address) from None
