"""The oracle reproduces every applicable vector in the standards' full files."""

import hashlib

import pytest

from opaquegen.hil.calls.steps import tape
from opaquegen.reference import aucpace25519, cpace, envelope, opaque, oprf, scalar, triple_dh
from opaquegen.reference.errors import MessageError
from opaquegen.reference.field import Residue, from_255_bits
from opaquegen.reference.hashing import expand_message_xmd, sha512
from opaquegen.reference.ristretto255 import GENERATOR, Element, sqrt_ratio_m1
from opaquegen.reference.x25519 import x25519
from support.tools import shared_vectors

pytestmark = pytest.mark.quick


def unhexed(value):
    """A file's content with every hex string turned into bytes."""
    if isinstance(value, dict):
        return {key: unhexed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [unhexed(item) for item in value]
    try:
        return bytes.fromhex(value)
    except (TypeError, ValueError):
        return value


def published(name):
    return unhexed(shared_vectors(f"{name}.json"))


def test_ristretto255_multiples_encode_and_decode_but_not_with_bit_255():
    multiples = published("ristretto255_rfc9496")["multiples"]
    assert len(multiples) == 16
    for i, encoding in enumerate(multiples):
        assert bytes(i * GENERATOR) == encoding
        assert Element.decode(encoding) == i * GENERATOR
        with pytest.raises(MessageError):
            Element.decode(encoding[:31] + bytes([encoding[31] | 0x80]))


def test_ristretto255_bad_encodings():
    cases = published("ristretto255_rfc9496")["bad_encodings"]
    assert len(cases) == 29
    for case in cases:
        with pytest.raises(MessageError):
            Element.decode(case["encoding"])


def test_ristretto255_derivation_and_square_roots():
    vectors = published("ristretto255_rfc9496")
    for case in vectors["element_derivation"]:
        assert bytes(Element.from_hash(case["input"])) == case["output"]
    for case in vectors["sqrt_ratio_m1"]:
        was_square, root = sqrt_ratio_m1(from_255_bits(case["u"]), from_255_bits(case["v"]))
        assert (bool(was_square), bytes(root)) == (case["was_square"], case["r"])


def test_expand_message_xmd():
    vectors = shared_vectors("expand_message_xmd_sha512_rfc9380.json")
    for case in vectors["tests"]:
        size = int(case["len_in_bytes"], 16)
        uniform = expand_message_xmd(case["msg"].encode(), vectors["DST"].encode(), size)
        assert uniform.hex() == case["uniform_bytes"]
        b0 = sha512(bytes.fromhex(case["msg_prime"]))
        assert sha512(b0 + b"\1" + bytes.fromhex(case["DST_prime"]))[:size] == uniform[:64]


def test_oprf():
    [suite] = [entry for entry in published("oprf_rfc9497") if entry["mode"] == 0]
    key, _ = oprf.derive_key_pair(suite["seed"], suite["keyInfo"])
    assert (scalar.to_bytes(key), oprf.HASH_TO_GROUP_DST) == (suite["skSm"], suite["groupDST"])
    for case in suite["vectors"]:
        blind, blinded = oprf.blind(case["Input"], tape(case["Blind"] + bytes(32)))
        evaluated = oprf.blind_evaluate(key, blinded)
        assert bytes(blinded) == case["BlindedElement"]
        assert bytes(evaluated) == case["EvaluationElement"]
        assert oprf.finalize(case["Input"], blind, evaluated) == case["Output"]
        assert oprf.evaluate(key, case["Input"]) == case["Output"]


def opaque_vectors(fake):
    return [
        vector
        for vector in published("opaque_rfc9807")
        if (vector["config"]["Group"], vector["config"]["Fake"]) == ("ristretto255", str(fake))
    ]


def opaque_config(vector, *draws):
    inputs = vector["inputs"] | {"padding": bytes(32)}
    return opaque.Config(
        random=tape(b"".join(inputs[name] for name in draws)),
        stretch=opaque.stretch_identity,
        context=vector["config"]["Context"],
        client_identity=inputs.get("client_identity", b""),
        server_identity=inputs.get("server_identity", b""),
    )


def answer_ke1(vector, ke1, record):
    inputs = vector["inputs"]
    keys = opaque.server_import(inputs["oprf_seed"], inputs["server_private_key"])
    assert keys.public_key == inputs["server_public_key"]
    config = opaque_config(vector, "masking_nonce", "server_nonce", "server_keyshare_seed")
    return opaque.server_login_start(ke1, record, inputs["credential_identifier"], keys, config)


@pytest.mark.parametrize("index", [0, 1])
def test_opaque_outputs(index):
    vector = opaque_vectors(fake=False)[index]
    inputs = vector["inputs"]
    password = inputs["password"]
    keys = opaque.server_import(inputs["oprf_seed"], inputs["server_private_key"])

    config = opaque_config(vector, "blind_registration", "padding", "envelope_nonce")
    client, request = opaque.client_register_start(password, config)
    response = opaque.server_register_start(request, inputs["credential_identifier"], keys)
    record, registered = opaque.client_register_finish(client, response, password, config)

    config = opaque_config(vector, "blind_login", "padding", "client_nonce", "client_keyshare_seed")
    client, ke1 = opaque.client_login_start(password, config)
    server, ke2 = answer_ke1(vector, ke1, record)
    ke3, result = opaque.client_login_finish(client, ke2, password, config)

    assert opaque.server_login_finish(server, ke3) == result.session_key
    assert registered.export_key == result.export_key
    assert vector["outputs"] == {
        "registration_request": request,
        "registration_response": response,
        "registration_upload": record,
        "KE1": ke1,
        "KE2": ke2,
        "KE3": ke3,
        "session_key": result.session_key,
        "export_key": result.export_key,
    }


@pytest.mark.parametrize("index", [0, 1])
def test_opaque_intermediates(index):
    vector = opaque_vectors(fake=False)[index]
    inputs, ke1, ke2 = vector["inputs"], vector["outputs"]["KE1"], vector["outputs"]["KE2"]
    config, server_key = opaque_config(vector), inputs["server_public_key"]
    blind, nonce = scalar.from_bytes(inputs["blind_login"]), inputs["envelope_nonce"]

    evaluated = Element.decode(ke2[:32])
    secret = opaque.randomize_password(inputs["password"], blind, evaluated, config.stretch)
    client = envelope.derive_credentials(
        secret, nonce, server_key, config.server_identity, config.client_identity
    )
    ephemeral, _ = triple_dh.derive_diffie_hellman_key_pair(inputs["client_keyshare_seed"])
    keyshare = Element.decode(ke2[224:256])
    products = (
        ephemeral * keyshare,
        ephemeral * Element.decode(server_key),
        client.client_private_key * keyshare,
    )
    client_identity = config.client_identity or client.client_public_key
    preamble = triple_dh.preamble(
        config.context, client_identity, ke1, config.server_identity or server_key, ke2[:256]
    )
    agreed = triple_dh.handshake(b"".join(map(bytes, products)), preamble)
    oprf_key = opaque.derive_oprf_key(inputs["oprf_seed"], inputs["credential_identifier"])

    assert vector["intermediates"] == {
        "oprf_key": scalar.to_bytes(oprf_key),
        "randomized_password": secret,
        "masking_key": envelope.derive_masking_key(secret),
        "auth_key": client.auth_key,
        "client_public_key": client.client_public_key,
        "envelope": nonce + client.auth_tag,
        "handshake_secret": agreed.handshake_secret,
        "server_mac_key": agreed.server_mac_key,
        "client_mac_key": agreed.client_mac_key,
    }


def test_opaque_reply_to_an_unknown_user():
    [vector] = opaque_vectors(fake=True)
    inputs = vector["inputs"]
    record = inputs["client_public_key"] + inputs["masking_key"] + bytes(96)
    assert answer_ke1(vector, inputs["KE1"], record)[1] == vector["outputs"]["KE2"]


def test_x25519():
    vectors = published("x25519_rfc7748")
    for case in vectors["scalar_mult"]:
        assert x25519(case["scalar"], case["u"]) == case["output"]
    keys = vectors["diffie_hellman"]
    for own, other in (("alice", "bob"), ("bob", "alice")):
        assert x25519(keys[f"{own}_private"]) == keys[f"{own}_public"]
        assert x25519(keys[f"{own}_private"], keys[f"{other}_public"]) == keys["shared"]


def test_x25519_iterated():
    """A million rounds would take the oracle hours, so that vector alone is left out."""
    iterated = published("x25519_rfc7748")["iterated"]
    history = [iterated["start"]] * 2
    for _ in range(1000):
        history.append(x25519(history[-1], history[-2]))
    for result in iterated["results"][:2]:
        assert history[result["iterations"] + 1] == result["k"]


SUITES = {"x25519": cpace.X25519, "ristretto255": cpace.RISTRETTO255}


@pytest.mark.parametrize("name", SUITES)
def test_cpace_generator(name):
    suite, case = SUITES[name], published("cpace_draft21")[name]["generator"]
    strings = case["PRS"], case["CI"], case["sid"]
    string = cpace.generator_string(suite.dsi, *strings)
    assert suite.dsi == case["DSI"]
    assert string == case["generator_string(G.DSI,PRS,CI,sid,H.s_in_bytes)"]
    if suite is cpace.X25519:
        assert sha512(string)[:32] == case["hash generator string"]
        assert (
            bytes(from_255_bits(sha512(string)[:32])) == case["decoded field element of 255 bits"]
        )
        assert suite.calculate_generator(*strings) == case["generator g"]
    else:
        assert sha512(string) == case["hash result"]
        assert suite.calculate_generator(*strings) == case["encoded generator g"]


@pytest.mark.parametrize("name", SUITES)
@pytest.mark.parametrize(
    ("roles", "isk", "sid_output"),
    [
        ((cpace.Role.INITIATOR, cpace.Role.RESPONDER), "ISK_IR", "sid_output_ir"),
        ((cpace.Role.SYMMETRIC, cpace.Role.SYMMETRIC), "ISK_SY", "sid_output_oc"),
    ],
)
def test_cpace_exchange(name, roles, isk, sid_output):
    suite, case = SUITES[name], published("cpace_draft21")[name]["exchange"]
    for role, own, peer in zip(roles, "ab", "ba", strict=True):
        config = cpace.Config(
            role=role,
            random=tape(case[f"y{own}"]),
            channel_id=case["CI"],
            session_id=case["sid"],
            associated_data=case[f"AD{own}"],
        )
        state, share = cpace.start(suite, case["PRS"], config)
        result = cpace.finish(suite, state, case[f"Y{peer}"], case[f"AD{peer}"], config)
        assert share == case[f"Y{own}"]
        assert suite.scalar_mult_vfy(case[f"y{own}"], case[f"Y{peer}"]) == case["K"]
        assert (result.session_key, result.session_id) == (case[isk], case[sid_output])


def test_cpace_x25519_weak_points():
    vectors = published("cpace_draft21")["x25519"]["scalar_mult_vfy"]
    for case in vectors["cases"]:
        assert x25519(vectors["s"], case["u"]) == case["q"]
        if case["must_abort"]:
            with pytest.raises(MessageError):
                cpace.X25519.scalar_mult_vfy(vectors["s"], case["u"])
        else:
            assert cpace.X25519.scalar_mult_vfy(vectors["s"], case["u"]) == case["q"]


def test_cpace_ristretto255_invalid_points():
    vectors = published("cpace_draft21")["ristretto255"]["scalar_mult_vfy"]
    valid = vectors["Valid"]
    product = cpace.RISTRETTO255.scalar_mult_vfy(valid["s"], valid["X"])
    assert product == valid["G.scalar_mult_vfy(s,X)"] == valid["G.scalar_mult(s,decode(X))"]
    for name in ("Invalid Y1", "Invalid Y2"):
        with pytest.raises(MessageError):
            cpace.RISTRETTO255.scalar_mult_vfy(valid["s"], vectors[name])


def test_aucpace_inverse_x25519():
    for case in published("aucpace_draft09")["inverse_x25519"]:
        assert x25519(case["r"], case["Z"]) == case["U"]
        assert aucpace25519.inverse_x25519(case["r"], case["U"]) == case["IU"]


def test_aucpace_salt_derivation():
    case = published("aucpace_draft09")["salt_derivation"]
    digest = aucpace25519.padded_hash(aucpace25519.DSI5, case["password"], case["username"])
    assert digest == case["u_hash"]
    assert bytes(Residue(int.from_bytes(digest, "little"))) == case["u_reduced"]
    assert aucpace25519.password_point(case["username"], case["password"]) == case["Z"]
    assert x25519(case["q"], case["Z"]) == case["ZQ"]
    assert x25519(case["r"], case["Z"]) == case["U"]
    assert x25519(case["q"], case["U"]) == case["UQ"]
    assert aucpace25519.inverse_x25519(case["r"], case["UQ"]) == case["ZQ_unblinded"]


def test_aucpace_verifier():
    case = published("aucpace_draft09")["verifier"]
    costs = {name.lower(): cost for name, cost in case["scrypt"].items()}
    typed = case["password"] + case["username"]
    assert hashlib.scrypt(typed, salt=case["salt"], dklen=32, maxmem=2**26, **costs) == case["w"]
    assert x25519(case["w"]) == case["W"]
    assert x25519(case["x"]) == case["X_recomputed"]
    assert x25519(case["x"], case["W"]) == x25519(case["w"], x25519(case["x"])) == case["XW"]
