"""X25519's formulas, besides the ladder that it shares with ristretto255."""

from opaquegen.codegen.parts.field.ladder import LadderState, first_point
from opaquegen.reference import x25519
from opaquegen.reference.field import Bit, F, invert


def ladder_double(p: LadderState[F], swap: Bit) -> LadderState[F]:
    """A step without its addition, for when the second point will not be needed again."""
    x2, z2 = x25519.double(*first_point(p, swap))
    return LadderState(x2 + z2, x2 - z2, p.c, p.d)


def ladder_to_u(p: LadderState[F], swap: Bit) -> F:
    """u is the u-coordinate of the first point, or of the second if swap is set."""
    a, b = first_point(p, swap)
    return (a + b) * invert(a - b)


def from_wide(low: F, high: F) -> F:
    """out = low + 2^256 high."""
    return low + 2**256 * high
