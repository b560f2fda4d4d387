"""Plans how a field program runs on the accumulator, r0-r7, where routines leave their results."""

from dataclasses import dataclass
from functools import lru_cache

from opaquegen.codegen.formulas.order import chained_order
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.formulas.storage import Storage, allocate


@dataclass(frozen=True)
class Move:
    """One step, in the form that makes most use of what the accumulator holds."""

    step: Node
    routine: str  # empty if the step calls none
    operands: tuple[Node, ...]  # in that routine's order
    chained: bool  # whether the first operand is in the accumulator already


@dataclass(frozen=True)
class Plan:
    moves: list[Move]
    storage: Storage


def _move(step: Node, held: Node | None, available: set[str]) -> Move:
    variant, operands = step.variant, step.inputs
    if step.callee or held not in operands:
        return Move(step, variant, operands, chained=False)
    # Another routine may take the same operands the other way round.
    swapped = {"mul": "mul_acc", "add": "add"}.get(variant, f"{variant}_reversed")
    if held is operands[0]:
        return Move(step, swapped if variant == "mul" else variant, operands, chained=True)
    if held is operands[1] and swapped in available:
        return Move(step, swapped, (operands[1], operands[0], *operands[2:]), chained=True)
    return Move(step, variant, operands, chained=False)


@lru_cache(maxsize=64)
def plan(program: Program) -> Plan:
    available = set(program.field.routines())
    order, moves = chained_order(program), []
    held: Node | None = None
    in_memory = set(program.outputs.values())
    for step in order:
        moves.append(_move(step, held, available))
        in_memory.update(moves[-1].operands[moves[-1].chained :])
        if step.callee:
            in_memory.add(step)
        if step.callee or step.operation == "is_zero":
            held = None
        elif step.kind is NodeKind.ELEMENT:
            held = step
    return Plan(moves, allocate(program, order, unstored=set(order) - in_memory))
