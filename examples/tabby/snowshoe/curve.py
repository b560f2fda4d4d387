"""The twisted Edwards curve -u x^2 + y^2 = 1 + 109 u x^2 y^2 over GF(p^2). It has 4q points."""

from dataclasses import dataclass
from typing import Annotated

from opaquegen.reference.field import Bit, FieldElement
from opaquegen.reference.formulas import Bits, join

from .extension import Complex

D = 109
OMEGA_RE = 0x59F30C694ED33218695AB4D883DE0B89  # omega is a root of conjugate(u) / u
OMEGA_IM = 0x33E618D29DA66430D2B569B107BC1713


@dataclass
class Projective:
    """The point (x/z, y/z). This is all that a doubling reads."""

    x: Complex
    y: Complex
    z: Complex


@dataclass
class Point(Projective):
    """In extended coordinates, which an addition needs: t = xy/z."""

    t: Complex


def from_affine(x: Complex, y: Complex) -> Point:
    return Point(x, y, Complex.of(x.re, 1), x * y)


def to_affine(p: Projective) -> tuple[Complex, Complex]:
    inverse = p.z.inverse()
    return p.x * inverse, p.y * inverse


def identity(like: FieldElement | Bits) -> Projective:
    return Projective(Complex.of(like, 0), Complex.of(like, 1), Complex.of(like, 1))


def double(p: Projective) -> Point:
    """Return 2P, for any P on the curve.

    Tabby hashes all four coordinates of one result, so no equivalent formula would do.
    """
    yy, uxx, zz = p.y.square(), p.x.square().times_u(), p.z.square()
    a = (p.x + p.x) * p.y
    w, h = yy - uxx, yy + uxx
    f = zz + zz - w
    return Point(x=a * f, y=w * h, z=w * f, t=a * h)


def times_four(p: Point) -> Point:
    """Return 4P, which is in the subgroup of order q."""
    return double(double(p))


def add(p: Point, q: Point) -> Point:
    """Return P + Q. Both must be in the subgroup: outside it, this law has exceptions."""
    xx, yy, zz = p.x * q.x, p.y * q.y, p.z * q.z
    dtt = (p.t * q.t).times_u() * D
    e = (p.x + p.y) * (q.x + q.y) - xx - yy
    f, g, h = zz - dtt, zz + dtt, yy + xx.times_u()
    return Point(x=e * f, y=g * h, z=f * g, t=e * h)


def subtract(p: Point, q: Point) -> Point:
    """Return P - Q, for points in the subgroup."""
    return add(p, Point(-q.x, q.y, q.z, -q.t))


def negate_if(p: Point, condition: Bit) -> Point:
    return Point(p.x.negate_if(condition), p.y, p.z, p.t.negate_if(condition))


def endomorphism(p: Point) -> Point:
    """Return lambda P for a point in the subgroup, at the cost of two products."""
    omega = Complex.of(p.x.re, OMEGA_RE, OMEGA_IM)
    x, t = omega * p.x.conjugate(), omega * p.t.conjugate()
    return Point(x, p.y.conjugate(), p.z.conjugate(), t)


def is_valid(x: Complex, y: Complex) -> Bit:
    """Whether (x, y) is on the curve, and is neither of its two points with x = 0."""
    uxx, yy = x.square().times_u(), y.square()
    return (yy - uxx - uxx * yy * D - Complex.of(x.re, 1)).is_zero() & ~x.is_zero()


def decode(data: Annotated[Bits, 512]) -> tuple[Point, Bit]:
    """Read x and y. Returns 1 if they are fully reduced and make a valid point, and else 0."""
    x, x_is_reduced = Complex.decoded(data[:256])
    y, y_is_reduced = Complex.decoded(data[256:])
    return from_affine(x, y), x_is_reduced & y_is_reduced & is_valid(x, y)


def encode(p: Point) -> Bits:
    """Write the affine x and y."""
    x, y = to_affine(p)
    return join(x.encoded(), y.encoded())


def encode_extended(p: Point) -> Bits:
    """Write x, y, t and z as they are, without dividing by z."""
    return join(p.x.encoded(), p.y.encoded(), p.t.encoded(), p.z.encoded())
