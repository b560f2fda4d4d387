"""Each scalar word program keeps its contract on numbers, which checks the proofs in turn."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import Options
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS
from opaquegen.codegen.parts.scalar import barrett, divsteps
from opaquegen.codegen.parts.scalar.library import scalar_routines
from opaquegen.codegen.words.contract import from_words
from opaquegen.codegen.words.interpreter import run
from opaquegen.reference.scalar import ORDER
from opaquegen.testing import integers_below
from opaquegen.testing.strategies import words
from support.strategies import arguments

ROUTINES = {
    f"{routine.name}: {routine.contract.equation}": routine
    for choices in itertools.product(PROFILES, SCALAR_REDUCTIONS)
    for routine in scalar_routines(Options("portable", *choices).recipe)
    if routine.name not in ("sc_quotient", "sc_divsteps")
}
STEPS = divsteps.steps()


@pytest.mark.parametrize("name", ROUTINES)
@settings(max_examples=50)
@given(data=st.data())
def test_a_routine_keeps_its_contract(name, data):
    routine = ROUTINES[name]
    operands = data.draw(arguments(routine.contract))
    assert routine.contract.accepts(operands, run(routine, **operands))


@pytest.mark.parametrize("rows", [1, 2, 8])
@given(data=st.data())
def test_barretts_estimate_is_never_over_and_at_most_three_under(rows, data):
    x = data.draw(integers_below(1 << 32 * (8 + rows), ORDER))
    assert 0 <= x // ORDER - run(barrett.quotient(rows), x=x) <= 3


@given(zeta=st.integers(-8, 8) | st.integers(-(2**30), 2**30 - 1), rest=st.tuples(*[words] * 6))
def test_divsteps_follow_their_definition(zeta, rest):
    f, *others = rest
    state = from_words([zeta % 2**32, f | 1, *others])
    assert STEPS.contract.accepts({"state": state}, run(STEPS, state=state))
