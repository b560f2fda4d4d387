"""Linear forms, such as 3x + 2y + 1, over numbered unknowns; and upper bounds on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm

Range = tuple[int, int]
"""The least and the greatest value, both included."""

ONE = 0
"""The unknown whose range is (1, 1). Its coefficient is a form's constant term."""


@dataclass(frozen=True, slots=True, eq=False)
class Linear:
    """The sum of coefficient * unknown over `terms`, divided by `denominator`."""

    terms: dict[int, int]
    denominator: int = 1

    @staticmethod
    def of(constant: int) -> "Linear":
        return Linear({ONE: constant} if constant else {})

    def plus(self, other: "Linear", factor: int = 1) -> "Linear":
        """Return self + factor * other."""
        denominator = lcm(self.denominator, other.denominator)
        scale = denominator // self.denominator
        factor *= denominator // other.denominator
        terms = dict(self.terms) if scale == 1 else {u: c * scale for u, c in self.terms.items()}
        for unknown, coefficient in other.terms.items():
            if total := terms.get(unknown, 0) + factor * coefficient:
                terms[unknown] = total
            else:
                terms.pop(unknown, None)
        return Linear(terms, denominator)

    def times(self, factor: int) -> "Linear":
        if factor == 0:
            return Linear({})
        common = gcd(factor, self.denominator)
        factor //= common
        return Linear({u: c * factor for u, c in self.terms.items()}, self.denominator // common)

    def over(self, divisor: int) -> "Linear":
        """Return self / divisor, for a positive divisor."""
        common = gcd(divisor, *self.terms.values())
        terms = self.terms if common == 1 else {u: c // common for u, c in self.terms.items()}
        return Linear(terms, self.denominator * (divisor // common))

    @property
    def constant(self) -> int:
        return self.terms.get(ONE, 0)

    @property
    def stride(self) -> int:
        """The step between the values that an integer form can take; 0 for a constant."""
        return gcd(*(c for unknown, c in self.terms.items() if unknown != ONE))

    def key(self) -> frozenset[tuple[int, int]]:
        """A dictionary key that two integer forms share if they are equal."""
        return frozenset(self.terms.items())

    def residue_key(self, modulus: int) -> frozenset[tuple[int, int]]:
        """A dictionary key that two integer forms share if their coefficients are congruent."""
        return frozenset((u, c % modulus) for u, c in self.terms.items() if c % modulus)


def extremes(form: Linear, ranges: Sequence[Range]) -> Range:
    """Bound the integer values of a form as each unknown moves freely in its range."""
    least = greatest = 0
    for unknown, coefficient in form.terms.items():
        low, high = ranges[unknown]
        if coefficient < 0:
            low, high = high, low
        least += coefficient * low
        greatest += coefficient * high
    return -(-least // form.denominator), greatest // form.denominator


def upper_bounds(form: Linear, ranges: Sequence[Range], facts: Sequence[Linear]) -> Iterator[int]:
    """Yield bounds on the integer values of a form, given that no fact is negative.

    Adding any non-negative multiple of a fact can only raise the form, so each bound is
    sound however the multiples were chosen.
    """
    combined = form
    for fact in reversed(facts):
        alone = _add_best_multiple(form, fact, ranges)
        if alone is not form:
            yield extremes(alone, ranges)[1]
        combined = alone if combined is form else _add_best_multiple(combined, fact, ranges)
    if combined is not form:
        yield extremes(combined, ranges)[1]


def chained_upper_bounds(
    form: Linear, ranges: Sequence[Range], facts: Sequence[Linear]
) -> Iterator[int]:
    """More such bounds, from chains like "d <= x - p and x < 2p", where no link helps alone.

    Each fact, the newest first, cancels the largest term of the form that it can.
    """
    for fact in reversed(facts):
        opposed = [u for u, c in fact.terms.items() if u != ONE and c * form.terms.get(u, 0) < 0]
        if opposed:
            largest = max(opposed, key=lambda u: abs(form.terms[u]) * (ranges[u][1] - ranges[u][0]))
            ours, theirs = abs(form.terms[largest]), abs(fact.terms[largest])
            form = form.plus(Linear(fact.terms, form.denominator * theirs), ours)
            yield extremes(form, ranges)[1]


def _add_best_multiple(form: Linear, fact: Linear, ranges: Sequence[Range]) -> Linear:
    """Return form + m * fact for the m >= 0 that gives the least maximum.

    That maximum is convex in m, and bends where a coefficient changes sign.
    """
    slope = 0
    opposed = []
    for unknown, theirs in fact.terms.items():
        ours = form.terms.get(unknown, 0)
        low, high = ranges[unknown]
        slope += theirs * (high if (ours or theirs) > 0 else low)
        if ours * theirs < 0:
            opposed.append((ours, theirs, high - low))
    if slope >= 0:
        return form
    bends = sorted((Fraction(-ours, theirs), abs(theirs) * size) for ours, theirs, size in opposed)
    for ratio, rise in bends:
        slope += rise
        if slope >= 0:
            return form.plus(
                Linear(fact.terms, form.denominator * ratio.denominator), ratio.numerator
            )
    return form


def narrowed_ranges(fact: Linear, ranges: Sequence[Range]) -> Iterator[tuple[int, Range]]:
    """Yield the range left to each unknown of a fact, given that the fact is not negative."""
    slack = extremes(Linear(fact.terms), ranges)[1]
    for unknown, coefficient in fact.terms.items():
        low, high = ranges[unknown]
        reach = slack // abs(coefficient)
        if reach < high - low:
            yield unknown, (high - reach, high) if coefficient > 0 else (low, low + reach)
