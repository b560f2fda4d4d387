"""Small vector files in the CFRG's layout, made from the known answers that the project states."""

from opaquegen.reference import oprf
from opaquegen.reference.known_answers import opaque as opaque_answers
from opaquegen.reference.known_answers import oprf as oprf_answers

SUITE = {
    "Group": "ristretto255",
    "OPRF": "ristretto255-SHA512",
    "Name": "3DH",
    "Hash": "SHA512",
    "KDF": "HKDF-SHA512",
    "MAC": "HMAC-SHA512",
    "KSF": "Identity",
}


def _hex(**values):
    return {name: value.hex() for name, value in values.items()}


def _server_inputs(known):
    keys, draws = known.server_keys, known.server_login_draws
    return _hex(
        client_identity=known.client_identity,
        server_identity=known.server_identity,
        credential_identifier=known.credential_id,
        oprf_seed=keys[:64],
        server_private_key=keys[64:96],
        server_public_key=keys[96:],
        masking_nonce=draws[:32],
        server_nonce=draws[32:64],
        server_keyshare_seed=draws[64:],
    )


def opaque_entry():
    known = opaque_answers.WITH_IDENTITIES
    client_inputs = _hex(
        password=known.password,
        blind_registration=known.register_start_draws[:32],
        envelope_nonce=known.register_finish_draws,
        blind_login=known.client_login_draws[:32],
        client_nonce=known.client_login_draws[64:96],
        client_keyshare_seed=known.client_login_draws[96:],
    )
    return {
        "config": SUITE | {"Fake": "False", "Context": known.context.hex()},
        "inputs": _server_inputs(known) | client_inputs,
        "outputs": _hex(
            registration_request=known.request,
            registration_response=known.response,
            registration_upload=known.record,
            KE1=known.ke1,
            KE2=known.ke2,
            KE3=known.ke3,
            session_key=known.session_key,
            export_key=known.export_key,
        ),
    }


def fake_entry():
    known = opaque_answers.UNKNOWN_USER
    record = _hex(client_public_key=known.record[:32], masking_key=known.record[32:96])
    return {
        "config": SUITE | {"Fake": "True", "Context": known.context.hex()},
        "inputs": _server_inputs(known) | record | _hex(KE1=known.ke1),
        "intermediates": {},
        "outputs": _hex(KE2=known.ke2),
    }


def other_suite_entry():
    return {"config": SUITE | {"Group": "curve25519"}, "inputs": {}, "outputs": {}}


def oprf_entry():
    known = oprf_answers
    vector = _hex(
        Input=known.INPUT,
        Blind=known.BLIND,
        BlindedElement=known.BLINDED_ELEMENT,
        EvaluationElement=known.EVALUATED_ELEMENT,
        Output=known.OUTPUT,
    )
    keys = _hex(seed=known.SEED, keyInfo=known.KEY_INFO, skSm=known.PRIVATE_KEY)
    return keys | {
        "identifier": "ristretto255-SHA512",
        "mode": 0,
        "groupDST": oprf.HASH_TO_GROUP_DST.hex(),
        "vectors": [vector | {"Batch": 1}],
    }


def spoil(digits):
    """Hex digits with the third changed."""
    return digits[:2] + ("1" if digits[2] == "0" else "0") + digits[3:]
