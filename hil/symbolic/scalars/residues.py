"""Polynomials modulo a prime. Variables are made as a proof goes, and exponents may be huge."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from opaquegen.codegen.proof.errors import Unproved

_Monomial = frozenset[tuple[Hashable, int]]  # variables, each with its exponent
_MOST_TERMS = 2000


@dataclass(frozen=True)
class Residue:
    """If two are equal, they are congruent for all values of their variables."""

    modulus: int
    terms: dict[_Monomial, int]

    @classmethod
    def constant(cls, modulus: int, value: int) -> Residue:
        return cls(modulus, {})._plus([(frozenset(), value)])

    @classmethod
    def variable(cls, modulus: int, name: Hashable, exponent: int = 1) -> Residue:
        return cls(modulus, {frozenset({(name, exponent)}): 1})

    @property
    def coefficient(self) -> int:
        """The sum of its coefficients, which for a single term is that term's."""
        return sum(self.terms.values())

    def __add__(self, other: Residue | int) -> Residue:
        return self._plus(self._terms_of(other).items())

    def __mul__(self, other: Residue | int) -> Residue:
        theirs = self._terms_of(other)
        if len(self.terms) * len(theirs) > _MOST_TERMS:
            raise Unproved("it multiplies numbers that the checker cannot follow")
        return Residue(self.modulus, {})._plus(
            (_product(x, y), a * b) for x, a in self.terms.items() for y, b in theirs.items()
        )

    def __sub__(self, other: Residue) -> Residue:
        return self + other * -1

    __radd__, __rmul__ = __add__, __mul__

    def _terms_of(self, other: Residue | int) -> dict[_Monomial, int]:
        return {frozenset(): other} if isinstance(other, int) else other.terms

    def _plus(self, added: Iterable[tuple[_Monomial, int]]) -> Residue:
        terms = dict(self.terms)
        for monomial, factor in added:
            if total := (terms.pop(monomial, 0) + factor) % self.modulus:
                terms[monomial] = total
        return Residue(self.modulus, terms)


def _product(first: _Monomial, second: _Monomial) -> _Monomial:
    if not (first and second):
        return first or second
    exponents = dict(first)
    for name, exponent in second:
        exponents[name] = exponents.get(name, 0) + exponent
    return frozenset(exponents.items())
