"""What a chip family provides, and the description of a board with a chip of that family."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from opaquegen.codegen.options import Options
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.chip.bus import Bus
from opaquegen.hil.chip.serial_port import Peripherals
from opaquegen.hil.cores import Core, core_of
from opaquegen.hil.cores.thumb.architectures import ARMV6M

Loader = Literal["emulator", "qemu", "pyocd"]
"""What runs the firmware: our emulator, QEMU, or a physical chip that pyOCD flashes."""

LinkKind = Literal["uart", "rtt"]
"""How the host talks to the firmware: over a serial line, or through the debug probe."""

DEFAULT_BAUD = 115_200

SHARED_FIRMWARE = Path(__file__).with_name("shared")
"""The start-up code and linker sections of every family, and the headers that drivers share."""


@dataclass(frozen=True)
class Pin:
    """A GPIO pin: PA2 is `Pin("A", 2)`."""

    port: str
    number: int

    @classmethod
    def named(cls, name: str) -> "Pin":
        return cls(name[1], int(name[2:]))

    @property
    def port_number(self) -> int:
        """0 for port A, 1 for port B, and so on."""
        return ord(self.port) - ord("A")

    def __str__(self) -> str:
        return f"P{self.port}{self.number}"


@dataclass(frozen=True)
class UsartPins:
    """The names of the pins that can carry a USART's signals. The first of each is the default."""

    tx: tuple[str, ...]
    rx: tuple[str, ...]


@dataclass(frozen=True)
class Memory:
    """Where a family's flash or RAM starts, and the sizes that a board file may give for it."""

    start: int
    least_kib: int
    most_kib: int


@dataclass(frozen=True)
class VirtualBoard:
    """A built-in board that needs no hardware. It uses the family's default USART and pins."""

    name: str
    loader: Literal["emulator", "qemu"]
    flash_kib: int
    ram_kib: int


@dataclass(frozen=True)
class QemuMachine:
    name: str
    """What follows QEMU's `-M`."""
    uart_index: int
    """Which of the machine's serial ports, counted from 0, is the family's default USART."""


@dataclass(frozen=True)
class FullClock:
    """The fastest that a chip can run, with its flash's caches and prefetch on."""

    hz: int
    wait_states: int
    bus_hz: int
    """The clock of the USARTs."""
    settings: Mapping[str, int] = field(hash=False)
    """The other macros that the family's `clock.c` reads from `board.h`, without `BOARD_`."""


@dataclass(frozen=True, eq=False, repr=False)
class Family:
    """Chips that share a core, a memory map and the registers of their clocks, pins and USARTs."""

    name: str
    core: Core
    folder: Path
    """The family's own folder, which holds `firmware/` and `boards/`."""
    flash: Memory
    ram: Memory
    clock_hz: int
    """The clock of the core and the USARTs while the firmware runs, unless at full clock."""
    usart_pins: Mapping[int, UsartPins]
    """The USARTs that the firmware can drive, by number."""
    default_usart: int
    virtual_boards: tuple[VirtualBoard, ...]
    qemu: QemuMachine | None = None

    attach_peripherals: Callable[["Board", Bus], Peripherals] | None = None
    """Puts a board's emulated clocks, pins and USART on the bus of an emulated chip."""
    default_pyocd_target: str = ""
    pyocd_target_prefix: str = ""
    """How pyOCD's name for every chip of the family starts, in lower case."""
    device_ids: Collection[int] = ()
    """What `read_device_id` gives for the family's chips. No other chip is flashed."""
    read_device_id: Callable[[Callable[[int], int]], int] = lambda _read_word: 0
    """Identifies an attached chip, given a function that reads the word at an address."""
    full_clocks: Mapping[int, FullClock] = field(default_factory=dict)
    """By device ID. Empty if the family's `clock.c` cannot set one up."""

    @property
    def firmware(self) -> Path:
        """The folder with the family's part of the firmware.

        `usart.c` and `clock.c` implement the shared `usart.h` and `clock.h`. `counter.h` gives the
        address of a 32-bit count of cycles, and `counter.c` starts it.
        """
        return self.folder / "firmware"

    def driver(self, name: str) -> Path:
        """One of those three C files: the family's own if it has one, or else the shared one."""
        own = self.firmware / name
        return own if own.exists() else SHARED_FIRMWARE / "drivers" / name

    @property
    def board_files(self) -> list[Path]:
        """The descriptions of the built-in physical boards."""
        return sorted((self.folder / "boards").glob("*.toml"))

    def board(self, name: str, loader: Loader, flash_kib: int, ram_kib: int) -> "Board":
        """A board with this family's defaults for everything else."""
        pins = self.usart_pins[self.default_usart]
        return Board(
            name=name,
            family=self,
            loader=loader,
            flash_kib=flash_kib,
            ram_kib=ram_kib,
            usart=self.default_usart,
            tx=Pin.named(pins.tx[0]),
            rx=Pin.named(pins.rx[0]),
            baud=DEFAULT_BAUD,
            pyocd_target=self.default_pyocd_target,
            device_id=None,
        )

    def __repr__(self) -> str:
        return f"<Family {self.name}>"


@dataclass(frozen=True)
class Board:
    """One chip of a family: its memory sizes, its serial line, and how firmware gets onto it."""

    name: str
    family: Family
    loader: Loader
    flash_kib: int
    ram_kib: int
    usart: int
    tx: Pin
    rx: Pin
    baud: int
    pyocd_target: str
    device_id: int | None
    """If this is given, a chip that reports another ID is not flashed."""
    dtr: bool = True
    rts: bool = True
    """Whether the host asserts these two lines of its serial port. Some boards reset on them."""
    full_clock: FullClock | None = None
    """If this is given, the firmware runs at it."""

    @property
    def core(self) -> Core:
        return self.family.core

    def at_full_clock(self) -> "Board":
        if not self.family.full_clocks:
            raise UsageError(f"opaquegen cannot run an {self.family.name} at its full clock.")
        if self.device_id is None:
            raise UsageError(
                f"the full clock depends on the chip, which {self.name} does not name.\n"
                "  Add device_id to its description."
            )
        return replace(self, full_clock=self.family.full_clocks[self.device_id])

    def core_for(self, options: Options) -> Core | None:
        """What a tree is compiled for on this board. None if the board's core cannot run it."""
        if TARGETS[options.target].runs_on_host:
            return self.core
        needed = core_of(options)
        # Every Cortex-M runs ARMv6-M code.
        has_instructions = needed.architecture in (self.core.architecture, ARMV6M)
        return needed if has_instructions and (self.core.fpu or not needed.hard_float) else None

    @property
    def flash(self) -> range:
        """The addresses of its flash."""
        return range(self.family.flash.start, self.family.flash.start + self.flash_kib * 1024)

    @property
    def ram(self) -> range:
        """The addresses of its RAM."""
        return range(self.family.ram.start, self.family.ram.start + self.ram_kib * 1024)

    def attach_peripherals(self, bus: Bus) -> Peripherals:
        assert self.family.attach_peripherals, f"{self.family.name} has no emulated chip"
        return self.family.attach_peripherals(self, bus)
