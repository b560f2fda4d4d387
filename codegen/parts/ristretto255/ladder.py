"""Takes a point of edwards25519 to the Montgomery ladder, and brings its multiple back.

The ladder needs an affine u-coordinate, which in general costs a division: u = (1 + y) / (1 - y).
Here it multiplies (-x, -y) in place of (x, y), which is the same element of ristretto255. For
y = h/f that has u = (f - h) / (f + h). A point is *normalised* if f + h = 2, and then u = 1 - h.
Decoding gives a normalised point for free, since it finds y as (1 - s^2) / (1 + s^2).

The ladder holds a point as (x + z, x - z), and the second over the first is its Edwards y.
"""

from opaquegen.codegen.parts.field.ladder import LadderState, first_point
from opaquegen.reference.edwards import CompletedPoint, D
from opaquegen.reference.field import Bit, F, invert


def normalise(p: CompletedPoint[F]) -> CompletedPoint[F]:
    """out is the same element as p, with f + h = 2.

    Only (0, -1) has f + h = 0. It becomes (0, 1), and both are the identity element.
    """
    u = (p.f - p.h) * invert(p.f + p.h)
    return CompletedPoint(p.e, 1 + u, p.g, 1 - u)


def to_u(p: CompletedPoint[F]) -> F:
    """u is where the ladder starts from, for a normalised p."""
    return 1 - p.h


def ladder_to_point(state: LadderState[F], swap: Bit, p: CompletedPoint[F]) -> CompletedPoint[F]:
    """out is the ladder's first point, or its second if swap is set. The ladder started from p.

    The ladder gives y2 of a point and y3 of its sum with (x1, y1). Solving the addition law gives
    x2 = (y3 - y1 y2) / (x1 (1 + d y1 y2 y3)). The bracket below is never zero: the numerator would
    be zero too, which would make -1/d a square. So no scalar is exceptional.

    x1 is zero only if p is the identity element. Then e and g come out as zero, which is no point,
    but is encoded as the identity, before or after doubling.
    """
    a, b = first_point(state, swap)
    c, d = first_point(LadderState(state.c, state.d, state.a, state.b), swap)
    # Here x1 = -e/g, y1 = -h/f, y2 = b/a and y3 = d/c.
    fa = p.f * a
    hb = p.h * b
    return CompletedPoint(e=p.g * (fa * d + hb * c), f=a, g=p.e * (D * hb * d - fa * c), h=b)
