"""The STM32L4's clock controller, GPIO ports and USART, as far as the firmware uses them."""

from typing import ClassVar

from opaquegen.hil.chip.bus import Bus
from opaquegen.hil.families.family import Board, Pin
from opaquegen.hil.families.stm32 import (
    PERIPHERAL_SIZE,
    AnalogGpio,
    ClockControl,
    NewerUsart,
    ReadyFlag,
    UsartWiring,
    require_of_clock,
)

_GPIO_PORTS, _GPIO_BASE = "ABCD", 0x4800_0000


class Rcc(ClockControl):
    """The chip starts on the oscillator MSI, at 4 MHz. The only other clock here is HSI16."""

    BASE = 0x4002_1000
    CR, CFGR, AHB2ENR, APB1ENR1, APB2ENR = 0x00, 0x08, 0x4C, 0x58, 0x60
    HSION, HSIRDY = 1 << 8, 1 << 10
    MSI, HSI16 = 0, 1  # values of SW, which is CFGR's lowest two bits. SWS follows it.
    MSI_HZ = 4_000_000
    AFTER_RESET: ClassVar = {CR: 0x63, CFGR: MSI}

    def __init__(self, oscillator_hz: int) -> None:
        super().__init__(oscillator_hz)
        self.hsi_ready = ReadyFlag()

    @property
    def core_hz(self) -> int:
        return self.oscillator_hz if self.values[self.CFGR] == self.HSI16 else self.MSI_HZ

    def reset(self) -> None:
        super().reset()
        self.hsi_ready.reset()

    def read(self, offset: int) -> int:
        value = super().read(offset)
        if offset == self.CR:
            return value & ~self.HSIRDY | self.HSIRDY * self.hsi_ready.poll(value & self.HSION)
        return value | value << 2 if offset == self.CFGR else value

    def write(self, offset: int, value: int) -> None:
        if offset == self.CFGR:
            value &= ~0b1100
            require_of_clock(value in (self.MSI, self.HSI16), "only MSI and HSI16 are emulated")
            require_of_clock(value == self.MSI or bool(self.hsi_ready), "HSI16 is not ready")
        super().write(offset, value)


def _alternate_function(pin: Pin) -> int:
    return 3 if pin == Pin("A", 15) else 7


_USARTS = {
    1: UsartWiring(0x4001_3800, Rcc.APB2ENR, 14, _alternate_function),
    2: UsartWiring(0x4000_4400, Rcc.APB1ENR1, 17, _alternate_function),
}


class Stm32l4Peripherals:
    """Creates the peripherals of one board's chip, and attaches them to `bus`."""

    def __init__(self, board: Board, bus: Bus) -> None:
        self.rcc = rcc = Rcc(board.family.clock_hz)
        ports = {
            name: AnalogGpio(rcc.clock(Rcc.AHB2ENR, number), _GPIO_BASE + PERIPHERAL_SIZE * number)
            for number, name in enumerate(_GPIO_PORTS)
        }
        self.usart = NewerUsart(board, _USARTS[board.usart], rcc, ports, bus)
        bus.attach(Rcc.BASE, PERIPHERAL_SIZE, rcc)
        for port in ports.values():
            bus.attach(port.base, PERIPHERAL_SIZE, port)
        bus.attach(self.usart.wiring.base, PERIPHERAL_SIZE, self.usart)
