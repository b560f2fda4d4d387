"""Formulas as a user would write them, which use all that can be emitted."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from opaquegen.reference.field import Bit, F, invert, select
from opaquegen.reference.formulas import Bits, choose, join, lookup, repeat, to_bits

T = TypeVar("T")


@dataclass(frozen=True)
class Complex(Generic[F]):
    re: F
    im: F

    def __add__(self, other):
        return Complex(self.re + other.re, self.im + other.im)

    def __sub__(self, other):
        return Complex(self.re - other.re, self.im - other.im)

    def __mul__(self, other):
        real = self.re * other.re - self.im * other.im
        return Complex(real, self.re * other.im + self.im * other.re)


@dataclass(frozen=True)
class Pair(Generic[T]):
    x: T
    y: T


def rotate(p: Pair[Complex[F]], q: Pair[Complex[F]], swap: Bit):
    """The sum on the circle x^2 + y^2 = 1 over GF(p^2), perhaps with its coordinates swapped."""
    xx, yy = p.x * q.x, p.y * q.y
    total = Pair(xx - yy, p.x * q.y + p.y * q.x)
    return choose(swap, Pair(total.y, total.x), total)


def double_power(a: Complex, b: Complex, k: Annotated[Bits, 20], m: Annotated[Bits, 24]):
    """a^k b^m, for m below 2^20, from a table."""
    one = Complex(k.constant(1), k.constant(0))
    table = [one, a, b, a * b]

    def step(power, i):
        return power * power * lookup(table, join(k[i : i + 1], m[i]))

    return repeat(reversed(range(20)), step, one)


def windows(a, k: Annotated[Bits, 12]):
    """Nested loops, with a condition in the state and a value that the inner loop only reads."""

    def outer(state, i):
        total, is_odd = state
        base = total + a

        def inner(value, j):
            return select(k[4 * i + j], value * base, value + 3)

        return repeat(range(0, 4, 2), inner, a.constant(5)), choose(k[11 - i], ~is_odd, is_odd)

    total, is_odd = repeat(range(3), outer, (a, a.is_negative()))
    return is_odd & ~total.is_zero(), total


def halve(data: Annotated[Bits, 512], c):
    """Bytes in and out, with a detour through the bits of a result."""
    bits = to_bits(data.element() + c)
    half = bits[1:].element()
    return join(to_bits(half, 45), bits[0], data[3:9]), half, data[500:], data[:128].is_reduced()


def quotient(a, b):
    return a * invert(b)
