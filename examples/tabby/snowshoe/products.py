"""Scalar multiplication. Points must be in the subgroup, and scalars come from `scalars.recode`.

Each product is a sum of four points, each times a string of digits +1 and -1. A turn of its loop
takes one digit from each string, and adds the sum of the four points with those signs.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated

from opaquegen.reference.field import Bit, Residue
from opaquegen.reference.formulas import Bits, lookup, repeat, to_bits

from .curve import (
    Point,
    Projective,
    add,
    double,
    endomorphism,
    from_affine,
    identity,
    negate_if,
    subtract,
    to_affine,
)
from .extension import Complex, P
from .scalars import DIGITS

GENERATOR = from_affine(
    Complex.of(Residue(0, P), 15),
    Complex.of(
        Residue(0, P), 0x7869C919DD649B4C36D073DADE2014AB, 0x6E848B46758BA443DD9869FE923191B0
    ),
)

Recoded = Annotated[Bits, 2 * DIGITS]


def _table(p0: Point, p1: Point, p2: Point, p3: Point) -> list[Point]:
    """The eight sums in which P3 is positive. Bit n of an index is set if Pn is positive too."""
    low_sum, low_difference = add(p1, p0), subtract(p1, p0)
    table = []
    for high in (subtract(p3, p2), add(p3, p2)):
        table += [subtract(high, low_sum), subtract(high, low_difference)]
        table += [add(high, low_difference), add(high, low_sum)]
    return table


def _signed_sum(table: Sequence[Point], digits: Sequence[Bit]) -> Point:
    """The other eight sums are the negatives of those in the table."""
    *others, last = digits
    agree = [digit & last | ~digit & ~last for digit in others]
    return negate_if(lookup(table, agree), ~last)


def _evaluate(
    table: Sequence[Point], digits: Callable[[int], Sequence[Bit]], turns: int, doublings: int = 1
) -> Point:
    def step(total: Projective, turn: int) -> Projective:
        for _ in range(doublings - 1):
            total = double(total)
        total = add(double(total), _signed_sum(table, digits(turn)))
        return Projective(total.x, total.y, total.z)  # so that t is never computed

    p = repeat(reversed(range(turns)), step, identity(table[0].x.re))
    return Point(p.x * p.z, p.y * p.z, p.z.square(), p.x * p.y)


def multiply(k: Recoded, p: Point) -> Point:
    """Return kP, taking two digits from each half of k at a time."""
    k1, k2, twice = k[:DIGITS], k[DIGITS:], double(p)
    table = _table(p, twice, endomorphism(p), endomorphism(twice))

    def digits(turn: int) -> list[Bit]:
        return [k1[2 * turn], k1[2 * turn + 1], k2[2 * turn], k2[2 * turn + 1]]

    return _evaluate(table, digits, DIGITS // 2, doublings=2)


def multiply_two(a: Recoded, p: Point, b: Recoded, q: Point) -> Point:
    """Return aP + bQ."""
    table = _table(p, endomorphism(p), q, endomorphism(q))
    return _evaluate(table, lambda n: [a[n], a[DIGITS + n], b[n], b[DIGITS + n]], DIGITS)


@cache
def _generator_table() -> list[Point]:
    """This runs on numbers, so the generated code holds only its results."""
    far = GENERATOR
    for _ in range(DIGITS // 2):
        far = double(far)
    table = _table(GENERATOR, far, endomorphism(GENERATOR), endomorphism(far))
    return [from_affine(*to_affine(entry)) for entry in table]


def multiply_generator(k: Recoded) -> Point:
    """Return kG. With 2^64 G at hand, the scalar falls into four quarters."""

    def constant(number: Complex) -> Complex:
        return Complex.of(k, int(to_bits(number.re)), int(to_bits(number.im)))

    table = [Point(*map(constant, (p.x, p.y, p.z, p.t))) for p in _generator_table()]
    quarter = DIGITS // 2
    return _evaluate(table, lambda n: [k[quarter * part + n] for part in range(4)], quarter)
