"""OPAQUE's login with ML-KEM-768 mixed into the session key. Experimental, and not constant-time.

It follows TripleDhKem of the Rust crate opaque-ke 4.1.0-pre.2, which changes RFC 9807 like this:

    KE1 = the RFC's KE1 || public key           preamble = the RFC's || public key || ciphertext
    KE2 = the RFC's KE2 || ciphertext           ikm      = dh1 || dh2 || dh3 || shared secret

Each function matches the one of the same name in opaque_hybrid.h.
"""

from dataclasses import dataclass
from functools import partial

from opaquegen.reference import ml_kem, opaque
from opaquegen.reference.exchange import State, require, split, take
from opaquegen.reference.opaque import Config, LoginResult, ServerKeys
from opaquegen.reference.triple_dh import diffie_hellman

__all__: list[str] = []

_KE1_FIELDS = (opaque.KE1_SIZE, ml_kem.PUBLIC_KEY_SIZE)
_KE2_FIELDS = (opaque.KE2_SIZE, ml_kem.CIPHERTEXT_SIZE)
KE1_SIZE, KE2_SIZE = sum(_KE1_FIELDS), sum(_KE2_FIELDS)


@dataclass(frozen=True)
class _LoggingIn:
    plain: opaque.LoggingIn
    public_key: bytes
    private_key: bytes


def client_login_start(password: bytes, config: Config) -> tuple[State, bytes]:
    plain, ke1 = opaque.client_login_start(password, config)
    public_key, private_key = ml_kem.keygen(config.random)
    return State(
        _LoggingIn(take(plain, opaque.LoggingIn), public_key, private_key)
    ), ke1 + public_key


def server_login_start(
    ke1: bytes, record: bytes, credential_id: bytes, keys: ServerKeys, config: Config
) -> tuple[State, bytes]:
    require(config.random, "random")
    opaque.check_all_strings(config, credential_id=credential_id)
    private_key = opaque.private_scalar(keys.private_key)
    plain_ke1, public_key = split("KE1", ke1, *_KE1_FIELDS)
    ml_kem.check_public_key(public_key)
    ciphertext = b""

    def encapsulate() -> tuple[bytes, bytes]:
        nonlocal ciphertext
        ciphertext, secret = ml_kem.encapsulate(public_key, config.random)
        return secret, public_key + ciphertext

    get_oprf_key = partial(opaque.derive_oprf_key, keys.oprf_seed, credential_id)
    long_term_dh = partial(diffie_hellman, private_key)
    state, plain_ke2 = opaque.generate_ke2(
        plain_ke1, record, keys.public_key, get_oprf_key, long_term_dh, config, encapsulate
    )
    return state, plain_ke2 + ciphertext


def client_login_finish(
    state: State, ke2: bytes, password: bytes, config: Config
) -> tuple[bytes, LoginResult]:
    started = take(state, _LoggingIn)
    require(config.stretch, "stretch")
    opaque.check_all_strings(config, password=password)
    plain_ke2, ciphertext = split("KE2", ke2, *_KE2_FIELDS)

    def decapsulate() -> tuple[bytes, bytes]:
        return ml_kem.decapsulate(ciphertext, started.private_key), started.public_key + ciphertext

    return opaque.generate_ke3(started.plain, plain_ke2, password, config, decapsulate)
