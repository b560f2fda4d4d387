"""The trees' SHA-512, HMAC and HKDF against Python's own."""

import hashlib
import hmac
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.callers import EmulatorCaller, HostCaller

CONTEXT_SIZE, KEY_SIZE = 196, 128
# Lengths near 111, the longest message whose padding fits in one block, and near whole blocks.
BOUNDARY_LENGTHS = [0, 1, 3, 4, 5, 107, 108, 110, 111, 112, 113, 124, 127, 128, 129, 239, 240, 256]
BUILDS = [
    (target, profile) for target in ("portable", "cortex-m4") for profile in ("fast", "small")
] + [("cortex-m4f", "fast"), ("cortex-m0", "fast")]

lengths = st.sampled_from(BOUNDARY_LENGTHS) | st.integers(0, 300)
messages = lengths.flatmap(
    lambda size: st.binary(min_size=size, max_size=size) | st.just(b"\xff" * size)
)
message_parts = st.lists(messages, max_size=4)
keys = st.binary(max_size=64) | st.binary(min_size=64, max_size=64)


@pytest.fixture(scope="module", params=BUILDS, ids="-".join)
def c(request, host_library, machine):
    target, profile = request.param
    if target == "portable":
        return HostCaller(host_library(profile))
    return EmulatorCaller(machine(target, profile))


def dirty(c, size, misalign=0):
    return c.alloc(b"\xa5" * size, misalign)


def feed(c, context, parts):
    for index, part in enumerate(parts):
        c.call("og_sha512_update", context, c.alloc(part, (index + 1) % 4), len(part))


def digest(c, parts, start="og_sha512_init"):
    context, out = dirty(c, CONTEXT_SIZE), dirty(c, 65, misalign=1)
    c.call(start, context)
    feed(c, context, parts)
    c.call("og_sha512_final", context, out)
    assert c.read(out + 64, 1) == b"\xa5"
    return c.read(out, 64)


def hmac_key(c, key):
    address = dirty(c, KEY_SIZE)
    c.call("og_hmac_set_key", address, c.alloc(key + b"\xa5", 1), len(key))
    return address


def byte_strings(c, parts):
    fields = [field for part in parts for field in (c.alloc(part, 1) if part else 0, len(part))]
    return c.pack("P" * len(fields), *fields)


def test_lengths_around_the_block_boundaries(c):
    for size in [*BOUNDARY_LENGTHS, 8192 + 111]:
        message = random.Random(size).randbytes(size)
        assert digest(c, [message]) == hashlib.sha512(message).digest(), size


@settings(max_examples=25)
@given(parts=message_parts)
def test_a_message_may_arrive_in_any_pieces(c, parts):
    assert digest(c, parts) == hashlib.sha512(b"".join(parts)).digest()


def test_the_zero_block_midstate(c):
    expected = hashlib.sha512(bytes(128) + b"abc").digest()
    assert digest(c, [b"abc"], "og_sha512_init_zero_block") == expected


@settings(max_examples=20)
@given(key=keys, parts=message_parts)
def test_hmac(c, key, parts):
    context, out, prepared = dirty(c, CONTEXT_SIZE), dirty(c, 64, 3), hmac_key(c, key)
    c.call("og_hmac_init", context, prepared)
    feed(c, context, parts)
    c.call("og_hmac_final", context, prepared, out)
    assert c.read(out, 64) == hmac.digest(key, b"".join(parts), "sha512")


@settings(max_examples=10)
@given(parts=message_parts)
def test_hkdf_extract(c, parts):
    out = dirty(c, 64, 1)
    c.call("og_hkdf_extract", out, byte_strings(c, parts), len(parts))
    assert c.read(out, 64) == hmac.digest(b"", b"".join(parts), "sha512")


@pytest.mark.parametrize("size", [0, 1, 32, 63, 64, 65, 128, 129])
def test_hkdf_expand_writes_exactly_what_is_asked(c, size):
    key, info = bytes(range(64)), [b"nonce", b"", b"label"]
    stream = b""
    for counter in (1, 2, 3):
        stream += hmac.digest(key, stream[-64:] + b"".join(info) + bytes([counter]), "sha512")
    out = dirty(c, size + 1, 1)
    c.call("og_hkdf_expand", out, size, hmac_key(c, key), byte_strings(c, info), len(info))
    assert c.read(out, size + 1) == stream[:size] + b"\xa5"
