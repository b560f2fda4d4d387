"""Give each value a register, so that the result ends up in place with few moves or none.

One forward pass takes any free register. At many operations two registers could as well have
been exchanged from there on: two that are free, or the two that UMAAL adds. A short random walk
over such exchanges then steers each result word into its own register.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from opaquegen.codegen.thumb.operations import Code, Operation
from opaquegen.codegen.words.program import Value

_WALK_LENGTH = 60


@dataclass(slots=True)
class Placed:
    """An operation with its registers."""

    operation: Operation
    outputs: list[int]
    inputs: list[int]
    interchangeable: list[int]  # any two may trade places, from the outputs on


def allocate(code: Code, registers: Sequence[int]) -> tuple[list[Placed], dict[int, int]]:
    """The operations in `registers`, earlier ones preferred, and the moves (to: from) still due."""
    placed, ends = _first_fit(code, registers)
    chooser = random.Random(0)
    for _ in range(_WALK_LENGTH):
        misplaced = [(now, wanted) for wanted, now in ends.items() if now != wanted]
        if not misplaced:
            break
        exchange = _correction(placed, misplaced) or _detour(placed, ends, chooser)
        if exchange is None:
            break
        _exchange(placed, ends, *exchange)
    return placed, {wanted: now for wanted, now in ends.items() if now != wanted}


def _first_fit(code: Code, registers: Sequence[int]) -> tuple[list[Placed], dict[int, int]]:
    last_user: dict[Value, Operation | None] = {
        value: operation for operation in code.operations for value in operation.inputs
    }
    last_user |= dict.fromkeys(code.exit)
    held = {value: register for value, register in code.entry.items() if value in last_user}
    # A register that the routine could do without costs a save and a restore.
    touched = {*code.entry.values(), *code.exit.values()}
    placed = []
    for operation in code.operations:
        inputs = [held[value] for value in operation.inputs]
        for value in operation.inputs:
            if last_user[value] is operation:
                held.pop(value, None)
        free = [register for register in registers if register not in held.values()]
        outputs = inputs[: operation.tied] or free[: len(operation.outputs)]
        touched.update(outputs)
        if operation.tied:
            interchangeable = list(outputs) if operation.mnemonic == "umaal" else []
        else:
            interchangeable = [register for register in free if register in touched]
        for value, register in zip(operation.outputs, outputs, strict=True):
            if value in last_user:
                held[value] = register
        placed.append(Placed(operation, outputs, inputs, interchangeable))
    return placed, {wanted: held[value] for value, wanted in code.exit.items()}


def _correction(
    placed: list[Placed], misplaced: list[tuple[int, int]]
) -> tuple[int, int, int] | None:
    """An exchange that puts one more result word in place."""
    for now, wanted in misplaced:
        for position in reversed(range(len(placed))):
            choices = placed[position].interchangeable
            if now in choices and wanted in choices:
                return position, now, wanted
    return None


def _detour(
    placed: list[Placed], ends: dict[int, int], chooser: random.Random
) -> tuple[int, int, int] | None:
    """Any exchange that involves a register with the wrong contents at the end."""
    wrong = {register for pair in ends.items() if pair[0] != pair[1] for register in pair}
    exchanges = [
        (position, first, second)
        for position, item in enumerate(placed)
        for first in item.interchangeable
        if first in wrong
        for second in item.interchangeable
        if second != first
    ]
    return chooser.choice(exchanges) if exchanges else None


def _exchange(
    placed: list[Placed], ends: dict[int, int], position: int, first: int, second: int
) -> None:
    renamed = list(range(16))
    renamed[first], renamed[second] = second, first
    for item in placed[position:]:
        if item is not placed[position]:
            item.inputs = [renamed[register] for register in item.inputs]
        item.outputs = [renamed[register] for register in item.outputs]
        item.interchangeable = [renamed[register] for register in item.interchangeable]
    for wanted, now in ends.items():
        ends[wanted] = renamed[now]
