"""Makes LDM, STM, LDRD and STRD fault on an address that is not a multiple of four.

Every Cortex-M does that, but Unicorn only does it for cores that allow no unaligned access at all.
"""

import re
from collections.abc import Iterator
from typing import Any

from unicorn import UC_HOOK_CODE, arm_const

from opaquegen.hil.chip.guard import ForbiddenInstruction
from opaquegen.hil.faults import FaultCause

CHECKS_IN_A_ROUND = 16
REQUESTS_IN_A_ROUND = 61  # odd, so that rounds start at each of the runner's four alignments

# One Thumb instruction, as little-endian bytes. The first two forms are those to check.
_INSTRUCTION = re.compile(
    rb"(?P<narrow>.[\xc0-\xcf])|(?P<wide>.[\xe8\xe9]..)|.[\xea-\xff]..|..", re.DOTALL
)
_EXCLUSIVE_OR_TABLE_BRANCH_BITS, _EXCLUSIVE_OR_TABLE_BRANCH = 0x0160, 0x0040
_SP, _PC = 13, 15


class AlignmentGuard:
    """Puts a hook on each such instruction in flash, which looks at its base register.

    A hook costs as much as hundreds of instructions, and the field arithmetic is full of these. So
    an instruction is checked only the first `CHECKS_IN_A_ROUND` times that it runs in each round.
    """

    def __init__(self, cpu: Any) -> None:
        self._cpu = cpu
        self._bases: dict[int, int] = {}  # by the instruction's address, as are the next two
        self._hooks: dict[int, int] = {}
        self._checks_left: dict[int, int] = {}
        self._requests = 0
        self._culprit: int | None = None
        self._running_callback: object = None

    def watch(self, start: int, code: bytes) -> None:
        """Check the instructions of `code`, which is at `start`, and no others."""
        while self._hooks:
            self._cpu.hook_del(self._hooks.popitem()[1])
        self._bases = {
            start + offset: getattr(arm_const, f"UC_ARM_REG_R{base}")
            for offset, base in _multiple_accesses(code)
        }
        self._start_round()

    def count_request(self) -> None:
        """Call it while the core is stopped, each time that the host has given it more to do."""
        self._requests += 1
        if self._requests % REQUESTS_IN_A_ROUND == 0:
            self._start_round()

    def raise_any_fault(self) -> None:
        """Call it whenever the core has stopped. In an IT block, Unicorn stops a little late."""
        if (address := self._culprit) is not None:
            self._culprit = None
            self._cpu.reg_write(arm_const.UC_ARM_REG_PC, address | 1)
            raise ForbiddenInstruction(FaultCause.UNALIGNED)

    def _start_round(self) -> None:
        self._checks_left = dict.fromkeys(self._bases, CHECKS_IN_A_ROUND)
        for address in self._bases.keys() - self._hooks.keys():
            hook = self._cpu.hook_add(UC_HOOK_CODE, self._check, begin=address, end=address)
            self._hooks[address] = hook
            self._cpu.ctl_remove_cache(address, address + 2)  # translated code would miss the hook

    def _check(self, cpu: Any, address: int, *_: object) -> None:
        if cpu.reg_read(self._bases[address]) % 4:
            self._culprit = self._culprit or address
            cpu.emu_stop()
            return
        self._checks_left[address] -= 1
        if self._checks_left[address] == 0:
            hook = self._hooks.pop(address)
            # Unicorn would free the callback that is running right now, so hold on to it.
            self._running_callback = cpu._callbacks[hook]
            cpu.hook_del(hook)
            cpu.ctl_remove_cache(address, address + 2)  # or it would go on looking for the hook


def _multiple_accesses(code: bytes) -> Iterator[tuple[int, int]]:
    """The offset and the base register's number of each one, and of any data that looks like one.

    Their offsets are multiples of four, so the base decides. SP and PC are always aligned.
    """
    for match in _INSTRUCTION.finditer(code):
        if match.lastgroup == "narrow":
            yield match.start(), match[0][1] & 7
        elif match.lastgroup == "wide":
            first = int.from_bytes(match[0][:2], "little")
            is_other = first & _EXCLUSIVE_OR_TABLE_BRANCH_BITS == _EXCLUSIVE_OR_TABLE_BRANCH
            if not is_other and first & 15 not in (_SP, _PC):
                yield match.start(), first & 15
