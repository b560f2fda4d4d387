"""What is particular to the hybrid login. `either` compares each call with the oracle."""

import pytest

from opaquegen.hil.suites.opaque import script as plain_script
from opaquegen.hil.suites.opaque_hybrid import script
from opaquegen.hil.suites.opaque_hybrid.functions import (
    CLIENT_FINISH,
    CLIENT_START,
    SERVER_FINISH,
    SERVER_START,
)
from opaquegen.reference import ml_kem, opaque
from support.exchanges import ARGUMENT, AUTH, MESSAGE, call_of, honest, run
from support.tools import shared_vectors

every_transcript = pytest.mark.parametrize("number", range(7))


class Transcript:
    """One of opaque-ke's logins. Its fields are its values, and its draws are in our order."""

    def __init__(self, number):
        vectors = shared_vectors("opaque_hybrid.json")["vectors"]
        assert len(vectors) == 7
        self.is_fake = vectors[number]["fake"]
        for group in ("inputs", "random", "intermediates", "outputs"):
            for name, value in vectors[number][group].items():
                setattr(self, name.lower(), bytes.fromhex(value or ""))
        names = ("context", "client_identity", "server_identity")
        self.config = {name: getattr(self, name) for name in names}
        plain = self.blind_login_wide + self.client_nonce + self.client_keyshare_seed
        self.client_draws = plain + self.mlkem_d + self.mlkem_z
        plain = self.masking_nonce + self.server_nonce + self.server_keyshare_seed
        self.server_draws = plain + self.mlkem_m


@every_transcript
def test_our_client_in_opaque_kes_transcript(either, number):
    known = Transcript(number)
    user = {"password": known.password, **known.config}
    asked = either.call(CLIENT_START, random=known.client_draws, **user)
    assert asked["ke1"] == known.ke1
    result = either.call(CLIENT_FINISH, state=asked["state"], ke2=known.ke2, **user)
    if known.is_fake:
        assert result.status == AUTH
    else:
        outputs = result["ke3"], result["session_key"], result["export_key"]
        assert outputs == (known.ke3, known.session_key, known.export_key)


@every_transcript
def test_our_server_in_opaque_kes_transcript(either, number):
    known = Transcript(number)
    secrets = {"oprf_seed": known.oprf_seed, "private_key": known.server_private_key}
    answered = either.call(
        SERVER_START,
        ke1=known.ke1,
        record=known.login_record,
        credential_id=known.credential_identifier,
        keys=either.call("opaque_server_import", **secrets)["keys"],
        random=known.server_draws,
        **known.config,
    )
    assert answered["ke2"] == known.ke2
    if not known.is_fake:
        accepted = either.call(SERVER_FINISH, state=answered["state"], ke3=known.ke3)
        assert accepted["session_key"] == known.session_key


def test_neither_side_takes_the_other_kind_of_message(host):
    for ours, theirs in ((script, plain_script), (plain_script, script)):
        for step, message in (("server_login_start", "ke1"), ("client_login_finish", "ke2")):
            other = call_of(theirs.exchange, step, host).arguments[message]
            call = call_of(ours.exchange, step, host)
            assert call.changed(**{message: other}).on(host).status == MESSAGE


def test_stripping_ml_kem_from_both_messages_fails(host):
    """An attacker cuts KE1 short for a plain server, and adds a ciphertext of their own to KE2."""
    start, answer, finish, _ = (step.call for step in honest(script.exchange, host))
    ke1 = start.on(host)["ke1"]
    plain_ke1, public_key = ke1[: opaque.KE1_SIZE], ke1[opaque.KE1_SIZE :]
    ke2 = host.call("opaque_server_login_start", **answer.arguments | {"ke1": plain_ke1})["ke2"]
    ciphertext, _ = ml_kem.encapsulate_internal(public_key, bytes(32))
    assert finish.changed(ke2=ke2 + ciphertext).on(host).status == AUTH


def test_a_substituted_public_key_fails(host):
    ke1 = honest(script.exchange, host)[0].result["ke1"]
    forged = ke1[: opaque.KE1_SIZE] + ml_kem.keygen_internal(bytes(32), bytes(32))[0]
    last = run(script.exchange, host, {1: {"ke1": forged}})[-1]
    assert (last.call.operation, last.result.status) == (CLIENT_FINISH, AUTH)


@pytest.mark.parametrize("string", ["context", "client_identity", "server_identity"])
def test_the_steps_that_hash_the_config_check_its_lengths(host, string):
    for step in (SERVER_START, CLIENT_FINISH):
        call = call_of(script.exchange, step, host).changed(**{string: bytes(65536)})
        assert call.on(host).status == ARGUMENT
