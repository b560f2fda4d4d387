"""Residues modulo p as terms. Two that compare equal are equal for all inputs."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from opaquegen.codegen.proof.linear import ONE
from opaquegen.codegen.proof.symbolic import Symbolic


class Terms:
    """Gives each input, product and choice a number, so that a term is linear in those.

    Two products or choices with the same operands get the same number.
    """

    def __init__(self, p: int) -> None:
        self.p = p
        self._numbers: dict[Hashable, int] = {"one": ONE}

    def linear(self, coefficients: Mapping[int, int]) -> "Term":
        return Term(self, frozenset((n, c % self.p) for n, c in coefficients.items() if c % self.p))

    def of(self, term: "Term | int") -> "Term":
        return term if isinstance(term, Term) else self.linear({ONE: term})

    def atom(self, *description: Hashable) -> "Term":
        return self.linear({self._numbers.setdefault(description, len(self._numbers)): 1})

    def word(self, word: Symbolic) -> "Term":
        return self.of(word.low) if word.is_constant else self.atom("word", word.exact.key())

    def choice(self, selector: Symbolic, options: Sequence["Term"]) -> "Term":
        """options[selector]."""
        if selector.is_constant:
            return options[selector.low]
        return self.atom("choice", selector.exact.key(), *options)


@dataclass(frozen=True)
class Term:
    terms: Terms
    coefficients: frozenset[tuple[int, int]]

    @property
    def constant(self) -> int | None:
        """The residue, if it does not depend on the inputs."""
        if any(number != ONE for number, _ in self.coefficients):
            return None
        return sum(coefficient for _, coefficient in self.coefficients)

    def __add__(self, other: "Term | int") -> "Term":
        total = dict(self.coefficients)
        for number, coefficient in self.terms.of(other).coefficients:
            total[number] = total.get(number, 0) + coefficient
        return self.terms.linear(total)

    def __sub__(self, other: "Term | int") -> "Term":
        return self + other * -1

    def __neg__(self) -> "Term":
        return self * -1

    def __mul__(self, other: "Term | int") -> "Term":
        other = self.terms.of(other)
        for term, factor in ((self, other.constant), (other, self.constant)):
            if factor is not None:
                return self.terms.linear({n: c * factor for n, c in term.coefficients})
        (x_factor, x), (y_factor, y) = self._factored(), other._factored()
        return self.terms.atom("product", frozenset((x, y))) * (x_factor * y_factor)

    def _factored(self) -> tuple[int, "Term"]:
        """A number and a term whose product this is. All multiples of a term give the same term."""
        _, factor = max(self.coefficients)
        return factor, self if factor == 1 else self * pow(factor, -1, self.terms.p)

    __rmul__ = __mul__
