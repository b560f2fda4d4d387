"""Decide which values wait in memory, so that no more are live than there are registers.

When a register is needed, the value whose next use is furthest away gives up its own (Belady's
rule). A constant is set again, and an operand's word is loaded again from where it came. Anything
else is stored straight after it is computed. Each reload is a new value.
"""

from collections import defaultdict
from collections.abc import Collection

from opaquegen.codegen.targets.armv7em.emitter.operations import Code, Kind, Operation, set_constant
from opaquegen.codegen.words.program import Value

_NEVER = 1 << 30


def spill(code: Code, registers: int, *, fpu: bool) -> Code:
    """The same code with every input in a register. With `fpu`, spills go to FPU registers."""
    return _Spiller(code, registers, fpu).run()


class _Spiller:
    def __init__(self, code: Code, registers: int, fpu: bool) -> None:
        self._code, self._registers, self._fpu = code, registers, fpu
        self._homes = dict(code.homes)
        self._behind: dict[Value, list[Value]] = defaultdict(list)
        for word, (pointer, _) in code.homes.items():
            self._behind[pointer].append(word)
        self._uses: dict[Value, list[int]] = defaultdict(lambda: [_NEVER])  # the next is last
        for value in code.exit:
            self._uses[value].append(len(code.operations))
        for position, operation in reversed(list(enumerate(code.operations))):
            for value in operation.inputs:
                self._uses[value].append(position)
        self._resident = {value: value for value in code.entry}  # to its copy in a register
        self._spilled: dict[Value, Value] = {}  # to the copy that is stored
        self._output: list[Operation] = []

    def run(self) -> Code:
        for operation in self._code.operations:
            self._execute(operation)
        self._fetch(self._code.exit)
        exit_registers = {self._resident[value]: place for value, place in self._code.exit.items()}
        return Code(entry=self._code.entry, operations=self._with_stores(), exit=exit_registers)

    def _execute(self, operation: Operation) -> None:
        resident = self._resident
        self._fetch(operation.inputs)
        inputs = tuple([resident[value] for value in operation.inputs])
        self._output.append(operation.reading(inputs))
        for value in operation.inputs:
            uses = self._uses[value]
            uses.pop()
            if len(uses) == 1 and value not in self._behind:
                del resident[value]
        for value in operation.outputs:
            resident[value] = value
        self._make_room(operation.outputs)

    def _fetch(self, values: Collection[Value]) -> None:
        missing = [value for value in values if value not in self._resident]
        if not missing:
            return
        # Pointers come first and constants last, which keeps loads together and unstalled.
        for value in missing:
            if value in self._homes and self._homes[value][0] not in self._resident:
                pointer = self._homes[value][0]
                self._reload(pointer, [*values, pointer])
        for value in sorted(missing, key=self._code.constants.__contains__):
            self._reload(value, values)

    def _reload(self, value: Value, needed: Collection[Value]) -> None:
        if value in self._resident:
            return
        copy = Value(value.name)
        if value in self._code.constants:
            self._output += set_constant(copy, self._code.constants[value])
        elif value in self._homes:
            pointer, offset = self._homes[value]
            self._reload(pointer, [*needed, pointer])
            base = self._resident[pointer]
            load = Operation("ldr", (copy,), (base,), kind=Kind.LOAD, offset=offset)
            self._output.append(load)
        else:
            mnemonic, kind = ("vmov", Kind.DATA) if self._fpu else ("ldr", Kind.LOAD)
            self._output.append(Operation(mnemonic, (copy,), kind=kind, spilled=value))
        self._resident[value] = copy
        self._make_room(needed)

    def _next_use(self, value: Value) -> int:
        """A pointer is used when the first word behind it that has no register is."""
        if value not in self._behind:
            return self._uses[value][-1]
        absent = (word for word in self._behind[value] if word not in self._resident)
        return min([self._uses[word][-1] for word in (value, *absent)])

    def _make_room(self, needed: Collection[Value]) -> None:
        """Called after a value arrives: an instruction may write a register that it reads."""
        while len(self._resident) > self._registers:
            victim = max([v for v in self._resident if v not in needed], key=self._next_use)
            if self._next_use(victim) == _NEVER:
                self._forget(victim)
            elif victim not in self._homes and victim not in self._code.constants:
                self._spilled.setdefault(victim, self._resident[victim])
            del self._resident[victim]

    def _forget(self, value: Value) -> None:
        """Without their pointer, the words behind it exist only in their registers."""
        if value not in self._spilled:
            for word in self._behind.pop(value, ()):
                del self._homes[word]

    def _with_stores(self) -> list[Operation]:
        mnemonic, kind = ("vmov", Kind.DATA) if self._fpu else ("str", Kind.STORE)
        stores = {
            copy: Operation(mnemonic, (), (copy,), kind=kind, spilled=value)
            for value, copy in self._spilled.items()
        }
        operations = [stores[value] for value in self._code.entry if value in stores]
        for operation in self._output:
            operations.append(operation)
            operations += [stores[value] for value in operation.outputs if value in stores]
        return operations
