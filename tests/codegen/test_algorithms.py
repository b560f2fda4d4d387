"""The comb, the batched encoding and the ladder, as compiled, against the oracle's plain ones."""

import ctypes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opaquegen.reference import scalar, x25519
from opaquegen.reference.field import P
from opaquegen.reference.ristretto255 import GENERATOR, IDENTITY, Element
from opaquegen.reference.scalar import ORDER
from support.formulas import Host
from support.strategies import below

pytestmark = pytest.mark.quick

TREES = [("cortex-m4", "fast"), ("cortex-m4", "small"), ("portable", "fast"), ("portable", "small")]

# Beside the usual edges: the scalars whose comb digits are all equal, in either profile.
UNIFORM_DIGITS = [s * f * (2**n - 1) % ORDER for n in (255, 256) for s in (1, -1) for f in (1, 2)]
scalars = below(2**256, ORDER) | st.sampled_from(UNIFORM_DIGITS)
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


@settings(max_examples=15)
@given(scalars, elements)
def test_multiplication(target, k, element):
    got = public(target, "og_ristretto255_mul", little(k), bytes(element))
    assert got == (0, bytes(k * element))
    assert public(target, "og_ristretto255_mul_base", little(k))[1] == bytes(k * GENERATOR)


@pytest.mark.parametrize("k", [0, 1, ORDER - 1, ORDER, 2**256 - 1, *UNIFORM_DIGITS[::3]])
def test_exceptional_scalars(target, k):
    expected = bytes(k * GENERATOR)
    assert public(target, "og_ristretto255_mul", little(k), bytes(GENERATOR)) == (0, expected)
    assert public(target, "og_ristretto255_mul_base", little(k))[1] == expected


@settings(max_examples=10)
@given(elements, elements)
def test_sums_of_equal_opposite_and_unrelated_elements(target, a, b):
    for other in (a, -a, b):
        encodings = bytes(a), bytes(other)
        assert public(target, "og_ristretto255_add", *encodings) == (0, bytes(a + other))
        assert public(target, "og_ristretto255_sub", *encodings) == (0, bytes(a - other))


@settings(max_examples=15)
@given(below(2**256), below(2**256))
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
@given(below(2**256), below(2**256))
def test_x25519_on_any_bytes(target, k, u):
    expected = x25519.x25519(little(k), little(u))
    status = 0 if any(expected) else -5
    assert public(target, "og_x25519", little(k), little(u)) == (status, expected)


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
