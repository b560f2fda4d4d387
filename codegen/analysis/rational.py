"""Rational functions of one unknown over GF(p), and their roots."""

from __future__ import annotations

from dataclasses import dataclass

from sympy.polys import galoistools as gf
from sympy.polys.domains import ZZ

_MAX_DEGREE = 160  # keeps root-finding to about a second
Polynomial = list[int]  # highest coefficient first


class TooComplex(Exception):
    """A value is not a function of the unknown that can be solved in reasonable time."""


@dataclass(frozen=True)
class Rational:
    """top / bottom, in lowest terms."""

    top: Polynomial
    bottom: Polynomial
    p: int

    @classmethod
    def constant(cls, value: int, p: int) -> Rational:
        return cls([value % p] if value % p else [], [1], p)

    @classmethod
    def unknown(cls, p: int) -> Rational:
        return cls([1, 0], [1], p)

    def _times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        return list(gf.gf_mul(a, b, self.p, ZZ))

    def _quotient(self, top: Polynomial, bottom: Polynomial) -> Rational:
        if not bottom or max(len(top), len(bottom)) > _MAX_DEGREE:
            raise TooComplex
        _, top, bottom = gf.gf_cofactors(top, bottom, self.p, ZZ)
        return Rational(top, bottom, self.p)

    def __add__(self, other: Rational) -> Rational:
        terms = self._times(self.top, other.bottom), self._times(other.top, self.bottom)
        return self._quotient(gf.gf_add(*terms, self.p, ZZ), self._times(self.bottom, other.bottom))

    def __neg__(self) -> Rational:
        return Rational(gf.gf_neg(self.top, self.p, ZZ), self.bottom, self.p)

    def __mul__(self, other: Rational) -> Rational:
        top, bottom = self._times(self.top, other.top), self._times(self.bottom, other.bottom)
        return self._quotient(top, bottom)

    def __truediv__(self, other: Rational) -> Rational:
        return self * Rational(other.bottom, other.top, self.p)

    def roots(self) -> list[int]:
        """Every root in GF(p): the factors that the numerator shares with x^p - x."""
        p, x = self.p, [1, 0]
        if len(self.top) < 2:
            return []
        frobenius = gf.gf_pow_mod(x, p, self.top, p, ZZ)
        linear = gf.gf_gcd(gf.gf_sub(frobenius, x, p, ZZ), self.top, p, ZZ)
        factors = gf.gf_edf_zassenhaus(linear, 1, p, ZZ) if len(linear) > 1 else []
        return sorted(int(-constant % p) for _, constant in factors)
