"""The Montgomery ladder's step, with two selections in place of RFC 7748's two swaps."""

from opaquegen.reference import x25519
from opaquegen.reference.field import Bit, F, invert, select
from opaquegen.reference.x25519 import Ladder


def step(p: Ladder[F], x1: F, swap: Bit) -> Ladder[F]:
    """Swap the two points if swap is set; then double the first, and add both into the second.

    The sum does not depend on the order of its terms, so only the doubling needs to choose.
    """
    a = p.x2 + p.z2
    b = p.x2 - p.z2
    c = p.x3 + p.z3
    d = p.x3 - p.z3
    x3, z3 = x25519.differential_add(a, b, c, d, x1)
    x2, z2 = x25519.double(select(swap, c, a), select(swap, d, b))
    return Ladder(x2, z2, x3, z3)


def finish(p: Ladder[F], swap: Bit) -> F:
    """u is the u-coordinate of the first point, or of the second if swap is set."""
    return select(swap, p.x3, p.x2) * invert(select(swap, p.z3, p.z2))


def from_wide(low: F, high: F) -> F:
    """out = low + 2^256 high."""
    return low + 2**256 * high
