"""Makes FPU instructions fault until the firmware enables the FPU. Unicorn alone would run them."""

from typing import Any

from unicorn import UC_HOOK_CODE

from opaquegen.hil.cores.thumb.decoder import possible_fpu_instructions


class FpuDisabled(Exception):
    """An FPU instruction was about to run."""


class FpuGuard:
    """Puts a hook on each address in flash whose bytes look like an FPU instruction.

    Other code has no hook, and runs at full speed. Data may look like such an instruction too, but
    it is never executed, so its hook never fires.
    """

    def __init__(self, cpu: Any) -> None:
        self._cpu = cpu
        self._hooks: list[int] = []

    def forbid(self, base: int, flash: bytes) -> None:
        self.allow()
        self._hooks = [
            self._cpu.hook_add(UC_HOOK_CODE, _refuse, begin=base + offset, end=base + offset)
            for offset in possible_fpu_instructions(flash)
        ]

    def allow(self) -> None:
        while self._hooks:
            self._cpu.hook_del(self._hooks.pop())


def _refuse(*_: object) -> None:
    raise FpuDisabled
