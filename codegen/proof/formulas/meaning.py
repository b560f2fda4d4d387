"""What a formula asks for: its operations as mathematics, with no routines and no bounds."""

from collections.abc import Mapping, Sequence

from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.proof import bitwise
from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.elements import Elements
from opaquegen.codegen.proof.formulas.terms import Term
from opaquegen.codegen.proof.symbolic import Symbolic

Meaning = Term | Symbolic | Sequence[Term]
"""An element, a word or a table."""


def meanings(
    elements: Elements, program: Program, inputs: Sequence[Meaning]
) -> Mapping[Node, Meaning]:
    known: dict[Node, Meaning] = dict(zip(program.inputs, inputs, strict=True))
    used = [*program.results, *(value for step in program.steps for value in step.inputs)]
    for constant in (value for value in used if value.operation == "constant"):
        is_word = constant.kind is NodeKind.WORD
        known[constant] = (Symbolic.of if is_word else elements.terms.of)(constant.number)
    for step in program.steps:
        known[step] = _meaning(elements, step, [known[value] for value in step.inputs])
    return known


def logic(case: Case, operation: str, bits: Sequence[Symbolic]) -> Symbolic:
    match operation, bits:
        case "not", [bit]:
            return 1 - bit
        case "and", [x, y]:
            return bitwise.bit_and(case, x, y)
        case "or", [x, y]:
            return bitwise.bit_or(case, x, y)
    raise Unproved(f"the checker does not know the operation {operation}")


def _meaning(elements: Elements, step: Node, inputs: Sequence[Meaning]) -> Meaning:
    choice = elements.terms.choice
    match step.operation, inputs:
        case "add", [Term() as a, Term() as b]:
            return a + b
        case "sub", [Term() as a, Term() as b]:
            return a - b
        case "mul", [Term() as a, Term() as b]:
            return a * b
        case "sqr" | "square_times", [Term() as a]:
            for _ in range(1 if step.operation == "sqr" else step.number):
                a *= a
            return a
        case "scale_add", [Term() as a, Term() as b, Symbolic() as k]:
            return a * elements.terms.word(k) + b
        case "negate_if", [Term() as a, Symbolic() as bit]:
            return choice(bit, [a, -a])
        case "select", [Term() as a, Term() as b, Symbolic() as bit]:
            return choice(bit, [a, b])
        case "lookup", [[*table], Symbolic() as index]:
            return choice(index, table)
        case "copy" | "reduce", [a]:
            return a
        case "is_zero", [Term() as a]:
            return elements.is_zero(a)
        case "parity", [Term() as a]:
            return elements.is_negative(a)
        case "call", _ if step.callee:
            callee = step.callee.traced or step.callee
            return meanings(elements, callee, inputs)[callee.results[0]]
    return logic(
        elements.case, step.operation, [bit for bit in inputs if isinstance(bit, Symbolic)]
    )
