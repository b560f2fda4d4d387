"""OPAQUE (RFC 9807) with ristretto255-SHA512 and 3DH. Not constant-time.

Each public function matches the one of the same name in opaque.h. It makes the same checks in the
same order, draws the same random bytes, and raises a `ProtocolError` where C returns an error
status. Section numbers are those of the RFC.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from opaquegen.reference import oprf, scalar, triple_dh
from opaquegen.reference.envelope import (
    ENVELOPE_SIZE,
    NONCE_SIZE,
    SEED_SIZE,
    derive_credentials,
    derive_masking_key,
    mask,
)
from opaquegen.reference.errors import ArgumentError, AuthError, MessageError
from opaquegen.reference.exchange import (
    Random,
    State,
    check_size,
    check_strings,
    check_tag,
    deserialize_element,
    draw,
    require,
    split,
    stretched,
    take,
)
from opaquegen.reference.hashing import HASH_SIZE, hkdf_expand, hkdf_extract
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.triple_dh import derive_diffie_hellman_key_pair, diffie_hellman

__all__ = [
    "Config",
    "LoginResult",
    "RegisterResult",
    "ServerKeys",
    "client_login_finish",
    "client_login_start",
    "client_register_finish",
    "client_register_start",
    "server_fake_record",
    "server_import",
    "server_keygen",
    "server_login_finish",
    "server_login_start",
    "server_register_finish",
    "server_register_start",
    "stretch_identity",
]

Stretch = Callable[[bytes], bytes]
Extension = Callable[[], tuple[bytes, bytes]]
"""Gives what the hybrid login appends to the key schedule's input, and to the preamble."""

_ELEMENT_SIZE = 32
_MASKED_SIZE = _ELEMENT_SIZE + ENVELOPE_SIZE
_RESPONSE_FIELDS = (_ELEMENT_SIZE, _ELEMENT_SIZE)
_RECORD_FIELDS = (_ELEMENT_SIZE, HASH_SIZE, ENVELOPE_SIZE)
_KE1_FIELDS = (_ELEMENT_SIZE, NONCE_SIZE, _ELEMENT_SIZE)
_KE2_FIELDS = (_ELEMENT_SIZE, NONCE_SIZE, _MASKED_SIZE, NONCE_SIZE, _ELEMENT_SIZE, HASH_SIZE)

REQUEST_SIZE = _ELEMENT_SIZE
RESPONSE_SIZE = sum(_RESPONSE_FIELDS)
RECORD_SIZE = sum(_RECORD_FIELDS)
KE1_SIZE = sum(_KE1_FIELDS)
KE2_SIZE = sum(_KE2_FIELDS)
KE3_SIZE = KEY_SIZE = HASH_SIZE


@dataclass(frozen=True, kw_only=True)
class Config:
    """The callbacks and strings of one side.

    `random(n)` returns n secure random bytes. `stretch` is the key-stretching function, from 64
    bytes to 64, which only a client needs. If an identity is empty, that side's public key is used.
    """

    random: Random | None = None
    stretch: Stretch | None = None
    context: bytes = b""
    client_identity: bytes = b""
    server_identity: bytes = b""


@dataclass(frozen=True)
class ServerKeys:
    """The server's long-term secret. `bytes(keys)` is the 128 bytes that C stores."""

    oprf_seed: bytes = field(repr=False)
    private_key: bytes = field(repr=False)
    public_key: bytes

    def __post_init__(self) -> None:
        check_size("oprf_seed", self.oprf_seed, HASH_SIZE)
        check_size("private_key", self.private_key, 32)
        check_size("public_key", self.public_key, _ELEMENT_SIZE)

    @classmethod
    def from_bytes(cls, stored: bytes) -> ServerKeys:
        check_size("stored server keys", stored, 128)
        return cls(stored[:64], stored[64:96], stored[96:])

    def __bytes__(self) -> bytes:
        return self.oprf_seed + self.private_key + self.public_key


@dataclass(frozen=True)
class RegisterResult:
    export_key: bytes = field(repr=False)
    server_public_key: bytes


@dataclass(frozen=True)
class LoginResult:
    session_key: bytes = field(repr=False)
    export_key: bytes = field(repr=False)
    server_public_key: bytes


@dataclass(frozen=True)
class _Registering:
    password: bytes
    blind: int


@dataclass(frozen=True)
class LoggingIn:
    blind: int
    client_secret: int
    ke1: bytes


@dataclass(frozen=True)
class _AwaitingKe3:
    expected_client_mac: bytes
    session_key: bytes


def _no_extension() -> tuple[bytes, bytes]:
    return b"", b""


def stretch_identity(oprf_output: bytes) -> bytes:
    """No stretching, which suits only passwords too strong to guess."""
    check_size("oprf_output", oprf_output, HASH_SIZE)
    return oprf_output


def client_register_start(password: bytes, config: Config) -> tuple[State, bytes]:
    """Section 5.2.1: the state, and the request for the server."""
    random = require(config.random, "random")
    check_strings(password=password)
    blind, blinded_element = oprf.blind(password, random)
    return State(_Registering(password, blind)), bytes(blinded_element)


def server_register_start(request: bytes, credential_id: bytes, keys: ServerKeys) -> bytes:
    """Section 5.2.2: the response for the client."""
    check_strings(credential_id=credential_id)
    private_scalar(keys.private_key)
    blinded_element = deserialize_element(request)
    oprf_key = derive_oprf_key(keys.oprf_seed, credential_id)
    return bytes(oprf.blind_evaluate(oprf_key, blinded_element)) + keys.public_key


def client_register_finish(
    state: State, response: bytes, password: bytes, config: Config
) -> tuple[bytes, RegisterResult]:
    """Sections 5.2.3 and 4.1.2: the record for the server, and the client's result."""
    started = take(state, _Registering)
    random, stretch = require(config.random, "random"), require(config.stretch, "stretch")
    check_all_strings(config, password=password)
    if password != started.password:
        raise ArgumentError("the password is not the start's, so no login could open the record")
    evaluated_message, server_public_key = split("response", response, *_RESPONSE_FIELDS)
    evaluated_element = deserialize_element(evaluated_message)
    deserialize_element(server_public_key)

    nonce = draw(random, NONCE_SIZE)
    secret = randomize_password(password, started.blind, evaluated_element, stretch)
    client = derive_credentials(
        secret, nonce, server_public_key, config.server_identity, config.client_identity
    )
    record = client.client_public_key + derive_masking_key(secret) + nonce + client.auth_tag
    return record, RegisterResult(client.export_key, server_public_key)


def server_register_finish(record: bytes) -> None:
    """Check the length and encoding of an uploaded record, before it is stored."""
    client_public_key, _, _ = split("record", record, *_RECORD_FIELDS)
    deserialize_element(client_public_key)


def client_login_start(password: bytes, config: Config) -> tuple[State, bytes]:
    """Section 6.2.1: the state, and KE1 for the server."""
    random = require(config.random, "random")
    check_strings(password=password)
    blind, blinded_element = oprf.blind(password, random)
    client_nonce = draw(random, NONCE_SIZE)
    client_secret, client_keyshare = derive_diffie_hellman_key_pair(draw(random, SEED_SIZE))
    ke1 = bytes(blinded_element) + client_nonce + client_keyshare
    return State(LoggingIn(blind, client_secret, ke1)), ke1


def server_login_start(
    ke1: bytes, record: bytes, credential_id: bytes, keys: ServerKeys, config: Config
) -> tuple[State, bytes]:
    """Section 6.2.2: the state, and KE2 for the client."""
    check_strings(credential_id=credential_id)
    server_private_key = private_scalar(keys.private_key)
    get_oprf_key = partial(derive_oprf_key, keys.oprf_seed, credential_id)
    long_term_dh = partial(diffie_hellman, server_private_key)
    return generate_ke2(ke1, record, keys.public_key, get_oprf_key, long_term_dh, config)


def generate_ke2(
    ke1: bytes,
    record: bytes,
    server_public_key: bytes,
    get_oprf_key: Callable[[], int],
    long_term_dh: Callable[[Element], bytes],
    config: Config,
    extension: Extension = _no_extension,
) -> tuple[State, bytes]:
    """GenerateKE2. The two functions are its only uses of the server's secret keys."""
    random = require(config.random, "random")
    check_all_strings(config)
    blinded_message, _, client_keyshare = split("KE1", ke1, *_KE1_FIELDS)
    client_public_key, masking_key, envelope = split("record", record, *_RECORD_FIELDS)
    blinded_element = deserialize_element(blinded_message)
    keyshare_element = deserialize_element(client_keyshare)
    client_element = deserialize_element(client_public_key)

    # Section 6.3.2.2, CreateCredentialResponse.
    evaluated_message = bytes(oprf.blind_evaluate(get_oprf_key(), blinded_element))
    masking_nonce = draw(random, NONCE_SIZE)
    masked_response = mask(masking_key, masking_nonce, server_public_key + envelope)

    # Section 6.4.4, AuthServerRespond.
    server_nonce = draw(random, NONCE_SIZE)
    server_secret, server_keyshare = derive_diffie_hellman_key_pair(draw(random, SEED_SIZE))
    ke2_body = evaluated_message + masking_nonce + masked_response + server_nonce + server_keyshare
    dh1 = diffie_hellman(server_secret, keyshare_element)
    dh2 = long_term_dh(keyshare_element)
    dh3 = diffie_hellman(server_secret, client_element)
    preamble = _preamble(config, client_public_key, ke1, server_public_key, ke2_body)
    more_ikm, more_preamble = extension()
    agreed = triple_dh.handshake(dh1 + dh2 + dh3 + more_ikm, preamble + more_preamble)
    return State(_AwaitingKe3(agreed.client_mac, agreed.session_key)), ke2_body + agreed.server_mac


def client_login_finish(
    state: State, ke2: bytes, password: bytes, config: Config
) -> tuple[bytes, LoginResult]:
    """Section 6.2.3: KE3 for the server, and the client's result."""
    return generate_ke3(take(state, LoggingIn), ke2, password, config)


def generate_ke3(
    started: LoggingIn,
    ke2: bytes,
    password: bytes,
    config: Config,
    extension: Extension = _no_extension,
) -> tuple[bytes, LoginResult]:
    """GenerateKE3."""
    stretch = require(config.stretch, "stretch")
    check_all_strings(config, password=password)
    evaluated_message, masking_nonce, masked_response, _, server_keyshare, server_mac = split(
        "KE2", ke2, *_KE2_FIELDS
    )
    evaluated_element = deserialize_element(evaluated_message)
    keyshare_element = deserialize_element(server_keyshare)

    # Sections 6.3.2.3 and 4.1.3, RecoverCredentials and Recover.
    secret = randomize_password(password, started.blind, evaluated_element, stretch)
    unmasked = mask(derive_masking_key(secret), masking_nonce, masked_response)
    server_public_key, nonce, auth_tag = split(
        "masked response", unmasked, _ELEMENT_SIZE, NONCE_SIZE, HASH_SIZE
    )
    client = derive_credentials(
        secret, nonce, server_public_key, config.server_identity, config.client_identity
    )
    check_tag("the envelope", auth_tag, client.auth_tag)
    try:
        server_element = deserialize_element(server_public_key)
    except MessageError as error:
        raise AuthError("the envelope seals an unusable server key") from error

    # Section 6.4.3, AuthClientFinalize.
    dh1 = diffie_hellman(started.client_secret, keyshare_element)
    dh2 = diffie_hellman(started.client_secret, server_element)
    dh3 = diffie_hellman(client.client_private_key, keyshare_element)
    ke2_body = ke2[:-HASH_SIZE]
    preamble = _preamble(config, client.client_public_key, started.ke1, server_public_key, ke2_body)
    more_ikm, more_preamble = extension()
    agreed = triple_dh.handshake(dh1 + dh2 + dh3 + more_ikm, preamble + more_preamble)
    check_tag("the server's MAC", server_mac, agreed.server_mac)
    return agreed.client_mac, LoginResult(agreed.session_key, client.export_key, server_public_key)


def server_login_finish(state: State, ke3: bytes) -> bytes:
    """Section 6.2.4: the session key."""
    started = take(state, _AwaitingKe3)
    [client_mac] = split("KE3", ke3, KE3_SIZE)
    check_tag("the client's MAC", client_mac, started.expected_client_mac)
    return started.session_key


def server_keygen(config: Config) -> ServerKeys:
    """Section 3.1: the keys that serve all of a server's users."""
    random = require(config.random, "random")
    oprf_seed = draw(random, HASH_SIZE)
    private_key, public_key = derive_diffie_hellman_key_pair(draw(random, SEED_SIZE))
    return ServerKeys(oprf_seed, scalar.to_bytes(private_key), public_key)


def server_import(oprf_seed: bytes, private_key: bytes) -> ServerKeys:
    """Import server keys from another library's two secrets, and compute the public key."""
    return ServerKeys(oprf_seed, private_key, bytes(private_scalar(private_key) * GENERATOR))


def server_fake_record(config: Config) -> bytes:
    """Section 6.3.2.2: the record to answer unknown users with. Make it once and store it."""
    random = require(config.random, "random")
    _, client_public_key = derive_diffie_hellman_key_pair(draw(random, SEED_SIZE))
    masking_key = draw(random, HASH_SIZE)
    return client_public_key + masking_key + bytes(ENVELOPE_SIZE)


def randomize_password(password: bytes, blind: int, evaluated: Element, stretch: Stretch) -> bytes:
    """Finalize the OPRF and stretch its output, as sections 5.2.3 and 6.3.2.3 both do."""
    oprf_output = oprf.finalize(password, blind, evaluated)
    stretched_oprf_output = stretched(lambda: stretch(oprf_output), HASH_SIZE)
    return hkdf_extract(b"", oprf_output + stretched_oprf_output)


def derive_oprf_key(oprf_seed: bytes, credential_id: bytes) -> int:
    """Derive one account's OPRF key, as sections 5.2.2 and 6.3.2.2 both do."""
    seed = hkdf_expand(oprf_seed, credential_id + b"OprfKey", SEED_SIZE)
    return oprf.derive_private_key(seed, b"OPAQUE-DeriveKeyPair")


def _preamble(
    config: Config, client_public_key: bytes, ke1: bytes, server_public_key: bytes, ke2_body: bytes
) -> bytes:
    client_identity = config.client_identity or client_public_key
    server_identity = config.server_identity or server_public_key
    return triple_dh.preamble(config.context, client_identity, ke1, server_identity, ke2_body)


def private_scalar(private_key: bytes) -> int:
    check_size("private_key", private_key, 32)
    value = int.from_bytes(private_key, "little")
    if not 0 < value < scalar.ORDER:
        raise ArgumentError("the server's private key is zero, or not below the group order")
    return value


def check_all_strings(config: Config, **strings: bytes) -> None:
    check_strings(
        context=config.context,
        client_identity=config.client_identity,
        server_identity=config.server_identity,
        **strings,
    )
