"""Formulas that an earlier release generated, and that no tree has now.

`analyze_library` still offers them under their released names, since programs may ask for those.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.trace import Formula, Index
from opaquegen.codegen.parts.ristretto255 import comb
from opaquegen.reference import x25519
from opaquegen.reference.edwards import CachedPoint, CompletedPoint
from opaquegen.reference.field import Bit, F, invert, select
from opaquegen.reference.x25519 import Ladder


@dataclass(frozen=True)
class CombTable(Generic[F]):
    y_plus_x: Sequence[F]
    y_minus_x: Sequence[F]
    z2: Sequence[F]
    t2d: Sequence[F]


def add_entry(
    p: CompletedPoint[F], flip: Bit, table: CombTable[F], index: Index
) -> CompletedPoint[F]:
    """out = table[index] + p, or table[index] - p if flip is set."""
    entry = CachedPoint(*(column[index] for column in vars(table).values()))
    return comb.add(comb.negate_if(flip, p), entry)


def double_thrice(p: CompletedPoint[F]) -> CompletedPoint[F]:
    """out = 8p."""
    return comb.double(comb.double(comb.double(p)))


def negate(q: CachedPoint[F]) -> CachedPoint[F]:
    """out = -q."""
    return CachedPoint(q.y_minus_x, q.y_plus_x, q.z2, -q.t2d)


def step(p: Ladder[F], x1: F, swap: Bit) -> Ladder[F]:
    """Swap the two points if swap is set; then double the first, and add both into the second."""
    a, b, c, d = p.x2 + p.z2, p.x2 - p.z2, p.x3 + p.z3, p.x3 - p.z3
    x3, z3 = x25519.differential_add(a, b, c, d, x1)
    x2, z2 = x25519.double(select(swap, c, a), select(swap, d, b))
    return Ladder(x2, z2, x3, z3)


def finish(p: Ladder[F], swap: Bit) -> F:
    """u is the u-coordinate of the first point, or of the second if swap is set."""
    return select(swap, p.x3, p.x2) * invert(select(swap, p.z3, p.z2))


RETIRED = (
    Formula(add_entry, "comb_add", entries=8),
    Formula(double_thrice, "point_double_thrice"),
    Formula(negate, "point_negate"),
    Formula(step, "ladder_step", takes={"p": P25519.tight}),
    Formula(finish, "ladder_finish", outputs=["u"], encoded=["u"]),
)
