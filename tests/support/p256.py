"""P-256 as a user would write it. The constants are those of SEC 2, section 2.4.2."""

from dataclasses import dataclass
from typing import Annotated

from opaquegen.reference.field import FieldElement, invert
from opaquegen.reference.formulas import Bits, join, lookup, repeat, to_bits

B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
GX = 0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296
GY = 0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5
ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


@dataclass
class Point:
    x: FieldElement
    y: FieldElement
    z: FieldElement


def add(p: Point, q: Point) -> Point:
    """The complete projective addition law for y^2 = x^3 - 3x + B."""
    xx, yy, zz = p.x * q.x, p.y * q.y, p.z * q.z
    xy, xz, yz = p.x * q.y + p.y * q.x, p.x * q.z + p.z * q.x, p.y * q.z + p.z * q.y
    shift = 3 * (B * zz - xz)
    plus, minus = yy + shift, yy - shift
    u, v = 3 * (B * xz - xx - 3 * zz), 3 * (xx - zz)
    return Point(xy * minus - yz * u, v * u + plus * minus, yz * plus + xy * v)


def multiply(k: Annotated[Bits, 256], point: Annotated[Bits, 512]):
    """k times the point x || y, and whether that was a point of the curve."""
    x, y, one = point[:256].element(), point[256:].element(), k.constant(1)
    is_valid = y.square().equals((x.square() - 3) * x + B) & point[:256].is_reduced()
    table = [Point(k.constant(0), one, k.constant(0)), Point(x, y, one)]
    table.append(add(table[1], table[1]))
    table.append(add(table[2], table[1]))

    def step(total, i):
        total = repeat(range(2), lambda p, _: add(p, p), total)
        return add(total, lookup(table, k[2 * i : 2 * i + 2]))

    product = repeat(range(127, -1, -1), step, table[0])
    scale = invert(product.z)
    return join(to_bits(product.x * scale), to_bits(product.y * scale)), is_valid
