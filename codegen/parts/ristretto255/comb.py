"""Scalar multiplication by a signed comb, for a fixed base or for two scalars with one base.

The scalar is written with every digit +1 or -1 (Hamburg, "Fast and compact elliptic-curve
cryptography"). The *teeth* are P, 2^s P, 2^2s P, ... for a spacing s. Column j takes digits j,
j + s, j + 2s, ..., so it stands for a signed sum of the teeth: a table's entry, or minus that.

Building the table takes most of the doublings, so a second scalar for the same base is cheap.
The running sum is negated instead of the entry, which takes one field operation and not three.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic

from opaquegen.codegen.formulas.trace import Index
from opaquegen.reference import edwards
from opaquegen.reference.edwards import CachedPoint, CompletedPoint, Point
from opaquegen.reference.field import Bit, F, Residue, invert
from opaquegen.reference.scalar import ORDER


@dataclass(frozen=True)
class ScaledTable(Generic[F]):
    """Cached points that share one z2, a coordinate after another: a lookup gives one element."""

    y_plus_x: Sequence[F]
    y_minus_x: Sequence[F]
    t2d: Sequence[F]
    z2: F


@dataclass(frozen=True)
class AffineTable(Generic[F]):
    """Cached points scaled so that z2 is 1."""

    y_plus_x: Sequence[F]
    y_minus_x: Sequence[F]
    t2d: Sequence[F]


def double(p: CompletedPoint[F]) -> CompletedPoint[F]:
    """out = 2p."""
    return edwards.double_completed(edwards.extended(p))


def cache(p: CompletedPoint[F]) -> CachedPoint[F]:
    """Prepare p for being added."""
    return edwards.cached(edwards.extended(p))


def add(p: CompletedPoint[F], q: CachedPoint[F]) -> CompletedPoint[F]:
    """out = p + q."""
    return edwards.add_cached(edwards.extended(p), q)


def spread(tooth: CompletedPoint[F], q: CachedPoint[F]) -> tuple[CachedPoint[F], CachedPoint[F]]:
    """sum = tooth + q, and difference = tooth - q. They have the same z2.

    Negating q swaps its first two coordinates, and swaps f and g in the result. z is f * g.
    """
    plus = add(tooth, q)
    total = cache(plus)
    minus = add(tooth, CachedPoint(q.y_minus_x, q.y_plus_x, q.z2, q.t2d))
    difference = cache(CompletedPoint(minus.e, plus.g, plus.f, minus.h))
    return total, replace(difference, z2=total.z2)


def negate_if(flip: Bit, p: CompletedPoint[F]) -> CompletedPoint[F]:
    return CompletedPoint(p.e.negate_if(flip), p.f, p.g, p.h)


def add_scaled_entry(
    p: CompletedPoint[F], flip: Bit, table: ScaledTable[F], index: Index
) -> CompletedPoint[F]:
    """out = table[index] + p, or table[index] - p if flip is set."""
    entry = CachedPoint(table.y_plus_x[index], table.y_minus_x[index], table.z2, table.t2d[index])
    return add(negate_if(flip, p), entry)


def column(
    p: CompletedPoint[F], flip: Bit, table: ScaledTable[F], index: Index
) -> CompletedPoint[F]:
    """out = 2 (table[index] + p), or 2 (table[index] - p) if flip is set."""
    return double(add_scaled_entry(p, flip, table, index))


def add_affine_entry(
    p: CompletedPoint[F], flip: Bit, table: AffineTable[F], index: Index
) -> CompletedPoint[F]:
    """out = table[index] + p, or table[index] - p if flip is set."""
    one = p.e.constant(1)
    entry = CachedPoint(table.y_plus_x[index], table.y_minus_x[index], one, table.t2d[index])
    return add(negate_if(flip, p), entry)


@dataclass(frozen=True)
class Comb:
    """The shape of a comb. A fixed base has several tables, which share the columns evenly."""

    teeth: int
    base_tables: int

    @property
    def spacing(self) -> int:
        return -(-ORDER.bit_length() // self.teeth)

    @property
    def entries(self) -> int:
        return 1 << (self.teeth - 1)

    @property
    def digit_offset(self) -> int:
        """Add this to k/2 modulo l. Reading each 0 bit of the sum as -1 then gives k."""
        return ((1 << self.teeth * self.spacing) - 1) * pow(2, -1, ORDER) % ORDER

    def fixed_tables(self, base: Point[Residue]) -> list[AffineTable[Residue]]:
        """The tables for `base`, scaled so that z2 is 1.

        Table i is that of 2^(i * columns) * base, where `columns` is each table's share.
        """
        columns = self.spacing // self.base_tables
        starts = (edwards.multiply(1 << columns * i, base) for i in range(self.base_tables))
        return [self._table(edwards.completed(start)) for start in starts]

    def _table(self, tooth: CompletedPoint[Residue]) -> AffineTable[Residue]:
        entries = [cache(tooth)]
        while len(entries) < self.entries:
            for _ in range(self.spacing):
                tooth = double(tooth)
            sums, differences = zip(*(spread(tooth, entry) for entry in entries), strict=True)
            entries = [*sums, *differences]
        scales = [invert(entry.z2) for entry in entries]
        rows = [
            (q.y_plus_x * scale, q.y_minus_x * scale, q.t2d * scale)
            for q, scale in zip(entries, scales, strict=True)
        ]
        return AffineTable(*zip(*rows, strict=True))
