"""The search for the order of a formula's steps on the accumulator."""

import operator
from collections.abc import Sequence
from dataclasses import make_dataclass, replace
from random import Random

import pytest

from opaquegen.codegen import analyze, force
from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.bounds import CHEAPEST
from opaquegen.codegen.formulas.library import build_program
from opaquegen.codegen.formulas.trace import Formula, Index
from opaquegen.codegen.parts.field import ladder
from opaquegen.codegen.targets.armv7em.chaining import plan
from opaquegen.reference.field import P, Residue

pytestmark = pytest.mark.quick


def program_of(function, **options):
    return build_program(Formula(function, **options), CHEAPEST, P25519)


def routines(program):
    return [move.routine for move in plan(program).moves]


def test_a_sum_is_taken_from_the_difference_of_the_same_elements():
    def butterfly(a, b):
        x, y = a.square(), b.square()
        return (x + y) * (x - y)

    program = program_of(butterfly)
    assert routines(program) == ["sqr", "sqr", "sub_tight", "add_twice", "mul_acc"]
    assert [move.chained for move in plan(program).moves] == [False, False, True, True, True]


def test_a_forced_addition_stays():
    def butterfly(a, b):
        x, y = a.square(), b.square()
        return force("add", x + y) * (x - y)

    assert "add_twice" not in routines(program_of(butterfly))


def test_a_compact_program_has_one_routine_for_products():
    program = program_of(ladder.advance)
    assert "mul_acc" in routines(program)
    assert "mul_acc" not in routines(replace(program, compact=True))


def test_a_lookup_waits_for_its_use_however_many_come_first():
    Tables = make_dataclass("Tables", [(f"t{n}", Sequence[int]) for n in range(30)])

    def product(a, tables: Tables, index: Index):
        for entry in [column[index] for column in vars(tables).values()]:
            a *= entry
        return a

    assert routines(program_of(product, entries=4)) == ["lookup4", "mul_acc"] * 30


@pytest.mark.parametrize(("seed", "length"), [(1, 12), (2, 12), (3, 25), (4, 25), (5, 90)])
def test_any_order_that_is_found_gives_the_formula_s_value(seed, length):
    def formula(a, b):
        rng, values = Random(seed), [a, b]
        while len(values) < length:
            x, y = rng.choice(values[-3:]), rng.choice(values)
            values += rng.choice([[x * y], [x + y, x - y], [y - x, x + y], [2 * x + y]])
        total = values[-1]
        for value in values[:-1]:
            total = rng.choice([operator.mul, operator.sub])(value + 1, total)
        return total

    for a, b in [(2**256 - 1, 2**256 - 2), (3**160, 7**90)]:
        [result] = analyze(formula).run({"a": a, "b": b}).values()
        assert result % P == int(formula(Residue(a), Residue(b)))
