"""Proves that a field program, or the instructions printed from it, computes its formula."""

from collections.abc import Callable, Mapping
from functools import partial

from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Program
from opaquegen.codegen.proof.case import Case, prove
from opaquegen.codegen.proof.contracts import Words
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.elements import Elements
from opaquegen.codegen.proof.formulas.meaning import Meaning, meanings
from opaquegen.codegen.proof.symbolic import Symbolic

Outcome = tuple[Mapping[Member, Words], Symbolic | None]
"""The words of each output, and the bit that is returned."""

Implementation = Callable[[Elements, Mapping[Member, Words]], Outcome]


def prove_formula(program: Program, implementation: Implementation) -> None:
    """Prove the values that the traced formula gives, and the bounds that `program` states."""
    prove(partial(_claim, program.traced or program, program, implementation))


def _claim(traced: Program, placed: Program, implementation: Implementation, case: Case) -> None:
    elements = Elements(case, traced.field)
    inputs = {value.member: _any_input(elements, value) for value in traced.inputs if value.member}
    outputs, returned = implementation(elements, {m: words for m, (_, words) in inputs.items()})
    expected = meanings(elements, traced, [meaning for meaning, _ in inputs.values()])
    for member, value in traced.outputs.items():
        role = f"the output {member.parameter}.{member.name}".removesuffix(".")
        if elements.residue(outputs[member], placed.outputs[member].bound, role) != expected[value]:
            raise Unproved(f"{role} is not what {traced.origin} computes")
    if traced.returned:
        bit = expected[traced.returned]
        if not (returned and isinstance(bit, Symbolic) and case.bounds(returned - bit) == (0, 0)):
            raise Unproved(f"the returned bit is not what {traced.origin} computes")


def _any_input(elements: Elements, value: Node) -> tuple[Meaning, Words]:
    if value.kind is NodeKind.WORD:
        word = elements.case.unknown(value.name, value.bound.minimum, value.bound.limit - 1)
        return word, [word]
    entries = value.member.entries if value.member else 1
    terms = [elements.terms.atom("input", value.member, entry) for entry in range(entries)]
    words = [word for term in terms for word in elements.words(term, value.bound.limit)]
    return terms if value.kind is NodeKind.TABLE else terms[0], words
