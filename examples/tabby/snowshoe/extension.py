"""The field GF(p^2) for p = 2^127 - 1. Its elements are a + bi, where i^2 = -1."""

from __future__ import annotations

from dataclasses import dataclass

from opaquegen.reference.field import Bit, FieldElement, invert, select
from opaquegen.reference.formulas import Bits, join, to_bits

P = 2**127 - 1
HALF = (P + 1) // 2


@dataclass
class Complex:
    re: FieldElement
    im: FieldElement

    @staticmethod
    def of(like: FieldElement | Bits, re: int, im: int = 0) -> Complex:
        """A constant. `like` is any value of the formula, which says what field it is in."""
        return Complex(like.constant(re), like.constant(im))

    def __add__(self, other: Complex) -> Complex:
        return Complex(self.re + other.re, self.im + other.im)

    def __sub__(self, other: Complex) -> Complex:
        return Complex(self.re - other.re, self.im - other.im)

    def __neg__(self) -> Complex:
        return Complex(-self.re, -self.im)

    def __mul__(self, other: Complex | FieldElement | int) -> Complex:
        if not isinstance(other, Complex):
            return Complex(self.re * other, self.im * other)
        return Complex(
            self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re
        )

    def square(self) -> Complex:
        return Complex((self.re + self.im) * (self.re - self.im), (self.re + self.re) * self.im)

    def times_u(self) -> Complex:
        """Multiply by u = 2 + i, the non-square in the curve's equation."""
        return Complex(self.re + self.re - self.im, self.im + self.im + self.re)

    def conjugate(self) -> Complex:
        return Complex(self.re, -self.im)

    def norm(self) -> FieldElement:
        return self.re.square() + self.im.square()

    def inverse(self) -> Complex:
        """Zero gives zero."""
        return self.conjugate() * invert(self.norm())

    def character(self) -> FieldElement:
        """1 for a square, -1 for a non-square and 0 for zero."""
        return self.norm() ** ((P - 1) // 2)

    def sqrt(self) -> Complex:
        """The root that Snowshoe picks. Which of the two it is decides Elligator's point.

        Like Snowshoe's, it finds no root of an element of GF(p) that is not a square there.
        """
        length = _root(self.norm())
        first, second = (self.re + length) * HALF, (self.re - length) * HALF
        candidate = _root(first)
        re = select(candidate.square().equals(first), candidate, _root(second))
        return Complex(re, self.im * invert(re + re))

    def is_zero(self) -> Bit:
        return self.re.is_zero() & self.im.is_zero()

    def negate_if(self, condition: Bit) -> Complex:
        return Complex(self.re.negate_if(condition), self.im.negate_if(condition))

    def encoded(self) -> Bits:
        return join(to_bits(self.re), to_bits(self.im))

    @staticmethod
    def decoded(data: Bits) -> tuple[Complex, Bit]:
        """The element in 256 bits, and whether both its halves are below p."""
        re, im = data[:128], data[128:]
        return Complex(re.element(), im.element()), re.is_reduced() & im.is_reduced()


def _root(square: FieldElement) -> FieldElement:
    return square ** ((P + 1) // 4)
