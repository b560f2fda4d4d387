"""The emulated clock enables, GPIO ports and USART wiring, which work alike on every STM32."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from opaquegen.hil.chip.bus import Bus, ClockedRegisters, RegisterBlock
from opaquegen.hil.chip.serial_port import Direction, SerialPort
from opaquegen.hil.families.family import Board, Pin
from opaquegen.hil.link import DeviceHung

PERIPHERAL_SIZE = 0x400

_POLLS_UNTIL_READY = 3


def require_of_clock(rule_holds: bool, mistake: str) -> None:
    """A real chip with such a mistake runs unreliably or not at all. The emulated one stops."""
    if not rule_holds:
        raise DeviceHung(f"the emulated chip's clock is set up wrongly: {mistake}")


class ReadyFlag:
    """A flag that comes up only once the firmware has polled it a few times, as hardware is slow.

    A test can set `broken`, and then it never does.
    """

    def __init__(self) -> None:
        self.broken, self._polls = False, 0

    def __bool__(self) -> bool:
        return self._polls >= _POLLS_UNTIL_READY and not self.broken

    def poll(self, is_started: object) -> bool:
        self._polls = self._polls + 1 if is_started else 0
        return bool(self)

    def reset(self) -> None:
        self._polls = 0


class ClockControl(RegisterBlock):
    """Reset and clock control (RCC). Its ENR registers have a bit for each peripheral's clock."""

    def __init__(self, oscillator_hz: int) -> None:
        super().__init__()
        self.oscillator_hz = oscillator_hz

    @property
    def core_hz(self) -> int:
        return self.oscillator_hz

    def bus_hz(self, enable_register: int) -> int:
        """The clock of the peripherals that have their enable bits in this register."""
        return self.core_hz

    def clock(self, register: int, bit: int) -> Callable[[], bool]:
        """A function that says whether the clock with this enable bit is running."""
        return lambda: bool(self.read(register) >> bit & 1)


class Gpio(ClockedRegisters):
    MODER, AFRL, AFRH = 0x00, 0x20, 0x24
    _ALTERNATE_MODE = 2

    def __init__(self, is_clocked: Callable[[], bool], base: int) -> None:
        super().__init__(is_clocked)
        self.base = base

    def alternate_function(self, pin: int) -> int | None:
        """The number that selects which peripheral has the pin, or None if none has it."""
        if self.values.get(self.MODER, 0) >> 2 * pin & 3 != self._ALTERNATE_MODE:
            return None
        return self.values.get(self.AFRL if pin < 8 else self.AFRH, 0) >> 4 * (pin % 8) & 15


class AnalogGpio(Gpio):
    """On newer families the pins start in analog mode, so setting a bit of MODER is not enough."""

    AFTER_RESET: ClassVar = {Gpio.MODER: 0xFFFF_FFFF}


@dataclass(frozen=True)
class UsartWiring:
    """Where a USART's registers are, what enables its clock, and how a pin selects it."""

    base: int
    enable_register: int
    enable_bit: int
    alternate_function: Callable[[Pin], int]


class Stm32Usart(SerialPort):
    """The USART that a board's description names. A family's subclass gives its registers."""

    CR1: int
    BRR: int
    UE: int  # the bit of CR1 that enables the USART
    FRAME_FORMAT: int  # those that choose another word length, or parity
    RE, TE, OVER8 = 1 << 2, 1 << 3, 1 << 15
    ORE, RXNE, TC, TXE = 1 << 3, 1 << 5, 1 << 6, 1 << 7

    def __init__(
        self,
        board: Board,
        wiring: UsartWiring,
        rcc: ClockControl,
        ports: Mapping[str, Gpio],
        bus: Bus,
    ) -> None:
        clock = rcc.clock(wiring.enable_register, wiring.enable_bit)
        super().__init__(clock, board.baud, lambda: bus.cycles() / rcc.core_hz)
        self.wiring, self._board, self._rcc, self._ports = wiring, board, rcc, ports

    def read_status(self) -> int:
        """The flags of the status register. A byte is sent as soon as it is written."""
        self.wait_for_byte()
        return (
            self.TXE | self.TC | self.RXNE * (self.received is not None) | self.ORE * self.overrun
        )

    def setup_mistake(self, direction: Direction) -> str | None:
        sending = direction == "transmitter"
        pin, enable = (self._board.tx, self.TE) if sending else (self._board.rx, self.RE)
        port, control = self._ports[pin.port], self.values.get(self.CR1, 0)
        function = self.wiring.alternate_function(pin)
        if not self.is_clocked():
            return f"the clock of USART{self._board.usart} is off"
        if not port.is_clocked():
            return f"the clock of GPIO{pin.port} is off"
        if port.alternate_function(pin.number) != function:
            return f"{pin} is not set to alternate function {function}"
        if not (control & self.UE and control & enable):
            return f"its {direction} is not enabled"
        if control & self.FRAME_FORMAT:
            return "it is not set to 8 data bits without parity"
        clock_hz = self._rcc.bus_hz(self.wiring.enable_register)
        return self.baud_mistake(self._clocks_per_bit(), clock_hz)

    def _clocks_per_bit(self) -> int:
        divisor = self.values.get(self.BRR, 0) & 0xFFFF
        if self.values.get(self.CR1, 0) & self.OVER8:
            return (divisor >> 4) * 8 + (divisor & 7)
        return divisor


class NewerUsart(Stm32Usart):
    """The USART of the families that came after the STM32F4."""

    CR1, CR3, BRR, ISR, ICR, RDR, TDR = 0x00, 0x08, 0x0C, 0x1C, 0x20, 0x24, 0x28
    UE, PCE, M0, M1 = 1 << 0, 1 << 10, 1 << 12, 1 << 28
    OVRDIS, ORECF = 1 << 12, 1 << 3
    FRAME_FORMAT = PCE | M0 | M1

    def accept(self, byte: int) -> None:
        """After an overrun nothing is received until ICR clears it, unless OVRDIS is set."""
        if self.values.get(self.CR3, 0) & self.OVRDIS:
            self.received = byte
        elif not self.overrun:
            super().accept(byte)

    def read(self, offset: int) -> int:
        if offset == self.ISR and self.is_clocked():
            return self.read_status()
        return self.take_received() if offset == self.RDR else super().read(offset)

    def write(self, offset: int, value: int) -> None:
        is_locked = offset in (self.BRR, self.CR3) and self.values.get(self.CR1, 0) & self.UE
        if offset == self.TDR:
            self.transmit(value & 0xFF)
        elif offset == self.ICR:
            self.overrun = self.overrun and not value & self.ORECF
        elif not is_locked:
            super().write(offset, value)
