"""Decides which values are in the eight low registers, and adds the loads, copies and spills.

When a register is needed, the value whose next use is furthest away gives up its own. Each stay
of a value in a register becomes a `Value` of its own. An instruction that overwrites its source
continues that source's stay.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from math import inf

from opaquegen.codegen.targets.armv6m.emitter.operations import (
    COMMUTATIVE,
    Address,
    Area,
    Body,
    Operation,
    Value,
)
from opaquegen.codegen.targets.armv6m.instructions import LOW_REGISTERS


def spill(body: Body, thrift: float) -> Body:
    """A value that can be dropped without a store counts as `thrift` times further away."""
    spiller = _Spiller(body, thrift)
    for operation in body.operations:
        spiller.run(operation)
    return spiller.finish()


class _Spiller:
    def __init__(self, body: Body, thrift: float) -> None:
        self._thrift = thrift
        self._now = 0
        self._uses: dict[Value, list[int]] = defaultdict(list)
        for position, operation in enumerate(body.operations):
            for value in operation.reads:
                self._uses[value].append(position)
        self._homes: dict[Value, Address | int] = {}
        self._behind: dict[Value, list[Value]] = defaultdict(list)  # by the pointer to them
        for value in list(self._uses):
            if value.home is not None:
                self._set_home(value, value.home)
        self._stays = {value: replace(value) for value in body.entry}
        self._entry = list(self._stays.values())
        self._operations: list[Operation] = []
        self._touched: dict[Value, Operation] = {}  # the last operation on each stay
        self._born: dict[Value, Operation] = {}
        self._spills: dict[Operation | None, list[Operation]] = defaultdict(list)  # after each
        self._same: dict[Value, Value] = {}  # a copy that took over the register of its source

    def _set_home(self, value: Value, home: Address | int) -> None:
        self._homes[value] = home
        if isinstance(home, Address) and isinstance(home.base, Value):
            self._behind[home.base].append(value)

    def _own_next_use(self, value: Value) -> float:
        uses = self._uses[value]
        index = bisect_left(uses, self._now)
        return uses[index] if index < len(uses) else inf

    def _next_use(self, value: Value) -> float:
        """A pointer is also used when a word behind it must be loaded."""
        absent = (word for word in self._behind.get(value, ()) if word not in self._stays)
        return min(map(self._own_next_use, (value, *absent)))

    def _is_live(self, value: Value) -> bool:
        return any(self._own_next_use(v) < inf for v in (value, *self._behind.get(value, ())))

    def _emit(self, operation: Operation) -> None:
        self._operations.append(operation)
        self._touched.update(dict.fromkeys(operation.reads, operation))
        if operation.target:
            self._touched[operation.target] = self._born[operation.target] = operation

    def _drop_dead(self) -> None:
        self._stays = {v: stay for v, stay in self._stays.items() if self._is_live(v)}

    def _admit(self, newcomer: Value, stay: Value, locked: Collection[Value]) -> None:
        """Start a stay. If that is one too many, another ends after its last use so far."""

        def distance(value: Value) -> float:
            ahead = self._next_use(value) - self._now + 1
            return ahead * self._thrift if value in self._homes else ahead

        candidates = [value for value in self._stays if value not in locked]
        self._stays[newcomer] = stay
        if len(self._stays) > len(LOW_REGISTERS):
            self._evict(max(candidates, key=distance))

    def _evict(self, value: Value) -> None:
        stay = self._stays.pop(value)
        last = self._touched.get(stay)
        if value not in self._homes:
            self._homes[value] = slot = Address(Area(is_spill=True))
            after = last
            if value.is_pointer:  # saved at once, so that LDM and STM are free to move it
                after = self._born.get(stay)
            elif last and last is self._operations[-1] and last.target not in (None, stay):
                after = self._operations[-2] if self._operations[1:] else None  # it makes way
            self._spills[after].append(Operation("str", None, (stay,), None, slot, value.name))
        if last and last.mnemonic == "mov" and last.target and last.target is not stay:
            self._same[last.target] = stay

    def _fetch(self, value: Value, locked: Collection[Value]) -> Value:
        """The value's stay, which starts here if it is in no register."""
        if value not in self._stays:
            home, stay = self._homes[value], Value(value.name)
            if isinstance(home, int):
                load = Operation("movs", stay, immediate=home)
            else:
                load = Operation("ldr", stay, address=self._at(home, locked), comment=value.name)
            self._emit(load)
            self._admit(value, stay, locked)
        return self._stays[value]

    def _at(self, address: Address, locked: Collection[Value]) -> Address:
        if isinstance(address.base, Area):
            return address
        return Address(self._fetch(address.base, locked), address.offset)

    def run(self, operation: Operation) -> None:
        self._drop_dead()
        if operation.callee:
            self._call(operation)
            return
        sources = self._ordered(operation)
        was_absent = bool(sources) and sources[0] not in self._stays
        stays = [self._fetch(value, sources) for value in sources]
        address = operation.address and self._at(operation.address, sources)
        self._now += 1
        if operation.address and sources[0] not in self._homes:
            self._set_home(sources[0], operation.address)
        result = operation.target
        target = result and Value(result.name)
        if result and operation.overwrites_source:
            target = self._expendable(sources, result, was_absent=was_absent)
            stays = [target if stay is stays[0] else stay for stay in stays]
        self._emit(replace(operation, target=target, sources=tuple(stays), address=address))
        self._drop_dead()
        if result and target:
            self._stays.pop(result, None)
            self._admit(result, target, ())

    def _ordered(self, operation: Operation) -> tuple[Value, ...]:
        """The sources, with the one that is cheapest to overwrite first."""
        if operation.mnemonic not in COMMUTATIVE:
            return operation.sources

        def expendability(value: Value) -> tuple[bool, bool, float]:
            later = [use for use in self._uses[value] if use > self._now]
            return not later, value not in self._stays, later[0] if later else inf

        return tuple(sorted(operation.sources, key=expendability, reverse=True))

    def _expendable(self, sources: tuple[Value, ...], result: Value, *, was_absent: bool) -> Value:
        """A stay that holds the first source and may be overwritten: its own, or a copy."""
        value = sources[0]
        stay = self._stays[value]
        if was_absent or not self._is_live(value):
            return self._stays.pop(value)
        copy = Value(value.name)
        self._emit(Operation("mov", copy, (stay,)))
        self._admit(result, copy, [other for other in sources if other is not value])
        return copy

    def _call(self, operation: Operation) -> None:
        """A callee may change any register, so the pointers to pass come from the frame."""
        for value in list(self._stays):
            self._evict(value)
        self._now += 1
        stays = []
        for register, address in enumerate(operation.arguments):
            stays.append(stay := Value("argument", register=register))
            if isinstance(pointer := address.base, Area):
                self._emit(Operation("address", stay, address=address))
                continue
            slot = self._homes[pointer]
            assert isinstance(slot, Address)
            self._emit(Operation("ldr", stay, address=slot, comment=pointer.name))
            if address.offset:
                self._emit(Operation("adds", stay, (stay,), address.offset))
        areas = tuple(each for each in operation.arguments if isinstance(each.base, Area))
        self._emit(replace(operation, sources=tuple(stays), arguments=areas))

    def finish(self) -> Body:
        """Put in the spills that are ever loaded again, and leave out the needless copies."""
        loaded = {each.address for each in self._operations if each.mnemonic == "ldr"}
        operations = []
        for operation in (None, *self._operations):
            if operation and not (operation.mnemonic == "mov" and operation.target in self._same):
                operations.append(operation)
            operations += [each for each in self._spills[operation] if each.address in loaded]
        for operation in operations:
            operation.target = operation.target and self._final(operation.target)
            operation.sources = tuple(map(self._final, operation.sources))
            if (address := operation.address) and isinstance(address.base, Value):
                operation.address = Address(self._final(address.base), address.offset)
        return Body(operations, self._entry)

    def _final(self, stay: Value) -> Value:
        while stay in self._same:
            stay = self._same[stay]
        return stay
