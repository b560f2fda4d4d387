"""The last step of a proof: a polynomial identity, checked by sympy."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from sympy import ZZ, ring

from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.linear import ONE, Linear
from opaquegen.codegen.proof.symbolic import Symbolic

Polynomial = Any
"""An element of a sympy ring, which has no type annotations."""


def require_identity(
    case: Case,
    values: Sequence[Symbolic],
    difference: Callable[..., Polynomial],
    modulus: int = 0,
    relation: str = "",
) -> None:
    """Show that `difference(*values)` is a multiple of the modulus; or zero, without one.

    Each value becomes a polynomial in the input words and the carries, and every coefficient
    of the difference must vanish. A carry that the code adds to the next word cancels out. A carry
    that the code loses is left over, and is reported. `relation` is the word for the claim there.
    """
    left = _remainder(case, values, difference, modulus)
    if left:
        # A later case split may have determined a carry; tightening records that.
        for unknown in sorted(left):
            case.tighten(case.unknowns[unknown].value)
        left = _remainder(case, values, difference, modulus)
    if left:
        relation = relation or ("congruent" if modulus else "equal")
        culprit = case.unknowns[max(left)].description
        detail = "a constant" if max(left) == ONE else f"a term in {culprit}"
        raise Unproved(f"the result is not shown {relation} to its specification: off by {detail}")


def _remainder(
    case: Case, values: Sequence[Symbolic], difference: Callable[..., Polynomial], modulus: int
) -> set[int]:
    """The unknowns in the terms of the difference that do not vanish."""
    forms = [case.substituted(value.exact) for value in values]
    polynomials = _Polynomials(case, forms)
    polynomial = polynomials.ring(difference(*map(polynomials.of, forms)))
    left: set[int] = set()
    for powers, coefficient in polynomials.substituted(polynomial).items():
        if coefficient % modulus if modulus else coefficient:
            left |= {ONE, *(u for u, n in zip(polynomials.variables, powers, strict=True) if n)}
    return left


class _Polynomials:
    """Turns exact forms into polynomials, multiplying out the unknowns that are products."""

    def __init__(self, case: Case, forms: Iterable[Linear]) -> None:
        self._case = case
        self._equations = dict(case.equations)
        self._used: set[int] = set()
        for form in forms:
            self._collect(form)
        self.variables = sorted(u for u in self._used if case.unknowns[u].factors is None)
        self.ring = _ring(len(self.variables))
        self._expanded = dict(zip(self.variables, self.ring.gens, strict=True))
        self._expanded[ONE] = self.ring.one

    def of(self, form: Linear) -> Polynomial:
        terms: dict[tuple[int, ...], int] = {}
        for unknown, factor in form.terms.items():
            for powers, coefficient in self._expand(unknown).items():
                terms[powers] = terms.get(powers, 0) + factor * coefficient
        return self.ring.from_dict(terms)

    def substituted(self, polynomial: Polynomial) -> Polynomial:
        """Apply the case's equations, which reach into products only once they are expanded."""
        for unknown, zero in self._case.equations:
            if unknown in self.variables:
                variable = self._expanded[unknown]
                polynomial = polynomial.compose(variable, variable - self.of(zero))
        return polynomial

    def _collect(self, form: Linear) -> None:
        for unknown in form.terms.keys() - self._used - {ONE}:
            self._used.add(unknown)
            for factor in self._case.unknowns[unknown].factors or ():
                self._collect(factor.exact)
            if unknown in self._equations:
                self._collect(self._equations[unknown])

    def _expand(self, unknown: int) -> Polynomial:
        factors = self._case.unknowns[unknown].factors
        if factors and unknown not in self._expanded:
            self._expanded[unknown] = self.of(factors[0].exact) * self.of(factors[1].exact)
        return self._expanded[unknown]


@cache
def _ring(variables: int) -> Any:
    return ring([f"x{i}" for i in range(variables)], ZZ)[0]
