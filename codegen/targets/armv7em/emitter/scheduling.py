"""Move loads and stores to where they are cheapest, within the registers that are spare.

The first load of a run takes two cycles and the others one, so loads are gathered into runs. A
store takes one cycle unless a load or a store follows, so it goes before some arithmetic.
"""

from dataclasses import replace

from opaquegen.codegen.targets.armv7em.emitter.operations import Code, Kind, Operation
from opaquegen.codegen.words.program import Value


def schedule(code: Code, registers: int) -> Code:
    timeline = _Timeline(code, registers)
    timeline.gather_loads()
    timeline.separate_stores()
    return replace(code, operations=timeline.operations)


class _Timeline:
    """The operations, and how many registers are in use just after each."""

    def __init__(self, code: Code, registers: int) -> None:
        self.operations = list(code.operations)
        self._registers = registers
        self._pressure: list[int] = []
        self._last_user: dict[Value, Operation | None] = dict.fromkeys(code.exit)
        live = set(code.exit)
        for operation in reversed(self.operations):
            live.update(operation.outputs)
            self._pressure.append(len(live))
            live.difference_update(operation.outputs)
            for value in operation.inputs:
                self._last_user.setdefault(value, operation)
                live.add(value)
        self._pressure.reverse()

    def gather_loads(self) -> None:
        run_end = None
        for position, operation in enumerate(list(self.operations)):
            if operation.kind is Kind.LOAD:
                joined = run_end is not None and self._hoist(position, run_end + 1)
                run_end = run_end + 1 if run_end is not None and joined else position

    def _hoist(self, position: int, target: int) -> bool:
        load, passed = self.operations[position], self.operations[target:position]
        base = load.base
        for other in passed:
            if base in other.outputs or (load.spilled and load.spilled is other.spilled):
                return False
        # A pointer's last load can take over the pointer's register.
        growth = 0 if base and self._last_user[base] is load else 1
        if passed and max(self._pressure[target - 1 : position]) + growth > self._registers:
            return False
        if passed:
            self.operations[target : position + 1] = [load, *passed]
            before = self._pressure[target - 1 : position]
            self._pressure[target : position + 1] = [count + growth for count in before]
        return True

    def separate_stores(self) -> None:
        for position in reversed(range(len(self.operations) - 1)):
            store, following = self.operations[position : position + 2]
            if store.kind is Kind.STORE and following.kind is not Kind.DATA:
                self._delay(position)

    def _delay(self, position: int) -> None:
        """Move a store to the first place where it stalls nothing, if its inputs last till then."""
        store = self.operations[position]
        expired = {value for value in store.inputs if self._last_user[value] is store}
        pressure = []
        for target in range(position + 1, len(self.operations) - 1):
            passed, following = self.operations[target : target + 2]
            if store.spilled and passed.spilled is store.spilled:
                return
            if any(value in store.inputs for value in passed.inputs[: passed.tied]):
                return
            expired.update(value for value in store.inputs if self._last_user[value] is passed)
            pressure.append(self._pressure[target] + len(expired))
            if pressure[-1] > self._registers:
                return
            if passed.kind is not Kind.STORE and following.kind is Kind.DATA:
                self.operations.insert(target, self.operations.pop(position))
                self._pressure[position:target] = pressure
                self._last_user.update(dict.fromkeys(expired, store))
                return
