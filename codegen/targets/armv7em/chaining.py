"""Plans how a field program runs on the accumulator, r0-r7, where routines leave their results.

Moving an element between the accumulator and memory costs a third as much as an addition. So this
searches for the order of steps that loads and stores the fewest.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.formulas.storage import Storage, allocate

# Roughly, in cycles. They only steer the search.
_TRANSFER = 11  # a load or a store of the accumulator, with its address
_SURCHARGES = {"mul": 5, "scale_add": 7}  # over `mul_acc` and `scale_add_reversed`

_SWAPPED = {"mul": "mul_acc", "add": "add", "add_lazy": "add_lazy"}

_BEAM_WIDTH = 64  # how many partial orders of each length are pursued
_LOOKAHEAD = 24  # how many waiting steps are considered, in the author's order
_LONGEST_SEARCHED = 64  # a longer program just takes the cheapest step each time


@dataclass(frozen=True)
class Move:
    """One step, in the form that makes most use of what the accumulator holds."""

    step: Node
    routine: str  # empty if the step calls none
    operands: tuple[Node, ...]  # in that routine's order
    chained: bool  # whether the first operand is in the accumulator already

    @property
    def from_memory(self) -> tuple[Node, ...]:
        return self.operands[self.chained :]

    @property
    def reuses_difference(self) -> bool:
        """Whether this computes a sum a + b as (a - b) + 2b."""
        return self.step.operation == "add" and self.routine == "add_twice"


@dataclass(frozen=True)
class Plan:
    moves: list[Move]
    storage: Storage


@dataclass(frozen=True)
class _Draft:
    """The start of an order."""

    moves: tuple[Move, ...]
    waiting: int  # bit i is set if step i is still to come
    held: Node | None  # in the accumulator
    cost: int


class _Search:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.available = set(program.field.routines())
        self.bit = {step: 1 << index for index, step in enumerate(program.steps)}
        self.outputs = {value: member for member, value in program.outputs.items()}
        self.users: dict[Node, int] = defaultdict(int)
        for step in program.steps:
            for operand in step.inputs:
                self.users[operand] |= self.bit[step]
        self.sums = {frozenset(s.inputs): s for s in program.steps if self._is_free_sum(s)}

    def _is_free_sum(self, step: Node) -> bool:
        """Whether this is an addition that `add_twice` may do instead."""
        usual = step.variant in ("add", "add_unfolded")
        return usual and not step.forced and "add_twice" in self.available

    def _move(self, step: Node, held: Node | None) -> Move:
        variant, operands = step.variant, step.inputs
        doubles = variant == "scale_add" and operands[2].number == 2 and not step.forced
        if doubles and held is not operands[0] and "add_twice" in self.available:
            return Move(step, "add_twice", (operands[1], operands[0]), held is operands[1])
        # Chaining a product takes `mul_acc`, a second routine as long as `mul`.
        if step.callee or held not in operands or (variant == "mul" and self.program.compact):
            return Move(step, variant, operands, chained=False)
        # Another routine may take the same operands the other way round.
        swapped = _SWAPPED.get(variant, f"{variant}_reversed")
        if held is operands[0]:
            return Move(step, swapped if variant == "mul" else variant, operands, chained=True)
        if held is operands[1] and swapped in self.available:
            return Move(step, swapped, (operands[1], operands[0], *operands[2:]), chained=True)
        return Move(step, variant, operands, chained=False)

    def _runs(self, draft: _Draft) -> Iterator[list[Move]]:
        """What may come next: one step, or a few that belong together."""
        waiting = (step for step, bit in self.bit.items() if bit & draft.waiting)
        due = (s for s in waiting if s in self.outputs or not self._is_late_lookup(s, draft))
        for step in islice(due, _LOOKAHEAD):
            missing = [v for v in dict.fromkeys(step.inputs) if self.bit.get(v, 0) & draft.waiting]
            if any(not self._is_late_lookup(value, draft) for value in missing):
                continue
            run = [self._move(lookup, None) for lookup in missing]
            run.append(self._move(step, missing[-1] if missing else draft.held))
            total = self.sums.get(frozenset(step.inputs)) if step.operation == "sub" else None
            if total and self.bit[total] & draft.waiting:
                # The sum of the same two elements follows without their being loaded again.
                yield [*run, Move(total, "add_twice", (step, step.inputs[1]), chained=True)]
            yield run

    def _is_late_lookup(self, step: Node, draft: _Draft) -> bool:
        """Whether this is a lookup that could run now. It waits until its entry is needed."""
        blocked = any(self.bit.get(value, 0) & draft.waiting for value in step.inputs)
        return step.operation == "lookup" and not blocked

    def _extended(self, draft: _Draft, run: list[Move]) -> _Draft:
        after = draft.waiting & ~sum(self.bit[move.step] for move in run)
        held, cost = draft.held, draft.cost
        for index, move in enumerate(run):
            step = move.step
            if step.kind is NodeKind.WORD and step.operation != "is_zero":
                continue  # it leaves the accumulator alone
            loads = not move.chained and move.routine != "mul" and step.operation != "lookup"
            stores = held is not None and (
                self.users[held] & after
                or held in self.outputs
                or any(held in later.from_memory for later in run[index:])
            )
            transfers = loads + bool(stores) + 2 * self._must_be_copied(step, after)
            cost += _TRANSFER * transfers + _SURCHARGES.get(move.routine, 0)
            held = _held_after(step, held)
        return _Draft((*draft.moves, *run), after, held, cost)

    def _must_be_copied(self, step: Node, waiting: int) -> bool:
        """Whether this is an output whose place may still hold an input that is needed."""
        at_risk = self.program.overwritten_by(self.outputs[step]) if step in self.outputs else []
        return any(self.users[value] & waiting for value in at_risk)

    def best_moves(self) -> tuple[Move, ...]:
        """Among equally cheap orders, the one that is closest to the author's wins."""
        steps = self.program.steps
        # Beside a power's hundreds of squarings, a few transfers do not matter.
        powers = any(step.operation in ("call", "square_times") for step in steps)
        width = 1 if powers or len(steps) > _LONGEST_SEARCHED else _BEAM_WIDTH
        by_length: dict[int, dict[object, _Draft]] = defaultdict(dict)
        by_length[0][None] = _Draft((), sum(self.bit.values()), None, 0)
        for length in range(len(steps)):
            drafts = by_length.pop(length, {}).values()
            for draft in sorted(drafts, key=_rank)[:width]:
                for run in self._runs(draft):
                    longer = self._extended(draft, run)
                    rivals, key = by_length[length + len(run)], (longer.waiting, longer.held)
                    if key not in rivals or longer.cost < rivals[key].cost:
                        rivals[key] = longer
        return min(by_length[len(steps)].values(), key=_rank).moves


def _rank(draft: _Draft) -> tuple[int, int]:
    return draft.cost, -draft.waiting


def _held_after(step: Node, held: Node | None) -> Node | None:
    if step.callee or step.operation == "is_zero":
        return None
    return step if step.kind is NodeKind.ELEMENT else held


@lru_cache(maxsize=128)
def plan(program: Program) -> Plan:
    moves = _Search(program).best_moves()
    order = [move.step for move in moves]
    in_memory = {*program.outputs.values(), *(step for step in order if step.callee)}
    in_memory.update(value for move in moves for value in move.from_memory)
    return Plan(list(moves), allocate(program, order, unstored=set(order) - in_memory))
