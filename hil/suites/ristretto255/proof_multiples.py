"""A group element as a sum of multiples of others, where the multipliers depend on unknown bits.

The *sign* of a bit is 1 if the bit is 0, and -1 if it is 1. Signs suit a signed comb: negating a
point if a bit is set multiplies it by that bit's sign, and the product of two signs is the sign of
an exclusive or. So every multiplier is a linear combination of signs, modulo the group order. A
correct comb and a correct ladder both end with the combination that is the scalar.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from opaquegen.hil.symbolic.bits import FALSE, Bit, differ
from opaquegen.hil.symbolic.examples import results_under
from opaquegen.hil.symbolic.terms import Function, Integer, Result
from opaquegen.reference.scalar import ORDER

_HALF = pow(2, -1, ORDER)

SCALAR_PRODUCT = Function(
    "a product of scalars", ORDER.bit_length(), lambda a, b: a * b % ORDER, ORDER
)
SCALAR_SUM = Function("a sum of scalars", ORDER.bit_length(), lambda a, b: (a + b) % ORDER, ORDER)


class Multiple:
    """The sum of coefficient * sign(bit) * base, over its terms. With no terms, the identity."""

    def __init__(self, terms: Iterable[tuple[Hashable, Bit, int]] = ()) -> None:
        """A base is any name for an element. Equal names must be equal elements."""
        totals: dict[tuple[Hashable, Bit], int] = {}
        for base, bit, coefficient in terms:
            key = base, bit & ~1  # a negated bit has the opposite sign
            totals[key] = (totals.get(key, 0) + (-coefficient if bit & 1 else coefficient)) % ORDER
        self.terms = [(*key, coefficient) for key, coefficient in totals.items() if coefficient]

    @staticmethod
    def of(base: Hashable) -> Multiple:
        return Multiple([(base, FALSE, 1)])

    def __add__(self, other: Multiple) -> Multiple:
        return Multiple(self.terms + other.terms)

    def __sub__(self, other: Multiple) -> Multiple:
        return self + other.times(-1)

    def negated_if(self, condition: Bit) -> Multiple:
        return Multiple((base, differ(bit, condition), c) for base, bit, c in self.terms)

    def times(self, k: Integer) -> Multiple:
        if isinstance(k, int):
            return Multiple((base, bit, c * k) for base, bit, c in self.terms)
        *bits, sign = k.bits
        assert sign == FALSE
        # A bit is (1 - its sign) / 2.
        halves = (self - self.negated_if(bit) for bit in bits)
        scaled = (each.times(_HALF << place) for place, each in enumerate(halves))
        return Multiple(term for each in scaled for term in each.terms)

    def equals(self, other: Multiple) -> bool:
        """True only if they are the same element, whatever the unknown bits are."""
        difference = self - other
        for result in reversed(results_under(bit for _, bit, _ in difference.terms)):
            if result.function in (SCALAR_PRODUCT, SCALAR_SUM):
                difference = difference._in_terms_of_operands(result)
        return not difference.terms

    def _in_terms_of_operands(self, scalar: Result) -> Multiple:
        """The same element, without the lowest bit of a scalar that was computed from others.

        If the other bits of that scalar have the weights of a binary number, they go too.
        """
        a, b = scalar.arguments
        total = self
        for base, bit, coefficient in self.terms:
            if bit == scalar.bits[0]:
                # The sign of the lowest bit has the coefficient -1/2 in the scalar's value.
                unit = Multiple.of(base).times(2 * coefficient)
                is_sum = scalar.function is SCALAR_SUM
                defined = unit.times(a) + unit.times(b) if is_sum else unit.times(a).times(b)
                total += unit.times(scalar.value) - defined  # which is the identity
        return total


def entry_at(table: Sequence[Multiple], index: Sequence[Bit]) -> Multiple:
    """`index` has one bit for each halving of the table, lowest first."""
    for bit in index:
        pairs = zip(table[::2], table[1::2], strict=True)
        table = [(even + odd + (even - odd).negated_if(bit)).times(_HALF) for even, odd in pairs]
    [entry] = table
    return entry
