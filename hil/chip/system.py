"""The registers that belong to a Cortex-M core, whoever made the chip."""

from collections.abc import Callable
from typing import ClassVar

from opaquegen.hil.chip.bus import RegisterBlock


class SystemControl(RegisterBlock):
    """The system control block: reset requests, fault status, and the FPU and trace enables."""

    BASE, SIZE = 0xE000_ED00, 0x100
    CPUID, AIRCR, CFSR, BFAR, CPACR, DEMCR = 0x00, 0x0C, 0x28, 0x38, 0x88, 0xFC
    AFTER_RESET: ClassVar = {AIRCR: 0xFA05_0000}

    _VECTKEY, _SYSRESETREQ = 0x05FA, 1 << 2
    _CP10_CP11, _TRCENA = 0xF << 20, 1 << 24

    def __init__(
        self, cpuid: int, request_reset: Callable[[], None], fpu_enabled: Callable[[], None]
    ) -> None:
        super().__init__()
        self._cpuid = cpuid
        self._request_reset, self._fpu_enabled = request_reset, fpu_enabled

    @property
    def tracing(self) -> bool:
        return bool(self.read(self.DEMCR) & self._TRCENA)

    def read(self, offset: int) -> int:
        return self._cpuid if offset == self.CPUID else super().read(offset)

    def write(self, offset: int, value: int) -> None:
        if offset == self.AIRCR:
            if value >> 16 == self._VECTKEY and value & self._SYSRESETREQ:
                self._request_reset()
            return
        super().write(offset, value)
        if offset == self.CPACR and value & self._CP10_CP11 == self._CP10_CP11:
            self._fpu_enabled()


class Dwt(RegisterBlock):
    """The Data Watchpoint and Trace unit, of which only the cycle counter CYCCNT is emulated.

    CYCCNT advances with `clock` once the firmware has set DEMCR.TRCENA and then CTRL.CYCCNTENA.
    """

    BASE, SIZE = 0xE000_1000, 0x8
    CTRL, CYCCNT = 0x00, 0x04

    def __init__(self, system: SystemControl, clock: Callable[[], int]) -> None:
        super().__init__()
        self._system, self._clock, self._last_seen = system, clock, 0

    def read(self, offset: int) -> int:
        self._catch_up()
        return super().read(offset)

    def write(self, offset: int, value: int) -> None:
        self._catch_up()
        if self._system.tracing:
            super().write(offset, value)

    def _catch_up(self) -> None:
        now = self._clock()
        if self._system.tracing and self.values.get(self.CTRL, 0) & 1:
            count = self.values.get(self.CYCCNT, 0) + now - self._last_seen
            self.values[self.CYCCNT] = count & 0xFFFF_FFFF
        self._last_seen = now
