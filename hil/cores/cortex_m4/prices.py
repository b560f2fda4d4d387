"""What an instruction costs on a Cortex-M4 at zero wait states.

The base prices are those of Arm's Technical Reference Manual, section 3.3. The write-buffer and
fetch stalls follow Thomas Pornin's notes on Cortex-M4 assembly. Wait states, interrupts and
unaligned data are left out. An instruction that an IT block skips is priced as if it ran, unless
it is a branch, and a division is priced at its slowest.
"""

from opaquegen.hil.cores.thumb.instruction import DecodedInstruction, MemoryAccess

DIVISIONS = ("udiv", "sdiv")
_SLOWEST_DIVISION = 12
_TABLE_BRANCH = 3

# After a branch the pipeline has to refill. That is quicker the earlier the target is known.
_REFILL_IMMEDIATE, _REFILL_REGISTER, _REFILL_LOADED = 1, 2, 3


def cycles(instruction: DecodedInstruction, previous: DecodedInstruction | None) -> int:
    """The cost of `instruction` directly after `previous`, or on its own if that is None."""
    if instruction.access:
        return _access_cycles(instruction, instruction.access, previous)
    if instruction.is_if_then:
        # The core runs IT together with a 16-bit instruction before it, at no cost.
        return 0 if previous and previous.size == 2 else 1
    if instruction.mnemonic in DIVISIONS:
        return _SLOWEST_DIVISION
    if instruction.is_table_branch:
        return _TABLE_BRANCH
    moves_two_words = instruction.mnemonic == "vmov" and len(instruction.operands) > 2
    return 2 if moves_two_words else 1


def branch_penalty(branch: DecodedInstruction, target: DecodedInstruction | None) -> int:
    """The cycles that are lost between a taken branch and the instruction that it reaches."""
    if branch.target is not None:
        refill = _REFILL_IMMEDIATE
    elif branch.access or branch.is_table_branch:
        refill = _REFILL_LOADED
    else:
        refill = _REFILL_REGISTER
    return refill + (target is not None and _needs_two_fetches(target))


def _access_cycles(
    instruction: DecodedInstruction, access: MemoryAccess, previous: DecodedInstruction | None
) -> int:
    alone = 1 if _is_buffered_store(instruction) else 1 + len(access.registers)
    if previous is None:
        return alone
    fetch_stall = _is_single_load(instruction) and _needs_two_fetches(instruction)
    waits_for_address = any(name in (access.base, access.index) for name in previous.results)
    can_overlap = len(access.registers) == 1 and not instruction.is_branch
    if can_overlap and _is_single_load(previous) and not waits_for_address:
        return 1 + fetch_stall  # its address goes out while the earlier load's data comes in
    address_stall = waits_for_address and _is_simple_arithmetic(previous)
    return alone + fetch_stall + address_stall + _is_buffered_store(previous)


def _is_single_load(instruction: DecodedInstruction) -> bool:
    access = instruction.access
    return access is not None and access.loads and len(access.registers) == 1


def _is_buffered_store(instruction: DecodedInstruction) -> bool:
    """Whether it stores one core register with no index register.

    Such a store takes one cycle and finishes in the background. A load or store that follows it
    directly has to wait one cycle for that.
    """
    access = instruction.access
    if access is None or access.loads or instruction.mnemonic.startswith("v"):
        return False
    return len(access.registers) == 1 and access.index is None


def _is_simple_arithmetic(instruction: DecodedInstruction) -> bool:
    """Whether its result comes one cycle too late for the next instruction's address."""
    return not (instruction.access or instruction.is_branch or instruction.mnemonic in DIVISIONS)


def _needs_two_fetches(instruction: DecodedInstruction) -> bool:
    """Whether it lies across a word boundary. The core fetches one aligned word at a time."""
    return instruction.size == 4 and instruction.address % 4 != 0
