"""The oracle's Argon2id against RFC 9106 and against a native implementation."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from opaquegen.reference.argon2id import argon2id, stretch
from opaquegen.reference.known_answers import argon2id as rfc
from support.stretching import native_argon2id, native_stretch
from support.tools import shared_vectors

pytestmark = pytest.mark.quick

COSTS = {"memory_kib": 8, "passes": 1, "lanes": 1}


def test_the_rfc_answer():
    costs = {"memory_kib": rfc.MEMORY_KIB, "passes": rfc.PASSES, "lanes": rfc.LANES}
    extras = {"secret": rfc.SECRET, "associated_data": rfc.ASSOCIATED_DATA}
    assert argon2id(rfc.PASSWORD, rfc.SALT, size=32, **costs, **extras) == rfc.TAG


def test_the_published_file():
    vector = shared_vectors("argon2id_rfc9106.json")
    costs = {name: vector[name] for name in COSTS}
    strings = ("password", "salt", "secret", "associated_data")
    inputs = {name: bytes.fromhex(vector[name]) for name in strings}
    assert argon2id(size=vector["tag_length"], **costs, **inputs).hex() == vector["tag"]


@settings(max_examples=20)
@example(password=b"", salt=bytes(8), spare_kib=520, passes=1, lanes=1, size=64)
@given(
    password=st.binary(max_size=140),
    salt=st.binary(min_size=8, max_size=20),
    spare_kib=st.integers(0, 13),
    passes=st.integers(1, 2),
    lanes=st.integers(1, 3),
    size=st.sampled_from([4, 63, 64, 65, 96, 97, 128, 129]),
)
def test_it_matches_a_native_one(password, salt, spare_kib, passes, lanes, size):
    choices = {"memory_kib": 8 * lanes + spare_kib, "passes": passes, "lanes": lanes, "size": size}
    assert argon2id(password, salt, **choices) == native_argon2id(password, salt, **choices)


def test_stretching_uses_a_zero_salt_and_gives_64_bytes():
    assert stretch(**COSTS)(bytes(range(64))) == native_stretch(**COSTS)(bytes(range(64)))


@pytest.mark.parametrize(
    ("name", "value"),
    [("memory_kib", 7), ("memory_kib", 2**32), ("passes", 0), ("lanes", 0), ("lanes", 2**24)],
)
def test_a_bad_cost_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must"):
        stretch(**COSTS | {name: value})


def test_a_short_tag_is_refused():
    with pytest.raises(ValueError, match="size must"):
        argon2id(b"", b"", size=3, **COSTS)
