"""The pieces under the field routines: moduli, contracts, the builder and product orders."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen.fields import P25519, field_of
from opaquegen.codegen.fields.pseudo_mersenne.folding import fold_of
from opaquegen.codegen.fields.pseudo_mersenne.routines import (
    Orders,
    product_routine,
)
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.c_printer import c_function
from opaquegen.codegen.words.contract import Bound, Operand
from opaquegen.codegen.words.interpreter import run
from opaquegen.codegen.words.program import Op
from support import strategies

pytestmark = pytest.mark.quick

ROUTINES = P25519.routines()


def test_the_named_bounds_of_curve25519():
    assert field_of(2**255 - 19) == P25519
    assert (P25519.words, fold_of(P25519)) == (8, 38)
    limits = [bound.limit for bound in (P25519.canonical, P25519.tight, P25519.loose)]
    assert limits == [2**255 - 19, 2**255 + 2**230, 2**256]


def test_a_contract_refuses_a_wrong_result_and_one_outside_its_bound():
    contract, arguments = ROUTINES["reduce"].contract, {"a": P25519.p + 5}
    assert contract.accepts(arguments, 5)
    assert not contract.accepts(arguments, 6)
    assert not contract.accepts(arguments, P25519.p + 5)


def test_a_signed_operand_is_in_twos_complement():
    operand = Operand("f", 2, Bound("signed", 2**63, -(2**63)))
    assert operand.encode(-2) == [0xFFFF_FFFE, 0xFFFF_FFFF]
    assert operand.decode(operand.encode(-2)) == -2


def test_the_builder_refuses_what_is_not_a_word_program():
    build = Builder(ROUTINES["sqr"].contract)
    word = build.operand("a")[0]
    with pytest.raises(ValueError, match="not a word"):
        build.and_("x", word, 2**32)
    with pytest.raises(ValueError, match="cannot shift"):
        build.shift_left("x", word, 32)
    with pytest.raises(ValueError, match="returns 8 words"):
        build.finish([word])


def test_the_interpreter_refuses_a_bit_above_one():
    with pytest.raises(ValueError, match="used as a bit"):
        run(ROUTINES["select"], a=1, b=2, bit=2)


@pytest.mark.parametrize("name", ["mul", "sqr"])
@settings(max_examples=30)
@given(data=st.data())
def test_any_order_of_products_gives_the_same_result_at_the_same_length(name, data):
    order = data.draw(st.permutations(getattr(Orders.regular(8), name)))
    routine = product_routine(P25519, name, order)
    arguments = data.draw(strategies.arguments(routine.contract))
    assert run(routine, **arguments) == run(ROUTINES[name], **arguments)
    assert len(routine.steps) == len(ROUTINES[name].steps)


def test_a_multiplication_has_one_separate_addition():
    assert sum(step.op is Op.ADD for step in ROUTINES["mul"].steps) == 1


@pytest.mark.parametrize("name", ROUTINES)
def test_the_c_fits_the_line_width_and_has_no_branch(name):
    lines = c_function(ROUTINES[name], "og_fe").splitlines()
    assert max(map(len, lines)) <= 100
    code = [line for line in lines if not line.lstrip().startswith(("/*", "*"))]
    assert not [line for line in code if "?" in line or "if (" in line]
