"""What the firmware and the loaders need to know about a board."""

from dataclasses import dataclass
from typing import Literal

Loader = Literal["emulator", "qemu", "pyocd"]
LinkKind = Literal["uart", "rtt"]


@dataclass(frozen=True)
class Pin:
    """A GPIO pin: PA2 is `Pin("A", 2)`."""

    port: str
    number: int

    def __str__(self) -> str:
        return f"P{self.port}{self.number}"


@dataclass(frozen=True)
class Board:
    """An STM32F4 with flash at 0x08000000 and contiguous RAM at 0x20000000."""

    name: str
    loader: Loader
    flash_kib: int
    ram_kib: int
    usart: int = 2
    tx: Pin = Pin("A", 2)
    rx: Pin = Pin("A", 3)
    baud: int = 115_200
    clock_hz: int = 16_000_000
    """The internal oscillator, on which the part starts. Flash needs no wait state at its speed."""
    pyocd_target: str = "stm32f429xg"
    """Built into pyOCD, and with the sector layout that every STM32F4's first MiB has."""
    device_id: int | None = None
    """DEV_ID in DBGMCU_IDCODE. A chip that reports another is not flashed."""


EMULATOR = Board("emulator", "emulator", flash_kib=1024, ram_kib=128)
QEMU = Board("qemu", "qemu", flash_kib=1024, ram_kib=128)
