"""ristretto255.h and x25519.h let an output be the same buffer as an input."""

import ctypes

import pytest

from opaquegen.reference import scalar
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.x25519 import x25519

K = b"\xf3" * 32  # neither reduced nor clamped
WIDE = bytes(range(192, 256))
P, Q = 3 * GENERATOR, 7 * GENERATOR
k = scalar.from_bytes(K)

CASES = [
    ("og_ristretto255_add", [P, Q], P + Q),
    ("og_ristretto255_add", [P, b"\xff" * 32], bytes(32)),
    ("og_ristretto255_sub", [P, Q], P - Q),
    ("og_ristretto255_mul", [K, P], k * P),
    ("og_ristretto255_mul", [scalar.ORDER.to_bytes(32, "little"), P], bytes(32)),
    ("og_ristretto255_mul_base", [K], k * GENERATOR),
    ("og_ristretto255_from_hash", [WIDE], Element.from_hash(WIDE)),
    ("og_scalar_reduce", [WIDE], scalar.to_bytes(scalar.from_bytes(WIDE))),
    ("og_scalar_mul", [K, WIDE[:32]], scalar.to_bytes(k * scalar.from_bytes(WIDE[:32]))),
    ("og_scalar_invert", [K], scalar.to_bytes(scalar.invert(k))),
    ("og_x25519", [K, WIDE[:32]], x25519(K, WIDE[:32])),
    ("og_x25519_base", [K], x25519(K)),
]


def each_input_as_the_output():
    for function, inputs, expected in CASES:
        for shared in range(len(inputs)):
            yield function, [bytes(value) for value in inputs], shared, bytes(expected)


@pytest.mark.parametrize("profile", ["fast", "small"])
def test_the_portable_tree(host_library, profile):
    for function, inputs, shared, expected in each_input_as_the_output():
        buffers = [ctypes.create_string_buffer(value, len(value)) for value in inputs]
        getattr(host_library(profile), function)(buffers[shared], *buffers)
        assert buffers[shared].raw[:32] == expected, (function, shared)


@pytest.mark.parametrize("profile", ["fast", "small"])
def test_the_assembly_tree(machine, profile):
    device = machine("cortex-m4", profile)
    for function, inputs, shared, expected in each_input_as_the_output():
        buffers = [device.alloc(value, misalign=1) for value in inputs]
        device.call(function, buffers[shared], *buffers)
        assert device.read(buffers[shared], 32) == expected, (function, shared)
