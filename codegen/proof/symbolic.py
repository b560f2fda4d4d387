"""An integer that a program computes, described for all inputs at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from opaquegen.codegen.proof.linear import Linear
from opaquegen.codegen.words.contract import WORD_BITS


@dataclass(frozen=True, slots=True, eq=False)
class Symbolic:
    """One integer of any size or sign, as two linear forms and a range.

    Splitting a total into `low + 2^32 * carry` introduces one new unknown. The two forms choose it
    differently:

    - In `exact` the unknown is the carry. All coefficients stay integers, so congruences can be
      read off.
    - In `relaxed` the unknown is the low word, and the carry is (total - low) / 2^32. A fact about
      a whole number, such as a^2 < 2^512, then gives a bound on the carry.
    """

    exact: Linear
    relaxed: Linear
    low: int
    high: int

    @staticmethod
    def of(number: "Symbolic | int") -> "Symbolic":
        if isinstance(number, Symbolic):
            return number
        form = Linear.of(number)
        return Symbolic(form, form, number, number)

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    @property
    def is_two_valued(self) -> bool:
        """Whether this is a bit or a mask: either `low` or `high`, and nothing between."""
        return 0 < self.high - self.low == self.exact.stride

    def __add__(self, other: "Symbolic | int") -> "Symbolic":
        other = Symbolic.of(other)
        exact, relaxed = self.exact.plus(other.exact), self.relaxed.plus(other.relaxed)
        return Symbolic(exact, relaxed, self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Symbolic | int") -> "Symbolic":
        return self + other * -1

    def __rsub__(self, other: int) -> "Symbolic":
        return self * -1 + other

    def __mul__(self, factor: int) -> "Symbolic":
        low, high = sorted((self.low * factor, self.high * factor))
        return Symbolic(self.exact.times(factor), self.relaxed.times(factor), low, high)

    def divided(self, divisor: int) -> "Symbolic":
        """Divide by a positive number that divides every coefficient of the exact form."""
        exact = self.exact.over(divisor)
        if exact.denominator != 1:
            raise ArithmeticError(f"the value is not known to be a multiple of {divisor}")
        low, high = -(-self.low // divisor), self.high // divisor
        return Symbolic(exact, self.relaxed.over(divisor), low, high)

    def within(self, low: int, high: int) -> "Symbolic":
        """The same integer, which the caller has shown to lie in this range."""
        return Symbolic(self.exact, self.relaxed, max(self.low, low), min(self.high, high))


def join(words: Sequence[Symbolic]) -> Symbolic:
    """The number with these words, low word first."""
    return sum((word * (1 << WORD_BITS * i) for i, word in enumerate(words)), Symbolic.of(0))
