"""The emulated clock enables, GPIO ports and USART wiring, which work alike on every STM32."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opaquegen.hil.chip.bus import ClockedRegisters, RegisterBlock
from opaquegen.hil.chip.serial_port import Direction, SerialPort
from opaquegen.hil.families.family import Board

PERIPHERAL_SIZE = 0x400


class ClockControl(RegisterBlock):
    """Reset and clock control (RCC). Its ENR registers have a bit for each peripheral's clock."""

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


@dataclass(frozen=True)
class UsartWiring:
    """Where a USART's registers are, what enables its clock, and how a pin selects it."""

    base: int
    enable_register: int
    enable_bit: int
    alternate_functions: Mapping[str, int]  # by port


class Stm32Usart(SerialPort):
    """The USART that a board's description names. A family's subclass gives its registers."""

    CR1: int
    BRR: int
    UE: int  # the bit of CR1 that enables the USART
    FRAME_FORMAT: int  # those that choose another word length, or parity
    RE, TE, OVER8 = 1 << 2, 1 << 3, 1 << 15
    RXNE, TC, TXE = 1 << 5, 1 << 6, 1 << 7

    def __init__(
        self, board: Board, wiring: UsartWiring, rcc: ClockControl, ports: Mapping[str, Gpio]
    ) -> None:
        clock = rcc.clock(wiring.enable_register, wiring.enable_bit)
        super().__init__(clock, board.family.clock_hz, board.baud)
        self.wiring, self._board, self._ports = wiring, board, ports

    @property
    def status(self) -> int:
        """The flags of the status register. A byte is sent as soon as it is written."""
        return self.TXE | self.TC | (self.RXNE if self.unread else 0)

    def setup_mistake(self, direction: Direction) -> str | None:
        sending = direction == "transmitter"
        pin, enable = (self._board.tx, self.TE) if sending else (self._board.rx, self.RE)
        port, control = self._ports[pin.port], self.values.get(self.CR1, 0)
        function = self.wiring.alternate_functions[pin.port]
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
        return self.baud_mistake(self._clocks_per_bit())

    def _clocks_per_bit(self) -> int:
        divisor = self.values.get(self.BRR, 0) & 0xFFFF
        if self.values.get(self.CR1, 0) & self.OVER8:
            return (divisor >> 4) * 8 + (divisor & 7)
        return divisor
