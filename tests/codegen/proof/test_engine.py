"""Bounds, case splits and identities, on claims small enough to check by hand or by brute force."""

import itertools
import random

import pytest

from opaquegen.codegen.proof import bitwise
from opaquegen.codegen.proof.case import Case, prove
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.identity import require_identity

pytestmark = pytest.mark.quick


def test_a_carry_that_is_kept_cancels_and_one_that_is_lost_is_named():
    case = Case()
    x, y = case.unknown("x"), case.unknown("y")
    case.place = "the sum"
    low, carry = case.split(x + y)
    require_identity(case, [low + carry * 2**32, x, y], lambda r, x, y: r - x - y)
    require_identity(case, [low, x, y], lambda r, x, y: r - x - y, modulus=2**32)
    with pytest.raises(Unproved, match="the carry out of the sum"):
        require_identity(case, [low, x, y], lambda r, x, y: r - x - y)


def test_a_whole_number_bounds_a_carry_that_intervals_cannot():
    case = Case()
    x = case.unknown("x", 0, 2**64 - 8)
    low, high = case.split(x)
    assert case.split(high + case.split(low + 7)[1])[1].high == 0
    assert case.split(high + case.split(low + 8)[1])[1].high == 1


def test_a_decided_carry_bounds_the_word_beneath_it():
    seen = []

    def claim(case):
        low, carry = case.split(case.unknown("x") + 38)
        seen.append((case.decide(carry), case.bounds(low)))

    assert prove(claim) == 2
    assert sorted(seen) == [(0, (38, 2**32 - 1)), (1, (0, 37))]


def test_montgomerys_word_is_zero():
    case = Case()
    t, n = case.unknown("t"), 0x5CF5D3ED
    m = bitwise.wrap(case, t * (-pow(n, -1, 2**32) % 2**32))
    assert case.bounds(case.split(t + m * n)[0]) == (0, 0)


def test_contradictory_assumptions_prove_nothing():
    with pytest.raises(Unproved, match="no input"):
        prove(lambda case: case.assume(case.unknown("x", 0, 5), 6, 9))


def test_endless_splitting_is_a_failure():
    with pytest.raises(Unproved, match="more than"):
        prove(lambda case: [case.decide(case.unknown("bit", 0, 1)) for _ in range(11)])


def random_program(draw):
    kinds = ["split", "split", "split", "multiply", "decide"]
    return [
        (
            draw.choice(kinds),
            *(draw.randrange(99) for _ in "xy"),
            draw.randint(-3, 4),
            draw.randint(1, 3),
        )
        for _ in range(6)
    ]


def execute(program, words, split, multiply, decide):
    decisions = []
    for kind, first, second, factor, bits in program:
        x, y = words[first % len(words)], words[second % len(words)]
        if kind == "split":
            words += split(x + y * factor, bits)
        elif kind == "multiply":
            words.append(multiply(x, y))
        else:
            decisions.append(decide(split(split(x - y, bits)[1], 1)[0]))
    return tuple(decisions), [x - y * 2 for x, y in itertools.pairwise(words)] + words


@pytest.mark.parametrize("seed", range(4))
def test_bounds_and_identities_hold_for_every_input_of_random_programs(seed):
    """With words of three bits, all inputs can be tried."""
    draw = random.Random(seed)
    for program in (random_program(draw) for _ in range(40)):
        cases = {}

        def claim(case, program=program, cases=cases):
            words = [case.unknown(name, 0, 7) for name in "abc"]
            decisions, values = execute(program, words, case.split, case.multiply, case.decide)
            keys = [case.substituted(value.exact).key() for value in values]
            cases[decisions] = [case.bounds(value) for value in values], keys

        prove(claim)
        for inputs in itertools.product(range(8), repeat=3):
            decisions, numbers = execute(
                program, list(inputs), lambda x, n: divmod(x, 1 << n)[::-1], int.__mul__, int
            )
            bounds, keys = cases[decisions]
            assert all(low <= n <= high for n, (low, high) in zip(numbers, bounds, strict=True))
            assert len(set(zip(keys, numbers, strict=True))) == len(set(keys))
