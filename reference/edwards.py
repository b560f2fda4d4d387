"""The curve edwards25519, -x^2 + y^2 = 1 + d x^2 y^2, on which ristretto255 is built.

The formulas are those of Hisil, Wong, Carter and Dawson for a = -1. They are complete, which means
that they are right for all points on the curve. Addition and doubling both end with the same four
multiplications, those of `extended`. So they stop before them and return a `CompletedPoint`, and
the caller computes only the coordinates that it needs.

In a cost such as 4M or 4S, M is a field multiplication and S a squaring.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic

from opaquegen.reference.field import F, P, Residue

__all__ = ["IDENTITY", "D", "Point", "add", "double", "multiply", "negate"]

D = -121665 * pow(121666, -1, P) % P


@dataclass(frozen=True)
class Point(Generic[F]):
    """The point (x/z, y/z) in extended coordinates, with t = xy/z."""

    x: F
    y: F
    z: F
    t: F


@dataclass(frozen=True)
class CompletedPoint(Generic[F]):
    """The point (e/g, h/f)."""

    e: F
    f: F
    g: F
    h: F


@dataclass(frozen=True)
class CachedPoint(Generic[F]):
    """A point prepared for being added: y + x, y - x, 2z and 2dt of its extended coordinates."""

    y_plus_x: F
    y_minus_x: F
    z2: F
    t2d: F


IDENTITY = Point(Residue(0), Residue(1), Residue(1), Residue(0))


def extended(p: CompletedPoint[F]) -> Point[F]:
    x = p.e * p.f
    y = p.g * p.h
    z = p.f * p.g
    t = p.e * p.h
    return Point(x, y, z, t)


def completed(p: Point[F]) -> CompletedPoint[F]:
    return CompletedPoint(e=p.x, f=p.z, g=p.z, h=p.y)


def cached(p: Point[F]) -> CachedPoint[F]:
    return CachedPoint(y_plus_x=p.y + p.x, y_minus_x=p.y - p.x, z2=p.z + p.z, t2d=p.t * (2 * D))


def add_cached(p: Point[F], q: CachedPoint[F]) -> CompletedPoint[F]:
    """Return P + Q. Costs 4M."""
    a = (p.y - p.x) * q.y_minus_x
    b = (p.y + p.x) * q.y_plus_x
    c = p.t * q.t2d
    d = p.z * q.z2
    return CompletedPoint(e=b - a, f=d - c, g=d + c, h=b + a)


def double_completed(p: Point[F]) -> CompletedPoint[F]:
    """Return 2P. Costs 4S, and does not read t."""
    xx = p.x.square()
    yy = p.y.square()
    h = xx + yy
    g = xx - yy
    e = h - (p.x + p.y).square()
    f = 2 * p.z.square() + g
    return CompletedPoint(e, f, g, h)


def add(p: Point[F], q: Point[F]) -> Point[F]:
    return extended(add_cached(p, cached(q)))


def double(p: Point[F]) -> Point[F]:
    return extended(double_completed(p))


def negate(p: Point[F]) -> Point[F]:
    return Point(-p.x, p.y, p.z, -p.t)


def multiply(scalar: int, p: Point[Residue]) -> Point[Residue]:
    """Return scalar * P by doubling and adding."""
    if scalar < 0:
        return multiply(-scalar, negate(p))
    result, addend = IDENTITY, cached(p)
    for bit in f"{scalar:b}":
        result = double(result)
        if bit == "1":
            result = extended(add_cached(result, addend))
    return result
