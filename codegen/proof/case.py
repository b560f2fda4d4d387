"""Symbolic arithmetic under a set of assumptions, called a case.

A proof may split into several cases, such as one for each value of a carry. `prove` runs them all.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import gcd

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.linear import (
    ONE,
    Linear,
    Range,
    chained_upper_bounds,
    extremes,
    narrowed_ranges,
    upper_bounds,
)
from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK

MOST_CHOICES = 16
MOST_CASES = 1024


class _Impossible(Exception):
    """The assumptions of a case contradict each other, so no input belongs to it."""


@dataclass(frozen=True)
class Unknown:
    """An unknown integer, treated as one variable in linear expressions."""

    description: str
    value: Symbolic
    factors: tuple[Symbolic, Symbolic] | None = None


class Case:
    """What is known on one path through a proof. Each answer holds for all inputs on that path."""

    def __init__(
        self,
        choices: Sequence[int] = (),
        *,
        split_on_masks: bool = False,
        split_on_factors: bool = False,
    ) -> None:
        self.place = "the start"
        """The step or instruction that is being run, for error messages."""
        self.unknowns = {ONE: Unknown("one", Symbolic.of(1))}
        self.equations: list[tuple[int, Linear]] = []
        """The unknowns that were solved for. Each has coefficient 1 in a form that equals zero."""
        self.known: dict[Hashable, Symbolic] = {}
        """Earlier results by their operands, so that repeating an operation gives the same form."""
        self.choices = list(choices)
        self.other_choices: list[list[int]] = []
        self._choices_made = 0
        self._split_on_masks, self._split_on_factors = split_on_masks, split_on_factors
        self._ranges: list[Range] = [(1, 1)]
        self._facts: list[Linear] = []

    def unknown(
        self,
        description: str,
        low: int = 0,
        high: int = WORD_MASK,
        factors: tuple[Symbolic, Symbolic] | None = None,
    ) -> Symbolic:
        """Any integer from low to high."""
        number = self._new_range(low, high)
        form = Linear({number: 1})
        self.unknowns[number] = Unknown(description, Symbolic(form, form, low, high), factors)
        return self.unknowns[number].value

    def choose(self, options: Sequence[int]) -> int:
        """Return one of the options. `prove` runs the claim again for each of the others."""
        if self._choices_made == len(self.choices):
            self.other_choices += [[*self.choices, option] for option in options[1:]]
            self.choices.append(options[0])
        self._choices_made += 1
        return self.choices[self._choices_made - 1]

    def decide(self, value: Symbolic) -> int:
        """Split into one case for each number that a bit, mask or index can be."""
        value = self.tighten(value)
        if value.is_constant:
            return value.low
        stride = value.exact.stride
        if value.high - value.low >= stride * MOST_CHOICES:
            raise Unproved(f"{self.place} needs a bit, a mask or a small index, and has none")
        number = self.choose(range(value.low, value.high + 1, stride))
        self.assume((value - number).divided(stride), 0, 0)
        return number

    def assume(self, value: Symbolic, low: int, high: int) -> None:
        """Restrict this case to the inputs for which the value lies in the range."""
        least, greatest = self.bounds(value)
        if high < least or greatest < low:
            raise _Impossible
        if least < low:
            self._add_fact((value - low).relaxed)
        if high < greatest:
            self._add_fact((high - value).relaxed)
        if low == high:
            self._add_equation(value - low)

    def bounds(self, value: Symbolic) -> Range:
        """The least and the greatest that the value can be, as far as can be shown."""
        least, greatest = extremes(value.relaxed, self._ranges)
        low, high = max(value.low, least), min(value.high, greatest)
        if self._facts and low < high:
            opposite = value.relaxed.times(-1)
            high = min([high, *upper_bounds(value.relaxed, self._ranges, self._facts)])
            low = -min([-low, *upper_bounds(opposite, self._ranges, self._facts)])
        exact = self.substituted(value.exact)
        if stride := exact.stride:
            low += (exact.constant - low) % stride
            high -= (high - exact.constant) % stride
        else:
            low, high = max(low, exact.constant), min(high, exact.constant)
        if low > high:
            raise _Impossible
        return low, high

    def is_below(self, value: Symbolic, limit: int) -> bool:
        """A second way to show an upper bound. It is for when `bounds` falls short."""
        chained = chained_upper_bounds(value.relaxed, self._ranges, self._facts)
        return any(high < limit for high in chained)

    def tighten(self, value: Symbolic) -> Symbolic:
        """The same integer, with the narrowest bounds that this case can show."""
        if value.is_constant:
            return Symbolic.of(value.low)
        low, high = self.bounds(value)
        if low == high:
            self._add_equation(value - low)
            return Symbolic.of(low)
        return Symbolic(self.substituted(value.exact), value.relaxed, low, high)

    def substituted(self, exact: Linear) -> Linear:
        """An equal exact form, free of the unknowns that this case has solved for."""
        for unknown, zero in self.equations:
            if unknown in exact.terms:
                exact = exact.plus(zero, -exact.terms[unknown])
        return exact

    def multiply(self, x: Symbolic, y: Symbolic) -> Symbolic:
        x, y = self._factor(x), self._factor(y)
        if x.is_constant or y.is_constant:
            return y * x.low if x.is_constant else x * y.low
        for factor, other in ((x, y), (y, x)):
            if (common := gcd(*factor.exact.terms.values())) > 1:
                return self.multiply(factor.divided(common), other) * common
        key = ("product", frozenset((x.exact.key(), y.exact.key())))
        if key not in self.known:
            corners = [a * b for a in (x.low, x.high) for b in (y.low, y.high)]
            description = f"the product at {self.place}"
            self.known[key] = self.unknown(description, min(corners), max(corners), (x, y))
        return self.known[key]

    def split(self, total: Symbolic, bits: int = WORD_BITS) -> tuple[Symbolic, Symbolic]:
        """Return low and carry, with total = low + 2^bits * carry and 0 <= low < 2^bits."""
        total = self.tighten(total)
        radix = 1 << bits
        least, greatest = total.low >> bits, total.high >> bits
        if least == greatest:
            return total - least * radix, Symbolic.of(least)
        stride = total.exact.stride
        if total.is_two_valued:
            bit = (total - total.low).divided(stride)
            rise = total.high % radix - total.low % radix
            return bit * rise + total.low % radix, bit * (greatest - least) + least
        if bits == 0:
            return Symbolic.of(0), total
        if zeros := min(bits, (stride & -stride).bit_length() - 1):
            # The lowest bits are the same for all inputs. An example is the word that
            # Montgomery's reduction makes zero.
            fixed = total.exact.constant % (1 << zeros)
            low, carry = self.split((total - fixed).divided(1 << zeros), bits - zeros)
            return low * (1 << zeros) + fixed, carry
        key = ("low", bits, total.exact.residue_key(radix))
        if key not in self.known:
            self.known[key] = self._fresh_low(total, bits)
        low = self.known[key]
        difference = total - low
        exact = self.substituted(difference.exact)
        return low, Symbolic(exact, difference.relaxed, least * radix, greatest * radix).divided(
            radix
        )

    def _fresh_low(self, total: Symbolic, bits: int) -> Symbolic:
        radix = 1 << bits
        least, greatest = total.low >> bits, total.high >> bits
        relaxed_low = Linear({self._new_range(0, radix - 1): 1})
        number = self._new_range(least, greatest)
        relaxed_carry = total.relaxed.plus(relaxed_low, -1).over(radix)
        carry = Symbolic(Linear({number: 1}), relaxed_carry, least, greatest)
        self.unknowns[number] = Unknown(f"the carry out of {self.place}", carry)
        return Symbolic(total.exact.plus(carry.exact, -radix), relaxed_low, 0, radix - 1)

    def split_if_mask(self, word: Symbolic) -> Symbolic:
        """The same word. If it is a mask, the later attempts at a proof split on it."""
        is_mask = word.is_two_valued and word.high - word.low == WORD_MASK
        return Symbolic.of(self.decide(word)) if is_mask and self._split_on_masks else word

    def _factor(self, value: Symbolic) -> Symbolic:
        value = self.tighten(value)
        if self._split_on_factors and value.is_two_valued:
            return Symbolic.of(self.decide(value))
        return value

    def _new_range(self, low: int, high: int) -> int:
        self._ranges.append((low, high))
        return len(self._ranges) - 1

    def _add_fact(self, fact: Linear) -> None:
        if extremes(Linear(fact.terms), self._ranges)[1] < 0:
            raise _Impossible
        for unknown, narrower in list(narrowed_ranges(fact, self._ranges)):
            self._ranges[unknown] = narrower
        if extremes(Linear(fact.terms), self._ranges)[0] < 0:
            self._facts.append(fact)

    def _add_equation(self, zero: Symbolic) -> None:
        form = self.substituted(zero.exact)
        if not form.stride or form.constant % form.stride:
            return
        form = form.over(form.stride)
        units = [u for u, c in form.terms.items() if u != ONE and abs(c) == 1]
        if units:
            newest = max(units)
            self.equations.append((newest, form.times(form.terms[newest])))


def prove(claim: Callable[[Case], None]) -> int:
    """Run a claim in every case that it splits into, and return how many there were.

    The claim must be deterministic, and raises `Unproved` where it does not hold. Splitting on
    every mask that is added or shifted is slower and seldom needed, so it is the second attempt.
    The third also splits on every bit that is multiplied.
    """
    with suppress(Unproved):
        return _all_cases(claim)
    with suppress(Unproved):
        return _all_cases(claim, split_on_masks=True)
    return _all_cases(claim, split_on_masks=True, split_on_factors=True)


def _all_cases(claim: Callable[[Case], None], **splits: bool) -> int:
    pending: list[list[int]] = [[]]
    possible = 0
    for _ in range(MOST_CASES):
        case = Case(pending.pop(), **splits)
        try:
            claim(case)
            possible += 1
        except _Impossible:
            pass
        pending += case.other_choices
        if not pending:
            if not possible:
                raise Unproved("no input meets its assumptions")
            return possible
    raise Unproved(f"it splits into more than {MOST_CASES} cases")
