"""The passes that turn a word program into Thumb-2, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opaquegen.codegen.thumb import cost
from opaquegen.codegen.thumb.allocation import allocate
from opaquegen.codegen.thumb.convention import LR, SP, Convention
from opaquegen.codegen.thumb.emission import emit
from opaquegen.codegen.thumb.instructions import Instruction
from opaquegen.codegen.thumb.lowering import lower
from opaquegen.codegen.thumb.operations import Code
from opaquegen.codegen.thumb.scheduling import schedule
from opaquegen.codegen.thumb.spilling import spill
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
    best = None
    for registers in _register_sets(code, convention):
        candidates = [
            _compile(routine, convention, code, registers, fpu=parks) for parks in {False, fpu}
        ]
        fitting = (found for found in candidates if found.fpu_registers <= SCRATCH_FPU_REGISTERS)
        found = min(fitting, key=_merit)
        if best and _merit(found) > _merit(best):
            break
        best = found
    assert best is not None
    return best


def _merit(compiled: Compiled) -> tuple[int, int, int]:
    return compiled.cycles, compiled.fpu_registers, compiled.stack


def _register_sets(code: Code, convention: Convention) -> Iterator[Sequence[int]]:
    """All the registers, then ever fewer of those that would have to be saved and restored."""
    costly = [LR, *convention.preserved]
    free = [register for register in REGISTERS if register not in costly]
    for extra in range(len(costly), -1, -1 if len(costly) == 1 else -2):
        if len(free) + extra >= max(_FEWEST_REGISTERS, len(code.entry), len(code.exit)):
            yield [*free, *costly[:extra]]


def _compile(
    routine: Routine, convention: Convention, code: Code, registers: Sequence[int], *, fpu: bool
) -> Compiled:
    code = schedule(spill(code, len(registers), fpu=fpu), len(registers))
    placed, moves = allocate(code, registers)
    instructions, stack, fpu_registers = emit(placed, moves, convention.preserved, fpu=fpu)
    return Compiled(routine, convention, tuple(instructions), stack, fpu_registers)
