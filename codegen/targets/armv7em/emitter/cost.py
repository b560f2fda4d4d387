"""Modelled Cortex-M4 cycles of code without branches, running from memory with no wait states.

Most instructions take one cycle. What a load or a store takes depends on the instruction before.
"""

from collections.abc import Sequence

from opaquegen.codegen.targets.arm.registers import PC
from opaquegen.codegen.targets.armv7em.emitter.instructions import Access, Instruction

# The cycles that a return spends on refilling the pipeline, by where its address comes from.
_REFILL_FROM_REGISTER, _REFILL_FROM_MEMORY = 2, 3


def cycles(instructions: Sequence[Instruction]) -> int:
    """The cycles of a routine that starts on a word boundary, including its return."""
    total = address = 0
    previous: Instruction | None = None
    for instruction in instructions:
        if instruction.target is not None:
            raise ValueError(f"cannot count the cycles of code that branches: `{instruction}`")
        total += _price(previous, instruction)
        total += is_wide_load(instruction) and address % 4 != 0
        address += instruction.size
        previous = instruction
    return total


def is_wide_load(instruction: Instruction) -> bool:
    """Whether this is a 32-bit LDR, which takes an extra cycle if it straddles two words."""
    single_load = instruction.access is Access.LOAD and instruction.words_moved == 1
    return single_load and not instruction.narrow


def stall(previous: Access | None, access: Access, *, feeds_address: bool) -> int:
    """The cycles that a one-word load or store takes beyond its first.

    `previous` is what the instruction before did with memory, or None if that cannot affect this
    one. `feeds_address` says that it wrote the register that this one takes its address from.
    """
    if previous is Access.LOAD and not feeds_address:
        return 0  # it overlaps with that load
    return (access is Access.LOAD) + _must_wait(previous, feeds_address)


def _must_wait(previous: Access | None, feeds_address: bool) -> bool:
    """An access waits a cycle for a store to finish, or for an address that was just computed."""
    return previous is Access.STORE or (previous is Access.NONE and feeds_address)


def _price(previous: Instruction | None, instruction: Instruction) -> int:
    returns = PC in instruction.outputs
    if instruction.access is Access.NONE:
        return max(1, instruction.words_moved) + returns * _REFILL_FROM_REGISTER
    previous_access, feeds_address = None, False
    # An access of several words has finished by the time that the next instruction starts.
    if previous and (previous.access is Access.NONE or previous.words_moved == 1):
        previous_access, feeds_address = previous.access, instruction.base in previous.outputs
    if instruction.words_moved == 1 and not returns:
        return 1 + stall(previous_access, instruction.access, feeds_address=feeds_address)
    wait = _must_wait(previous_access, feeds_address)
    return 1 + instruction.words_moved + wait + returns * _REFILL_FROM_MEMORY
