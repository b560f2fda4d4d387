"""The point formulas as group operations, and the field elements that they pass to each other.

Every point here is on edwards25519 and stands for a ristretto255 element, which is its `Multiple`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any

from opaquegen.codegen.parts.ristretto255.comb import Comb
from opaquegen.hil.suites.ristretto255.proof_group import GENERATOR_ENCODING
from opaquegen.hil.suites.ristretto255.proof_multiples import Multiple, entry_at
from opaquegen.hil.symbolic.bits import FALSE, Bit, differ
from opaquegen.hil.symbolic.curves.ladder import unswapped
from opaquegen.hil.symbolic.curves.meanings import (
    Meaningless,
    Number,
    Operation,
    Part,
    expect,
    mistaken,
    parts,
    whole,
)
from opaquegen.hil.symbolic.terms import Integer, padded, truth
from opaquegen.reference import edwards
from opaquegen.reference.field import Residue, invert
from opaquegen.reference.ristretto255 import GENERATOR

Meanings = Sequence[Any]

_GENERATOR = Multiple.of(Number.of(GENERATOR_ENCODING))


@dataclass(frozen=True, eq=False)
class Point:
    """An `og_point`, whose parts are e, f, g and h."""

    element: Multiple
    is_normalised: bool = False
    is_doubled: bool = False
    """Whether it is an output of the doubling formula, as batched encoding needs."""
    is_from_ladder: bool = False
    """If so, the identity may have e = g = 0. That can be doubled and encoded, but not added."""


@dataclass(frozen=True)
class Scale:
    """A product of powers of field elements that are not zero, each of which has some name."""

    powers: frozenset[tuple[Hashable, int]] = frozenset()

    @staticmethod
    def of(name: Hashable) -> Scale:
        return Scale(frozenset([(name, 1)]))

    def __mul__(self, other: Scale) -> Scale:
        powers = Counter(dict(self.powers))
        powers.update(dict(other.powers))
        return Scale(frozenset((name, power) for name, power in powers.items() if power))

    def inverse(self) -> Scale:
        return Scale(frozenset((name, -power) for name, power in self.powers))


@dataclass(frozen=True, eq=False)
class _Cached:
    """An `og_cached_point`. Its parts are y + x, y - x and 2dt, and `z2` is the fourth element."""

    element: Multiple
    z2: Scale = field(default_factory=lambda: Scale.of(object()))

    def meanings(self) -> list[Any]:
        y_plus_x, y_minus_x, t2d = (_Scaled(part, Scale()) for part in parts(self, 3))
        return [y_plus_x, y_minus_x, self.z2, t2d]


@dataclass(frozen=True)
class _Scaled:
    """A part of a cached point, times a scale."""

    part: Part
    scale: Scale


@dataclass(frozen=True)
class _Negated:
    """A point's e, negated if a bit is set."""

    e: Part
    condition: Bit


@dataclass(frozen=True)
class _LadderStart:
    """The u-coordinate that belongs to the point with these parts."""

    point: tuple[Any, ...]


def point(meanings: Meanings) -> Point:
    """Any point, even one that is only fit to be doubled and encoded."""
    e, *others = meanings
    if all(isinstance(each, Number) for each in meanings):
        return _constant_point(*(_constant(each, "a point") for each in meanings))
    if not isinstance(e, _Negated):
        return whole(meanings, Point, "a point")
    found = whole([e.e, *others], Point, "a point")
    return replace(found, element=found.element.negated_if(e.condition))


def proper_point(meanings: Meanings) -> Point:
    found = point(meanings)
    if found.is_from_ladder:
        raise Meaningless("the ladder's result may be no point, so it cannot be used here")
    return found


def scale(meaning: object) -> Scale:
    return Scale() if meaning == Number.of(1) else expect(meaning, Scale, "a non-zero factor")


def _constant(meaning: object, name: str) -> Residue:
    value = expect(meaning, Number, name).value
    if not isinstance(value, int):
        raise mistaken([], name)
    return Residue(value)


def _constant_point(e: Residue, f: Residue, g: Residue, h: Residue) -> Point:
    base = GENERATOR.point
    for x, y, element in (0, 1, Multiple()), (base.x, base.y, _GENERATOR):
        if f * g != 0 and e == g * x and h == f * y:
            return Point(element, is_normalised=f + h == 2)
    raise Meaningless("a constant point is neither the identity nor the generator")


def _cached(y_plus_x: Any, y_minus_x: Any, z2: Any, t2d: Any) -> Multiple:
    """Multiplying all four elements of a cached point by one scale leaves it the same point."""
    scaled = [expect(each, _Scaled, "a cached point") for each in (y_plus_x, y_minus_x, t2d)]
    found = whole([each.part for each in scaled], _Cached, "a cached point")
    if any(found.z2 * each.scale != scale(z2) for each in scaled):
        raise Meaningless("the coordinates of a cached point are not scaled alike")
    return found.element


@cache
def _sums_of_teeth(comb: Comb) -> Mapping[tuple[Residue, ...], Multiple]:
    """What a table in flash may hold, by its coordinates when z2 is 1. The oracle computes them."""
    doubled = [GENERATOR.point]
    while len(doubled) < comb.teeth * comb.spacing:
        doubled.append(edwards.double(doubled[-1]))
    known: dict[tuple[Residue, ...], Multiple] = {}
    for first in range(0, comb.spacing, comb.spacing // comb.base_tables):
        for signs in product((1, -1), repeat=comb.teeth):
            k, total = 0, edwards.IDENTITY
            for sign, place in zip(signs, range(first, len(doubled), comb.spacing), strict=True):
                k += sign << place
                tooth = doubled[place] if sign > 0 else edwards.negate(doubled[place])
                total = edwards.add(total, tooth)
            q = edwards.cached(total)
            factor = invert(q.z2)
            known[q.y_plus_x * factor, q.y_minus_x * factor, q.t2d * factor] = _GENERATOR.times(k)
    return known


def _rows(columns: Meanings) -> list[tuple[Any, ...]]:
    """The three elements of each entry. A table holds one coordinate after another."""
    entries = len(columns) // 3
    return [tuple(columns[index::entries]) for index in range(entries)]


def _add_entry(p: Meanings, flip: Integer, table: Sequence[Multiple], index: Integer) -> Multiple:
    entry = entry_at(table, padded(index, (len(table) - 1).bit_length()))
    return proper_point(p).element.negated_if(truth(flip)) + entry


def add_affine(comb: Comb, p: Meanings, flip: Integer, table: Meanings, index: Integer) -> Meanings:
    entries = []
    for number, row in enumerate(_rows(table)):
        coordinates = tuple(_constant(each, "a table of constants") for each in row)
        if coordinates not in _sums_of_teeth(comb):
            raise Meaningless(f"entry {number} of a table is no sum of the generator's teeth")
        entries.append(_sums_of_teeth(comb)[coordinates])
    return parts(Point(_add_entry(p, flip, entries, index)))


def _column(p: Meanings, flip: Integer, table: Meanings, index: Integer) -> Meanings:
    *columns, z2 = table
    entries = [_cached(y_plus_x, y_minus_x, z2, t2d) for y_plus_x, y_minus_x, t2d in _rows(columns)]
    return parts(Point(_add_entry(p, flip, entries, index).times(2), is_doubled=True))


def _spread(tooth: Meanings, q: Meanings) -> Meanings:
    first, second = proper_point(tooth).element, _cached(*q)
    total = _Cached(first + second)
    return total.meanings() + _Cached(first - second, total.z2).meanings()


def _double(p: Meanings) -> Meanings:
    found = point(p)
    doubled = replace(found, element=found.element.times(2), is_normalised=False, is_doubled=True)
    return parts(doubled)


def _negate_if(a: Meanings, bit: Integer) -> Meanings:
    [e] = a
    if not isinstance(e, _Negated):
        e = _Negated(expect(e, Part, "a point's e"), FALSE)
    return [_Negated(e.e, differ(e.condition, truth(bit)))]


def _multiply(a: Meanings, b: Meanings) -> Meanings:
    first, second = (*b, *a) if isinstance(b[0], _Scaled) else (*a, *b)
    if isinstance(first, _Scaled):
        return [_Scaled(first.part, first.scale * scale(second))]
    return [scale(first) * scale(second)]


def _to_u(p: Meanings) -> Meanings:
    if not proper_point(p).is_normalised:
        raise Meaningless("the point is not shown to be normalised")
    return [_LadderStart(tuple(p))]


def _ladder_to_point(state: Meanings, swap: Integer, p: Meanings) -> Meanings:
    ladder = unswapped(state, swap)
    if ladder.u != _LadderStart(tuple(p)) or not ladder.has_second:
        raise mistaken([ladder.u, *p], "the point that the ladder started from")
    return parts(Point(point(p).element.times(ladder.scalar), is_from_ladder=True))


OPERATIONS: Mapping[str, Operation] = {
    "og_fe_mul": _multiply,
    "og_fe_invert": lambda a: [scale(*a).inverse()],
    "og_fe_negate_if": _negate_if,
    "og_point_cache": lambda p: _Cached(proper_point(p).element).meanings(),
    "og_point_add": lambda p, q: parts(Point(proper_point(p).element + _cached(*q))),
    "og_point_double": _double,
    "og_point_normalise": lambda p: parts(Point(proper_point(p).element, is_normalised=True)),
    "og_point_to_u": _to_u,
    "og_ladder_to_point": _ladder_to_point,
    "og_comb_spread": _spread,
    "og_comb_column": _column,
}
