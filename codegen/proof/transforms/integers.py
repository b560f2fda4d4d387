"""Integers that depend on a transform's inputs: their ranges, and what they are modulo q.

An integer is a `Sum`: an exact linear expression in `Unknown`s. Adding, and multiplying by a
constant, stay within such expressions. The two operations that do not, cutting a number to some
bits and dividing it by a power of two, each make a new unknown and record its exact definition.
That is enough to follow Montgomery's and Plantard's methods with no rule for either.
"""

from __future__ import annotations

from dataclasses import dataclass

from opaquegen.codegen.proof.errors import Unproved

Weights = dict[int, int]
"""A sum of inputs modulo q: the weight of each input, by its index. None of them is zero."""

CONSTANT_TERM = -1
"""In `Weights`, the index of a term that does not depend on the inputs."""

_UNBOUNDED = 1 << 256


@dataclass(frozen=True, eq=False, slots=True)
class Unknown:
    low: int = -_UNBOUNDED
    high: int = _UNBOUNDED
    weights: Weights | None = None
    """What it is modulo q, if that is known."""
    definition: tuple[Sum, int] | None = None
    """(s, n) if it is exactly s / 2^n. The unknowns of s have no definition."""


@dataclass(frozen=True, slots=True)
class Sum:
    terms: dict[Unknown, int]
    constant: int = 0

    def plus(self, other: Sum, factor: int = 1) -> Sum:
        """self + factor * other."""
        terms = dict(self.terms)
        for unknown, weight in other.terms.items():
            if total := terms.pop(unknown, 0) + factor * weight:
                terms[unknown] = total
        return Sum(terms, self.constant + factor * other.constant)

    def times(self, other: Sum) -> Sum:
        if self.terms and other.terms:
            raise Unproved("it multiplies two values of which neither is a constant")
        return ZERO.plus(self, other.constant) if self.terms else ZERO.plus(other, self.constant)

    def range(self) -> tuple[int, int]:
        low = high = self.constant
        for unknown, weight in self.terms.items():
            low += weight * (unknown.low if weight > 0 else unknown.high)
            high += weight * (unknown.high if weight > 0 else unknown.low)
        return low, high

    def fits(self, bits: int) -> bool:
        low, high = self.range()
        return -(1 << bits - 1) <= low and high < 1 << bits - 1


ZERO = Sum({})


def constant(value: int) -> Sum:
    return Sum({}, value)


def variable(unknown: Unknown) -> Sum:
    return Sum({unknown: 1})


def weights_of(number: Sum, q: int) -> Weights | None:
    """What a number is modulo q, if that is known."""
    result: Weights = {CONSTANT_TERM: number.constant % q} if number.constant % q else {}
    for unknown, weight in number.terms.items():
        if not (factor := weight % q):
            continue
        if (known := unknown.weights) is None:
            return None
        if factor != 1:
            known = {index: factor * each % q for index, each in known.items()}
        shared = {index: (result[index] + known[index]) % q for index in result.keys() & known}
        result |= known
        for index, total in shared.items():
            if total:
                result[index] = total
            else:
                del result[index]
    return result


def summarised(number: Sum, q: int, bits: int) -> Sum:
    """A sum of coefficients as one unknown, which keeps expressions short. It must fit `bits`."""
    if not number.terms or (weights := weights_of(number, q)) is None:
        return number
    low, high = number.range()
    if not number.fits(bits):
        raise Unproved(f"a sum from {low:,} to {high:,} may overflow {bits} bits")
    return variable(Unknown(low, high, weights))


def signed(number: Sum, bits: int) -> Sum:
    """The low `bits` bits of a number, read in two's complement."""
    half = 1 << bits - 1
    if not number.terms:
        return constant((number.constant + half) % (2 * half) - half)
    if number.fits(bits):
        return number
    exact, shift = _expanded(number)
    wraps = variable(Unknown())
    return variable(Unknown(-half, half - 1, None, (exact.plus(wraps, -1 << bits + shift), shift)))


def shifted_right(number: Sum, bits: int, q: int) -> Sum:
    """number / 2^bits, rounded down."""
    low, high = (end >> bits for end in number.range())
    if low == high:
        return constant(low)
    exact, shift = _expanded(number)
    # Split each weight of the quotient into the nearest integer and a fraction. If the fractions
    # together stay between two integers, the rounded quotient is linear too.
    total = shift + bits
    whole = Sum({u: (weight + (1 << total - 1)) >> total for u, weight in exact.terms.items()})
    least, most = (end >> total for end in exact.plus(whole, -1 << total).range())
    if least == most and (weights := weights_of(whole.plus(constant(least)), q)) is not None:
        return variable(Unknown(low, high, weights))
    remainder = variable(Unknown(0, (1 << bits) - 1))
    return variable(Unknown(low, high, None, (exact.plus(remainder, -1 << shift), total)))


def _expanded(number: Sum) -> tuple[Sum, int]:
    """(s, n) with number = s / 2^n, where each unknown is replaced by its definition."""
    shift = max((u.definition[1] for u in number.terms if u.definition), default=0)
    result = constant(number.constant << shift)
    for unknown, weight in number.terms.items():
        exact, own_shift = unknown.definition or (variable(unknown), 0)
        result = result.plus(exact, weight << shift - own_shift)
    return result, shift
