"""Runs a field program's calls on symbolic elements. It trusts no bound that the program states."""

from collections.abc import Mapping, Sequence

from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Program
from opaquegen.codegen.proof import bitwise
from opaquegen.codegen.proof.contracts import Words
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.elements import Elements
from opaquegen.codegen.proof.formulas.equivalence import Outcome
from opaquegen.codegen.proof.formulas.meaning import logic
from opaquegen.codegen.proof.symbolic import Symbolic


def run_field_program(
    program: Program, elements: Elements, inputs: Mapping[Member, Words]
) -> Outcome:
    """`partial(run_field_program, program)` is the `Implementation` that a prover takes."""
    known = _run(program, elements, [inputs[v.member] for v in program.inputs if v.member])
    outputs = {member: known[value] for member, value in program.outputs.items()}
    return outputs, known[program.returned][0] if program.returned else None


def _run(program: Program, elements: Elements, inputs: Sequence[Words]) -> dict[Node, Words]:
    known = dict(zip(program.inputs, inputs, strict=True))
    for step in program.steps:
        elements.case.place = str(step.source)
        for constant in (v for v in step.inputs if v.operation == "constant"):
            is_word = constant.kind is NodeKind.WORD
            number = constant.number
            known[constant] = [Symbolic.of(number)] if is_word else elements.constant(number)
        known[step] = _step(elements, step, [known[value] for value in step.inputs])
    return known


def _step(elements: Elements, step: Node, inputs: Sequence[Words]) -> Words:
    if step.callee:
        return _run(step.callee, elements, inputs)[step.callee.results[0]]
    if step.operation == "square_times":
        for _ in range(step.number):
            inputs = [_call(elements, step.variant, inputs)]
        return inputs[0]
    if step.variant:
        return _call(elements, step.variant, inputs)
    if step.operation == "copy":
        return inputs[0]
    if step.operation == "parity":
        return [bitwise.bit_field(elements.case, inputs[0][0], 0, 1)]
    return [logic(elements.case, step.operation, [words[0] for words in inputs])]


def _call(elements: Elements, variant: str, inputs: Sequence[Words]) -> Words:
    routine = elements.field.routines().get(variant)
    if routine is None or [o.total_words for o in routine.contract.operands] != [*map(len, inputs)]:
        raise Unproved(f"at {elements.case.place}, no routine {variant} takes these operands")
    names = [operand.name for operand in routine.contract.operands]
    return elements.call(routine.contract, dict(zip(names, inputs, strict=True)))
