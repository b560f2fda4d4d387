"""Finds an input on which a program goes wrong without one of its reductions."""

from dataclasses import dataclass

from opaquegen.codegen.analysis.candidates import candidates
from opaquegen.codegen.analysis.interpreter import RETURNED, Inputs, as_plain, results
from opaquegen.codegen.formulas.program import Node, Program
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.ristretto255 import encoding


@dataclass(frozen=True)
class Witness:
    """On `inputs`, the result named `output` is `right` with the reduction and `wrong` without."""

    inputs: Inputs
    output: str
    right: int
    wrong: int


def _difference(
    formula: Formula, modulus: int, right: dict[str, int], wrong: dict[str, int]
) -> str | None:
    """The first result that differs in a way that a caller could notice."""
    if right.get(RETURNED) != wrong.get(RETURNED):
        return RETURNED
    if formula.function is encoding.decode and not right[RETURNED]:
        return None  # nobody reads the point of a rejected encoding
    for name in right:
        exact = formula.encodes(name.partition(".")[0])
        if right[name] != wrong[name] if exact else (right[name] - wrong[name]) % modulus:
            return name
    return None


def is_canonical_where_needed(formula: Formula, program: Program) -> bool:
    """Whether the bounds show that each value that must be below p is so."""
    read = [step.inputs[0] for step in program.steps if step.operation in ("is_zero", "parity")]
    encoded = [v for member, v in program.outputs.items() if formula.encodes(member.parameter)]
    return all(value.bound.implies(program.field.canonical) for value in (*read, *encoded))


def find_witness(
    formula: Formula, program: Program, reduction: Node, weakened: Program
) -> Witness | None:
    """`weakened` is `program` without `reduction`. Both are run on each candidate."""

    def trial(inputs: Inputs, *, quick: bool) -> Witness | None:
        right, wrong = (as_plain(p, results(p, inputs, quick=quick)) for p in (program, weakened))
        name = _difference(formula, program.field.p, right, wrong)
        if name is None:
            return None
        return Witness(as_plain(program, inputs), name, right[name], wrong[name])

    for inputs in candidates(formula, program, reduction.inputs[0]):
        if trial(inputs, quick=True) and (confirmed := trial(inputs, quick=False)):
            return confirmed
    return None
