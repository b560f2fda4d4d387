"""The emulated STM32F4's PLL, voltage regulator and flash wait states, and their limits.

The limits are those of ST's manuals and data sheets, for a supply of 2.7 to 3.6 V. They are stated
apart from `full_clocks.py`, so that they check it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from opaquegen.hil.chip.bus import ClockedRegisters, RegisterBlock
from opaquegen.hil.families.stm32 import ClockControl, ReadyFlag, require_of_clock

_MHZ = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The highest clocks of one kind of chip, in MHz, and its PLL's lowest multiplier."""

    by_voltage: Mapping[int, int]  # by the value of VOS
    voltage_after_reset: int
    by_wait_states: tuple[int, ...]
    slow_bus: int  # APB1. APB2 may be twice as fast.
    with_overdrive: int = 0
    least_pll_n: int = 50  # RCC_PLLN_MIN_VALUE in ST's headers


_F401 = Limits({1: 60, 2: 84}, 2, (30, 60, 84), slow_bus=42, least_pll_n=192)
_F411 = Limits({1: 64, 2: 84, 3: 100}, 2, (30, 64, 90, 100), slow_bus=50)
_F413 = Limits({1: 64, 2: 84, 3: 100}, 2, (25, 50, 75, 100), slow_bus=50)
_F407 = Limits({0: 144, 1: 168}, 1, (30, 60, 90, 120, 150, 168), slow_bus=42)
_F429 = Limits({1: 120, 2: 144, 3: 168}, 3, (30, 60, 90, 120, 150, 180), 45, with_overdrive=180)

_LIMITS: dict[int | None, Limits] = {
    **dict.fromkeys((0x423, 0x433), _F401),
    **dict.fromkeys((0x431, 0x441, 0x458), _F411),
    0x463: _F413,
    **dict.fromkeys((0x419, 0x421, 0x434), _F429),
}


class FlashInterface(RegisterBlock):
    """Only ACR, which has the wait states and the caches' enable bits. Neither changes timing."""

    BASE, SIZE, ACR = 0x4002_3C00, 4, 0x00

    def __init__(self, check_limits: Callable[[], None]) -> None:
        super().__init__()
        self._check_limits = check_limits

    @property
    def wait_states(self) -> int:
        return self.read(self.ACR) & 15

    def write(self, offset: int, value: int) -> None:
        super().write(offset, value)
        self._check_limits()


class Power(ClockedRegisters):
    """The voltage regulator. It takes up the value of VOS when the PLL starts."""

    BASE, CR, CSR, ENABLE_BIT = 0x4000_7000, 0x00, 0x04, 28
    VOS_SHIFT = 14
    VOSRDY, ODEN, ODSWEN = 1 << 14, 1 << 16, 1 << 17  # CSR answers the last two in the same bits

    def __init__(self, rcc: "Rcc", voltage_after_reset: int) -> None:
        super().__init__(rcc.clock(Rcc.APB1ENR, self.ENABLE_BIT))
        self._rcc, self._voltage_after_reset = rcc, voltage_after_reset
        self.voltage_ready, self.overdrive_ready = ReadyFlag(), ReadyFlag()
        self.overdrive_switched = ReadyFlag()
        self.reset()

    @property
    def voltage(self) -> int:
        return self.values[self.CR] >> self.VOS_SHIFT & 3

    def reset(self) -> None:
        self.values = {self.CR: self._voltage_after_reset << self.VOS_SHIFT}
        for flag in (self.voltage_ready, self.overdrive_ready, self.overdrive_switched):
            flag.reset()

    def read(self, offset: int) -> int:
        if offset != self.CSR or not self.is_clocked():
            return super().read(offset)
        control = self.values[self.CR]
        return (
            self.VOSRDY * self.voltage_ready.poll(self._rcc.pll_is_on)
            | self.ODEN * self.overdrive_ready.poll(control & self.ODEN)
            | self.ODSWEN * self.overdrive_switched.poll(control & self.ODSWEN)
        )

    def write(self, offset: int, value: int) -> None:
        before = self.voltage
        super().write(offset, value)
        is_locked = self._rcc.pll_is_on
        require_of_clock(self.voltage == before or not is_locked, "VOS changed with the PLL on")
        switches = self.values[self.CR] & self.ODSWEN
        require_of_clock(not switches or bool(self.overdrive_ready), "over-drive is not ready")


class Rcc(ClockControl):
    """The core runs on the internal oscillator, directly or through the PLL."""

    BASE = 0x4002_3800
    CR, PLLCFGR, CFGR = 0x00, 0x04, 0x08
    AHB1ENR, AHB2ENR, APB1ENR, APB2ENR = 0x30, 0x34, 0x40, 0x44
    PLLON, PLLRDY, PLLSRC = 1 << 24, 1 << 25, 1 << 22
    SW, SWS, HPRE = 0b11, 0b1100, 0xF0
    OSCILLATOR, PLL = 0, 2  # values of SW
    PRESCALER_SHIFTS: ClassVar = {APB1ENR: 10, APB2ENR: 13}
    AFTER_RESET: ClassVar = {CR: 0x83, PLLCFGR: 0x2400_3010, CFGR: 0, AHB1ENR: 0x0010_0000}

    def __init__(self, oscillator_hz: int, device_id: int | None) -> None:
        super().__init__(oscillator_hz)
        self._limits = _LIMITS.get(device_id, _F407)
        self.pll_ready = ReadyFlag()
        self.power = Power(self, self._limits.voltage_after_reset)
        self.flash = FlashInterface(self._check_limits)

    @property
    def pll_is_on(self) -> bool:
        return bool(self.values[self.CR] & self.PLLON)

    @property
    def core_hz(self) -> int:
        if self.values[self.CFGR] & self.SW != self.PLL:
            return self.oscillator_hz
        m, n, p, _ = self._pll_factors
        return self.oscillator_hz * n // (m * p)

    def bus_hz(self, enable_register: int) -> int:
        prescaler = self.values[self.CFGR] >> self.PRESCALER_SHIFTS[enable_register] & 7
        return self.core_hz >> max(prescaler - 3, 0)

    def reset(self) -> None:
        super().reset()
        self.pll_ready.reset()

    def read(self, offset: int) -> int:
        value = super().read(offset)
        if offset == self.CR:
            return value & ~self.PLLRDY | self.PLLRDY * self.pll_ready.poll(self.pll_is_on)
        return value & ~self.SWS | (value & self.SW) << 2 if offset == self.CFGR else value

    def write(self, offset: int, value: int) -> None:
        if offset == self.PLLCFGR:
            require_of_clock(not self.pll_is_on, "PLLCFGR was written with the PLL on")
        super().write(offset, value)
        if offset == self.CR and self.pll_is_on:
            self._check_pll()
        elif offset == self.CFGR:
            is_known = value & (self.SW | self.HPRE) in (self.OSCILLATOR, self.PLL)
            require_of_clock(is_known, "a crystal and the core's prescaler are not emulated")
            self._check_limits()

    @property
    def _pll_factors(self) -> tuple[int, int, int, int]:
        """M, N, P and Q."""
        fields = self.values[self.PLLCFGR]
        return fields & 63, fields >> 6 & 511, 2 * (fields >> 16 & 3) + 2, fields >> 24 & 15

    def _check_pll(self) -> None:
        m, n, _, q = self._pll_factors
        require_of_clock(not self.values[self.PLLCFGR] & self.PLLSRC, "there is no crystal")
        require_of_clock(m >= 2 and q >= 2, "the PLL's M and Q must be at least 2")
        least_n = self._limits.least_pll_n
        require_of_clock(n >= least_n, f"the PLL's N must be at least {least_n}")
        input_mhz = self.oscillator_hz / m / _MHZ
        require_of_clock(1 <= input_mhz <= 2, "the PLL's input is outside 1 to 2 MHz")
        require_of_clock(192 <= input_mhz * n <= 432, "the PLL's VCO is outside 192 to 432 MHz")
        require_of_clock(input_mhz * n / q <= 48, "the PLL's second output is above 48 MHz")

    def _check_limits(self) -> None:
        if self.values[self.CFGR] & self.SW != self.PLL:
            return
        limits, power, mhz = self._limits, self.power, self.core_hz / _MHZ
        require_of_clock(bool(self.pll_ready), "the PLL is not ready")
        require_of_clock(bool(power.voltage_ready), "the core's voltage is not ready")
        most = limits.by_voltage.get(power.voltage, 0)
        if power.overdrive_switched and most == max(limits.by_voltage.values()):
            most = max(most, limits.with_overdrive)
        require_of_clock(mhz <= most, f"the core's voltage is too low for {mhz:g} MHz")
        needed = sum(mhz > limit for limit in limits.by_wait_states)
        require_of_clock(self.flash.wait_states >= needed, f"flash needs {needed} wait states")
        for bus, register in enumerate((self.APB1ENR, self.APB2ENR), start=1):
            is_within = self.bus_hz(register) <= bus * limits.slow_bus * _MHZ
            require_of_clock(is_within, f"the bus APB{bus} is too fast")
