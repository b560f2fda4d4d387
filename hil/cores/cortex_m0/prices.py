"""What an instruction costs on a Cortex-M0 or M0+ at zero wait states.

The prices are those of table 3-1 in Arm's Technical Reference Manuals, DDI 0432C and DDI 0484C,
for a part with the single-cycle multiplier. No price depends on a neighbouring instruction. Wait
states, interrupts and the 32-cycle multiplier are left out.
"""

from opaquegen.hil.cores.core import CyclePrices
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction


def prices_with_pipeline(stages: int) -> CyclePrices:
    """The prices of the M0, whose pipeline has three stages, or of the M0+, which has two."""
    refill = stages - 1

    def cycles(instruction: DecodedInstruction, _previous: DecodedInstruction | None) -> int:
        if instruction.access:
            return 1 + len(instruction.access.registers)
        if instruction.size == 2:
            return 1
        # The only 32-bit instructions are BL, MRS, MSR and the barriers. All but BL, whose refill
        # is charged as a branch's, take the time of a refill without branching.
        return 2 if instruction.is_branch else 2 + refill

    return CyclePrices(cycles, branch_penalty=lambda _branch, _target: refill)
