"""OPAQUE's envelope (RFC 9807, section 4), and the masking that hides it (section 6.3.2)."""

from dataclasses import dataclass

from opaquegen.reference.hashing import HASH_SIZE, hkdf_expand, hmac_sha512, with_length, xor
from opaquegen.reference.triple_dh import derive_diffie_hellman_key_pair

__all__: list[str] = []

NONCE_SIZE = 32
SEED_SIZE = 32
ENVELOPE_SIZE = NONCE_SIZE + HASH_SIZE


@dataclass(frozen=True)
class Credentials:
    """The values that the client derives from its randomized password and the envelope's nonce."""

    auth_key: bytes
    export_key: bytes
    client_private_key: int
    client_public_key: bytes
    auth_tag: bytes


def derive_credentials(
    randomized_password: bytes,
    nonce: bytes,
    server_public_key: bytes,
    server_identity: bytes,
    client_identity: bytes,
) -> Credentials:
    """The steps that Store (section 4.1.2) and Recover (section 4.1.3) share."""
    auth_key = hkdf_expand(randomized_password, nonce + b"AuthKey", HASH_SIZE)
    export_key = hkdf_expand(randomized_password, nonce + b"ExportKey", HASH_SIZE)
    seed = hkdf_expand(randomized_password, nonce + b"PrivateKey", SEED_SIZE)
    client_private_key, client_public_key = derive_diffie_hellman_key_pair(seed)
    cleartext_credentials = (
        server_public_key
        + with_length(server_identity or server_public_key)
        + with_length(client_identity or client_public_key)
    )
    auth_tag = hmac_sha512(auth_key, nonce + cleartext_credentials)
    return Credentials(auth_key, export_key, client_private_key, client_public_key, auth_tag)


def derive_masking_key(randomized_password: bytes) -> bytes:
    return hkdf_expand(randomized_password, b"MaskingKey", HASH_SIZE)


def mask(masking_key: bytes, masking_nonce: bytes, data: bytes) -> bytes:
    """Mask the server's public key and the envelope, or unmask them."""
    pad = hkdf_expand(masking_key, masking_nonce + b"CredentialResponsePad", len(data))
    return xor(pad, data)
