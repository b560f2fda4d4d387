"""The clock enables, pins and USART, as far as a serial line depends on them."""

from collections import deque
from dataclasses import dataclass
from typing import ClassVar

from opaquegen.hil.boards.description import Board, Pin
from opaquegen.hil.chip.bus import Registers

GPIO_PORTS = "ABCDEFGHI"


class Rcc(Registers):
    BASE = 0x4002_3800
    CR, AHB1ENR, AHB2ENR, APB1ENR, APB2ENR = 0x00, 0x30, 0x34, 0x40, 0x44
    AFTER_RESET: ClassVar = {CR: 0x83, AHB1ENR: 0x0010_0000}

    def is_on(self, register: int, bit: int) -> bool:
        return bool(self.values.get(register, 0) >> bit & 1)


class Clocked(Registers):
    """A peripheral that reads as zero and ignores writes until its clock is enabled."""

    def __init__(self, rcc: Rcc, enable_register: int, enable_bit: int) -> None:
        super().__init__()
        self._rcc, self._enable = rcc, (enable_register, enable_bit)

    @property
    def clocked(self) -> bool:
        return self._rcc.is_on(*self._enable)

    def read(self, offset: int) -> int:
        return super().read(offset) if self.clocked else 0

    def write(self, offset: int, value: int) -> None:
        if self.clocked:
            super().write(offset, value)


class Gpio(Clocked):
    MODER, AFRL, AFRH = 0x00, 0x20, 0x24
    _ALTERNATE_MODE = 2

    def __init__(self, rcc: Rcc, port: str) -> None:
        index = GPIO_PORTS.index(port)
        super().__init__(rcc, Rcc.AHB1ENR, index)
        self.base = 0x4002_0000 + 0x400 * index

    def function(self, pin: int) -> int | None:
        """The pin's alternate function, or None if it is in another mode."""
        if self.values.get(self.MODER, 0) >> 2 * pin & 3 != self._ALTERNATE_MODE:
            return None
        return self.values.get(self.AFRL if pin < 8 else self.AFRH, 0) >> 4 * (pin % 8) & 15


@dataclass(frozen=True)
class UsartWiring:
    base: int
    enable_register: int
    enable_bit: int
    alternate_function: int


USARTS = {
    1: UsartWiring(0x4001_1000, Rcc.APB2ENR, 4, alternate_function=7),
    2: UsartWiring(0x4000_4400, Rcc.APB1ENR, 17, alternate_function=7),
    6: UsartWiring(0x4001_1400, Rcc.APB2ENR, 5, alternate_function=8),
}


class Usart(Clocked):
    """The board's USART, with a terminal at the board's baud rate and 8N1 on its pins."""

    SR, DR, BRR, CR1 = 0x00, 0x04, 0x08, 0x0C
    RXNE, TC, TXE = 1 << 5, 1 << 6, 1 << 7
    RE, TE, PCE, M, UE, OVER8 = 1 << 2, 1 << 3, 1 << 10, 1 << 12, 1 << 13, 1 << 15
    _BAUD_TOLERANCE = 0.03

    def __init__(self, board: Board, rcc: Rcc, ports: dict[str, Gpio]) -> None:
        self.wiring = USARTS[board.usart]
        super().__init__(rcc, self.wiring.enable_register, self.wiring.enable_bit)
        self._board, self._ports = board, ports
        self._received: deque[int] = deque()
        self._sent = bytearray()

    def receive(self, data: bytes) -> None:
        """Bytes arrive at the RX pin."""
        if not self._obstacle(self._board.rx, self.RE):
            self._received.extend(data)

    def take_sent(self) -> bytes:
        """The bytes that have left the TX pin since the last call."""
        sent, self._sent = self._sent, bytearray()
        return bytes(sent)

    def obstacle(self) -> str | None:
        """Why bytes cannot pass both ways, if they cannot."""
        return self._obstacle(self._board.tx, self.TE) or self._obstacle(self._board.rx, self.RE)

    def reset(self) -> None:
        super().reset()
        self._received.clear()

    def read(self, offset: int) -> int:
        if offset == self.SR and self.clocked:
            return self.TXE | self.TC | (self.RXNE if self._received else 0)
        if offset == self.DR and self._received:
            return self._received.popleft()
        return super().read(offset)

    def write(self, offset: int, value: int) -> None:
        if offset != self.DR:
            super().write(offset, value)
        elif not self._obstacle(self._board.tx, self.TE):
            self._sent.append(value & 0xFF)

    def _obstacle(self, pin: Pin, direction: int) -> str | None:
        port, control = self._ports[pin.port], self.values.get(self.CR1, 0)
        if not self.clocked:
            return f"the clock of USART{self._board.usart} is off"
        if not port.clocked:
            return f"the clock of GPIO{pin.port} is off"
        if port.function(pin.number) != self.wiring.alternate_function:
            return f"{pin} is not set to alternate function {self.wiring.alternate_function}"
        if not (control & self.UE and control & direction):
            return f"its {'transmitter' if direction == self.TE else 'receiver'} is not enabled"
        if control & (self.M | self.PCE):
            return "it is not set to 8 data bits without parity"
        if abs(self._clocks_per_bit() * self._board.baud / self._board.clock_hz - 1) > (
            self._BAUD_TOLERANCE
        ):
            return f"its divisor does not give {self._board.baud} baud"
        return None

    def _clocks_per_bit(self) -> int:
        divisor = self.values.get(self.BRR, 0) & 0xFFFF
        if self.values.get(self.CR1, 0) & self.OVER8:
            return (divisor >> 4) * 8 + (divisor & 7)
        return divisor
