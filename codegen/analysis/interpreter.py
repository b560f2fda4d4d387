"""Runs a field program word by word, as its Cortex-M4 code does, unreduced values and all."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.formulas.library import root_exponent
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.targets.armv7em.chaining import Move, plan
from opaquegen.codegen.targets.armv7em.convention import fits_accumulator
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.codegen.words.interpreter import run

# By the name of an input or output: "s", "p.x". A table is a sequence.
Inputs = Mapping[str, int | Sequence[int]]

RETURNED = "returned"
_FEW_SQUARINGS = 4

_WITHOUT_ROUTINE: dict[str, Callable[..., int]] = {
    "copy": lambda a: a,
    "parity": lambda a: a & 1,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "not": lambda a: a ^ 1,
}


# Cached, because the search for witnesses repeats the same calls with and without each reduction.
@lru_cache(maxsize=1 << 15)
def _run_routine(field: Field, name: str, *operands: int | tuple[int, ...]) -> int:
    routine = compiled_field_routines(field, False)[name].routine
    names = [operand.name for operand in routine.contract.operands]
    return run(routine, **dict(zip(names, operands, strict=True)))


def moves(program: Program) -> list[Move]:
    """The steps, with the routines that the Cortex-M4 calls for them."""
    if fits_accumulator(program.field.words):
        return plan(program).moves
    return [Move(step, step.variant, step.inputs, chained=False) for step in program.steps]


def as_held(program: Program, inputs: Inputs) -> Inputs:
    """The numbers that the words hold for these values, as unreduced as their bounds allow."""

    def held(number: int, value: Node) -> int:
        if value.kind is NodeKind.WORD:
            return number
        converted = program.field.held(number)
        return converted if converted in value.bound else converted % program.field.p

    return {
        value.name: held(given, value)
        if isinstance(given, int)
        else [held(n, value) for n in given]
        for value in program.inputs
        for given in [inputs[value.name]]
    }


def as_plain(program: Program, numbers: Mapping[str, Any]) -> dict[str, Any]:
    """The values that the words of these inputs or results stand for."""
    words = {RETURNED, *(value.name for value in program.inputs if value.kind is NodeKind.WORD)}

    def plain(held: int | Sequence[int]) -> int | list[int]:
        return (
            program.field.plain(held)
            if isinstance(held, int)
            else [*map(program.field.plain, held)]
        )

    return {name: held if name in words else plain(held) for name, held in numbers.items()}


def _apply(field: Field, move: Move, operands: list[Any]) -> int:
    step = move.step
    if step.callee:
        [result] = results(step.callee, {step.callee.inputs[0].name: operands[0]}).values()
        return result
    if not move.routine:
        return _WITHOUT_ROUTINE[step.operation](*operands)
    operands = [number if isinstance(number, int) else tuple(number) for number in operands]
    for _ in range(step.number if step.operation == "square_times" else 1):
        result = _run_routine(field, move.routine, *operands)
        operands = [result]
    return result


def _power(field: Field, held: int, exponent: int) -> int:
    return field.held(pow(field.plain(held), exponent, field.p))


def execute(program: Program, inputs: Inputs, *, quick: bool = False) -> dict[Node, Any]:
    """The number that each value holds.

    `quick` takes a long power to be canonical, as it nearly always is, and skips its many steps.
    """
    known: dict[Node, Any] = {value: inputs[value.name] for value in program.inputs}
    field = program.field
    for move in moves(program):
        operands = [known.get(value, value.number) for value in move.operands]
        if quick and move.step.callee:
            known[move.step] = _power(field, operands[0], root_exponent(field))
        elif quick and move.step.operation == "square_times" and move.step.number > _FEW_SQUARINGS:
            known[move.step] = _power(field, operands[0], 1 << move.step.number)
        else:
            known[move.step] = _apply(field, move, operands)
    return known


def results(program: Program, inputs: Inputs, *, quick: bool = False) -> dict[str, int]:
    """The outputs by name, and the bit that is returned, if any."""
    known = execute(program, inputs, quick=quick)
    named = {str(member): known[value] for member, value in program.outputs.items()}
    return named | ({RETURNED: known[program.returned]} if program.returned else {})
