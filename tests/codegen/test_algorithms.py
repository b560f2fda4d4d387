"""Field inversion, the comb, batched encoding and the ladder, as compiled, against the oracle."""

import ctypes

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from opaquegen.codegen.parts.scalar.divsteps import BATCH_STEPS, BATCHES
from opaquegen.hil.suites.field import SLOW_TO_INVERT
from opaquegen.reference import scalar, x25519
from opaquegen.reference.errors import MessageError
from opaquegen.reference.field import SQRT_M1, P
from opaquegen.reference.ristretto255 import GENERATOR, IDENTITY, Element
from opaquegen.reference.scalar import ORDER
from opaquegen.testing import integers_below
from support.formulas import Host
from tools.search_slow_inverses import steps

pytestmark = pytest.mark.quick

TREES = [
    (target, profile)
    for target in ("cortex-m4", "cortex-m0", "portable")
    for profile in ("fast", "small")
]

# Beside the usual edges: the scalars whose comb digits are all equal.
UNIFORM_DIGITS = [sign * 2 * (2**256 - 1) % ORDER for sign in (1, -1)]
# The ladder meets the identity, or its bits change at a word's edge. `fast` first halves a scalar.
LADDER_EDGES = [f * k % ORDER for k in (1, -1, 2**252, 2**32 - 1, 2**224) for f in (1, 2)]
scalars = integers_below(2**256, ORDER) | st.sampled_from(UNIFORM_DIGITS)
elements = st.sampled_from([IDENTITY, GENERATOR, -GENERATOR]) | st.builds(
    Element.from_hash, st.binary(min_size=64, max_size=64)
)


@pytest.fixture(scope="module", params=TREES, ids="-".join)
def target(request, machine, host_library):
    name, profile = request.param
    return Host(host_library(profile)) if name == "portable" else machine(name, profile)


def run(target, function, *arguments):
    if isinstance(target, Host):
        return target.run(function, arguments)
    return target.call(function, *arguments).status


def public(target, function, *inputs):
    """The status and output of a function whose output may be its first input, as it is here."""
    target.free_all()
    addresses = [target.alloc(data) for data in inputs]
    status = run(target, function, addresses[0], *addresses)
    return status, target.read(addresses[0], 32)


def little(number):
    return number.to_bytes(32, "little")


def inverse_in_the_field(target, a):
    return int.from_bytes(public(target, "og_fe_invert", little(a))[1], "little") % P


@settings(max_examples=15)
@given(integers_below(2**256, P))
@example(2**256 - 1)
def test_field_inversion(target, a):
    assert inverse_in_the_field(target, a) == pow(a, P - 2, P)


@pytest.mark.parametrize("zero", [0, P, 2 * P])
def test_each_form_of_zero_inverts_to_zero(target, zero):
    assert inverse_in_the_field(target, zero) == 0


@pytest.mark.parametrize("a", SLOW_TO_INVERT)
def test_an_element_that_needs_all_batches_of_divsteps_but_the_last(target, a):
    assert SLOW_TO_INVERT[a] == steps(a, P) > (BATCHES - 2) * BATCH_STEPS
    assert inverse_in_the_field(target, a) == pow(a, -1, P)


@settings(max_examples=15)
@given(scalars, elements)
def test_multiplication(target, k, element):
    got = public(target, "og_ristretto255_mul", little(k), bytes(element))
    assert got == (0, bytes(k * element))
    assert public(target, "og_ristretto255_mul_base", little(k))[1] == bytes(k * GENERATOR)


@pytest.mark.parametrize("k", [0, ORDER, 2**256 - 1, *UNIFORM_DIGITS, *LADDER_EDGES])
def test_exceptional_scalars(target, k):
    expected = bytes(k * GENERATOR)
    assert public(target, "og_ristretto255_mul", little(k), bytes(GENERATOR)) == (0, expected)
    assert public(target, "og_ristretto255_mul_base", little(k))[1] == expected


@pytest.mark.parametrize("k", [0, 1, 2, ORDER - 1, 7**80])
def test_multiples_of_the_identity(target, k):
    assert public(target, "og_ristretto255_mul", little(k), bytes(32)) == (0, bytes(32))


@pytest.mark.parametrize("halves", [(0, 0), (1, 0), (5, 5), (5, P - 5), (3**150, 7**80)])
def test_a_derived_element_can_be_multiplied(target, halves):
    data, k = b"".join(map(little, halves)), pow(3, 200, ORDER)
    target.free_all()
    point, out = target.alloc(bytes(128)), target.alloc(bytes(32))
    run(target, "og_point_from_hash", point, target.alloc(data))
    run(target, "og_group_mul", point, target.alloc(little(k)), point)
    run(target, "og_group_encode", out, point, 1)
    assert target.read(out, 32) == bytes(k * Element.from_hash(data))


@pytest.mark.parametrize(("x", "y"), [(0, 1), (0, -1), (SQRT_M1, 0), (-SQRT_M1, 0)])
def test_each_point_that_stands_for_the_identity_can_be_multiplied(target, x, y):
    target.free_all()
    point = target.alloc(b"".join(little(3 * number % P) for number in (x, 1, 1, y)))
    product, out = target.alloc(bytes(128)), target.alloc(b"\xee" * 32)
    run(target, "og_point_normalise", point, point)
    for k in (1, 2, 3, 6, 7**80):
        run(target, "og_group_mul", product, target.alloc(little(k)), point)
        run(target, "og_group_encode", out, product, 1)
        assert target.read(out, 32) == bytes(32)


def encode_and_decode(target, k, encoded):
    """The verdict on `encoded`, the encoding of k times the generator, and that of the point."""
    target.free_all()
    product, point, out, again = (target.alloc(bytes(n)) for n in (128, 128, 32, 32))
    run(target, "og_group_mul_base", product, target.alloc(little(k)))
    valid = run(target, "og_group_encode_and_decode", out, product, point, target.alloc(encoded))
    run(target, "og_point_encode", again, point)
    return valid, target.read(out, 32), target.read(again, 32)


@pytest.mark.parametrize("k", [0, 1, 7**80])
@pytest.mark.parametrize(
    "element", [IDENTITY, GENERATOR, 3**150 * GENERATOR], ids=["0", "1", "any"]
)
def test_encoding_and_decoding_together(target, k, element):
    assert encode_and_decode(target, k, bytes(element)) == (1, bytes(k * GENERATOR), bytes(element))


# Negative; y = 0; a zero under the root; not a square; xy negative; not canonical, twice.
@pytest.mark.parametrize("s", [1, P - 1, SQRT_M1, 8, 2, P, 2**255 + 4])
def test_encoding_and_decoding_together_refuses_what_decoding_does(target, s):
    with pytest.raises(MessageError):
        Element.decode(little(s))
    assert encode_and_decode(target, 7**80, little(s))[0] == 0


@settings(max_examples=10)
@given(elements, elements)
def test_sums_of_equal_opposite_and_unrelated_elements(target, a, b):
    for other in (a, -a, b):
        encodings = bytes(a), bytes(other)
        assert public(target, "og_ristretto255_add", *encodings) == (0, bytes(a + other))
        assert public(target, "og_ristretto255_sub", *encodings) == (0, bytes(a - other))


@settings(max_examples=15)
@given(integers_below(2**256), integers_below(2**256))
def test_element_derivation(target, low, high):
    data = little(low) + little(high)
    assert public(target, "og_ristretto255_from_hash", data)[1] == bytes(Element.from_hash(data))


@pytest.mark.parametrize("zero_at", [None, 0, 1, 4])
def test_an_identity_does_not_spoil_its_batch(target, zero_at, request):
    size = 32 if "small" in request.node.name else 128
    ks = [0 if index == zero_at else pow(3, 200 + index, ORDER) for index in range(5)]
    target.free_all()
    products, out, point = (target.alloc(bytes(n)) for n in (5 * size, 160, 128))
    addresses = [target.alloc(scalar.to_bytes(k)) for k in ks]
    assert run(target, "og_point_decode", point, target.alloc(bytes(GENERATOR))) == 1
    run(target, "og_group_mul_pair", products, *addresses[:2], point)
    for index in range(2, 5):
        run(target, "og_group_mul_base", products + index * size, addresses[index])
    run(target, "og_group_encode", out, products, 5)
    assert target.read(out, 160) == b"".join(bytes(k * GENERATOR) for k in ks)


@settings(max_examples=12)
@given(integers_below(2**256), integers_below(2**256))
def test_x25519_on_any_bytes(target, k, u):
    expected = x25519.x25519(little(k), little(u))
    status = 0 if any(expected) else -5
    assert public(target, "og_x25519", little(k), little(u)) == (status, expected)


@pytest.mark.parametrize("k", [0, 7, 8, 2**35, 2**256 - 9, 2**256 - 1])
def test_x25519_around_the_clamped_bits(target, k):
    expected = x25519.x25519(little(k))
    assert public(target, "og_x25519", little(k), x25519.BASE_POINT) == (0, expected)


@pytest.mark.parametrize("u", [0, 1, P - 1, P, P + 1, 2**255])
def test_x25519_refuses_points_of_small_order(target, u):
    assert public(target, "og_x25519", little(7**80), little(u)) == (-5, bytes(32))


def test_x25519_iterated_a_thousand_times(host_library):
    """RFC 7748, section 5.2."""
    k = u = x25519.BASE_POINT
    out = ctypes.create_string_buffer(32)
    multiply = host_library().og_x25519
    for _ in range(1000):
        assert multiply(out, k, u) == 0
        k, u = out.raw, k
    assert k.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"
