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
        if len(self.top) < 2:
            return []
        p, monic = self.p, gf.gf_monic(self.top, self.p, ZZ)[1]
        frobenius = _power(0, p, monic, p)
        return sorted(_split(gf.gf_gcd(gf.gf_sub(frobenius, [1, 0], p, ZZ), monic, p, ZZ), p))


def _power(shift: int, exponent: int, monic: Polynomial, p: int) -> Polynomial:
    """(x + shift)^exponent modulo a monic polynomial. sympy's takes several times as long."""
    degree = len(monic) - 1
    power = [0] * (degree - 1) + [1]
    for bit in f"{exponent:b}":
        wide = [0] * (2 * degree - 1)
        for i, a in enumerate(power):
            for j, b in enumerate(power, i):
                wide[j] += a * b
        if bit == "1":
            wide = [a + shift * b for a, b in zip([*wide, 0], [0, *wide], strict=True)]
        for i in range(len(wide) - degree):
            quotient = wide[i] % p
            for j, b in enumerate(monic, i):
                wide[j] -= quotient * b
        power = [coefficient % p for coefficient in wide[-degree:]]
    return list(gf.gf_strip(power))


def _split(monic: Polynomial, p: int, shift: int = 0) -> list[int]:
    """The roots of a product of distinct linear factors, split by whether r + shift is a square."""
    if len(monic) <= 2:
        return [int(-constant % p) for constant in monic[1:]]
    legendre = _power(shift, (p - 1) // 2, monic, p)
    squares, others, _ = gf.gf_cofactors(monic, gf.gf_sub_ground(legendre, 1, p, ZZ), p, ZZ)
    return _split(squares, p, shift + 1) + _split(others, p, shift + 1)
