"""Scalars: formulas over GF(q), where q is the order of the curve's subgroup."""

from typing import Annotated

from opaquegen.reference.field import Bit, FieldElement, select
from opaquegen.reference.formulas import Bits, join, to_bits

# (A, -B) and (B, A) are a short basis of the pairs (k1, k2) with k1 + k2 lambda = 0 modulo q.
A, B = 2**126 - 1, 0x62D2CF00A287A526
Q = A * A + B * B
HALF = (Q + 1) // 2

LOW_BITS = 126  # a quotient below has this many, and a product of two such numbers is below q
Q_INVERSE = pow(Q, -1, 2**LOW_BITS)
DIGITS = 128  # in each half of a recoded scalar

Scalar = Annotated[Bits, 256]


def reduce(wide: Annotated[Bits, 512]) -> tuple[Bits, Bit]:
    """Reduce 64 bytes modulo q. Returns 0 if the result is zero, and else 1."""
    k = wide.element()
    return to_bits(k), ~k.is_zero()


def multiply_add(x: Scalar, y: Scalar, z: Scalar) -> Bits:
    """Return xy + z modulo q."""
    return to_bits(x.element() * y.element() + z.element())


def _low(number: FieldElement) -> FieldElement:
    low: FieldElement = to_bits(number, LOW_BITS).element()
    return low


def _rounded_quotient(k: FieldElement, factor: int) -> FieldElement:
    """Return n / q rounded down, for the integer n = factor k + HALF.

    n does not fit the field, but its remainder is simply its value there. Without the remainder
    it is a multiple of q, and such an exact division needs only the low bits of both numbers.
    """
    remainder = k * factor + HALF
    low_of_n = _low(_low(k) * factor) + HALF % 2**LOW_BITS
    multiple = _low(low_of_n + 2**LOW_BITS - _low(remainder))
    return _low(multiple * Q_INVERSE)


def decompose(k: FieldElement) -> tuple[FieldElement, FieldElement]:
    """Return k1 and k2 with k = k1 + k2 lambda. As signed numbers, neither is over (A + B) / 2."""
    z1, z2 = _rounded_quotient(k, A), _rounded_quotient(k, B)
    return k - z1 * A - z2 * B, z1 * B - z2 * A


def recode(k: Scalar) -> Bits:
    """Decompose k, and write each half in 128 digits of +1 (a set bit) or -1 (a clear one).

    Such digits spell only odd numbers. A is odd and B is even, so adding a basis vector makes one
    half odd, and changes neither the other's parity nor k.
    """
    k1, k2 = decompose(k.element())
    # An even offset makes both positive, so that is_negative(), which reads the low bit, is right.
    k1, k2 = k1 + 2**DIGITS, k2 + 2**DIGITS
    k1_is_odd, k2_is_odd = k1.is_negative(), k2.is_negative()
    k1, k2 = select(k1_is_odd, k1, k1 + A), select(k1_is_odd, k2, k2 - B)
    k1, k2 = select(k2_is_odd, k1, k1 + B), select(k2_is_odd, k2, k2 + A)
    # The digits 2b - 1 add up to 2n - (2^128 - 1), where n is the number with the bits b.
    return join(to_bits(k1, DIGITS + 1)[1:], to_bits(k2, DIGITS + 1)[1:])
