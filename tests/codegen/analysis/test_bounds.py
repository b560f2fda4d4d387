"""Each value's bound, headroom and reason, and how they follow the user's choices."""

import itertools
import random
from math import log2, prod

import pytest

from opaquegen.codegen import analyze, analyze_library
from opaquegen.codegen.analysis import tables
from opaquegen.codegen.analysis.interpreter import execute
from opaquegen.codegen.analysis.sizes import unreduced
from opaquegen.reference import edwards
from opaquegen.reference.field import P

FIVE_SPARE_BITS = 2**251 - 9
MONTGOMERY = 2**250 - 2**245 - 139


def growing(a, b, c):
    aa, bb, cc = a.square(), b.square(), c.square()
    pair = aa + bb
    total = pair + cc
    twice = total + total
    gap = twice - aa
    product = gap * c
    return gap, product.is_negative()


def by_name(analysis):
    return {row.name: row for row in analysis.values}


def test_a_doubling_has_a_number_and_a_reason_for_each_bound():
    analysis = analyze(edwards.double)
    rows, tight = by_name(analysis), 2**255 + 2**230
    assert analysis.modulus == P
    assert analysis.limits == {"canonical": P, "tight": tight, "loose": 2**256}
    assert (rows["h"].limit, rows["h"].unreduced) == (tight, (0, 2 * tight - 2))
    assert 0.999 < rows["h"].headroom < 1
    assert rows["h"].bound_reason == "a sum below 2.01p may not fit, so it is folded"
    assert (rows["g"].headroom, rows["g"].unreduced) == (0, (1 - tight, tight - 1))
    assert rows["g"].bound_reason == "a result below zero wraps round"
    assert rows["g"].reason == "yy is tight"


def test_the_table_never_rounds_headroom_up():
    analysis = analyze(lambda a: a.square() + 5, modulus="p521")
    square, total = analysis.values[-2:]
    assert square.limit << 22 <= analysis.limits["loose"] < total.limit << 22
    assert [row[3] for row in tables.values(analysis).rows] == ["0.00", "22.00", "21.99"]


def test_every_element_of_the_library_has_a_reason_and_no_word_has_headroom():
    for analysis in analyze_library().values():
        for row in analysis.values:
            is_element = row.bound in analysis.limits
            assert bool(row.bound_reason) == (row.headroom is not None) == is_element, row


@pytest.mark.parametrize(
    ("modulus", "folding", "placement", "multiples"),
    [
        (P, "p", "cheapest", [1, 1, 1, 1, 2]),
        (P, "2p", "cheapest", [2, 2, 2, 2, 2]),
        (FIVE_SPARE_BITS, "p", "cheapest", [1, 2, 3, 6, 8]),
        (FIVE_SPARE_BITS, "2p", "cheapest", [2, 4, 6, 12, 32]),
        (FIVE_SPARE_BITS, "2p", "folded", [2, 2, 2, 2, 32]),
        (MONTGOMERY, "p", "cheapest", [2, 4, 6, 8, 8]),
    ],
)
def test_the_bounds_follow_the_choices_and_hold_when_run(modulus, folding, placement, multiples):
    analysis = analyze(growing, modulus=modulus, folding=folding, placement=placement)
    rows = [by_name(analysis)[name] for name in ("aa", "pair", "total", "twice", "gap")]
    assert [round(row.limit / modulus) for row in rows] == multiples
    loose = analysis.limits["loose"]
    room = [log2(loose / modulus / multiple) for multiple in multiples]
    assert [row.headroom for row in rows] == pytest.approx(room, abs=0.001)

    exact = {"add": sum, "mul": prod, "sub": lambda x: x[0] - x[1], "sqr": lambda x: x[0] ** 2}
    numbers = [0, modulus - 1, loose - 1, random.Random(0).randrange(loose)]
    for inputs in itertools.product(numbers, repeat=3):
        held = execute(analysis._program, dict(zip("abc", inputs, strict=True)))
        for step in analysis._program.steps:
            assert held[step] < step.bound.limit
            if step.operation in exact:
                least, greatest = unreduced(step)
                operands = [held.get(value, value.number) for value in step.inputs]
                assert least <= exact[step.operation](operands) <= greatest


@pytest.mark.parametrize(
    ("options", "name", "reason"),
    [
        ({"folding": "2p"}, "aa", "a product, folded modulo 2p"),
        ({"modulus": MONTGOMERY}, "aa", "a product, after Montgomery's reduction"),
        ({"modulus": MONTGOMERY}, "total", "4p + 2p fits, so it is not folded"),
        ({"modulus": MONTGOMERY}, "twice", "a sum below 12p may not fit, so it is folded"),
        ({"modulus": FIVE_SPARE_BITS}, "gap", "6.01p, plus 2p to keep it positive, fits"),
        ({"modulus": FIVE_SPARE_BITS, "placement": "folded"}, "pair", "a sum below 2.01p, folded"),
        (
            {"modulus": MONTGOMERY, "placement": "folded"},
            "pair",
            "a sum below 4p, but add gives one bound for all sums",
        ),
    ],
)
def test_the_reason_follows_the_choices(options, name, reason):
    assert by_name(analyze(growing, **options))[name].bound_reason == reason


@pytest.mark.parametrize(("modulus", "pays"), [(P, False), ("p256", False), ("2^130-5", True)])
def test_lazy_sums_pay_where_there_is_headroom(modulus, pays):
    lazy, folded = (analyze(growing, modulus=modulus, placement=p) for p in ("cheapest", "folded"))
    assert not any(row.routine.endswith("_lazy") for row in folded.values)
    assert lazy.cycles < folded.cycles if pays else lazy.cycles == folded.cycles


@pytest.mark.parametrize("modulus", [P, "p256", MONTGOMERY])
def test_an_eager_reduction_is_redundant_or_has_a_witness(modulus):
    cheapest, eager = (
        analyze(growing, modulus=modulus, placement=each, canonical=True)
        for each in ("cheapest", "eager")
    )
    assert all(each.witness and not each.redundant for each in cheapest.reductions)
    needed = {each.value for each in eager.reductions if not each.redundant}
    assert needed == {each.value for each in cheapest.reductions}
    assert "It is not needed" in tables.evidence(eager.reductions[0])[0]


@pytest.mark.parametrize("modulus", ["2^94-3", "2^122-3"])
def test_folding_modulo_2p_is_proved_with_more_than_one_spare_bit(modulus, tmp_path):
    analysis = analyze(growing, modulus=modulus, folding="2p")
    assert {"sqr_2p", "sub_2p", "mul_2p"} <= {row.routine for row in analysis.values}
    assert "cortex-m4/formula.S" in analysis.emit(tmp_path / "out")
