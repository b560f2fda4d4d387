"""The formulas that decode, encode and hash, and how a contract's objects stand for elements."""

from collections.abc import Mapping
from dataclasses import dataclass

from opaquegen.hil.suites.ristretto255.proof_group import FROM_HASH, MULTIPLY, is_valid
from opaquegen.hil.suites.ristretto255.proof_multiples import Multiple
from opaquegen.hil.suites.ristretto255.proof_points import (
    Meanings,
    Point,
    Scale,
    point,
    proper_point,
    scale,
)
from opaquegen.hil.symbolic.curves.discharge import Representation
from opaquegen.hil.symbolic.curves.meanings import Meaningless, Number, Operation, expect, parts
from opaquegen.hil.symbolic.paths import current_path
from opaquegen.hil.symbolic.terms import Integer, as_result, split, truth, unset
from opaquegen.reference.field import P


@dataclass(frozen=True, eq=False)
class _Encoding:
    element: Multiple


def _decoded(encoding: Integer) -> Multiple:
    return Multiple.of(Number.of(encoding))


def _mapped(t: Integer) -> Multiple:
    return Multiple.of(("mapped", Number.of(t)))


def _element(encoding: Integer) -> Multiple:
    """The element that a contract means by a valid encoding."""
    result = as_result(encoding)
    if result and result.function is MULTIPLY:
        k, base = result.arguments
        return _element(base).times(k)
    if result and result.function is FROM_HASH:
        first, second = split(result.arguments[0], 256, 2)
        return _mapped(first % 2**255) + _mapped(second % 2**255)
    return _decoded(encoding)


def _number(s: Meanings) -> Integer:
    return expect(s[0], Number, "a number that was given").value


def _canonical(s: Meanings) -> Meanings:
    """The oracle refuses an encoding of p or more. Its residue is then just some other number."""
    number = _number(s)
    if number < P:
        return s
    residue = unset(255)
    current_path().learn(truth(residue != number))
    current_path().learn(truth(is_valid(number)) ^ 1)
    return [Number.of(residue)]


def _decode(s: Meanings, *other_outputs: object) -> Meanings:
    """s is canonical, or the call would have been refused."""
    encoding = _number(s)
    if is_valid(encoding):
        return [*parts(Point(_decoded(encoding), is_normalised=True)), *other_outputs, 1]
    return [Meaningless("the encoding was not valid")] * (4 + len(other_outputs)) + [0]


def _denominator(p: Meanings) -> Scale:
    """The formulas put 1 in the place of a denominator that is zero."""
    if not point(p).is_doubled:
        raise Meaningless("the point is not shown to come from a doubling")
    return Scale.of(tuple(p))


def _leave_batch(p: Meanings, before: Meanings, inverse: Meanings) -> Meanings:
    rest = scale(*inverse) * _denominator(p)
    if rest != scale(*before).inverse():
        raise Meaningless("the inverse is not that of the denominators up to this point")
    return [_Encoding(point(p).element), rest]


OPERATIONS: Mapping[str, Operation] = {
    "og_point_canonical": _canonical,
    "og_point_from_field": _decode,
    "og_point_from_field_inverting": lambda s, w: _decode(s, scale(*w).inverse()),
    "og_point_to_field": lambda p: [_Encoding(point(p).element)],
    "og_point_map": lambda t: parts(Point(_mapped(_number(t)))),
    "og_batch_join": lambda p, before: [_denominator(p) * scale(*before)],
    "og_batch_leave": _leave_batch,
}


def _require_same(found: Multiple, encoding: Integer) -> None:
    if not found.equals(_element(encoding)):
        raise Meaningless("it is another multiple, for some scalars at least")


def _any_point(**properties: bool) -> tuple[Integer, Meanings]:
    encoding = unset(256)
    return encoding, parts(Point(_decoded(encoding), **properties))


def _check_normalised(p: Meanings, encoding: Integer) -> None:
    if not proper_point(p).is_normalised:
        raise Meaningless("the point is not shown to be normalised")
    _require_same(point(p).element, encoding)


def _check_doubled(p: Meanings, encoding: Integer) -> None:
    _denominator(p)
    _require_same(point(p).element, encoding)


def _any_bytes() -> tuple[Integer, Meanings]:
    number = unset(256)
    return number, [Number.of(number)]


def _check_encoded(s: Meanings, encoding: Integer) -> None:
    if s[0] != Number.of(encoding):
        _require_same(expect(s[0], _Encoding, "an encoding").element, encoding)


NORMALISED_POINT = Representation(lambda: _any_point(is_normalised=True), _check_normalised)
DOUBLED_POINT = Representation(
    lambda: _any_point(is_doubled=True, is_from_ladder=True), _check_doubled
)
ENCODED = Representation(_any_bytes, _check_encoded)
