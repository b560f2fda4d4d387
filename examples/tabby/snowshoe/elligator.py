"""Elligator: a map from 32 bytes to a point whose discrete logarithm nobody knows."""

from typing import Annotated

from opaquegen.reference.field import Bit
from opaquegen.reference.formulas import Bits, choose, join

from .curve import D, Point, from_affine, is_valid, times_four
from .extension import Complex


def _cubic(s: Complex) -> Complex:
    """s^3 - 108 u s^2 - 109 u^2 s, which is a square if s belongs to a point."""
    u = Complex.of(s.re, 2, 1)
    return s * (s + u) * (s - u * D)


def map_to_curve(data: Bits) -> tuple[Complex, Complex]:
    """The affine point. Bit 192 is the sign of x, and bit 64 is unused."""
    re, im = join(data[:64], data[65:128]), join(data[128:192], data[193:])
    r, one = Complex(re.element(), im.element()), Complex.of(data, 1)
    a = Complex.of(data, 2 * (D - 1), D - 1)  # 108 u
    z = a * (one + r.square().times_u()).inverse()
    s = choose(_cubic(z).character().equals(-1), a - z, z)
    g, offset = _cubic(s), s.square().times_u() * (D + 1)
    y = (g + offset) * (g - offset).inverse()
    yy = y.square()
    x = ((yy - one) * (yy * D + one).times_u().inverse()).sqrt()
    return x.negate_if(data[192]), y


def elligator(data: Annotated[Bits, 256]) -> tuple[Point, Bit]:
    """Map to a point of the subgroup. Returns 0 for the few inputs that give none, and else 1."""
    x, y = map_to_curve(data)
    return times_four(from_affine(x, y)), is_valid(x, y)
