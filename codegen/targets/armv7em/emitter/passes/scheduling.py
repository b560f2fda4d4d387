"""Moves loads and stores to where they cost least, as far as the spare registers allow.

The first load of a run takes two cycles and the others one each, so loads are gathered into runs.
A store delays a load or store that follows it directly, so it is moved in front of arithmetic.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from opaquegen.codegen.targets.armv7em.emitter.cost import stall
from opaquegen.codegen.targets.armv7em.emitter.instructions import Access
from opaquegen.codegen.targets.armv7em.emitter.passes.operations import RoutineBody, ValueOperation
from opaquegen.codegen.words.program import WordValue


def schedule(code: RoutineBody, registers: int) -> RoutineBody:
    timeline = _Timeline(code, registers)
    timeline.gather_loads()
    timeline.separate_stores()
    return replace(code, operations=timeline.operations)


def estimated_cycles(operations: Sequence[ValueOperation]) -> int:
    """The cycles of scheduled operations, without the frame, the final moves and the return."""
    total = len(operations) + (operations[0].access is Access.LOAD)
    for previous, operation in pairwise(operations):
        if operation.access is not Access.NONE:
            feeds_address = operation.base in previous.outputs
            total += stall(previous.access, operation.access, feeds_address=feeds_address)
    return total


class _Timeline:
    """The operations in order, with the register pressure: how many are in use after each."""

    def __init__(self, code: RoutineBody, registers: int) -> None:
        self.operations = list(code.operations)
        self._registers = registers
        self._pressure: list[int] = []
        self._last_user: dict[WordValue, ValueOperation | None] = dict.fromkeys(code.exit)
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
            if operation.access is Access.LOAD:
                joined = run_end is not None and self._hoist(position, run_end + 1)
                run_end = run_end + 1 if run_end is not None and joined else position

    def _hoist(self, position: int, target: int) -> bool:
        """Move the load at `position` up to `target`, and say whether that was possible."""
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
            if store.access is Access.STORE and following.access is not Access.NONE:
                self._delay(position)

    def _delay(self, position: int) -> None:
        """Move a store down to the first place where it delays nothing.

        It stays where it is if its inputs cannot be kept in registers for that long.
        """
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
            if passed.access is not Access.STORE and following.access is Access.NONE:
                self.operations.insert(target, self.operations.pop(position))
                self._pressure[position:target] = pressure
                self._last_user.update(dict.fromkeys(expired, store))
                return
