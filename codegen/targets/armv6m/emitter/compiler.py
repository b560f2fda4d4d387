"""Compiles a word program to ARMv6-M, by running the passes in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from opaquegen.codegen.targets.arm.convention import Convention, aapcs
from opaquegen.codegen.targets.arm.printer import function_text
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, are_low
from opaquegen.codegen.targets.armv6m.convention import subroutine_convention
from opaquegen.codegen.targets.armv6m.emitter.allocation import allocate
from opaquegen.codegen.targets.armv6m.emitter.emission import emit
from opaquegen.codegen.targets.armv6m.emitter.frame import lay_out
from opaquegen.codegen.targets.armv6m.emitter.lowering import lower
from opaquegen.codegen.targets.armv6m.emitter.operations import Area, Body, Value
from opaquegen.codegen.targets.armv6m.emitter.scheduling import gather_loads
from opaquegen.codegen.targets.armv6m.emitter.spilling import spill
from opaquegen.codegen.targets.armv6m.instructions import (
    WORD_BYTES,
    Instruction,
    Listing,
    branch,
    data,
    on_stack,
)
from opaquegen.codegen.words.c_printer import Types
from opaquegen.codegen.words.halves import without_long_multiplies
from opaquegen.codegen.words.program import Routine

HIGH_REGISTERS = (12, LR, 8, 10, 11, 9)  # C expects the last four to be preserved
_LARGEST_STEP = 508  # by which one instruction can move sp

# How many result words to store at a time, and the spiller's thrift. Each is best for some routine.
TACTICS = ((4, 2.0), (2, 2.0), (4, 1.0), (2, 1.0))
_LONG = 600  # steps. A longer routine gets only the first tactic, to keep `generate` quick.


@dataclass(frozen=True)
class Compiled:
    """A word program as ARMv6-M, for one calling convention."""

    routine: Routine
    convention: Convention
    listing: Listing
    stack: int  # in bytes, with its callees'
    cycles: int  # modelled for a Cortex-M0+, through the return and with its callees'

    @property
    def symbol(self) -> str:
        return self.convention.symbol(self.routine.contract)

    def text(self, types: Types) -> str:
        """The function with its header. `types` are those of its prototype in C."""
        return function_text(self, str(self.listing), types)

    @property
    def size(self) -> int:
        """In bytes, without its callees."""
        return sum(instruction.size for instruction in self.listing.instructions)


@cache
def compile_for_c(routine: Routine, reserved: tuple[int, ...] = ()) -> Compiled:
    return compile_routine(routine, aapcs(routine.contract, reserved))


@cache
def compile_subroutine(routine: Routine, reserved: tuple[int, ...] = ()) -> Compiled:
    return compile_routine(routine, subroutine_convention(routine.contract, reserved))


def compile_routine(
    routine: Routine, convention: Convention, tactics: Sequence[tuple[int, float]] = TACTICS
) -> Compiled:
    """The fastest code that the tactics give."""
    routine = without_long_multiplies(routine)
    high = [register for register in HIGH_REGISTERS if register not in convention.reserved]
    unsaved = [register for register in high if register not in convention.preserved]
    attempts = []
    for batch, thrift in tactics[:1] if len(routine.steps) > _LONG else tactics:
        body = spill(lower(routine, convention, batch), thrift)
        gather_loads(body)
        registers = allocate(body)
        for usable in [unsaved, high] if unsaved != high else [high]:
            attempts.append(_finish(routine, convention, body, registers, usable))
    return min(attempts, key=lambda compiled: compiled.cycles)


def _finish(
    routine: Routine,
    convention: Convention,
    body: Body,
    registers: dict[Value, int],
    high: Sequence[int],
) -> Compiled:
    frame = lay_out(body, high)
    calls = [compile_subroutine(s.callee, convention.reserved) for s in routine.steps if s.callee]
    areas = (address.base for each in body.operations for address in each.addresses)
    used = {*registers.values(), *(area.register for area in areas if isinstance(area, Area))}
    saved = [register for register in convention.preserved if calls or register in used]
    saved_high = [register for register in saved if not are_low(register)]
    # PUSH and POP cannot name a high register, so those go through r4 and up.
    through = list(range(4, 4 + len(saved_high)))
    pushed = sorted({*filter(are_low, saved), *through})
    pushes_lr = bool(pushed or calls) or LR in used

    listing = Listing([on_stack("push", [*pushed, LR])] if pushes_lr else [])
    if saved_high:
        listing.emit(*_moves(through, saved_high), on_stack("push", through))
    listing.emit(*_move_sp("sub", frame))
    listing.lines += emit(body, registers).lines
    listing.emit(*_move_sp("add", frame))
    if saved_high:
        listing.emit(on_stack("pop", through), *_moves(saved_high, through))
    listing.emit(on_stack("pop", [*pushed, PC]) if pushes_lr else branch("bx", "lr"))

    stack = frame + WORD_BYTES * (len(pushed) + len(saved_high) + pushes_lr)
    stack += max((callee.stack for callee in calls), default=0)
    cycles = sum(instruction.cycles for instruction in listing.instructions)
    return Compiled(routine, convention, listing, stack, cycles + sum(c.cycles for c in calls))


def _moves(targets: Sequence[int], sources: Sequence[int]) -> Iterator[Instruction]:
    return (data("mov", target, source) for target, source in zip(targets, sources, strict=True))


def _move_sp(mnemonic: str, size: int) -> Iterator[Instruction]:
    for done in range(0, size, _LARGEST_STEP):
        yield data(mnemonic, SP, SP, f"#{min(size - done, _LARGEST_STEP)}")
