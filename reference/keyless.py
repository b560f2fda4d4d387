"""An OPAQUE server that never sees its secret keys, as in keyless.h. Not constant-time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from opaquegen.reference import opaque, oprf, scalar, triple_dh
from opaquegen.reference.errors import ArgumentError, KeyHolderError
from opaquegen.reference.exchange import (
    State,
    call_back,
    check_size,
    check_strings,
    deserialize_element,
    require,
)
from opaquegen.reference.ristretto255 import Element

__all__ = [
    "KeyHolder",
    "holder_diffie_hellman",
    "holder_oprf_key",
    "server_login_start",
    "server_register_start",
]

Callback = Callable[[bytes], bytes]


@dataclass(frozen=True, kw_only=True)
class KeyHolder:
    """The server's public key, and the way to its two secret operations.

    `oprf_key` takes a credential ID, and `diffie_hellman` an encoded element. Each returns 32
    bytes, as the function below with its name does, or raises an exception.
    """

    public_key: bytes
    oprf_key: Callback | None = None
    diffie_hellman: Callback | None = None

    def __post_init__(self) -> None:
        check_size("public_key", self.public_key, 32)


def server_register_start(request: bytes, credential_id: bytes, holder: KeyHolder) -> bytes:
    """As `opaque.server_register_start`."""
    callback = require(holder.oprf_key, "oprf_key", owner="holder")
    check_strings(credential_id=credential_id)
    blinded_element = deserialize_element(request)
    oprf_key = _ask_for_oprf_key(callback, credential_id)
    return bytes(oprf.blind_evaluate(oprf_key, blinded_element)) + holder.public_key


def server_login_start(
    ke1: bytes, record: bytes, credential_id: bytes, holder: KeyHolder, config: opaque.Config
) -> tuple[State, bytes]:
    """As `opaque.server_login_start`."""
    oprf_key = require(holder.oprf_key, "oprf_key", owner="holder")
    diffie_hellman = require(holder.diffie_hellman, "diffie_hellman", owner="holder")
    check_strings(credential_id=credential_id)
    get_oprf_key = partial(_ask_for_oprf_key, oprf_key, credential_id)
    long_term_dh = partial(_ask_for_product, diffie_hellman)
    return opaque.generate_ke2(ke1, record, holder.public_key, get_oprf_key, long_term_dh, config)


def holder_oprf_key(credential_id: bytes, keys: opaque.ServerKeys) -> bytes:
    """The holder's side: one account's OPRF key."""
    check_strings(credential_id=credential_id)
    opaque.private_scalar(keys.private_key)
    return scalar.to_bytes(opaque.derive_oprf_key(keys.oprf_seed, credential_id))


def holder_diffie_hellman(element: bytes, keys: opaque.ServerKeys) -> bytes:
    """The holder's side: the server's private key times an element."""
    check_size("element", element, 32)
    private_key = opaque.private_scalar(keys.private_key)
    return triple_dh.diffie_hellman(private_key, deserialize_element(element))


def _ask_for_oprf_key(callback: Callback, credential_id: bytes) -> int:
    answer = call_back(lambda: callback(credential_id), 32, "holder.oprf_key", KeyHolderError)
    try:
        return opaque.private_scalar(answer)
    except ArgumentError:
        raise KeyHolderError("holder.oprf_key gave zero, or no scalar below the order") from None


def _ask_for_product(callback: Callback, element: Element) -> bytes:
    return call_back(lambda: callback(bytes(element)), 32, "holder.diffie_hellman", KeyHolderError)
