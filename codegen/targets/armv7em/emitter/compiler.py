"""Compiles a word program to Thumb-2, by running the passes in order."""

from dataclasses import dataclass

from opaquegen.codegen.targets.arm.convention import Convention
from opaquegen.codegen.targets.arm.registers import LR, SP
from opaquegen.codegen.targets.armv7em.emitter import cost
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction
from opaquegen.codegen.targets.armv7em.emitter.passes.allocation import allocate
from opaquegen.codegen.targets.armv7em.emitter.passes.emission import emit
from opaquegen.codegen.targets.armv7em.emitter.passes.lowering import lower
from opaquegen.codegen.targets.armv7em.emitter.passes.scheduling import schedule
from opaquegen.codegen.targets.armv7em.emitter.passes.spilling import spill
from opaquegen.codegen.words.program import Routine

REGISTERS = (*range(SP), LR)  # those that compiled code may hold values in
SCRATCH_FPU_REGISTERS = 16  # s0-s15, which no caller expects to survive a call
_FEWEST_REGISTERS = 6  # the four inputs of UMAAL, and pointers to load them through


@dataclass(frozen=True)
class Compiled:
    """A word program as Thumb-2, for one calling convention."""

    routine: Routine
    convention: Convention
    instructions: tuple[Instruction, ...]
    stack: int  # in bytes
    fpu_registers: int  # how many it overwrites, from s0 upwards

    @property
    def symbol(self) -> str:
        return self.convention.symbol(self.routine.contract)

    @property
    def cycles(self) -> int:
        """Modelled, from the first instruction through the return."""
        return cost.cycles(self.instructions)

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(instruction.size for instruction in self.instructions)


def compile_routine(routine: Routine, convention: Convention, fpu: bool = False) -> Compiled:
    """The fastest code found. With `fpu`, it may keep words in s0-s15 instead of on the stack."""
    code = lower(routine, convention)
    costly = [LR, *convention.preserved]  # using one of these means saving and restoring it
    free = [register for register in REGISTERS if register not in (*costly, *convention.reserved)]

    def attempt(borrowed: int, spill_to_fpu: bool) -> tuple[Compiled, bool]:
        """Compile with `borrowed` of the costly registers. Also says whether anything spilled."""
        count = len(free) + borrowed
        scheduled = schedule(spill(code, count, fpu=spill_to_fpu), count)
        placed, moves = allocate(scheduled, free, costly[:borrowed])
        instructions, stack, fpu_registers = emit(
            placed, moves, convention.preserved, fpu=spill_to_fpu
        )
        compiled = Compiled(routine, convention, tuple(instructions), stack, fpu_registers)
        return compiled, any(operation.spilled for operation in scheduled.operations)

    best, spills = attempt(len(costly), fpu)
    if best.fpu_registers > SCRATCH_FPU_REGISTERS:
        return attempt(len(costly), spill_to_fpu=False)[0]
    # If nothing spilled, try with fewer of the costly registers: each one less is a save less.
    fewest = max(_FEWEST_REGISTERS, len(code.entry), len(code.exit), len(free)) - len(free)
    for borrowed in reversed(range(fewest, len(costly))):
        if spills or not (best.stack or best.fpu_registers):
            break
        leaner, spills = attempt(borrowed, fpu)
        if not spills and leaner.cycles <= best.cycles:
            best = leaner
    return best
