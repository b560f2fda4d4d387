"""Words and sums stand for the numbers that Python computes, and equal sums have one form."""

from random import Random

import pytest

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.symbolic.sums import Sum, Sums, Word

pytestmark = pytest.mark.quick

MASK = 2**32 - 1
OPERATIONS = (
    lambda a, b, c, n: a ^ b,
    lambda a, b, c, n: a & b,
    lambda a, b, c, n: a | b,
    lambda a, b, c, n: a & ~b,
    lambda a, b, c, n: a & ~(0xF0 << n % 24) | 1 << n,
    lambda a, b, c, n: a ^ MASK,
    lambda a, b, c, n: (a << 32 | a) >> n & MASK,
    lambda a, b, c, n: (a >> n) + (b << 32 - n & MASK),
    lambda a, b, c, n: a * (1 << n) >> 32,
    lambda a, b, c, n: a + a + (b >> 31) & MASK,
    lambda a, b, c, n: a + b & MASK,
    lambda a, b, c, n: a + b + 0xFEDCBA98 >> 32 & MASK,
    lambda a, b, c, n: (a & b ^ c) + (a & b | c ^ MASK) + c & MASK,
    lambda a, b, c, n: ((a << 32 | b) + (c << 32 | a) & 2**64 - 1) >> 32,
)


class Values:
    """Gives each variable and each carry the value that its definition does."""

    def __init__(self, sums):
        self.sums, self.known = sums, {}

    def assign(self, word, value):
        for place, ((variable,),) in enumerate(word.bits):
            self.known[variable] = value >> place & 1

    def of(self, value):
        cuts = self.sums.definitions
        for carry in sorted(cuts.keys() - self.known.keys()):
            self.known[carry], low = divmod(self._total(cuts[carry]), 2**32)
            if carry in self.sums.specified:
                self.assign(self.sums.specified[carry], low)
        if isinstance(value, Word):
            return sum(self._bit(bit) << place for place, bit in enumerate(value.bits))
        return self._total(value.addends) if isinstance(value, Sum) else value

    def _total(self, addends):
        return sum(
            factor * (self.known[name] if isinstance(name, int) else self._bit(name))
            for name, factor in addends.items()
        )

    def _bit(self, bit):
        return sum(all(map(self.known.get, product)) for product in bit) % 2


@pytest.mark.parametrize("is_specifying", [True, False])
def test_random_programs_give_what_python_gives(is_specifying):
    random, kinds = Random(1), []
    for _ in range(30):
        sums = Sums()
        sums.is_specifying, values = is_specifying, Values(sums)
        pool = [(sums.unknown(), random.choice([MASK, random.getrandbits(32)])) for _ in range(3)]
        for word, number in pool:
            values.assign(word, number)
        for _ in range(8):
            operation, n = random.choice(OPERATIONS), random.randrange(1, 32)
            symbolic, numbers = zip(*random.choices(pool, k=3), strict=True)
            try:
                pool.append((operation(*symbolic, n), operation(*numbers, n)))
            except Unproved:
                continue
            assert values.of(pool[-1][0]) == pool[-1][1]
            kinds.append(type(pool[-1][0]))
    assert len(kinds) > 150
    assert (Sum in kinds) != is_specifying


def test_a_sum_is_the_same_in_any_order_and_in_halves():
    sums = Sums()
    a, b, c, x, y, z = (sums.unknown() for _ in range(6))
    expected = (x << 32 | a) + (y << 32 | b) + (z << 32 | c) & 2**64 - 1
    sums.is_specifying = False

    first = c + a
    second = (first & MASK) + b
    high = (y + (first >> 32) & MASK) + z + x
    assert expected.is_same((high + (second >> 32) & MASK) << 32 | second & MASK)
    with pytest.raises(Unproved, match="a sum that the standard does not have"):
        _ = (high & MASK) << 32  # without the second carry


def test_a_majority_may_be_added_in_parts():
    sums = Sums()
    a, b, c, d = (sums.unknown() for _ in range(4))
    expected = d + (a & b ^ a & c ^ b & c) & MASK
    sums.is_specifying = False
    assert expected.is_same((a & b) + d + ((a ^ b) & c) & MASK)
    assert not expected.is_same((a & b) + d + ((a | b) & c) & MASK)
