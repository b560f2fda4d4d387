"""Tie a routine's operations to a convention: where operands start and the result ends."""

from collections import defaultdict
from collections.abc import Sequence

from opaquegen.codegen.targets.armv7em.convention import Behind, Convention
from opaquegen.codegen.targets.armv7em.emitter.operations import (
    WORD_BYTES,
    Code,
    Kind,
    Operation,
    set_constant,
)
from opaquegen.codegen.targets.armv7em.emitter.selection import select_instructions
from opaquegen.codegen.words.program import Routine, Value, Word


def lower(routine: Routine, convention: Convention) -> Code:
    operations, constants = select_instructions(routine)
    code = Code(operations=operations, constants=constants)
    for name, words in routine.operands.items():
        place = convention.operands[name]
        if isinstance(place, Behind):
            pointer = Value(f"&{name}")
            code.entry[pointer] = place.pointer
            code.homes |= {word: (pointer, WORD_BYTES * i) for i, word in enumerate(words)}
        else:
            code.entry.update(zip(words, place.registers, strict=True))
    result = _distinct_values(code, routine.result)
    if isinstance(convention.result, Behind):
        pointer = Value(f"&{routine.contract.result.name}")
        code.entry[pointer] = convention.result.pointer
        _store_result(code, result, pointer, _entry_bytes(routine))
    else:
        code.exit.update(zip(result, convention.result.registers, strict=True))
    _protect_overwritten_inputs(code)
    return code


def _protect_overwritten_inputs(code: Code) -> None:
    """Give an operation a copy of any input that it overwrites but that is still needed."""
    needed, backwards = set(code.exit), []
    for operation in reversed(code.operations):
        inputs, copies = list(operation.inputs), []
        for index, value in enumerate(inputs[: operation.tied]):
            if value in needed:
                inputs[index] = Value(value.name)
                copies.append(Operation("mov", (inputs[index],), (value,)))
            needed.add(value)
        needed.update(operation.inputs)
        backwards += [operation.reading(tuple(inputs)), *copies] if copies else [operation]
    code.operations = backwards[::-1]


def _distinct_values(code: Code, words: Sequence[Word]) -> list[Value]:
    """The words as values that an operation or the caller has put in a register each."""
    values: list[Value] = []
    for word in words:
        value = Value(word.name if isinstance(word, Value) else "constant")
        if isinstance(word, int):
            code.operations += set_constant(value, word)
        elif word in values or word in code.homes:
            code.operations.append(Operation("mov", (value,), (word,)))
        else:
            value = word
        values.append(value)
    return values


def _entry_bytes(routine: Routine) -> dict[Value, int]:
    """The size of the table entry or the number that each operand word is part of."""
    return {
        word: WORD_BYTES * operand.words
        for operand in routine.contract.operands
        for word in routine.operands[operand.name]
    }


def _store_result(
    code: Code, result: Sequence[Value], pointer: Value, entry_bytes: dict[Value, int]
) -> None:
    """Store each word once it is known and no operand word that it may overwrite is needed."""
    computed: dict[Value, int] = {}
    last_read: dict[int, int] = {}
    for position, operation in enumerate(code.operations, 1):
        computed.update(dict.fromkeys(operation.outputs, position))
        for value in operation.inputs:
            if value in code.homes:
                last_read[code.homes[value][1] % entry_bytes[value]] = position
    stores = defaultdict(list)
    for index, word in enumerate(result):
        offset = WORD_BYTES * index
        store = Operation("str", (), (word, pointer), kind=Kind.STORE, offset=offset)
        stores[max(computed.get(word, 0), last_read.get(offset, 0))].append(store)
    merged = stores[0]
    for position, operation in enumerate(code.operations, 1):
        merged += [operation, *stores[position]]
    code.operations = merged
