"""The check of field programs does not rely on the bounds analysis that made them."""

from functools import partial

import pytest

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.bounds import CHEAPEST, GENERAL, MODULO_2P
from opaquegen.codegen.formulas.library import build_program
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.ristretto255 import comb, encoding
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.equivalence import prove_formula
from opaquegen.codegen.proof.formulas.field_program import run_field_program

pytestmark = pytest.mark.quick


def check(program):
    prove_formula(program, partial(run_field_program, program))


def first(program, operation):
    return next(step for step in program.steps if step.operation == operation)


def differences(a, b):
    return a - (a - b)


@pytest.mark.parametrize("variants", [CHEAPEST, GENERAL, MODULO_2P])
@pytest.mark.parametrize("eager", [False, True])
def test_any_placement_is_proved_until_a_routine_is_exchanged(variants, eager):
    program = build_program(Formula(encoding.decode), variants, P25519, eager=eager)
    check(program)
    first(program, "mul").variant = "add"
    with pytest.raises(Unproved, match="not what decode"):
        check(program)


def test_a_call_must_meet_its_precondition_whatever_bound_is_recorded():
    program = build_program(Formula(differences), CHEAPEST, P25519)
    program.steps[0].bound, program.steps[1].variant = P25519.tight, "sub_tight"
    with pytest.raises(Unproved, match=r"programs.py:\d+, operand b of fe_sub_tight .* tight"):
        check(program)


def test_a_promised_bound_must_hold():
    program = build_program(Formula(differences), CHEAPEST, P25519)
    program.steps[1].bound = P25519.tight
    with pytest.raises(Unproved, match="the output out is not shown to be tight"):
        check(program)


@pytest.mark.parametrize(
    ("operation", "reason"), [("is_zero", "to be canonical"), ("parity", "not what decode")]
)
def test_a_comparison_or_a_sign_needs_a_full_reduction(operation, reason):
    program = build_program(
        Formula(encoding.decode, takes={"s": P25519.canonical}), CHEAPEST, P25519
    )
    step = next(
        s for s in program.steps if s.operation == operation and s.inputs[0].operation == "reduce"
    )
    step.inputs = step.inputs[0].inputs
    with pytest.raises(Unproved, match=reason):
        check(program)


def test_operands_must_be_in_the_formulas_order():
    program = build_program(Formula(comb.add), GENERAL, P25519)
    step = first(program, "sub")
    step.inputs = step.inputs[::-1]
    with pytest.raises(Unproved, match="not what add"):
        check(program)
