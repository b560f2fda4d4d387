"""The STM32F4's random generator and the PLL that clocks it, for the emulated chip."""

import random

from opaquegen.hil.chip.bus import ClockedRegisters, RegisterBlock
from opaquegen.hil.families.stm32f4.clocks import Rcc

DRDY, CECS, SECS, CEIS, SEIS = 1 << 0, 1 << 1, 1 << 2, 1 << 5, 1 << 6


class Pll(RegisterBlock):
    """RCC_CR and RCC_PLLCFGR."""

    CR, PLLCFGR = 0, 4
    PLLON, PLLRDY = 1 << 24, 1 << 25
    AFTER_RESET = {CR: 0x83, PLLCFGR: 0x2400_3010}  # noqa: RUF012
    locks = True

    @property
    def ready(self):
        return self.locks and bool(self.values[self.CR] & self.PLLON)

    @property
    def gives_48_mhz(self):
        settings = self.values[self.PLLCFGR]
        m, n, from_crystal, q = (
            settings & 63,
            settings >> 6 & 511,
            settings >> 22 & 1,
            settings >> 24,
        )
        return self.ready and not from_crystal and 16 * n == 48 * m * (q & 15)

    def read(self, offset):
        return super().read(offset) | (self.PLLRDY if offset == self.CR and self.ready else 0)


class Rng(ClockedRegisters):
    """Gives seeded words. `fail(fault, after)` makes it fail after that many, until a restart."""

    BASE = 0x5006_0800
    CR, SR, DR = 0, 4, 8
    RNGEN = 1 << 2
    ERRORS = {"seed": SECS | SEIS, "clock": CECS | CEIS, "passing seed": SEIS}  # noqa: RUF012
    FAULTS = (*ERRORS, "silent", "stuck")

    def __init__(self, chip):
        super().__init__(chip.peripherals.rcc.clock(Rcc.AHB2ENR, 6))
        self.pll, self.words = Pll(), []
        self._source = random.Random(1)
        self._coming = self._fault = None
        self._polled = self._latched = 0
        self._left_over = False
        chip.attach(Rcc.BASE, 8, self.pll)
        chip.attach(self.BASE, 12, self)

    def fail(self, fault, after):
        self._coming = fault, len(self.words) + after

    def write(self, offset, value):
        super().write(offset, value)
        if offset == self.SR:
            self._latched &= value
        elif offset == self.CR and not value & self.RNGEN:
            self._fault = None
            self._left_over = bool(self.words)  # stopping it does not empty DR

    def read(self, offset):
        if offset == self.SR:
            self._polled += 1
            current = self.ERRORS.get(self._fault, 0) & (CECS | SECS)
            return self._latched | current | (DRDY if self._ready or self._left_over else 0)
        return self._take_word() if offset == self.DR else super().read(offset)

    @property
    def _ready(self):
        running = self.values.get(self.CR, 0) & self.RNGEN and self.pll.gives_48_mhz
        return running and self._fault != "silent" and self._polled > 2

    def _take_word(self):
        if self._left_over:
            self._left_over, self._polled = False, 0
            return self._source.getrandbits(32)
        assert self._ready, "the driver read a word that was not ready"
        # The fault strikes between the driver's look at DRDY and its read.
        if self._coming and len(self.words) == self._coming[1]:
            self._fault, self._coming = self._coming[0], None
            self._latched |= self.ERRORS.get(self._fault, 0) & (CEIS | SEIS)
        self._polled = 0
        self.words.append(
            self.words[-1] if self._fault == "stuck" else self._source.getrandbits(32)
        )
        return self.words[-1]
