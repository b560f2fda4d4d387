"""Replaces instructions with shorter ones that do the same, where that costs no cycle."""

from collections.abc import Iterator
from itertools import groupby, takewhile
from operator import attrgetter

from opaquegen.codegen.targets.arm.registers import SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import WORD_BYTES, Access, Instruction

_PAIR_REACH = 1024  # LDRD and STRD take offsets below this
_READ_CARRY = ("adc", "sbc")
_WRITE_CARRY = ("adds", "adcs", "subs", "sbcs", "rsbs")
# These have a 16-bit form that sets the flags. The first group's leaves the carry alone, and the
# carry is the only one of those flags that compiled code reads.
_SHORT_FORM_KEEPS_CARRY = ("mov", "and", "orr", "eor")
_SHORT_FORM_SETS_CARRY = ("add", "adc", "sub", "sbc", "rsb", "lsl", "lsr", "asr")


def shortened(body: list[Instruction]) -> list[Instruction]:
    return _with_short_forms(_paired(list(_with_multiple_loads(body))))


def _with_short_forms(body: list[Instruction]) -> list[Instruction]:
    """Use an instruction's flag-setting form where it is shorter and spoils no needed carry."""
    backwards, carry_is_needed = [], False
    for instruction in reversed(body):
        mnemonic = instruction.mnemonic
        if mnemonic in _SHORT_FORM_KEEPS_CARRY or (
            mnemonic in _SHORT_FORM_SETS_CARRY and not carry_is_needed
        ):
            backwards.append(min(instruction, _setting_flags(instruction), key=attrgetter("size")))
        else:
            backwards.append(instruction)
        if mnemonic.startswith(_READ_CARRY) or mnemonic in _WRITE_CARRY:
            carry_is_needed = mnemonic.startswith(_READ_CARRY)
    return backwards[::-1]


def _setting_flags(plain: Instruction) -> Instruction:
    variant = isa.compute(f"{plain.mnemonic}s", plain.outputs, plain.inputs, plain.suffix)
    return variant.described(plain.comment, plain.block)


def _with_multiple_loads(body: list[Instruction]) -> Iterator[Instruction]:
    """Use LDM for each run of loads that reads upwards from a pointer into rising registers."""
    rest = list(body)
    while rest:
        run = (
            list(takewhile(lambda instruction: instruction.access is Access.LOAD, rest)) or rest[:1]
        )
        del rest[: len(run)]
        base, registers = run[0].base, [register for load in run for register in load.outputs]
        if base is None or not _are_consecutive(run) or registers != sorted(registers):
            yield from run
            continue
        advances = base not in registers and _advance(rest, base, WORD_BYTES * len(run))
        comment = f"{run[0].comment} to {run[-1].comment}"
        yield isa.load_multiple(registers, base, advances=advances).described(comment)


def _are_consecutive(loads: list[Instruction]) -> bool:
    """Whether several loads read consecutive words, starting where an operand's pointer points."""
    base = loads[0].base
    addresses = [(load.base, load.offset) for load in loads]
    consecutive = [(base, WORD_BYTES * index) for index in range(len(loads))]
    return len(loads) > 1 and base != SP and addresses == consecutive


def _advance(rest: list[Instruction], pointer: int, distance: int) -> bool:
    """Decide whether an LDM should advance its pointer by `distance`, and if so adjust `rest`.

    It should if the later loads through that pointer start exactly there. Their offsets then start
    at zero again, so that they can become an LDM too.
    """
    loads = {}
    for position, instruction in enumerate(rest):
        if pointer in instruction.inputs:
            return False
        if instruction.base == pointer:
            loads[position] = instruction
        if pointer in instruction.outputs:
            break
    if min((load.offset for load in loads.values()), default=0) != distance:
        return False
    for position, load in loads.items():
        moved = isa.transfer(load.access, load.outputs, pointer, load.offset - distance)
        rest[position] = moved.described(load.comment)
    return True


def _paired(body: list[Instruction]) -> list[Instruction]:
    """Use LDRD and STRD for neighbouring words wherever that is shorter and no slower."""
    result: list[Instruction] = []
    for access, group in groupby(body, key=lambda instruction: instruction.access):
        run = list(group)
        while run:
            may_pair = access is Access.STORE or (
                access is Access.LOAD and _is_lone_pair(result, run)
            )
            pair = _pair(*run[:2]) if may_pair and len(run) > 1 else None
            result.append(pair or run[0])
            del run[: 2 if pair else 1]
    return result


def _is_lone_pair(before: list[Instruction], loads: list[Instruction]) -> bool:
    """Whether the run is just two independent loads. In a longer run, LDRD costs extra cycles."""
    starts_run = not before or before[-1].access is not Access.LOAD
    return starts_run and len(loads) == 2 and loads[1].base not in loads[0].outputs


def _pair(first: Instruction, second: Instruction) -> Instruction | None:
    low, high = sorted((first, second), key=lambda instruction: instruction.offset)
    adjacent = high.offset == low.offset + WORD_BYTES and low.offset < _PAIR_REACH
    if low.base is None or low.base != high.base or not adjacent:
        return None
    registers = low.outputs + high.outputs or low.inputs + high.inputs
    pair = isa.transfer(low.access, registers, low.base, low.offset)
    return pair.described(f"{low.comment}, {high.comment.removeprefix('spill ')}")
