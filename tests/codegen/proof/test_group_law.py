"""The point formulas against the group law of -x^2 + y^2 = 1 + d x^2 y^2, by sympy.

The formulas run on polynomials in the affine coordinates and in arbitrary projective scales. A
result is right if its difference from the law's reduces to zero modulo the curve's equation.
"""

from dataclasses import dataclass, replace
from itertools import product

import pytest
from sympy import GF, ring
from sympy.polys.groebnertools import groebner

from opaquegen.codegen.parts.field.ladder import LadderState, advance, start
from opaquegen.codegen.parts.ristretto255 import comb, encoding, ladder
from opaquegen.codegen.parts.x25519.formulas import ladder_double
from opaquegen.reference import edwards, ristretto255, x25519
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


# The ladder's formulas against the oracle's ladder, and that against the group law.


def held(p):
    """The state that holds the oracle's two points."""
    return LadderState(p.x2 + p.z2, p.x2 - p.z2, p.x3 + p.z3, p.x3 - p.z3)


ANY_LADDER, ANY_U = x25519.Ladder(*map(Symbolic, (X1, Y1, X2, Y2))), Symbolic(S1)


def test_the_ladder_starts_as_the_oracles_does():
    one, zero = ANY_U.constant(1), ANY_U.constant(0)
    assert start(ANY_U) == held(x25519.Ladder(one, zero, ANY_U, one))


@pytest.mark.parametrize("swap", [False, True])
def test_a_step_is_the_oracles_after_a_swap(swap):
    stepped = held(x25519.ladder_step(ANY_LADDER.swapped() if swap else ANY_LADDER, ANY_U))
    assert advance(held(ANY_LADDER), ANY_U, swap) == stepped
    doubled = ladder_double(held(ANY_LADDER), swap)
    assert (doubled.a, doubled.b) == (stepped.a, stepped.b)


def has_y_of(x, z, point):
    """Whether (x : z) is the u-coordinate of the point, (1 + y) / (1 - y), or is (0, 0)."""
    return not ((x - z) * point.z - (x + z) * point.y).polynomial.rem(CURVE)


def test_the_ladders_doubling_is_the_groups():
    x, z = x25519.double(Symbolic(S1), Symbolic(Y1 * S1))
    assert has_y_of(x, z, edwards.double(extended(*FIRST, RING(1))))
    # They are never both zero.
    assert x.polynomial == S1**4 * Y1**2
    assert z.polynomial.subs(Y1, 0) == S1**4 * (x25519.A24 + 1)


def test_the_ladders_addition_is_the_groups_unless_the_difference_has_x_zero():
    first, second = extended(*FIRST, RING(1)), extended(*SECOND, RING(1))
    difference = edwards.add(first, edwards.negate(second))
    x, z_over_u = x25519.differential_add(*map(Symbolic, (S1, Y1 * S1, S2, Y2 * S2, RING(1))))
    top, bottom = difference.z + difference.y, difference.z - difference.y  # of u
    assert has_y_of(x * bottom, z_over_u * top, edwards.add(first, second))
    # Both are zero only if u is, or if y1 = y2 = 0. Either way, the difference has x = 0.
    assert x.polynomial == (S1 * S2 * (Y1 + Y2)) ** 2
    assert z_over_u.polynomial == (S1 * S2 * (Y1 - Y2)) ** 2


@pytest.mark.parametrize("swap", [False, True])
def test_a_ladder_from_the_identity_gives_e_and_g_zero_and_doubling_keeps_that(swap):
    zero = ANY_U.constant(0)
    identity = CompletedPoint(zero, zero + 1, Symbolic(S2), zero + 1)
    assert ladder.to_u(identity) == zero
    spent = LadderState(Symbolic(X1), Symbolic(Y1), zero, zero)
    for before in start(zero), spent:
        after = advance(before, zero, swap)
        assert (after.c, after.d) == (zero, zero)
    result = ladder.ladder_to_point(spent, swap, identity)
    for point in result, comb.double(result):
        assert (point.e, point.g) == (zero, zero)


# Batched encoding against the RFC's. These variables are a doubled point, and 1 / efgh.

E, F, G, H, INVERSE = X1, Y1, X2, Y2, S1


def doubling_relation(e, f, h):
    return f * f - h * h + e * e * (1 + D)


def test_a_doubled_point_keeps_the_relation_that_gives_its_square_root():
    p = comb.double(completed(*FIRST))
    assert not doubling_relation(p.e, p.f, p.h).polynomial.rem(CURVE)


@pytest.mark.parametrize("signs", list(product([False, True], repeat=2)))
@pytest.mark.parametrize("root_sign", [1, -1])
def test_batched_encoding_is_the_rfcs_unless_efgh_is_zero(monkeypatch, signs, root_sign):
    """Both read the signs of the same two values, and take the absolute value of the same third."""
    relations = groebner([E * F * G * H * INVERSE - 1, doubling_relation(E, F, H)], RING)
    point = CompletedPoint(*map(Symbolic, (E, F, G, H)))

    def inverse_sqrt(v):
        root = Symbolic(F * H * INVERSE**2 * ristretto255.INVSQRT_A_MINUS_D * root_sign)
        assert (v * root.square()).polynomial.rem(relations) == 1
        return True, root

    def observed(encode):
        seen = []

        def is_negative(value):
            seen.append(value.polynomial.rem(relations))
            return signs[len(seen) - 1]

        monkeypatch.setattr(Symbolic, "is_negative", is_negative)
        return encode().polynomial.rem(relations), seen

    monkeypatch.setattr(ristretto255, "inverse_sqrt", inverse_sqrt)
    monkeypatch.setattr(Symbolic, "abs", Symbolic.square)  # which forgets the sign too
    monkeypatch.setattr(Symbolic, "is_zero", lambda _efgh: False)
    ours = observed(lambda: encoding.leave_batch(point, 1, Symbolic(INVERSE))[0])
    assert ours == observed(lambda: encoding.encode(point))
