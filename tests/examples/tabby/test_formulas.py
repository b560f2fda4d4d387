"""Snowshoe's formulas: on numbers, and as the code that is emitted from them."""

from contextlib import ExitStack
from functools import partial

import pytest
from hypothesis import example, given, settings

from opaquegen.hil import open_formulas
from opaquegen.reference.field import Residue
from opaquegen.reference.formulas import Bits
from opaquegen.testing import integers_below
from support.tabby import (
    LAMBDA,
    P,
    Q,
    curve,
    elligator,
    extension,
    invalid_points,
    products,
    scalars,
)

Complex = extension.Complex
GENERATOR = bytes(curve.encode(products.GENERATOR))


def on_numbers(modulus, formula, *values):
    return formula(*(Bits.from_bytes(v, modulus) if isinstance(v, bytes) else v for v in values))


class Snowshoe:
    """Each of the two arguments runs a formula of its field."""

    def __init__(self, on_curve, on_scalars, products_to_try=slice(None)):
        self.on_curve, self.on_scalars = on_curve, on_scalars
        self.products_to_try = products_to_try

    def digits(self, k):
        return bytes(self.on_scalars(scalars.recode, k))

    def four_times(self, encoded):
        point, is_valid = self.on_curve(curve.decode, encoded)
        assert is_valid
        return self.on_curve(curve.times_four, point)

    def encoded(self, formula, *values):
        return bytes(self.on_curve(curve.encode, self.on_curve(formula, *values)))


def pytest_generate_tests(metafunc):
    """The portable C runs in the client of every exchange, so its own turn here is optional."""
    if "snowshoe" in metafunc.fixturenames:
        boards = ["emulator", "host"] if metafunc.config.getoption("exhaustive") else ["emulator"]
        devices = [pytest.param(board, marks=pytest.mark.slow) for board in boards]
        metafunc.parametrize("snowshoe", ["numbers", *devices], indirect=True, scope="module")


@pytest.fixture(scope="module")
def snowshoe(request):
    if request.param == "numbers":
        # A product is slow in Python. The devices try them all.
        yield Snowshoe(partial(on_numbers, P), partial(on_numbers, Q), slice(-2, None))
        return
    build = request.getfixturevalue("project") / "build"
    with ExitStack() as stack:
        devices = (open_formulas(build / name, request.param) for name in ("snowshoe", "order"))
        yield Snowshoe(*(stack.enter_context(device).call for device in devices))


def test_the_extension_field(answers):
    for answer in answers("fp2"):
        a, b = (Complex.decoded(Bits.from_bytes(answer.pop(name), P))[0] for name in "ab")
        assert a.character() == answer.pop("chi") % P
        results = {"add": a + b, "sub": a - b, "mul": a * b, "sqr": a.square()}
        results |= {"inv": a.inverse(), "mul_u": a.times_u()}
        if "sqrt" in answer:
            results["sqrt"] = a.sqrt()
            assert (a.sqrt().square() == a) == answer.pop("sqrt_is_root")
        assert {name: bytes(result.encoded()) for name, result in results.items()} == answer


def test_scalars(snowshoe, answers):
    for answer in answers("mod_q"):
        reduced, is_not_zero = snowshoe.on_scalars(scalars.reduce, answer["in"])
        assert (bytes(reduced), bool(is_not_zero)) == (answer["out"], any(answer["out"]))
    for answer in answers("mul_mod_q"):
        operands = (answer[name] for name in "xyz")
        assert bytes(snowshoe.on_scalars(scalars.multiply_add, *operands)) == answer["out"]


def test_decomposition(answers):
    for answer in answers("decompose"):
        k = Bits.from_bytes(answer["k"], Q).element()
        assert scalars.decompose(k) == (answer["k1"] % Q, answer["k2"] % Q)


def rounding_edges(test):
    """The scalars on either side of which one of the two quotients rounds the other way."""
    for factor in (scalars.A, scalars.B):
        for remainder in (Q // 2, Q // 2 + 1):
            test = example(remainder * pow(factor, -1, Q) % Q)(test)
    return test


@settings(max_examples=100)
@given(integers_below(2**256, Q))
@rounding_edges
def test_any_scalar_is_decomposed_as_in_the_paper_and_recoded_whole(k):
    a, b, reduced = scalars.A, scalars.B, k % Q
    z1, z2 = ((factor * reduced + Q // 2 + 1) // Q for factor in (a, b))
    k1, k2 = reduced - z1 * a - z2 * b, z1 * b - z2 * a
    assert scalars.decompose(Residue(k, Q)) == (k1 % Q, k2 % Q)
    assert max(abs(k1), abs(k2)) <= (a + b + 1) // 2
    digits = scalars.recode(Bits(k, 256, Q))
    first, second = (2 * int(half) - (2**128 - 1) for half in (digits[:128], digits[128:]))
    assert (first + second * LAMBDA) % Q == reduced


def test_the_endomorphism_multiplies_by_lambda():
    total = products.GENERATOR
    for bit in f"{LAMBDA:b}"[1:]:
        total = curve.double(total)
        total = curve.add(total, products.GENERATOR) if bit == "1" else total
    assert curve.encode(curve.endomorphism(products.GENERATOR)) == curve.encode(total)


def test_multiples_of_the_generator(snowshoe, answers):
    for answer in answers("mul_gen")[snowshoe.products_to_try]:
        point = snowshoe.on_curve(products.multiply_generator, snowshoe.digits(answer["k"]))
        assert bytes(snowshoe.on_curve(curve.encode, point)) == answer["kG"]
        assert snowshoe.encoded(curve.times_four, point) == answer["4kG"]


def test_multiples_of_any_point(snowshoe, answers):
    for answer in answers("mul")[snowshoe.products_to_try]:
        k, point = snowshoe.digits(answer["k"]), snowshoe.four_times(answer["P"])
        assert snowshoe.encoded(products.multiply, k, point) == answer["4kP"]


@pytest.mark.parametrize(("kind", "result"), [("simul", "4aP+4bQ"), ("simul_gen", "4aG+4bQ")])
def test_sums_of_two_multiples(snowshoe, answers, kind, result):
    for answer in answers(kind)[snowshoe.products_to_try]:
        a, b = snowshoe.digits(answer["a"]), snowshoe.digits(answer["b"])
        p, q = snowshoe.four_times(answer.get("P", GENERATOR)), snowshoe.four_times(answer["Q"])
        assert snowshoe.encoded(products.multiply_two, a, p, b, q) == answer[result]


def test_sums_that_meet_the_identity(snowshoe):
    """The table of P and P holds zero and doubles, where an incomplete law would go wrong."""
    point = snowshoe.four_times(GENERATOR)
    five, minus_five, ten = (snowshoe.digits(k.to_bytes(32, "little")) for k in (5, Q - 5, 10))
    nothing = snowshoe.encoded(products.multiply_two, five, point, minus_five, point)
    assert nothing == bytes(32) + b"\1" + bytes(31)
    doubled = snowshoe.encoded(products.multiply_two, five, point, five, point)
    assert doubled == snowshoe.encoded(products.multiply, ten, point)


def test_elligator(snowshoe, answers):
    for answer in answers("elligator"):
        x, y = on_numbers(P, elligator.map_to_curve, answer["in"])
        assert bytes(x.encoded()) + bytes(y.encoded()) == answer["decoded"]
        point, exists = snowshoe.on_curve(elligator.elligator, answer["in"])
        assert exists
        assert bytes(snowshoe.on_curve(curve.encode, point)) == answer["E_affine"]
        assert bytes(snowshoe.on_curve(curve.encode_extended, point)) == answer["E_extended"]


def test_invalid_points_do_not_decode(snowshoe):
    points = invalid_points()
    assert [name for name in points if snowshoe.on_curve(curve.decode, points[name])[1]] == []
