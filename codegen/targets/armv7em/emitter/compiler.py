"""The passes that turn a word program into Thumb-2, in order."""

from dataclasses import dataclass

from opaquegen.codegen.targets.armv7em.convention import LR, SP, Convention
from opaquegen.codegen.targets.armv7em.emitter import cost
from opaquegen.codegen.targets.armv7em.emitter.allocation import allocate
from opaquegen.codegen.targets.armv7em.emitter.emission import emit
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction
from opaquegen.codegen.targets.armv7em.emitter.lowering import lower
from opaquegen.codegen.targets.armv7em.emitter.scheduling import schedule
from opaquegen.codegen.targets.armv7em.emitter.spilling import spill
from opaquegen.codegen.words.program import Routine

REGISTERS = (*range(SP), LR)
SCRATCH_FPU_REGISTERS = 16  # s0-s15, which no caller expects to survive a call
_FEWEST_REGISTERS = 6  # the four inputs of UMAAL, and pointers to load them through


@dataclass(frozen=True)
class Compiled:
    routine: Routine
    convention: Convention
    instructions: tuple[Instruction, ...]
    stack: int  # in bytes
    fpu_registers: int  # it overwrites so many, from s0 up

    @property
    def symbol(self) -> str:
        return self.convention.symbol(self.routine.contract)

    @property
    def cycles(self) -> int:
        """Modelled, from the first instruction through the return."""
        return cost.cycles(self.instructions)

    @property
    def size(self) -> int:
        return sum(instruction.size for instruction in self.instructions)


def compile_routine(routine: Routine, convention: Convention, fpu: bool = False) -> Compiled:
    """The fastest code found. With `fpu`, it may keep words in s0-s15 instead of on the stack."""
    code = lower(routine, convention)
    costly = [LR, *convention.preserved]
    free = [register for register in REGISTERS if register not in costly]

    def attempt(borrowed: int, parks: bool) -> tuple[Compiled, bool]:
        """The code that may use so many of the costly registers, and whether it spills."""
        count = len(free) + borrowed
        scheduled = schedule(spill(code, count, fpu=parks), count)
        placed, moves = allocate(scheduled, free, costly[:borrowed])
        instructions, stack, fpu_registers = emit(placed, moves, convention.preserved, fpu=parks)
        compiled = Compiled(routine, convention, tuple(instructions), stack, fpu_registers)
        return compiled, any(operation.spilled for operation in scheduled.operations)

    best, spills = attempt(len(costly), fpu)
    if best.fpu_registers > SCRATCH_FPU_REGISTERS:
        return attempt(len(costly), parks=False)[0]
    # With registers to spare, saving one may cost more than having it gains.
    fewest = max(_FEWEST_REGISTERS, len(code.entry), len(code.exit), len(free)) - len(free)
    for borrowed in reversed(range(fewest, len(costly))):
        if spills or not (best.stack or best.fpu_registers):
            break
        leaner, spills = attempt(borrowed, fpu)
        if not spills and leaner.cycles <= best.cycles:
            best = leaner
    return best
