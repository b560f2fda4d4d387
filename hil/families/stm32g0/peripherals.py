"""The STM32G0's clock controller, GPIO ports, USART and TIM2, as far as the firmware uses them."""

from collections.abc import Callable
from typing import ClassVar

from opaquegen.hil.chip.bus import Bus, ClockedRegisters
from opaquegen.hil.families.family import Board
from opaquegen.hil.families.stm32 import (
    PERIPHERAL_SIZE,
    AnalogGpio,
    ClockControl,
    NewerUsart,
    UsartWiring,
)

_GPIO_PORTS, _GPIO_BASE = "ABCD", 0x5000_0000


class Rcc(ClockControl):
    BASE = 0x4002_1000
    IOPENR, APBENR1, APBENR2 = 0x34, 0x3C, 0x40


_USARTS = {
    1: UsartWiring(0x4001_3800, Rcc.APBENR2, 14, lambda pin: 1 if pin.port == "A" else 0),
    2: UsartWiring(0x4000_4400, Rcc.APBENR1, 17, lambda _pin: 1),
}


class Timer(ClockedRegisters):
    """TIM2, counting the core's cycles up to ARR. Its prescaler and other modes are left out."""

    BASE, ENABLE_BIT = 0x4000_0000, 0
    CR1, CNT, ARR = 0x00, 0x24, 0x2C
    CEN = 1 << 0
    AFTER_RESET: ClassVar = {CR1: 0, CNT: 0, ARR: 0xFFFF_FFFF}

    def __init__(self, is_clocked: Callable[[], bool], cycles: Callable[[], int]) -> None:
        super().__init__(is_clocked)
        self._cycles, self._last_seen = cycles, 0

    def read(self, offset: int) -> int:
        self._catch_up()
        return super().read(offset)

    def write(self, offset: int, value: int) -> None:
        self._catch_up()
        super().write(offset, value)

    def _catch_up(self) -> None:
        now = self._cycles()
        if self.is_clocked() and self.values[self.CR1] & self.CEN:
            count = self.values[self.CNT] + now - self._last_seen
            self.values[self.CNT] = count % (self.values[self.ARR] + 1)
        self._last_seen = now


class Stm32g0Peripherals:
    """Creates the peripherals of one board's chip, and attaches them to `bus`."""

    def __init__(self, board: Board, bus: Bus) -> None:
        rcc = Rcc(board.family.clock_hz)
        ports = {
            name: AnalogGpio(rcc.clock(Rcc.IOPENR, number), _GPIO_BASE + PERIPHERAL_SIZE * number)
            for number, name in enumerate(_GPIO_PORTS)
        }
        self.usart = NewerUsart(board, _USARTS[board.usart], rcc, ports, bus)
        timer = Timer(rcc.clock(Rcc.APBENR1, Timer.ENABLE_BIT), bus.cycles)
        bus.attach(Rcc.BASE, PERIPHERAL_SIZE, rcc)
        bus.attach(Timer.BASE, PERIPHERAL_SIZE, timer)
        for port in ports.values():
            bus.attach(port.base, PERIPHERAL_SIZE, port)
        bus.attach(self.usart.wiring.base, PERIPHERAL_SIZE, self.usart)
