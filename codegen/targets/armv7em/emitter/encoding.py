"""Choose among encodings that do the same: the shortest, unless it would cost a cycle."""

from collections.abc import Iterator
from itertools import groupby, takewhile

from opaquegen.codegen.targets.armv7em.convention import SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.cost import is_wide_load
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction
from opaquegen.codegen.targets.armv7em.emitter.operations import WORD_BYTES, Kind

_PAIR_REACH = 1024
_READ_CARRY = ("adc", "sbc")
_WRITE_CARRY = ("adds", "adcs", "subs", "sbcs", "rsbs")
# Their 16-bit forms set flags, but not the carry, which is the only one that is ever read.
_SPARE_CARRY = ("mov", "and", "orr", "eor")


def shortened(body: list[Instruction]) -> list[Instruction]:
    return _with_short_forms(_paired(list(_with_multiple_loads(body))))


def with_aligned_loads(routine: list[Instruction]) -> list[Instruction]:
    """Widen a 16-bit instruction wherever a 32-bit load after it would straddle two words."""
    aligned = list(routine)
    unpaired = None  # the narrow instruction that leaves what follows it off a word boundary
    for position, instruction in enumerate(routine):
        if instruction.narrow:
            unpaired = position if unpaired is None else None
        elif unpaired is not None and is_wide_load(instruction):
            aligned[unpaired], unpaired = routine[unpaired].widened(), None
    return aligned


def _with_short_forms(body: list[Instruction]) -> list[Instruction]:
    """Most 16-bit encodings set the flags, so they serve wherever that does no harm."""
    backwards, carry_is_needed = [], False
    for instruction in reversed(body):
        mnemonic = instruction.mnemonic
        harmless = mnemonic in _SPARE_CARRY or not carry_is_needed
        if harmless and instruction.kind is Kind.DATA and instruction.outputs:
            short = instruction.setting_flags()
            backwards.append(short if short.size < instruction.size else instruction)
        else:
            backwards.append(instruction)
        if mnemonic.startswith(_READ_CARRY) or mnemonic in _WRITE_CARRY:
            carry_is_needed = mnemonic.startswith(_READ_CARRY)
    return backwards[::-1]


def _with_multiple_loads(body: list[Instruction]) -> Iterator[Instruction]:
    """Use LDM for each run of loads that reads upwards from a pointer into rising registers."""
    rest = list(body)
    while rest:
        run = list(takewhile(lambda instruction: instruction.kind is Kind.LOAD, rest)) or rest[:1]
        del rest[: len(run)]
        base, registers = run[0].base, [register for load in run for register in load.outputs]
        if base is None or not _is_one_burst(run) or registers != sorted(registers):
            yield from run
            continue
        advances = base not in registers and _advance(rest, base, WORD_BYTES * len(run))
        comment = f"{run[0].comment} to {run[-1].comment}"
        yield isa.load_multiple(registers, base, advances=advances).described(comment)


def _is_one_burst(loads: list[Instruction]) -> bool:
    base = loads[0].base
    addresses = [(load.base, load.offset) for load in loads]
    consecutive = [(base, WORD_BYTES * index) for index in range(len(loads))]
    return len(loads) > 1 and base != SP and addresses == consecutive


def _advance(rest: list[Instruction], pointer: int, distance: int) -> bool:
    """If the pointer's remaining loads start so far on, rewrite them as though it had moved."""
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
        moved = isa.transfer(load.kind, load.outputs, pointer, load.offset - distance)
        rest[position] = moved.described(load.comment)
    return True


def _paired(body: list[Instruction]) -> list[Instruction]:
    """Use LDRD and STRD for neighbouring words wherever that is shorter and no slower."""
    result: list[Instruction] = []
    for kind, group in groupby(body, key=lambda instruction: instruction.kind):
        run = list(group)
        while run:
            may_pair = kind is Kind.STORE or (kind is Kind.LOAD and _is_lone_pair(result, run))
            pair = _pair(*run[:2]) if may_pair and len(run) > 1 else None
            result.append(pair or run[0])
            del run[: 2 if pair else 1]
    return result


def _is_lone_pair(before: list[Instruction], loads: list[Instruction]) -> bool:
    """Within a longer run of loads, LDRD would break the pipeline."""
    starts_run = not before or before[-1].kind is not Kind.LOAD
    return starts_run and len(loads) == 2 and loads[1].base not in loads[0].outputs


def _pair(first: Instruction, second: Instruction) -> Instruction | None:
    low, high = sorted((first, second), key=lambda instruction: instruction.offset)
    adjacent = high.offset == low.offset + WORD_BYTES and low.offset < _PAIR_REACH
    if low.base is None or low.base != high.base or not adjacent:
        return None
    registers = low.outputs + high.outputs or low.inputs + high.inputs
    pair = isa.transfer(low.kind, registers, low.base, low.offset)
    return pair.described(f"{low.comment}, {high.comment.removeprefix('set aside ')}")
