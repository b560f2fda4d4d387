"""Turns a routine into operations: its steps, its calls, and the stores of its result."""

from collections.abc import Sequence

from opaquegen.codegen.targets.arm.convention import Behind, Convention
from opaquegen.codegen.targets.armv6m.convention import subroutine_convention
from opaquegen.codegen.targets.armv6m.emitter.operations import (
    Address,
    Area,
    Body,
    Operation,
    Value,
)
from opaquegen.codegen.targets.armv6m.emitter.selection import Selector
from opaquegen.codegen.targets.armv6m.instructions import WORD_BYTES
from opaquegen.codegen.words.program import Routine, Step, Word

_REACH = 128  # in bytes: a load's offset must be below this


def lower(routine: Routine, convention: Convention, batch: int) -> Body:
    """The result is stored as early as it can be, `batch` words at a time."""
    return _Lowering(routine, convention, batch).body()


class _Lowering:
    def __init__(self, routine: Routine, convention: Convention, batch: int) -> None:
        self._routine, self._convention, self._batch = routine, convention, batch
        self._entry: list[Value] = []
        self._selector = Selector(routine)
        self._stored: dict[Word, Address] = {}  # the words that calls find in the frame
        self._in_memory: list[tuple[Word, ...]] = []  # the operands that come by address
        self._result_pointer = Value("&r", is_pointer=True)
        if isinstance(convention.result, Behind):
            self._result_pointer.register = convention.result.pointer
            self._entry.append(self._result_pointer)
        for name, place in convention.operands.items():
            words = routine.operands[name]
            if isinstance(place, Behind):
                self._in_memory.append(words)
                self._receive_pointer(name, place.pointer)
            else:
                for word, register in zip(words, place.registers, strict=True):
                    self._selector.values[word] = Value(word.name, register=register)
                    self._entry.append(self._selector.values[word])

    def _receive_pointer(self, name: str, register: int) -> None:
        pointer = Value(f"&{name}", register=register, is_pointer=True)
        self._entry.append(pointer)
        for index, word in enumerate(self._routine.operands[name]):
            offset = WORD_BYTES * index % _REACH
            if index and not offset:
                source, pointer = pointer, Value(f"&{word.name}", is_pointer=True)
                self._selector.append(Operation("adds", pointer, (source,), _REACH))
            self._selector.values[word] = value = Value(word.name, Address(pointer, offset))
            if word in self._routine.result:  # fetch it before any store can overwrite it
                self._selector.values[word] = copy = Value(word.name)
                self._selector.append(Operation("adds", copy, (value,), 0))

    def body(self) -> Body:
        stores = self._stores_by_step()
        for position, step in enumerate([None, *self._routine.steps], -1):
            if step and step.callee:
                self._call(step, step.callee)
            elif step:
                self._selector.select(step)
            for word, address in stores.get(position, ()):
                value = self._selector.value(word)
                self._selector.append(Operation("str", None, (value,), None, address, value.name))
        if not isinstance(self._convention.result, Behind):
            [word] = self._routine.result
            self._selector.append(Operation("return", None, (self._selector.value(word),)))
        return Body(self._selector.operations, self._entry)

    def _stores_by_step(self) -> dict[int, list[tuple[Word, Address]]]:
        """What to store after each step: the operands of calls, and the result."""
        steps = self._routine.steps
        made: dict[Word, int] = {w: at for at, step in enumerate(steps) for w in step.outputs}
        last_read = {w: at for at, step in enumerate(steps) for w in step.inputs}
        stores: dict[int, list[tuple[Word, Address]]] = {}
        for step in steps:
            for words in step.callee.arguments(step.inputs).values() if step.callee else ():
                if not self._is_in_operand(words):
                    area = Area(len(words))
                    self._stored[words[0]] = Address(area)
                    for index, word in enumerate(words):
                        store = word, Address(area, WORD_BYTES * index)
                        stores.setdefault(made.get(word, -1), []).append(store)
        result = self._routine.result if isinstance(self._convention.result, Behind) else ()
        for start in range(0, len(result), self._batch):
            indices = range(start, min(start + self._batch, len(result)))
            ready = [made.get(result[index], -1) for index in indices]
            if self._convention.result_may_be_operand:
                for operand in self._in_memory:
                    ready += [last_read.get(word, -1) for word in operand[start : indices.stop]]
            stores.setdefault(max(ready), []).extend(
                (result[i], Address(self._result_pointer, WORD_BYTES * i)) for i in indices
            )
        return stores

    def _is_in_operand(self, words: Sequence[Word]) -> bool:
        return any(
            tuple(words) == operand[start : start + len(words)]
            for operand in self._in_memory
            for start in range(len(operand))
        )

    def _call(self, step: Step, callee: Routine) -> None:
        result = Area(len(step.outputs))
        arguments = [Address(result)]
        for first, *_ in callee.arguments(step.inputs).values():
            address = self._stored.get(first) or self._selector.value(first).home
            assert isinstance(address, Address)
            arguments.append(address)
        symbol = subroutine_convention(callee.contract).symbol(callee.contract)
        call = Operation("bl", block=step.block, callee=symbol, arguments=tuple(arguments))
        self._selector.append(call)
        for index, word in enumerate(step.outputs):
            self._selector.values[word] = Value(word.name, Address(result, WORD_BYTES * index))
