"""The STM32F4's clock controller, GPIO ports and USART, as far as a serial line depends on them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from opaquegen.hil.chip.bus import Bus, ClockedRegisters, RegisterBlock
from opaquegen.hil.chip.serial_port import Direction, SerialPort
from opaquegen.hil.families.family import Board

_GPIO_PORTS = "ABCDEFGHI"
_PERIPHERAL_SIZE = 0x400


class Rcc(RegisterBlock):
    """Reset and clock control. Its ENR registers have a bit for each peripheral's clock."""

    BASE = 0x4002_3800
    CR, AHB1ENR, AHB2ENR, APB1ENR, APB2ENR = 0x00, 0x30, 0x34, 0x40, 0x44
    AFTER_RESET: ClassVar = {CR: 0x83, AHB1ENR: 0x0010_0000}

    def clock(self, register: int, bit: int) -> Callable[[], bool]:
        """A function that says whether the clock with this enable bit is running."""
        return lambda: bool(self.read(register) >> bit & 1)


class Gpio(ClockedRegisters):
    MODER, AFRL, AFRH = 0x00, 0x20, 0x24
    _ALTERNATE_MODE = 2

    def __init__(self, rcc: Rcc, port_number: int) -> None:
        super().__init__(rcc.clock(Rcc.AHB1ENR, port_number))
        self.base = 0x4002_0000 + _PERIPHERAL_SIZE * port_number

    def alternate_function(self, pin: int) -> int | None:
        """The number that selects which peripheral has the pin, or None if none has it."""
        if self.values.get(self.MODER, 0) >> 2 * pin & 3 != self._ALTERNATE_MODE:
            return None
        return self.values.get(self.AFRL if pin < 8 else self.AFRH, 0) >> 4 * (pin % 8) & 15


@dataclass(frozen=True)
class _UsartWiring:
    """Where a USART's registers are, what enables its clock, and how a pin selects it."""

    base: int
    enable_register: int
    enable_bit: int
    alternate_function: int


_USARTS = {
    1: _UsartWiring(0x4001_1000, Rcc.APB2ENR, 4, alternate_function=7),
    2: _UsartWiring(0x4000_4400, Rcc.APB1ENR, 17, alternate_function=7),
    6: _UsartWiring(0x4001_1400, Rcc.APB2ENR, 5, alternate_function=8),
}


class Usart(SerialPort):
    """The USART that the board's description names."""

    SR, DR, BRR, CR1 = 0x00, 0x04, 0x08, 0x0C
    RXNE, TC, TXE = 1 << 5, 1 << 6, 1 << 7
    RE, TE, PCE, M, UE, OVER8 = 1 << 2, 1 << 3, 1 << 10, 1 << 12, 1 << 13, 1 << 15

    def __init__(self, board: Board, rcc: Rcc, ports: dict[str, Gpio]) -> None:
        self.wiring = _USARTS[board.usart]
        clock = rcc.clock(self.wiring.enable_register, self.wiring.enable_bit)
        super().__init__(clock, board.family.clock_hz, board.baud)
        self._board, self._ports = board, ports

    def read(self, offset: int) -> int:
        if offset == self.SR and self.is_clocked():
            return self.TXE | self.TC | (self.RXNE if self.unread else 0)
        if offset == self.DR and self.unread:
            return self.unread.popleft()
        return super().read(offset)

    def write(self, offset: int, value: int) -> None:
        if offset == self.DR:
            self.transmit(value & 0xFF)
        else:
            super().write(offset, value)

    def setup_mistake(self, direction: Direction) -> str | None:
        sending = direction == "transmitter"
        pin, enable = (self._board.tx, self.TE) if sending else (self._board.rx, self.RE)
        port, control = self._ports[pin.port], self.values.get(self.CR1, 0)
        if not self.is_clocked():
            return f"the clock of USART{self._board.usart} is off"
        if not port.is_clocked():
            return f"the clock of GPIO{pin.port} is off"
        if port.alternate_function(pin.number) != self.wiring.alternate_function:
            return f"{pin} is not set to alternate function {self.wiring.alternate_function}"
        if not (control & self.UE and control & enable):
            return f"its {direction} is not enabled"
        if control & (self.M | self.PCE):
            return "it is not set to 8 data bits without parity"
        return self.baud_mistake(self._clocks_per_bit())

    def _clocks_per_bit(self) -> int:
        divisor = self.values.get(self.BRR, 0) & 0xFFFF
        if self.values.get(self.CR1, 0) & self.OVER8:
            return (divisor >> 4) * 8 + (divisor & 7)
        return divisor


class Stm32f4Peripherals:
    """Creates the peripherals of one board's chip, and attaches them to `bus`."""

    def __init__(self, board: Board, bus: Bus) -> None:
        self.rcc = Rcc()
        self.ports = {name: Gpio(self.rcc, number) for number, name in enumerate(_GPIO_PORTS)}
        self.usart = Usart(board, self.rcc, self.ports)
        bus.attach(Rcc.BASE, _PERIPHERAL_SIZE, self.rcc)
        for port in self.ports.values():
            bus.attach(port.base, _PERIPHERAL_SIZE, port)
        bus.attach(self.usart.wiring.base, _PERIPHERAL_SIZE, self.usart)
