"""ML-KEM against NIST's vectors and another library. `host` compares each call with the oracle."""

from hashlib import sha3_256
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey

from opaquegen.hil.kit.inputs import flip
from opaquegen.hil.suites.ml_kem.functions import DECAPSULATE, ENCAPSULATE, KEYGEN
from opaquegen.reference import ml_kem
from opaquegen.reference.known_answers.ml_kem import ENCAPSULATION, KEY_PAIR
from support.exchanges import MESSAGE, OK
from support.tools import shared_vectors


def nist_cases(name, group, count):
    found = shared_vectors(f"ml_kem_768_{name}_acvp.json")["testGroups"][group]
    assert len(found["tests"]) == count
    names = {"d", "z", "m", "ek", "dk", "c", "k"}
    for test in found["tests"]:
        yield {key: bytes.fromhex(value) for key, value in (found | test).items() if key in names}


@pytest.mark.quick
def test_the_oracle_gives_the_stated_digests():
    keys = ml_kem.keygen_internal(KEY_PAIR.d, KEY_PAIR.z)
    digests = [sha3_256(key).digest() for key in keys]
    assert digests == [KEY_PAIR.public_key_digest, KEY_PAIR.private_key_digest]
    public_key, _ = ml_kem.keygen_internal(ENCAPSULATION.d, ENCAPSULATION.z)
    ciphertext, secret = ml_kem.encapsulate_internal(public_key, ENCAPSULATION.m)
    assert sha3_256(ciphertext).digest() == ENCAPSULATION.ciphertext_digest
    assert secret == ENCAPSULATION.secret


def test_nists_key_pairs(either):
    for case in nist_cases("keygen", 0, 25):
        keys = either.call(KEYGEN, random=case["d"] + case["z"])
        assert (keys["public_key"], keys["private_key"]) == (case["ek"], case["dk"])


def test_nists_encapsulations(either):
    for case in nist_cases("encapsulation", 0, 25):
        sent = either.call(ENCAPSULATE, public_key=case["ek"], random=case["m"])
        assert (sent["ciphertext"], sent["secret"]) == (case["c"], case["k"])


def test_nists_decapsulations(either):
    for case in nist_cases("encapsulation", 1, 10):
        received = either.call(DECAPSULATE, ciphertext=case["c"], private_key=case["dk"])
        assert received["secret"] == case["k"]


@pytest.mark.parametrize("seed", range(4))
def test_cryptography_agrees_in_both_roles_and_on_a_forged_ciphertext(host, seed):
    draw = Random(seed)
    d_and_z = draw.randbytes(64)
    ours, theirs = host.call(KEYGEN, random=d_and_z), MLKEM768PrivateKey.from_seed_bytes(d_and_z)
    sent = host.call(
        ENCAPSULATE, public_key=theirs.public_key().public_bytes_raw(), random=draw.randbytes(32)
    )
    assert theirs.decapsulate(sent["ciphertext"]) == sent["secret"]

    def decapsulated(ciphertext):
        return host.call(DECAPSULATE, ciphertext=ciphertext, private_key=ours["private_key"])

    secret, ciphertext = MLKEM768PublicKey.from_public_bytes(ours["public_key"]).encapsulate()
    assert decapsulated(ciphertext)["secret"] == secret
    forged = flip(ciphertext, draw.randrange(len(ciphertext)))
    assert decapsulated(forged)["secret"] == theirs.decapsulate(forged) != secret


def test_the_modulus_check_sees_every_coefficient(host):
    def status(coefficients):
        public_key = ml_kem.byte_encode(coefficients, ml_kem.KEY_BITS) + bytes(32)
        return host.device.call(ENCAPSULATE, public_key=public_key, random=bytes(32)).status

    largest = [ml_kem.Q - 1] * (ml_kem.K * ml_kem.N)
    assert status(largest) == OK
    for at in range(len(largest)):
        assert status([*largest[:at], ml_kem.Q, *largest[at + 1 :]]) == MESSAGE, at


@pytest.mark.slow
def test_a_change_to_any_byte_of_a_ciphertext_changes_the_secret(host):
    keys = host.call(KEYGEN, random=bytes(64))
    sent = host.call(ENCAPSULATE, public_key=keys["public_key"], random=bytes(32))
    for at in range(ml_kem.CIPHERTEXT_SIZE):
        forged = flip(sent["ciphertext"], at)
        result = host.device.call(DECAPSULATE, ciphertext=forged, private_key=keys["private_key"])
        assert result.status == OK
        assert result["secret"] != sent["secret"], at


def test_a_forged_ciphertext_takes_as_long_as_a_genuine_one(host, device):
    timed, keys = device(only=("ml_kem",), cycles=True), host.call(KEYGEN, random=bytes(64))
    good = host.call(ENCAPSULATE, public_key=keys["public_key"], random=bytes(32))["ciphertext"]
    cycles = {
        timed.call(DECAPSULATE, ciphertext=each, private_key=keys["private_key"]).cycles
        for each in (good, flip(good, 0), bytes(len(good)))
    }
    assert len(cycles) == 1
    assert None not in cycles
