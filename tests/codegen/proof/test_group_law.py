"""The point formulas against the group law of -x^2 + y^2 = 1 + d x^2 y^2, by sympy.

The formulas run on polynomials in the affine coordinates and in arbitrary projective scales. A
result is right if its difference from the law's reduces to zero modulo the curve's equation.
"""

from dataclasses import dataclass, replace

import pytest
from sympy import GF, ring

from opaquegen.codegen.parts.field.ladder import LadderState
from opaquegen.codegen.parts.ristretto255 import comb, ladder
from opaquegen.reference import edwards
from opaquegen.reference.edwards import CompletedPoint, D, Point
from opaquegen.reference.field import FieldElement, P

pytestmark = pytest.mark.quick

RING, X1, Y1, X2, Y2, S1, T1, S2 = ring("x1 y1 x2 y2 s1 t1 s2", GF(P))
# Their leading terms are coprime, so these are a Groebner basis and remainders are unique.
CURVE = [-(x**2) + y**2 - 1 - D * x**2 * y**2 for x, y in ((X1, Y1), (X2, Y2))]


@dataclass(frozen=True)
class Symbolic(FieldElement):
    polynomial: object

    def constant(self, value):
        return Symbolic(RING(value))

    def __add__(self, other):
        return Symbolic(self.polynomial + getattr(other, "polynomial", other))

    def __sub__(self, other):
        return Symbolic(self.polynomial - getattr(other, "polynomial", other))

    def __mul__(self, other):
        return Symbolic(self.polynomial * getattr(other, "polynomial", other))

    def replace_if(self, condition, other):
        return other if condition else self

    __pow__ = is_zero = is_negative = None


def extended(x, y, scale):
    return Point(*(Symbolic(c * scale) for c in (x, y, 1, x * y)))


def completed(x, y):
    return CompletedPoint(*map(Symbolic, (x * S1, T1, S1, y * T1)))


def uncached(q):
    x, y = q.y_plus_x - q.y_minus_x, q.y_plus_x + q.y_minus_x
    return Point(x, y, q.z2, q.t2d * pow(D, -1, P))


def is_sum(point, first, second):
    """Whether the point is the sum of two affine ones, with denominators that are never zero."""
    (x1, y1), (x2, y2) = first, second
    if isinstance(point, CompletedPoint):
        point = edwards.extended(point)
    x, y, z, t = (element.polynomial for element in (point.x, point.y, point.z, point.t))
    plus, minus = 1 + D * x1 * x2 * y1 * y2, 1 - D * x1 * x2 * y1 * y2
    laws = [x * plus - z * (x1 * y2 + y1 * x2), y * minus - z * (y1 * y2 + x1 * x2), x * y - z * t]
    return not any(law.rem(CURVE) for law in laws) and is_scaled(z, plus * minus)


def is_scaled(z, denominators):
    """Whether z is the law's denominators times a constant and powers of the scales."""
    z, denominators = z.rem(CURVE), denominators.rem(CURVE)
    if not z:
        return False
    scales = RING.from_dict({(0, 0, 0, 0, *z.LM[4:]): 1})
    return z.monic() == (scales * denominators).monic()


FIRST, SECOND, MINUS_FIRST, MINUS_SECOND = (X1, Y1), (X2, Y2), (-X1, Y1), (-X2, Y2)
CACHED_SECOND = edwards.cached(extended(*SECOND, S2))


def test_the_law_has_no_exceptions_because_d_is_not_a_square_and_minus_one_is():
    assert pow(D, (P - 1) // 2, P) == P - 1
    assert pow(-1, (P - 1) // 2, P) == 1


def test_addition():
    assert is_sum(edwards.add(extended(*FIRST, S1), extended(*SECOND, S2)), FIRST, SECOND)


def test_doubling():
    assert is_sum(edwards.double(extended(*FIRST, S1)), FIRST, FIRST)


def test_negation():
    negated = edwards.negate(extended(*SECOND, S2))
    assert is_sum(edwards.add(extended(*FIRST, S1), negated), FIRST, MINUS_SECOND)


def test_the_combs_addition_and_doubling():
    assert is_sum(comb.add(completed(*FIRST), CACHED_SECOND), FIRST, SECOND)
    assert is_sum(comb.double(completed(*FIRST)), FIRST, FIRST)


def test_the_combs_sum_and_difference():
    total, difference = comb.spread(completed(*FIRST), CACHED_SECOND)
    assert is_sum(uncached(total), FIRST, SECOND)
    assert is_sum(uncached(difference), FIRST, MINUS_SECOND)
    assert total.z2 == difference.z2


@pytest.mark.parametrize(("flip", "signed"), [(False, FIRST), (True, MINUS_FIRST)])
def test_the_combs_additions_from_tables(flip, signed):
    q = CACHED_SECOND
    table = comb.ScaledTable([q.y_plus_x], [q.y_minus_x], [q.t2d], q.z2)
    assert is_sum(comb.add_scaled_entry(completed(*FIRST), flip, table, 0), signed, SECOND)
    q = edwards.cached(extended(*SECOND, RING(pow(2, -1, P))))
    affine = comb.AffineTable([q.y_plus_x], [q.y_minus_x], [q.t2d])
    assert is_sum(comb.add_affine_entry(completed(*FIRST), flip, affine, 0), signed, SECOND)


@pytest.mark.parametrize("swap", [False, True])
def test_the_point_is_recovered_from_the_ladder_unless_the_base_has_x_zero(swap):
    """The ladder started from (-x1, -y1), and holds y of the second point and of their sum."""
    total = edwards.add(extended(-X1, -Y1, RING(1)), extended(*SECOND, RING(1)))
    first, second = (Symbolic(S2), Symbolic(Y2 * S2)), (total.z, total.y)
    state = LadderState(*second, *first) if swap else LadderState(*first, *second)
    point = ladder.ladder_to_point(state, swap, completed(*FIRST))
    e, f, g, h = (element.polynomial for element in vars(point).values())
    assert not (e - X2 * g).rem(CURVE) and h == Y2 * f
    # No factor but x1 can be zero, because d is not a square.
    assert is_scaled(g, X1 * (1 + D * Y1**2 * Y2**2) * (1 + D * X1 * X2 * Y1 * Y2))


def test_a_wrong_or_degenerate_formula_is_refused():
    wrong = replace(CACHED_SECOND, t2d=CACHED_SECOND.t2d * 2)
    assert not is_sum(comb.add(completed(*FIRST), wrong), FIRST, SECOND)
    right = edwards.add(extended(*FIRST, S1), extended(*SECOND, S2))
    vanishing = Symbolic(X1 - X2)
    degenerate = Point(*(c * vanishing for c in (right.x, right.y, right.z, right.t)))
    assert not is_sum(degenerate, FIRST, SECOND)
