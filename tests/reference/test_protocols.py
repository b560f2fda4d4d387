"""The oracle as a library: the known answers that ship with it, and errors specific to Python.

Behaviour that the oracle shares with the C, such as refusing a message, is in tests/protocols.
"""

import secrets

import pytest

from opaquegen.hil.calls.steps import tape
from opaquegen.reference import aucpace, aucpace25519, cpace, errors, hashing, opaque, oprf, scalar
from opaquegen.reference.exchange import State
from opaquegen.reference.known_answers import aucpace as aucpace_answers
from opaquegen.reference.known_answers import cpace as cpace_answers
from opaquegen.reference.known_answers import hashing as hashing_answers
from opaquegen.reference.known_answers import opaque as opaque_answers
from opaquegen.reference.known_answers import oprf as oprf_answers
from opaquegen.reference.ristretto255 import GENERATOR, IDENTITY, Element
from opaquegen.reference.x25519 import x25519

CONFIG = opaque.Config(random=secrets.token_bytes, stretch=opaque.stretch_identity)

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(("message", "uniform"), hashing_answers.XMD)
def test_expand_message_xmd(message, uniform):
    assert hashing.expand_message_xmd(message, hashing_answers.XMD_DST, len(uniform)) == uniform


def test_expansion_has_limits():
    assert len(hashing.hkdf_expand(bytes(64), b"info", 255 * 64)) == 255 * 64
    for length in (-1, 255 * 64 + 1):
        with pytest.raises(ValueError, match="expands to 0 to 16320 bytes"):
            hashing.hkdf_expand(bytes(64), b"info", length)
    with pytest.raises(ValueError, match="1 to 255 bytes"):
        hashing.expand_message_xmd(b"", bytes(256), 64)


def test_oprf():
    known = oprf_answers
    key, _ = oprf.derive_key_pair(known.SEED, known.KEY_INFO)
    blind, blinded = oprf.blind(known.INPUT, tape(known.BLIND + bytes(32)))
    evaluated = oprf.blind_evaluate(key, blinded)
    assert scalar.to_bytes(key) == known.PRIVATE_KEY
    assert (bytes(blinded), bytes(evaluated)) == (known.BLINDED_ELEMENT, known.EVALUATED_ELEMENT)
    assert oprf.finalize(known.INPUT, blind, evaluated) == known.OUTPUT


def test_key_derivation_counts_past_a_zero_scalar(monkeypatch):
    monkeypatch.setattr(oprf, "hash_to_scalar", lambda data, dst: data[-1] // 3)
    assert oprf.derive_key_pair(bytes(32), b"") == (1, GENERATOR)
    monkeypatch.setattr(oprf, "hash_to_scalar", lambda data, dst: 0)
    with pytest.raises(errors.ArgumentError, match="gives no key"):
        oprf.derive_key_pair(bytes(32), b"")


def test_an_input_that_hashes_to_the_identity_is_refused(monkeypatch):
    monkeypatch.setattr(Element, "from_hash", lambda uniform: IDENTITY)
    with pytest.raises(errors.ArgumentError, match="identity"):
        oprf.blind(b"input", secrets.token_bytes)


def test_the_oprf_takes_the_identity_from_neither_side():
    with pytest.raises(errors.MessageError):
        oprf.blind_evaluate(5, Element.decode(bytes(32)))
    with pytest.raises(errors.MessageError):
        oprf.finalize(b"input", 5, Element.decode(bytes(32)))


def test_opaque_reply_to_an_unknown_user():
    known = opaque_answers.UNKNOWN_USER
    config = opaque.Config(
        random=tape(known.server_login_draws),
        context=known.context,
        client_identity=known.client_identity,
        server_identity=known.server_identity,
    )
    keys = opaque.ServerKeys.from_bytes(known.server_keys)
    _, ke2 = opaque.server_login_start(known.ke1, known.record, known.credential_id, keys, config)
    assert ke2 == known.ke2


def test_a_stretch_is_applied_and_must_stay_the_same():
    config = opaque.Config(random=secrets.token_bytes, stretch=hashing.sha512)
    keys = opaque.server_keygen(config)
    state, request = opaque.client_register_start(b"pw", config)
    response = opaque.server_register_start(request, b"ada", keys)
    record, registered = opaque.client_register_finish(state, response, b"pw", config)

    def log_in(config):
        state, ke1 = opaque.client_login_start(b"pw", config)
        _, ke2 = opaque.server_login_start(ke1, record, b"ada", keys, config)
        return opaque.client_login_finish(state, ke2, b"pw", config)[1]

    assert log_in(config).export_key == registered.export_key
    with pytest.raises(errors.AuthError):
        log_in(CONFIG)


@pytest.mark.parametrize("answer", [bytes(63), bytes(65), None, "x" * 64])
def test_a_callback_that_returns_the_wrong_thing_has_failed(answer):
    with pytest.raises(errors.RandomError, match="must return 64 bytes"):
        opaque.client_register_start(b"pw", opaque.Config(random=lambda size: answer))
    state, request = opaque.client_register_start(b"pw", CONFIG)
    config = opaque.Config(random=secrets.token_bytes, stretch=lambda data: answer)
    with pytest.raises(errors.StretchError, match="must return 64 bytes"):
        opaque.client_register_finish(state, request * 2, b"pw", config)
    assert not state


@pytest.mark.parametrize(
    "call",
    [
        lambda: opaque.ServerKeys.from_bytes(bytes(127)),
        lambda: opaque.server_import(bytes(63), b"\1" + bytes(31)),
        lambda: opaque.server_import(bytes(64), b"\1"),
        lambda: aucpace.server_import(bytes(16), bytes(32), aucpace.Config()),
        lambda: aucpace.server_import(bytes(32), bytes(32), aucpace.Config(parameters=b"short")),
    ],
)
def test_an_array_of_the_wrong_size_is_refused(call):
    with pytest.raises(errors.ArgumentError, match=r"must have \d+ bytes"):
        call()


def test_printing_shows_no_secret():
    secret, public = b"SECRET".ljust(64), bytes(32)
    holders = (
        opaque.ServerKeys(secret, secret[:32], public),
        opaque.RegisterResult(secret, b"public"),
        opaque.LoginResult(secret, secret, b"public"),
        cpace.Result(secret, 2 * public, public, public),
        State(secret),
    )
    assert "SECRET" not in repr(holders)


@pytest.mark.parametrize(
    ("size", "prefix"), [(0, "00"), (127, "7f"), (128, "8001"), (16384, "808001")]
)
def test_cpace_lengths_are_leb128(size, prefix):
    assert cpace.prepend_len(bytes(size)) == bytes.fromhex(prefix) + bytes(size)


@pytest.mark.parametrize("name", ["X25519", "RISTRETTO255"])
def test_cpace_generator(name):
    known = getattr(cpace_answers, name)
    strings = known.password, known.channel_id, known.session_id
    assert getattr(cpace, name).calculate_generator(*strings) == known.generator


def test_cpace_refuses_invalid_ristretto255_shares():
    for share in cpace_answers.RISTRETTO255_INVALID:
        with pytest.raises(errors.MessageError):
            cpace.RISTRETTO255.scalar_mult_vfy(b"\1" + bytes(31), share)


def test_aucpace_strong_salt():
    known = aucpace_answers
    r, blinded, point = known.INVERSE
    assert aucpace25519.inverse_x25519(r, blinded) == point
    assert aucpace25519.password_point(known.USERNAME, known.PASSWORD) == known.Z
    assert aucpace25519.inverse_x25519(known.R, known.UQ) == x25519(known.Q, known.Z) == known.SALT


def test_the_derived_low_order_points_are_the_published_ones():
    published = {int.from_bytes(point, "little") for point in cpace_answers.X25519_LOW_ORDER}
    assert set(aucpace25519.LOW_ORDER_POINTS) == {u % (2**255 - 19) for u in published}
