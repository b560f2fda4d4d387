"""Ristretto255 on completed points, and the encoding of doubles without a square root.

RFC 9496 encodes (x, y) as |(1 - y) / sqrt(1 - y^2)|, after choosing one of four equivalent points.
When (e/g, h/f) comes out of the doubling formula, that root is known: f^2 - h^2 = (a - d) e^2, and
for the rotated point g^2 + e^2 = h^2. What is left is a division by efgh, and several divisions
can share one inversion. So a multiplication takes half the scalar, and doubles while it encodes.
"""

from opaquegen.reference import edwards, ristretto255
from opaquegen.reference.edwards import CompletedPoint, Point
from opaquegen.reference.field import SQRT_M1, Bit, F, select
from opaquegen.reference.ristretto255 import INVSQRT_A_MINUS_D


def canonical(s: F) -> F:
    """The first step of decoding. s is canonical if and only if out has the same words."""
    return s


def decode(s: F) -> tuple[Bit, CompletedPoint[F]]:
    """Returns 1 if s encodes an element; out is then that element, with f + h = 2."""
    valid, point = ristretto255.decode(s)
    return valid, _normalised(point, s)


def decode_and_invert(s: F, w: F) -> tuple[Bit, CompletedPoint[F], F]:
    """Decode s. If that returns 1, w_inv is 1/w, for any w but zero.

    One exponentiation serves both. If r is 1/sqrt(v w^2), then r w is 1/sqrt(v) and r^2 v w is 1/w.
    """
    w_inv = w

    def inverse_sqrt(v: F) -> tuple[Bit, F]:
        nonlocal w_inv
        vw = v * w
        was_square, root = ristretto255.inverse_sqrt(vw * w)
        w_inv = root.square() * vw
        return was_square, root * w

    valid, point = ristretto255.decode(s, inverse_sqrt)
    return valid, _normalised(point, s), w_inv


def _normalised(decoded: Point[F], s: F) -> CompletedPoint[F]:
    """A decoded point has z = 1 and y = (1 - s^2) / (1 + s^2)."""
    return CompletedPoint(e=decoded.x, f=1 + s.square(), g=decoded.z, h=1 - s.square())


def encode(p: CompletedPoint[F]) -> F:
    """s is the encoding of p."""
    return ristretto255.encode(edwards.extended(p))


def _denominator(p: CompletedPoint[F]) -> tuple[Bit, F, F, F]:
    """efgh is zero only for the identity. Then 1 is used, since 0 would zero the whole batch."""
    t = p.e * p.h
    z = p.f * p.g
    efgh = t * z
    is_identity = efgh.is_zero()
    denominator = select(is_identity, 1, efgh)
    return is_identity, denominator, t, z


def join_batch(p: CompletedPoint[F], before: F) -> F:
    """out = before * the denominator of p, which is the result of a doubling."""
    _, denominator, _, _ = _denominator(p)
    return denominator * before


def leave_batch(p: CompletedPoint[F], before: F, inverse: F) -> tuple[F, F]:
    """Encode one point of a batch as s. inverse is 1/join_batch(p, before); rest is 1/before."""
    is_identity, denominator, t, z = _denominator(p)
    efgh_inv = select(is_identity, 0, inverse * before)
    rest = inverse * denominator
    z_inv = efgh_inv * t
    t_inv = efgh_inv * z

    rotate = (t * z_inv).is_negative()
    x = select(rotate, p.g * p.h * SQRT_M1, p.e * p.f)
    y_top = select(rotate, p.e * SQRT_M1, p.h)
    y_bottom = select(rotate, p.g, p.f)
    root_inv = select(rotate, p.e, p.h * INVSQRT_A_MINUS_D) * t_inv

    y_top = y_top.negate_if((x * z_inv).is_negative())
    return ((y_bottom - y_top) * root_inv).abs(), rest
