"""ML-KEM's polynomial arithmetic, at every value or at the extremes that its bounds allow."""

import ctypes
import random
import struct

import pytest

from opaquegen.codegen.parts.ml_kem import arithmetic
from opaquegen.codegen.parts.ml_kem.encodings import ENCODINGS, KEY_ENCODING
from opaquegen.reference import ml_kem
from opaquegen.reference.ml_kem import N, Q

ALONE = {"only": ("ml_kem",)}
POLYNOMIAL = struct.Struct(f"<{N}h")
Polynomial = ctypes.c_int16 * N

every_encoding = pytest.mark.parametrize("encoding", ENCODINGS, ids=lambda each: each.bits)
both_profiles = pytest.mark.parametrize("profile", ["fast", "small"])


def in_polynomials(values):
    """All the values, in lists of N. The last list starts over."""
    values = list(values)
    return [[values[(at + i) % len(values)] for i in range(N)] for at in range(0, len(values), N)]


@every_encoding
@both_profiles
def test_every_coefficient_is_encoded_exactly(host_library, profile, encoding):
    encode = getattr(host_library(profile, **ALONE), f"og_poly_encode_{encoding.bits}")
    out = ctypes.create_string_buffer(N * encoding.bits // 8)
    for f in in_polynomials(range(-encoding.bound, encoding.bound + 1)):
        encode(out, Polynomial(*f))
        wanted = [x % Q for x in f]
        if encoding != KEY_ENCODING:
            wanted = [ml_kem.compress(x, encoding.bits) for x in wanted]
        assert out.raw == ml_kem.byte_encode(wanted, encoding.bits)


@every_encoding
@both_profiles
def test_every_value_is_decoded_exactly(host_library, profile, encoding):
    decode = getattr(host_library(profile, **ALONE), f"og_poly_decode_{encoding.bits}")
    out = Polynomial()
    for values in in_polynomials([*range(2**encoding.bits), 0]):
        decode(out, ml_kem.byte_encode(values, encoding.bits))
        if encoding != KEY_ENCODING:
            values = [ml_kem.decompress(y, encoding.bits) for y in values]
        assert list(out) == values


def test_every_multiple_is_right_and_small(host_library):
    add_multiple = host_library(**ALONE).og_poly_add_multiple
    factors = {"ONE": 1, "MINUS_ONE": -1, "UNDO_PRODUCT": -(2**32)}
    for name, word in arithmetic.FACTOR_WORDS.items():
        for f in in_polynomials(range(-(2**15), 2**15)):
            total = Polynomial()
            add_multiple(total, Polynomial(*f), ctypes.c_uint32(int(word, 16)))
            assert [x % Q for x in total] == [x * factors[name] % Q for x in f]
            assert max(map(abs, total)) <= arithmetic.REDUCED


@pytest.mark.parametrize("target", ["cortex-m4", "portable"])
def test_products_are_right_and_small_at_their_bounds(machine, target):
    emulator, draw = machine(target, **ALONE), random.Random(0)
    bounds = (arithmetic.DECODED, arithmetic.TRANSFORMED, 2 * arithmetic.REDUCED)
    for choose in (
        *[lambda bound: draw.choice([-bound, bound])] * 3,
        *[lambda bound: draw.randint(-bound, bound)] * 3,
    ):
        a, b, before = ([choose(bound) for _ in range(N)] for bound in bounds)
        total, *operands = (emulator.alloc(POLYNOMIAL.pack(*f)) for f in (before, a, b))
        assert not emulator.call("og_poly_multiply_add", total, *operands).clobbered
        after = POLYNOMIAL.unpack(emulator.read(total, POLYNOMIAL.size))
        added = [new - old for new, old in zip(after, before, strict=True)]
        assert [x * -(2**32) % Q for x in added] == ml_kem.multiply_ntts(a, b)
        assert max(map(abs, added)) <= arithmetic.REDUCED


@pytest.mark.parametrize("target", ["cortex-m4", "portable"])
def test_every_nibble_adds_its_noise_in_every_place(machine, target):
    emulator, draw = machine(target, **ALONE), random.Random(0)
    nibbles = [draw.sample(range(16), 16) * 2 for _ in range(8)]  # for each place in a word
    nibbles = [nibble for word in zip(*nibbles, strict=True) for nibble in word]
    before = [draw.choice([-arithmetic.REDUCED, -1, 0, arithmetic.REDUCED]) for _ in range(N)]
    total = emulator.alloc(POLYNOMIAL.pack(*before))
    bits = emulator.alloc(ml_kem.byte_encode(nibbles, 4))
    assert not emulator.call("og_poly_add_binomial", total, bits).clobbered
    after = POLYNOMIAL.unpack(emulator.read(total, POLYNOMIAL.size))
    noise = [(nibble & 3).bit_count() - (nibble >> 2).bit_count() for nibble in nibbles]
    assert [new - old for new, old in zip(after, before, strict=True)] == noise
