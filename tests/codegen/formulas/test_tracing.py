"""From a Python function to a field program with bounds and slots."""

import re
import sys
from dataclasses import make_dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.codegen import analyze, force
from opaquegen.codegen.emitted.loading import Loader
from opaquegen.errors import UsageError
from opaquegen.reference import edwards
from opaquegen.reference.field import P, Residue, select

pytestmark = pytest.mark.quick


def routines(analysis):
    return [row.routine for row in analysis.values if row.routine]


def test_the_authors_names_survive_a_helper_call():
    def helper(u):
        cube = u * u * u
        return cube + 1

    def formula(x, y):
        total = helper(x) + y
        return total * total

    assert {"x", "y", "cube", "total"} <= {row.name for row in analyze(formula).values}


def test_a_result_that_is_called_out_gives_the_parameter_its_name():
    def v_formula(a):
        out = a * a
        return out  # noqa: RET504

    assert "void og_v_formula(og_fe *out, const og_fe *a)" in analyze(v_formula).c_source()


def test_constants_of_one_name_in_two_modules_stay_apart():
    scope = {"D": 2**200, "cached": edwards.cached, "Point": edwards.Point}
    formula = eval("lambda a: cached(Point(a, a, a, a)).t2d * (2 * D)", scope)
    assert len(set(re.findall(r"&fe_\w+", analyze(formula).c_source()))) == 2


def test_a_tight_subtrahend_gets_the_cheaper_routine():
    assert routines(analyze(lambda a, b: a - b)) == ["sub"]
    assert routines(analyze(lambda a, b: a - b * b)) == ["sqr", "sub_tight"]


def test_arithmetic_alone_is_never_reduced():
    analysis = analyze(edwards.add)
    assert analysis.reductions == ()
    assert analysis.cycles_saved > 0


def test_a_value_is_reduced_once_for_all_its_tests():
    def formula(a, b):
        product = a * b
        return select(product.is_zero() | product.is_negative(), a, b)

    assert routines(analyze(formula)) == ["mul", "reduce_tight", "is_zero", "select"]


def test_results_are_reduced_only_on_request():
    assert routines(analyze(lambda a: a * a, canonical=True)) == ["sqr", "reduce_tight"]


def test_the_2p_placement_uses_only_routines_that_hold_modulo_2p():
    analysis = analyze(edwards.double, placement="2p")
    assert all(routine.endswith("_2p") for routine in routines(analysis))
    assert {row.bound for row in analysis.values} == {"loose"}


def test_a_chain_shares_one_slot():
    def formula(a):
        for _ in range(20):
            a = a * a + 1
        return a

    assert {row.slot for row in analyze(formula).values} == {None, 0}


def test_unused_work_is_dropped():
    def formula(a):
        _unused = a * a * a
        return a + a

    assert routines(analyze(formula)) == ["add"]


@settings(max_examples=25)
@given(st.integers(0, 2**70) | st.sampled_from([P - 2, (P - 1) // 2, (P - 5) // 8, 2**64 - 1]))
def test_powers(exponent):
    [result] = analyze(lambda a: a**exponent).run({"a": 3}).values()
    assert result % P == pow(3, exponent, P)


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: a if a.is_zero() else b,
        lambda a, b: a if a == b else b,
        lambda a, b: a if a > 3 else b,
        lambda a, b: a or b,
        lambda a, b: a % 2,
    ],
)
def test_a_branch_on_a_value_is_refused_at_its_line(formula):
    place = f"test_tracing.py:{formula.__code__.co_firstlineno}: the formula branches"
    with pytest.raises(UsageError, match=place):
        analyze(formula)


def test_a_branch_in_a_module_beside_the_formula_is_placed_there(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "branching_helper.py").write_text("def helper(a):\n    return a or a\n")
    (tmp_path / "mine.py").write_text("from branching_helper import *\nf = lambda a: helper(a)\n")
    with pytest.raises(UsageError, match=r"branching_helper\.py:2: the formula branches"):
        analyze(Loader().formula(f"{tmp_path}/mine.py:f"))


def test_an_unsafe_forced_variant_is_refused_with_both_lines():
    def formula(a, b):
        v = a - b
        return force("sub_tight", a - v)

    line = formula.__code__.co_firstlineno
    with pytest.raises(UsageError) as refusal:
        analyze(formula)
    assert f"test_tracing.py:{line + 2}: cannot use fe_sub_tight for `a - v`" in str(refusal.value)
    assert f"comes from line {line + 1}" in str(refusal.value)


def test_a_safe_forced_variant_is_used_and_means_nothing_to_the_oracle():
    def formula(a, b):
        return force("sub", a - b * b)

    assert routines(analyze(formula)) == ["sqr", "sub"]
    assert formula(Residue(9), Residue(2)) == Residue(5)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda a: force("mul", a + a), "'mul' cannot compute"),
        (lambda a: force("add", a), "needs the result of an operation"),
        (lambda a: a**-1, "non-negative"),
        (lambda a: a * 0.5, "neither a field element nor an int"),
        (lambda a: select(True, a, a), "a condition must come from"),
        (lambda a: 7, "must return field elements"),
        (lambda: None, "at least one field element"),
        (lambda a: (), "must return field elements"),
        (lambda *a: a[0], "name each of a formula's parameters"),
        (lambda a: select(a.is_zero(), a, 0), "last argument must be an element"),
        (lambda a: a.is_zero() & True, "a condition must come from"),
        (lambda a: a / a, "'field element' and 'field element'"),
        (lambda a: sys.exit(0), "SystemExit"),
        (lambda a: make_dataclass("Empty", [])(), "Empty must hold just field elements"),
    ],
)
def test_other_mistakes_are_explained(formula, message):
    with pytest.raises(UsageError, match=rf"test_tracing.py:\d+: .*{message}"):
        analyze(formula)
