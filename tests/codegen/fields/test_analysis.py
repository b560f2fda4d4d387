"""Bounds, constants, witnesses and proofs of formulas, in fields other than the library's."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from opaquegen.codegen import analyze, force
from opaquegen.codegen.analysis import report, tables
from opaquegen.codegen.fields import field_of
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.equivalence import prove_formula
from opaquegen.codegen.proof.formulas.field_program import run_field_program
from opaquegen.codegen.targets.armv6m.emitter.compiler import compile_for_c
from opaquegen.codegen.targets.armv7em.emitter.field import compiled_field_routines
from opaquegen.errors import UsageError
from opaquegen.reference.field import Residue, invert, sqrt

ROOMY = 2**252 + 27742317777372353535851937790883648493  # the order of ristretto255
SIX_SPARE_BITS = 2**250 - 2**245 - 139


def prove(program):
    prove_formula(program, partial(run_field_program, program))


def sum_of_squares(a, b):
    total = a * b
    for _ in range(4):
        a = a.square()
        total = total + a
    return total


@pytest.mark.parametrize("modulus", [3, "2^127-1", "p256", "secp256k1"])
def test_five_over_five_is_one(modulus):
    analysis = analyze(lambda a, b: a * invert(b), modulus=modulus, canonical=True)
    assert analysis.run({"a": 5, "b": 5}) == {"out": 1}


@pytest.mark.parametrize("p", [19, 29, 23, 41], ids=lambda p: f"{p % 8} mod 8")
def test_the_generated_square_root_of_every_element(p):
    analysis = analyze(sqrt, modulus=p, canonical=True)
    prove(analysis._program)
    even_roots = {root * root % p: root for root in range(0, p, 2)}
    for a in range(p):
        assert analysis.run({"a": a}) == {"out": even_roots.get(a, 0), "returned": a in even_roots}


@pytest.mark.parametrize("modulus", ["p224", ROOMY])
def test_constants_are_worked_out_in_the_elements_field(modulus):
    def formula(a):
        _, i = sqrt(Residue(-1, a.modulus))
        return (a * i).square() * invert(a.constant(3))

    analysis = analyze(formula, modulus=modulus, canonical=True)
    assert [row.routine for row in analysis.values[1:4]] == ["mul", "sqr", "mul"]
    assert analysis.run({"a": 3}) == {"out": field_of(modulus).p - 3}


def test_a_constant_of_another_field_is_refused():
    with pytest.raises(UsageError, match="cannot mix residues"):
        analyze(lambda a: a * Residue(5), modulus="p256")


@pytest.mark.parametrize("k", [2, 3, 7, 12, 15, 1000])
def test_a_small_factor_becomes_additions_or_a_product(k):
    analysis = analyze(lambda a, b: (k * a, k * a + b), modulus="p256", canonical=True)
    prove(analysis._program)
    assert ("mul" in [row.routine for row in analysis.values]) == (k > 12)
    assert list(analysis.run({"a": 5, "b": 1}).values()) == [5 * k, 5 * k + 1]


def test_sums_stay_unreduced_until_the_room_runs_out():
    field = field_of(SIX_SPARE_BITS)
    rows = analyze(sum_of_squares, modulus=field.p).values
    sums = [(row.routine, -(-row.limit // field.p)) for row in rows if "+" in row.expression]
    assert field.loose.limit == 8 * field.p
    assert sums == [("add_lazy", 4), ("add_lazy", 6), ("add_lazy", 8), ("add", 8)]


def test_the_proof_works_out_the_bound_of_a_lazy_sum_itself():
    program = analyze(sum_of_squares, modulus=SIX_SPARE_BITS)._program
    prove(program)
    program.steps[-1].variant = "add_lazy"
    with pytest.raises(Unproved, match=r"the output .* is not shown to be loose"):
        prove(program)


def test_a_lazy_sum_cannot_be_forced_beyond_the_room():
    with pytest.raises(UsageError, match=r"result might not be loose \(< 8p\)"):
        analyze(lambda a, b: force("add_lazy", a + b), modulus=SIX_SPARE_BITS)


def test_the_proof_refuses_a_constant_that_is_not_in_montgomerys_form():
    program = analyze(lambda a: a + 5, modulus="p256")._program
    prove(program)
    [step] = program.steps
    step.inputs = step.inputs[0], replace(step.inputs[1], number=5)
    with pytest.raises(Unproved, match="is not what"):
        prove(program)


def test_the_proof_refuses_a_sign_that_is_read_in_montgomerys_form():
    program = analyze(lambda a: a.is_negative(), modulus="p256")._program
    prove(program)
    _, reduction, _ = program.steps
    reduction.inputs = program.inputs
    with pytest.raises(Unproved, match="the returned bit is not what"):
        prove(program)


@pytest.mark.parametrize("modulus", ["p256", "secp256k1", "p521", ROOMY])
def test_a_witness_is_found_and_can_be_run(modulus):
    analysis = analyze(lambda a, b: a * b + 7, modulus=modulus, canonical=True)
    witness = analysis.reductions[0].witness
    a, b = witness.inputs.values()
    assert analysis.run(witness.inputs) == {"out": (a * b + 7) % field_of(modulus).p}
    assert (
        analysis.run(witness.inputs, without=0) == {"out": witness.wrong} != {"out": witness.right}
    )


def test_a_long_formula_says_which_reductions_were_not_searched(monkeypatch):
    monkeypatch.setattr(report, "_MOST_SEARCHED_STEPS", 1)
    first, second = analyze(lambda a, b: a.is_zero() & b.is_zero(), modulus="p256").reductions
    assert first.witness
    assert (second.witness, second.searched) == (None, False)
    assert "No witness was looked for" in tables.evidence(second)[0]


def test_the_folding_is_a_choice_where_both_exist():
    def first_routine(**options):
        return analyze(sum_of_squares, **options).values[2].routine

    assert analyze(sum_of_squares, modulus="2^127-1").foldings == ("p", "2p")
    assert first_routine(modulus="2^127-1") == "mul"
    assert first_routine(modulus="2^127-1", folding="2p") == "mul_2p"
    assert analyze(sum_of_squares, modulus="p256").foldings == ("p",)
    with pytest.raises(UsageError, match="folding modulo 2p needs"):
        first_routine(modulus="p256", folding="2p")


def test_the_eager_placement_costs_what_the_cheapest_saves():
    cheapest, eager = (analyze(sum_of_squares, placement=each) for each in ("cheapest", "eager"))
    assert eager.cycles == cheapest.cycles + cheapest.cycles_saved > cheapest.cycles


@pytest.mark.slow
def test_the_manual_has_todays_cycles():
    page = (Path(__file__).parents[3] / "docs/arithmetic.md").read_text()
    rows = re.findall(r"^\| `(\S+)` \| (?:Folded|Montgomery's) \| (.*) \|$", page, re.MULTILINE)
    assert len(rows) > 4
    for name, stated in rows:
        field = field_of(name)
        cycles = [compiled_field_routines(field)[each].cycles for each in ("mul", "sqr", "add")]
        cycles.append(compile_for_c(field.narrow_routines()["mul"]).cycles)
        assert stated == " | ".join(f"{count:,}" for count in cycles), name
