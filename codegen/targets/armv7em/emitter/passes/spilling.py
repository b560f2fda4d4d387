"""Decides which values wait in memory, so that the others fit in the registers.

When the registers run out, the value whose next use is furthest away gives up its register
(Belady's rule). A constant can be set again later, and an operand's word can be loaded again from
the operand. Any other value is "spilled": stored right after it is computed, and reloaded when it
is needed. Each reload makes a new value, so a value stays in one register for its whole life.
"""

from collections import defaultdict
from collections.abc import Collection

from opaquegen.codegen.targets.armv7em.emitter.instructions import Access
from opaquegen.codegen.targets.armv7em.emitter.passes.operations import (
    RoutineBody,
    ValueOperation,
    set_constant,
)
from opaquegen.codegen.words.program import WordValue

_NEVER = 1 << 30


def spill(code: RoutineBody, registers: int, *, fpu: bool) -> RoutineBody:
    """Add the loads and stores that so many registers require. With `fpu`, spill to the FPU."""
    return _Spiller(code, registers, fpu).run()


class _Spiller:
    def __init__(self, code: RoutineBody, registers: int, fpu: bool) -> None:
        self._code, self._registers, self._fpu = code, registers, fpu
        self._homes = dict(code.homes)
        # The operand words that can be loaded through each pointer.
        self._behind: dict[WordValue, list[WordValue]] = defaultdict(list)
        for word, (pointer, _) in code.homes.items():
            self._behind[pointer].append(word)
        # The positions at which each value is still to be read, with the nearest at the end.
        self._uses: dict[WordValue, list[int]] = defaultdict(lambda: [_NEVER])
        for value in code.exit:
            self._uses[value].append(len(code.operations))
        for position, operation in reversed(list(enumerate(code.operations))):
            for value in operation.inputs:
                self._uses[value].append(position)
        # For each value that is in a register now, the copy of it that is there.
        self._resident = {value: value for value in code.entry}
        self._spilled: dict[WordValue, WordValue] = {}  # for each spilled value, the copy to store
        self._output: list[ValueOperation] = []

    def run(self) -> RoutineBody:
        for operation in self._code.operations:
            self._execute(operation)
        self._fetch(self._code.exit)
        exit_registers = {self._resident[value]: place for value, place in self._code.exit.items()}
        return RoutineBody(
            entry=self._code.entry, operations=self._with_stores(), exit=exit_registers
        )

    def _execute(self, operation: ValueOperation) -> None:
        resident = self._resident
        self._fetch(operation.inputs)
        inputs = tuple([resident[value] for value in operation.inputs])
        self._output.append(operation.with_inputs(inputs))
        for value in operation.inputs:
            uses = self._uses[value]
            uses.pop()
            if len(uses) == 1 and value not in self._behind:
                del resident[value]
        for value in operation.outputs:
            resident[value] = value
        self._make_room(operation.outputs)

    def _fetch(self, values: Collection[WordValue]) -> None:
        missing = [value for value in values if value not in self._resident]
        if not missing:
            return
        # Reload pointers first and set constants last. The loads then form one run, which is
        # faster, and fewer of them wait for their address.
        for value in missing:
            if value in self._homes and self._homes[value][0] not in self._resident:
                pointer = self._homes[value][0]
                self._reload(pointer, [*values, pointer])
        for value in sorted(missing, key=self._code.constants.__contains__):
            self._reload(value, values)

    def _reload(self, value: WordValue, needed: Collection[WordValue]) -> None:
        if value in self._resident:
            return
        copy = WordValue(value.name)
        if value in self._code.constants:
            self._output += set_constant(copy, self._code.constants[value])
        elif value in self._homes:
            pointer, offset = self._homes[value]
            self._reload(pointer, [*needed, pointer])
            base = self._resident[pointer]
            load = ValueOperation("ldr", (copy,), (base,), access=Access.LOAD, offset=offset)
            self._output.append(load)
        else:
            mnemonic, access = ("vmov", Access.NONE) if self._fpu else ("ldr", Access.LOAD)
            self._output.append(ValueOperation(mnemonic, (copy,), access=access, spilled=value))
        self._resident[value] = copy
        self._make_room(needed)

    def _next_use(self, value: WordValue) -> int:
        """When the value is next read. A pointer is also needed to reload its operand's words."""
        if value not in self._behind:
            return self._uses[value][-1]
        absent = (word for word in self._behind[value] if word not in self._resident)
        return min([self._uses[word][-1] for word in (value, *absent)])

    def _make_room(self, needed: Collection[WordValue]) -> None:
        """Evict values, except the `needed` ones, until the rest fit in the registers.

        This runs after a new value has been added, because an instruction may put its result in
        the register of one of its inputs.
        """
        while len(self._resident) > self._registers:
            victim = max([v for v in self._resident if v not in needed], key=self._next_use)
            if self._next_use(victim) == _NEVER:
                self._forget(victim)
            elif victim not in self._homes and victim not in self._code.constants:
                self._spilled.setdefault(victim, self._resident[victim])
            del self._resident[victim]

    def _forget(self, value: WordValue) -> None:
        """Drop a value for good. If it is a pointer, its words must be spilled from now on."""
        if value not in self._spilled:
            for word in self._behind.pop(value, ()):
                del self._homes[word]

    def _with_stores(self) -> list[ValueOperation]:
        """The output, with a store after each operation whose result was spilled."""
        mnemonic, access = ("vmov", Access.NONE) if self._fpu else ("str", Access.STORE)
        stores = {
            copy: ValueOperation(mnemonic, (), (copy,), access=access, spilled=value)
            for value, copy in self._spilled.items()
        }
        operations = [stores[value] for value in self._code.entry if value in stores]
        for operation in self._output:
            operations.append(operation)
            operations += [stores[value] for value in operation.outputs if value in stores]
        return operations
