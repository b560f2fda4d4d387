"""Modelled Cortex-M4 cycles of straight-line code, at zero wait states."""

from collections.abc import Sequence
from itertools import pairwise

from opaquegen.codegen.targets.armv7em.convention import PC
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction
from opaquegen.codegen.targets.armv7em.emitter.operations import Kind, Operation

_REFILL_FROM_REGISTER, _REFILL_FROM_MEMORY = 2, 3


def _stall(before: Kind | None, kind: Kind, feeds_address: bool) -> int:
    """The cycles of a one-word load or store beyond its first, given the instruction before."""
    if before is Kind.LOAD and not feeds_address:
        return 0
    waits = before is Kind.STORE or (before is Kind.DATA and feeds_address)
    return (kind is Kind.LOAD) + waits


def estimate(operations: Sequence[Operation]) -> int:
    """The cycles of operations that have no registers yet, without entry and return."""
    total = len(operations) + (operations[0].kind is Kind.LOAD)
    for before, operation in pairwise(operations):
        if operation.kind is not Kind.DATA:
            total += _stall(before.kind, operation.kind, operation.base in before.outputs)
    return total


def cycles(instructions: Sequence[Instruction]) -> int:
    """The cycles of a routine that starts on a word boundary, through its return."""
    total = address = 0
    before: Instruction | None = None
    for instruction in instructions:
        total += _price(before, instruction)
        total += is_wide_load(instruction) and address % 4 != 0  # its fetch takes two accesses
        address += instruction.size
        before = instruction
    return total


def is_wide_load(instruction: Instruction) -> bool:
    return instruction.kind is Kind.LOAD and instruction.words_moved == 1 and not instruction.narrow


def _price(before: Instruction | None, instruction: Instruction) -> int:
    returns = PC in instruction.outputs
    if instruction.kind is Kind.DATA:
        return 1 + returns * _REFILL_FROM_REGISTER
    # Only one-word accesses overlap with their neighbours or leave the write buffer busy.
    single = before is not None and (before.kind is Kind.DATA or before.words_moved == 1)
    kind = before.kind if before and single else None
    feeds_address = before is not None and instruction.base in before.outputs
    if instruction.words_moved == 1 and not returns:
        return 1 + _stall(kind, instruction.kind, feeds_address)
    waits = kind is Kind.STORE or (kind is Kind.DATA and feeds_address)
    return 1 + instruction.words_moved + waits + returns * _REFILL_FROM_MEMORY
