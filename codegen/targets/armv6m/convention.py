"""How a routine calls another. Those that C calls follow the AAPCS."""

from dataclasses import replace

from opaquegen.codegen.targets.arm.convention import Convention, aapcs
from opaquegen.codegen.words.contract import Contract


def subroutine_convention(contract: Contract, reserved: tuple[int, ...] = ()) -> Convention:
    """Arguments as in C, but it preserves no register: its caller has saved them all once."""
    return replace(
        aapcs(contract, reserved), preserved=(), callable_from_c=False, result_may_be_operand=False
    )
