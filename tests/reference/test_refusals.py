"""The oracle refuses what its standards or the C refuse, and residues compare like numbers."""

import operator

import pytest

from opaquegen.reference import argon2id, cpace, hashing, opaque, oprf
from opaquegen.reference.edwards import Point
from opaquegen.reference.errors import ArgumentError
from opaquegen.reference.field import P, Residue, Truth, select
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.scalar import ORDER

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("function", "sizes"),
    [
        (opaque.ServerKeys, (64, 32, 32)),
        (opaque.server_import, (64, 32)),
        (opaque.stretch_identity, (64,)),
        (cpace.Result, (64, 64, 32, 32)),
        (lambda seed: oprf.derive_key_pair(seed, b"info"), (32,)),
    ],
)
def test_an_array_of_the_wrong_size_is_refused(function, sizes):
    right = [b"\1" * size for size in sizes]
    assert function(*right)
    for place, size in enumerate(sizes):
        for wrong in (0, size - 1, size + 1):
            with pytest.raises(ArgumentError, match=f"must have {size} bytes, not {wrong}"):
                function(*right[:place], b"\1" * wrong, *right[place + 1 :])


@pytest.mark.parametrize(
    "function",
    [
        lambda blind: oprf.finalize(b"input", blind, GENERATOR),
        lambda key: oprf.blind_evaluate(key, GENERATOR),
        lambda key: oprf.evaluate(key, b"input"),
    ],
    ids=["finalize", "blind_evaluate", "evaluate"],
)
def test_a_secret_scalar_must_not_be_zero_modulo_the_order(function):
    assert function(1) != function(ORDER - 1)
    assert function(ORDER + 1) == function(1)  # release 0.1.0 reduced it, and so must this
    for value in (0, ORDER, -ORDER):
        with pytest.raises(ArgumentError, match="zero modulo the group order"):
            function(value)


def test_hkdf_still_takes_the_short_keys_that_the_first_release_took():
    assert hashing.hkdf_expand(bytes(32), b"", 64) == hashing.hmac_sha512(bytes(32), b"\x01")


def test_hashes_refuse_what_their_standards_do():
    with pytest.raises(ValueError, match="1 to 255 bytes, not 0"):
        hashing.expand_message_xmd(b"message", b"", 32)
    with pytest.raises(ValueError, match="stretches 64 bytes, not 0"):
        argon2id.stretch(memory_kib=8, passes=1, lanes=1)(b"")


@pytest.mark.parametrize("coordinates", [(0, 0, 0, 0), (1, 1, 1, 1), (1, 0, 1, 1), (0, 2, 1, 0)])
def test_an_element_must_lie_on_the_curve(coordinates):
    with pytest.raises(ValueError, match="not on edwards25519"):
        Element(Point(*map(Residue, coordinates)))


def test_a_residue_equals_its_least_representative_and_hashes_like_it():
    assert Residue(3) == 3 == Residue(P + 3)
    assert len({Residue(3), 3, Residue(P + 3)}) == 1
    assert Residue(3) not in (4, P + 3, "3", Residue(3, 7))
    assert Residue(3).equals(P + 3)


@pytest.mark.parametrize(
    "combine",
    [
        operator.add,
        operator.sub,
        operator.mul,
        Residue.equals,
        lambda a, b: select(Truth(True), a, b),
        lambda a, b: select(Truth(False), a, b),
    ],
)
def test_residues_of_different_moduli_do_not_mix(combine):
    with pytest.raises(ValueError, match="cannot mix residues"):
        combine(Residue(3), Residue(3, 7))
