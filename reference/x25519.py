"""X25519 (RFC 7748), and the Elligator 2 map onto its curve (RFC 9380). Not constant-time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic

from opaquegen.reference.field import F, P, Residue, from_255_bits, invert, select

__all__ = ["BASE_POINT", "x25519"]

A = 486662
A24 = (A - 2) // 4
BASE_POINT = bytes(Residue(9))


@dataclass(frozen=True)
class Ladder(Generic[F]):
    """Two points, u = x2/z2 and u = x3/z3, that differ by the point being multiplied."""

    x2: F
    z2: F
    x3: F
    z3: F

    def swapped(self) -> Ladder[F]:
        return Ladder(self.x3, self.z3, self.x2, self.z2)


def double(a: F, b: F) -> tuple[F, F]:
    """Section 5: double a point (x : z), given a = x + z and b = x - z."""
    aa = a.square()
    bb = b.square()
    e = aa - bb
    return aa * bb, e * (aa + A24 * e)


def differential_add(a: F, b: F, c: F, d: F, x1: F) -> tuple[F, F]:
    """Section 5: add two points whose difference has the u-coordinate x1.

    a and b are x + z and x - z of the first point, and c and d those of the second.
    """
    da = d * a
    cb = c * b
    return (da + cb).square(), x1 * (da - cb).square()


def ladder_step(p: Ladder[F], x1: F) -> Ladder[F]:
    a, b, c, d = p.x2 + p.z2, p.x2 - p.z2, p.x3 + p.z3, p.x3 - p.z3
    return Ladder(*double(a, b), *differential_add(a, b, c, d, x1))


def multiply(scalar: int, u: bytes) -> bytes:
    """Section 5's ladder over the low 255 bits of `scalar`, which is not clamped."""
    if len(u) != 32:
        raise ValueError(f"a u-coordinate has 32 bytes, not {len(u)}")
    x1 = from_255_bits(u)
    p = Ladder(Residue(1), Residue(0), x1, Residue(1))
    for t in reversed(range(255)):
        p = ladder_step(p.swapped(), x1).swapped() if scalar >> t & 1 else ladder_step(p, x1)
    return bytes(p.x2 * invert(p.z2))


def clamp(scalar: bytes) -> int:
    """Section 5's decodeScalar25519."""
    if len(scalar) != 32:
        raise ValueError(f"a scalar has 32 bytes, not {len(scalar)}")
    return int.from_bytes(scalar, "little") & (2**254 - 8) | 2**254


def x25519(scalar: bytes, u: bytes = BASE_POINT) -> bytes:
    """The function X25519. A point of small order gives 32 zero bytes."""
    return multiply(clamp(scalar), u)


def elligator2(r: F) -> F:
    """The u-coordinate that Elligator 2 with Z = 2 gives. 1 + 2r^2 is never zero."""
    x1 = -A * invert(2 * r.square() + 1)
    x1_plus_a = x1 + A
    gx1 = (x1_plus_a * x1 + 1) * x1
    is_square = (gx1 ** ((P - 1) // 2)).equals(1)
    return select(is_square, x1, -x1_plus_a)
