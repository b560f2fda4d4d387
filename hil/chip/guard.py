"""Makes instructions fault that Unicorn would run, and that the chip would not."""

import re
from collections.abc import Iterable
from typing import Any

from unicorn import UC_HOOK_CODE

from opaquegen.hil.cores import Core
from opaquegen.hil.faults import FaultCause

# CBZ, CBNZ or IT, as little-endian bytes. IT's low four bits are never zero.
_NARROW_THUMB2 = re.compile(
    rb"(?=.[\xb1\xb3\xb9\xbb]|[^%s]\xbf)" % re.escape(bytes(range(0, 256, 16))), re.DOTALL
)


class ForbiddenInstruction(Exception):
    """An instruction was about to run that faults on the chip."""

    def __init__(self, cause: FaultCause) -> None:
        super().__init__(cause)
        self.cause = cause


class InstructionGuard:
    """Puts a hook on each address in flash whose bytes look like a forbidden instruction.

    Other code has no hook, and runs at full speed. Data may look like such an instruction too, but
    it is never executed, so its hook never fires.
    """

    def __init__(self, cpu: Any, cause: FaultCause) -> None:
        self._cpu, self._cause = cpu, cause
        self._hooks: list[int] = []

    def forbid(self, base: int, offsets: Iterable[int]) -> None:
        self.allow()
        self._hooks = [
            self._cpu.hook_add(UC_HOOK_CODE, self._refuse, begin=base + offset, end=base + offset)
            for offset in offsets
        ]

    def allow(self) -> None:
        while self._hooks:
            self._cpu.hook_del(self._hooks.pop())

    def _refuse(self, *_: object) -> None:
        raise ForbiddenInstruction(self._cause)


def possible_missing_instructions(core: Core, code: bytes) -> list[int]:
    """The offset of each CBZ, CBNZ and IT in `code` that the core lacks, and of data like them.

    Unicorn refuses the 32-bit instructions that a core lacks, but runs these on any core.
    """
    offsets = (match.start() for match in _NARROW_THUMB2.finditer(code) if match.start() % 2 == 0)
    return [
        offset
        for offset in offsets
        if not core.architecture.has(next(core.decode(lambda at, _: code[at : at + 2], offset)))
    ]
