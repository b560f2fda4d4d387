"""Decides where each element lives: in its output if that is safe, or else in a shared slot."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, count

from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Program


@dataclass(frozen=True)
class Storage:
    slots: dict[Node, int]
    in_place: dict[Node, Member]  # computed straight into their outputs
    deferred: dict[Member, Node]  # copied out last, as they may overwrite an input still in use
    last_use: dict[Node, int]  # by position in the order; its length means "at the end"

    @property
    def slot_count(self) -> int:
        return max(self.slots.values(), default=-1) + 1


def allocate(program: Program, order: Sequence[Node], unstored: Collection[Node] = ()) -> Storage:
    """`unstored` values pass from one step to the next in registers, and need no slot."""
    position = {step: index for index, step in enumerate(order)}
    last_use = {operand: position[step] for step in order for operand in step.inputs}
    in_place, deferred = {}, {}
    for member, value in program.outputs.items():
        if all(last_use.get(v, 0) <= position[value] for v in program.overwritten_by(member)):
            in_place[value] = member
        else:
            deferred[member] = value
            last_use[value] = len(order)

    slots: dict[Node, int] = {}
    for index, step in enumerate(order):
        if step.kind is NodeKind.ELEMENT and step not in in_place and step not in unstored:
            # A routine may write over its own operands. Prefer that, as the C is easier to read.
            busy = {slot for value, slot in slots.items() if last_use[value] > index}
            freed = (slots[v] for v in step.inputs if v in slots)
            slots[step] = next(slot for slot in chain(freed, count()) if slot not in busy)
    return Storage(slots, in_place, deferred, last_use)
