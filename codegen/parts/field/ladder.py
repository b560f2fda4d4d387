"""The Montgomery ladder, which multiplies for both X25519 and ristretto255."""

from dataclasses import dataclass
from typing import Generic

from opaquegen.reference import x25519
from opaquegen.reference.field import Bit, F, select


@dataclass(frozen=True)
class LadderState(Generic[F]):
    """Two points (x : z) that differ by the one being multiplied, each held as x + z and x - z.

    Those are what RFC 7748 calls A, B, C and D, and computes at the start of a step. Computing them
    at the end of the step before finds each x still in registers.
    """

    a: F
    b: F
    c: F
    d: F


def start(u: F) -> LadderState[F]:
    """The first point is the identity, (1 : 0), and the second is (u : 1)."""
    one = u.constant(1)
    return LadderState(one, one, u + 1, u - 1)


def advance(p: LadderState[F], u: F, swap: Bit) -> LadderState[F]:
    """Swap the two points if swap is set; then double the first, and add both into the second.

    The sum does not depend on the order of its terms, so only the doubling needs to choose.
    """
    x3, z3 = x25519.differential_add(p.a, p.b, p.c, p.d, u)
    x2, z2 = x25519.double(*first_point(p, swap))
    return LadderState(x2 + z2, x2 - z2, x3 + z3, x3 - z3)


def first_point(p: LadderState[F], swap: Bit) -> tuple[F, F]:
    """x + z and x - z of the point that comes first, after swapping the two if swap is set."""
    a = select(swap, p.c, p.a)
    b = select(swap, p.d, p.b)
    return a, b
