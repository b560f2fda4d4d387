"""The STM32F4's clock controller, GPIO ports and USART, as far as a serial line depends on them."""

from typing import ClassVar

from opaquegen.hil.chip.bus import Bus
from opaquegen.hil.families.family import Board
from opaquegen.hil.families.stm32 import (
    PERIPHERAL_SIZE,
    ClockControl,
    Gpio,
    Stm32Usart,
    UsartWiring,
)

_GPIO_PORTS, _GPIO_BASE = "ABCDEFGHI", 0x4002_0000


class Rcc(ClockControl):
    BASE = 0x4002_3800
    CR, AHB1ENR, AHB2ENR, APB1ENR, APB2ENR = 0x00, 0x30, 0x34, 0x40, 0x44
    AFTER_RESET: ClassVar = {CR: 0x83, AHB1ENR: 0x0010_0000}


_USARTS = {
    1: UsartWiring(0x4001_1000, Rcc.APB2ENR, 4, dict.fromkeys(_GPIO_PORTS, 7)),
    2: UsartWiring(0x4000_4400, Rcc.APB1ENR, 17, dict.fromkeys(_GPIO_PORTS, 7)),
    6: UsartWiring(0x4001_1400, Rcc.APB2ENR, 5, dict.fromkeys(_GPIO_PORTS, 8)),
}


class Usart(Stm32Usart):
    SR, DR, BRR, CR1 = 0x00, 0x04, 0x08, 0x0C
    PCE, M, UE = 1 << 10, 1 << 12, 1 << 13
    FRAME_FORMAT = PCE | M

    def read(self, offset: int) -> int:
        if offset == self.SR and self.is_clocked():
            return self.status
        if offset == self.DR and self.unread:
            return self.unread.popleft()
        return super().read(offset)

    def write(self, offset: int, value: int) -> None:
        if offset == self.DR:
            self.transmit(value & 0xFF)
        else:
            super().write(offset, value)


class Stm32f4Peripherals:
    """Creates the peripherals of one board's chip, and attaches them to `bus`."""

    def __init__(self, board: Board, bus: Bus) -> None:
        self.rcc = Rcc()
        self.ports = {
            name: Gpio(self.rcc.clock(Rcc.AHB1ENR, number), _GPIO_BASE + PERIPHERAL_SIZE * number)
            for number, name in enumerate(_GPIO_PORTS)
        }
        self.usart = Usart(board, _USARTS[board.usart], self.rcc, self.ports)
        bus.attach(Rcc.BASE, PERIPHERAL_SIZE, self.rcc)
        for port in self.ports.values():
            bus.attach(port.base, PERIPHERAL_SIZE, port)
        bus.attach(self.usart.wiring.base, PERIPHERAL_SIZE, self.usart)
