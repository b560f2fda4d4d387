"""The STM32F4's GPIO ports, USART and device ID, as far as the firmware uses them."""

from opaquegen.hil.chip.bus import Bus
from opaquegen.hil.families.family import Board
from opaquegen.hil.families.stm32 import (
    PERIPHERAL_SIZE,
    Gpio,
    Stm32Usart,
    UsartWiring,
)
from opaquegen.hil.families.stm32f4.clocks import FlashInterface, Power, Rcc

_GPIO_PORTS, _GPIO_BASE = "ABCDEFGHI", 0x4002_0000
_STM32F407 = 0x413

_USARTS = {
    1: UsartWiring(0x4001_1000, Rcc.APB2ENR, 4, lambda _pin: 7),
    2: UsartWiring(0x4000_4400, Rcc.APB1ENR, 17, lambda _pin: 7),
    6: UsartWiring(0x4001_1400, Rcc.APB2ENR, 5, lambda _pin: 8),
}


class Usart(Stm32Usart):
    SR, DR, BRR, CR1 = 0x00, 0x04, 0x08, 0x0C
    PCE, M, UE = 1 << 10, 1 << 12, 1 << 13
    FRAME_FORMAT = PCE | M

    _overrun_was_seen = False  # reading SR and then DR clears an overrun

    def read(self, offset: int) -> int:
        if offset == self.SR and self.is_clocked():
            status = self.read_status()
            self._overrun_was_seen = self.overrun
            return status
        if offset == self.DR:
            if self._overrun_was_seen:
                self.overrun = self._overrun_was_seen = False
            return self.take_received()
        return super().read(offset)

    def write(self, offset: int, value: int) -> None:
        if offset == self.DR:
            self.transmit(value & 0xFF)
        else:
            super().write(offset, value)


class Identity:
    """The read-only register DBGMCU_IDCODE, of which only the field DEV_ID is emulated."""

    BASE, SIZE = 0xE004_2000, 4

    def __init__(self, device_id: int) -> None:
        self.device_id = device_id

    def reset(self) -> None:
        pass

    def read(self, offset: int) -> int:
        return self.device_id

    def write(self, offset: int, value: int) -> None:
        pass


class Stm32f4Peripherals:
    """Creates the peripherals of one board's chip, and attaches them to `bus`."""

    def __init__(self, board: Board, bus: Bus) -> None:
        self.rcc = Rcc(board.family.clock_hz, board.device_id)
        self.ports = {
            name: Gpio(self.rcc.clock(Rcc.AHB1ENR, number), _GPIO_BASE + PERIPHERAL_SIZE * number)
            for number, name in enumerate(_GPIO_PORTS)
        }
        self.usart = Usart(board, _USARTS[board.usart], self.rcc, self.ports, bus)
        self.identity = Identity(board.device_id or _STM32F407)
        bus.attach(Identity.BASE, Identity.SIZE, self.identity)
        bus.attach(Rcc.BASE, PERIPHERAL_SIZE, self.rcc)
        bus.attach(Power.BASE, PERIPHERAL_SIZE, self.rcc.power)
        bus.attach(FlashInterface.BASE, FlashInterface.SIZE, self.rcc.flash)
        for port in self.ports.values():
            bus.attach(port.base, PERIPHERAL_SIZE, port)
        bus.attach(self.usart.wiring.base, PERIPHERAL_SIZE, self.usart)
