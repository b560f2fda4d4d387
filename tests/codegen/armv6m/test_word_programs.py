"""Karatsuba and the products of halves, as word programs: interpreted, and proved."""

from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen.proof import obligations
from opaquegen.codegen.words import half_products, karatsuba
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import Bound
from opaquegen.codegen.words.halves import without_long_multiplies
from opaquegen.codegen.words.interpreter import run
from opaquegen.codegen.words.program import Op
from support import strategies
from tools.search_half_orders import cycles, search

pytestmark = pytest.mark.parametrize("squaring", [False, True], ids=["product", "square"])


def routine_of(words, squaring, program):
    build = Builder(karatsuba.product_contract("test", words, squaring=squaring))
    a = build.operand("a")
    return build.finish(program(build, a, a if squaring else build.operand("b")))


def check_product(routine, data):
    arguments = data.draw(strategies.arguments(routine.contract))
    assert run(routine, **arguments) == arguments["a"] * arguments.get("b", arguments["a"])


@settings(max_examples=40)
@given(data=st.data())
def test_every_order_of_halves_gives_the_product(squaring, data):
    words = data.draw(st.integers(1, 2))
    extras = [f"m{column}" for column in range(1, 4 * words, 2)] + ["a0", f"b{words - 1}"]
    turns = [
        *half_products.regular_order(words, squaring=squaring),
        *data.draw(st.lists(st.sampled_from(extras), max_size=6)),
    ]
    order = tuple(data.draw(st.permutations(turns)))
    routine = routine_of(
        words, squaring, lambda build, a, b: half_products.product(build, "w", a, b, order)
    )
    check_product(routine, data)
    assert obligations.word_program(routine).failure() is None


def by_karatsuba(build, name, a, b):
    if len(a) == 1:
        return list(build.multiply(f"{name}0, {name}1", a[0], b[0]))
    return karatsuba.product(build, partial(by_karatsuba, build), a, b)


@pytest.mark.parametrize("words", [2, 4, 8])
@settings(max_examples=25)
@given(data=st.data())
def test_karatsuba_nests_to_any_depth(squaring, words, data):
    routine = routine_of(words, squaring, lambda build, a, b: by_karatsuba(build, "r", a, b))
    products = [step for step in routine.steps if step.op is Op.MULTIPLY]
    assert len(products) == {2: 3, 4: 9, 8: 27}[words]
    check_product(routine, data)
    check_product(without_long_multiplies(routine), data)


def test_a_dropped_top_carry_is_excused_only_if_the_product_fits(squaring):
    routine = karatsuba.four_word_routine("test", squaring=squaring)
    assert obligations.word_program(routine).failure() is None
    short = replace(routine.contract.result, words=7, bound=Bound("short", 1 << 224))
    contract = replace(routine.contract, result=short)
    cut = replace(routine, contract=contract, result=routine.result[:7])
    assert "not shown equal" in obligations.word_program(cut).failure()


def test_a_call_must_keep_to_the_bounds_of_its_callee(squaring):
    callee = karatsuba.four_word_routine("test", squaring=squaring)

    def calling(callee):
        def program(build, a, b):
            return build.call("r", callee, *([a] if squaring else [a, b]))

        return routine_of(4, squaring, program)

    assert obligations.word_program(calling(callee)).failure() is None
    first, *others = callee.contract.operands
    operands = (replace(first, bound=Bound("small", 1 << 127)), *others)
    choosy = replace(callee, contract=replace(callee.contract, operands=operands))
    assert "not shown to be small" in obligations.word_program(calling(choosy)).failure()


def test_the_search_improves_on_its_start_and_repeats_itself(squaring):
    found = search(seed=1, steps=60, squaring=squaring)
    assert found == search(seed=1, steps=60, squaring=squaring)
    start = half_products.regular_order(2, squaring=squaring)
    assert cycles(found, squaring=squaring) < cycles(start, squaring=squaring)
