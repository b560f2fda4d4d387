"""Applies a calling convention to a routine: where its operands arrive and its result goes."""

from collections import defaultdict
from collections.abc import Sequence

from opaquegen.codegen.targets.arm.convention import Behind, Convention
from opaquegen.codegen.targets.armv7em.emitter.instructions import WORD_BYTES, Access
from opaquegen.codegen.targets.armv7em.emitter.passes.operations import (
    RoutineBody,
    ValueOperation,
    set_constant,
)
from opaquegen.codegen.targets.armv7em.emitter.passes.selection import select_instructions
from opaquegen.codegen.words.program import Routine, Word, WordValue


def lower(routine: Routine, convention: Convention) -> RoutineBody:
    operations, constants = select_instructions(routine)
    code = RoutineBody(operations=operations, constants=constants)
    for name, words in routine.operands.items():
        place = convention.operands[name]
        if isinstance(place, Behind):
            pointer = WordValue(f"&{name}")
            code.entry[pointer] = place.pointer
            code.homes |= {word: (pointer, WORD_BYTES * i) for i, word in enumerate(words)}
        else:
            code.entry.update(zip(words, place.registers, strict=True))
    result = _distinct_values(code, routine.result)
    if isinstance(convention.result, Behind):
        pointer = WordValue(f"&{routine.contract.result.name}")
        code.entry[pointer] = convention.result.pointer
        _store_result(code, result, pointer, _entry_bytes(routine))
    else:
        code.exit.update(zip(result, convention.result.registers, strict=True))
    _protect_overwritten_inputs(code)
    return code


def _protect_overwritten_inputs(code: RoutineBody) -> None:
    """Where an operation would overwrite an input that is needed later, copy the input first."""
    needed, backwards = set(code.exit), []
    for operation in reversed(code.operations):
        inputs, copies = list(operation.inputs), []
        for index, value in enumerate(inputs[: operation.tied]):
            if value in needed:
                inputs[index] = WordValue(value.name)
                copies.append(ValueOperation("mov", (inputs[index],), (value,)))
            needed.add(value)
        needed.update(operation.inputs)
        backwards += [operation.with_inputs(tuple(inputs)), *copies] if copies else [operation]
    code.operations = backwards[::-1]


def _distinct_values(code: RoutineBody, words: Sequence[Word]) -> list[WordValue]:
    """A separate value for each word of the result, so that each can have its own register.

    A constant, a repeated word and an operand's word that is still in memory each need a move.
    """
    values: list[WordValue] = []
    for word in words:
        value = WordValue(word.name if isinstance(word, WordValue) else "constant")
        if isinstance(word, int):
            code.operations += set_constant(value, word)
        elif word in values or word in code.homes:
            code.operations.append(ValueOperation("mov", (value,), (word,)))
        else:
            value = word
        values.append(value)
    return values


def _entry_bytes(routine: Routine) -> dict[WordValue, int]:
    """For each operand word, the size in bytes of the number or table entry that it belongs to."""
    return {
        word: WORD_BYTES * operand.words
        for operand in routine.contract.operands
        for word in routine.operands[operand.name]
    }


def _store_result(
    code: RoutineBody,
    result: Sequence[WordValue],
    pointer: WordValue,
    entry_bytes: dict[WordValue, int],
) -> None:
    """Store each word of the result as early as is safe.

    The result may be at the same address as an operand. So a store waits until its word has been
    computed, and until every operand word at the same offset has been read for the last time.
    """
    computed: dict[WordValue, int] = {}
    last_read: dict[int, int] = {}
    for position, operation in enumerate(code.operations, 1):
        computed.update(dict.fromkeys(operation.outputs, position))
        for value in operation.inputs:
            if value in code.homes:
                last_read[code.homes[value][1] % entry_bytes[value]] = position
    stores = defaultdict(list)
    for index, word in enumerate(result):
        offset = WORD_BYTES * index
        store = ValueOperation("str", (), (word, pointer), access=Access.STORE, offset=offset)
        stores[max(computed.get(word, 0), last_read.get(offset, 0))].append(store)
    merged = stores[0]
    for position, operation in enumerate(code.operations, 1):
        merged += [operation, *stores[position]]
    code.operations = merged
