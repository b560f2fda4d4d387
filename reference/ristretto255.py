"""The group ristretto255 (RFC 9496, section 4). Not constant-time.

The formulas keep the RFC's names. `Element` wraps them for use as a library.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from opaquegen.reference import edwards
from opaquegen.reference.edwards import CompletedPoint, D, Point
from opaquegen.reference.errors import MessageError
from opaquegen.reference.field import SQRT_M1, Bit, F, P, Residue, from_255_bits, select
from opaquegen.reference.scalar import ORDER

__all__ = ["GENERATOR", "IDENTITY", "Element"]


def sqrt_ratio_m1(u: F, v: F) -> tuple[Bit, F]:
    """Section 4.2: (true, +sqrt(u/v)) if u/v is a square, else (false, +sqrt(SQRT_M1 * u/v))."""
    v3 = v.square() * v
    v7 = v3.square() * v
    r = (u * v3) * (u * v7) ** ((P - 5) // 8)
    check = v * r.square()

    correct_sign_sqrt = check.equals(u)
    flipped_sign_sqrt = (check + u).is_zero()
    flipped_sign_sqrt_i = (check + u * SQRT_M1).is_zero()

    r_prime = SQRT_M1 * r
    r = select(flipped_sign_sqrt | flipped_sign_sqrt_i, r_prime, r)
    was_square = correct_sign_sqrt | flipped_sign_sqrt
    return was_square, r.abs()


def inverse_sqrt(v: F) -> tuple[Bit, F]:
    """SQRT_RATIO_M1(1, v), without two steps that cannot affect decoding or encoding.

    The absolute value is left out, so the root may have either sign. Decoding squares it for y and
    takes an absolute value for x. Encoding squares it for z_inv and takes an absolute value for s.

    The correction for a non-square v is left out too, so the root is then arbitrary. Decoding fails
    in that case anyway, and encoding never passes a non-square.
    """
    v3 = v.square() * v
    v7 = v3.square() * v
    r = v3 * v7 ** ((P - 5) // 8)
    check = v * r.square()

    correct_sign_sqrt = check.equals(1)
    flipped_sign_sqrt = (check + 1).is_zero()

    r_prime = SQRT_M1 * r
    invsqrt = select(flipped_sign_sqrt, r_prime, r)
    was_square = correct_sign_sqrt | flipped_sign_sqrt
    return was_square, invsqrt


def _non_negative_root(square: int) -> int:
    return int(sqrt_ratio_m1(Residue(square), Residue(1))[1])


# Section 4.1. The RFC takes the negative root for the first constant.
SQRT_AD_MINUS_ONE = P - _non_negative_root(-D - 1)
INVSQRT_A_MINUS_D = _non_negative_root(pow(-1 - D, -1, P))
ONE_MINUS_D_SQ = (1 - D**2) % P
D_MINUS_ONE_SQ = (D - 1) ** 2 % P


def decode(s: F, inverse_sqrt: Callable[[F], tuple[Bit, F]] = inverse_sqrt) -> tuple[Bit, Point[F]]:
    """Section 4.3.1, steps 2 to 4: whether s encodes an element, and the element if so."""
    ss = s.square()
    u1 = 1 - ss
    u2 = 1 + ss
    u2_sqr = u2.square()
    v = -D * u1.square() - u2_sqr

    was_square, invsqrt = inverse_sqrt(v * u2_sqr)
    den_x = invsqrt * u2
    den_y = invsqrt * den_x * v

    x = (2 * s * den_x).abs()
    y = u1 * den_y
    t = x * y

    valid = was_square & ~(s.is_negative() | t.is_negative() | y.is_zero())
    return valid, Point(x, y, s.constant(1), t)


def encode(p: Point[F]) -> F:
    """Section 4.3.2, step 1: the field element whose bytes are the encoding."""
    u1 = (p.z + p.y) * (p.z - p.y)
    u2 = p.x * p.y

    _, invsqrt = inverse_sqrt(u1 * u2.square())
    den1 = invsqrt * u1
    den2 = invsqrt * u2
    z_inv = den1 * den2 * p.t

    ix0 = p.x * SQRT_M1
    iy0 = p.y * SQRT_M1
    enchanted_denominator = den1 * INVSQRT_A_MINUS_D

    rotate = (p.t * z_inv).is_negative()
    x = select(rotate, iy0, p.x)
    y = select(rotate, ix0, p.y)
    den_inv = select(rotate, enchanted_denominator, den2)

    y = y.negate_if((x * z_inv).is_negative())
    return (den_inv * (p.z - y)).abs()


def map_to_point(t: F) -> CompletedPoint[F]:
    """Section 4.3.4, steps 2 and 3 of MAP. `edwards.extended` does the last four products."""
    r = SQRT_M1 * t.square()
    u = (r + 1) * ONE_MINUS_D_SQ
    v = (-1 - r * D) * (r + D)

    was_square, s = sqrt_ratio_m1(u, v)
    s_prime = -(s * t).abs()
    s = select(was_square, s, s_prime)
    c = select(was_square, -1, r)

    n = c * (r - 1) * D_MINUS_ONE_SQ - v
    ss = s.square()
    w0 = 2 * s * v
    w1 = n * SQRT_AD_MINUS_ONE
    w2 = 1 - ss
    w3 = 1 + ss
    return CompletedPoint(e=w0, f=w3, g=w1, h=w2)


@dataclass(frozen=True, eq=False)
class Element:
    """A group element. Use `+`, `-`, `scalar * element`, `==` and `bytes(element)`."""

    point: Point[Residue]

    def __post_init__(self) -> None:
        x, y, z, t = self.point.x, self.point.y, self.point.z, self.point.t
        on_curve = y.square() - x.square() == z.square() + D * t.square()
        if z == 0 or x * y != z * t or not on_curve:
            raise ValueError("the point is not on edwards25519")

    @classmethod
    def decode(cls, data: bytes) -> Element:
        """Section 4.3.1. Raises `MessageError` for a bad encoding; the identity is valid."""
        if len(data) != 32:
            raise MessageError(f"an element has 32 bytes, not {len(data)}")
        s = int.from_bytes(data, "little")
        valid, point = decode(Residue(s))
        if s >= P or not valid:
            raise MessageError("not the encoding of a ristretto255 element")
        return cls(point)

    @classmethod
    def from_hash(cls, data: bytes) -> Element:
        """Section 4.3.4: derive an element from 64 uniformly random bytes."""
        if len(data) != 64:
            raise ValueError(f"an element is derived from 64 bytes, not {len(data)}")
        p1 = edwards.extended(map_to_point(from_255_bits(data[:32])))
        p2 = edwards.extended(map_to_point(from_255_bits(data[32:])))
        return cls(edwards.add(p1, p2))

    def __bytes__(self) -> bytes:
        return bytes(encode(self.point))

    def __repr__(self) -> str:
        return f"Element({bytes(self).hex()})"

    def __eq__(self, other: object) -> bool:
        """Section 4.3.3."""
        if not isinstance(other, Element):
            return NotImplemented
        p, q = self.point, other.point
        return p.x * q.y == p.y * q.x or p.y * q.y == p.x * q.x

    def __hash__(self) -> int:
        return hash(bytes(self))

    def __add__(self, other: Element) -> Element:
        return Element(edwards.add(self.point, other.point))

    def __neg__(self) -> Element:
        return Element(edwards.negate(self.point))

    def __sub__(self, other: Element) -> Element:
        return self + -other

    def __rmul__(self, scalar: int) -> Element:
        return Element(edwards.multiply(scalar % ORDER, self.point))


def _base_point() -> Point[Residue]:
    """The base point of edwards25519: y = 4/5, with the non-negative x."""
    y = Residue(4 * pow(5, -1, P))
    _, x = sqrt_ratio_m1(y.square() - 1, D * y.square() + 1)
    return Point(x, y, Residue(1), x * y)


IDENTITY = Element(edwards.IDENTITY)
GENERATOR = Element(_base_point())
