"""Recognises the fault that an unaligned access raises in Unicorn."""

from typing import Any

import unicorn
from unicorn.arm_const import UC_ARM_REG_PC

from opaquegen.hil.cores.core import Core
from opaquegen.hil.cores.thumb.decoder import Undecodable


def is_unaligned_access(error: unicorn.UcError, cpu: Any, core: Core) -> bool:
    """Whether that is why `cpu` has just stopped with `error`.

    Unicorn gives one error for all of the core's exceptions. It reports missing or protected memory
    with other errors, so alignment is the only reason left for a load or a store to raise this one.
    """
    if error.errno != unicorn.UC_ERR_EXCEPTION:
        return False
    try:
        instruction = next(core.decode(cpu.mem_read, cpu.reg_read(UC_ARM_REG_PC)))
    except (unicorn.UcError, Undecodable):
        return False
    return instruction.access is not None
