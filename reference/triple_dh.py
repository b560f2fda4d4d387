"""OPAQUE's key exchange, 3DH (RFC 9807, section 6.4)."""

from dataclasses import dataclass

from opaquegen.reference import oprf
from opaquegen.reference.hashing import (
    HASH_SIZE,
    hkdf_expand,
    hkdf_extract,
    hmac_sha512,
    i2osp,
    sha512,
    with_length,
)
from opaquegen.reference.ristretto255 import Element

__all__: list[str] = []


@dataclass(frozen=True)
class Handshake:
    """What both sides derive, each from its own three Diffie-Hellman products."""

    handshake_secret: bytes
    session_key: bytes
    server_mac_key: bytes
    client_mac_key: bytes
    server_mac: bytes
    client_mac: bytes


def derive_diffie_hellman_key_pair(seed: bytes) -> tuple[int, bytes]:
    """Section 6.4.1.1."""
    private_key, public_key = oprf.derive_key_pair(seed, b"OPAQUE-DeriveDiffieHellmanKeyPair")
    return private_key, bytes(public_key)


def diffie_hellman(k: int, b: Element) -> bytes:
    """Section 6.4.1.1."""
    return bytes(k * b)


def derive_secret(secret: bytes, label: bytes, transcript_hash: bytes) -> bytes:
    """Section 6.4.2.1: Derive-Secret, which is Expand-Label to the size of a hash."""
    custom_label = (
        i2osp(HASH_SIZE, 2) + with_length(b"OPAQUE-" + label, 1) + with_length(transcript_hash, 1)
    )
    return hkdf_expand(secret, custom_label, HASH_SIZE)


def preamble(
    context: bytes, client_identity: bytes, ke1: bytes, server_identity: bytes, ke2_body: bytes
) -> bytes:
    """Section 6.4.2.1. `ke2_body` is KE2 without its MAC."""
    return (
        b"OPAQUEv1-"
        + with_length(context)
        + with_length(client_identity)
        + ke1
        + with_length(server_identity)
        + ke2_body
    )


def handshake(ikm: bytes, preamble: bytes) -> Handshake:
    """DeriveKeys of section 6.4.2.2, and the two MACs of sections 6.4.3 and 6.4.4."""
    prk = hkdf_extract(b"", ikm)
    handshake_secret = derive_secret(prk, b"HandshakeSecret", sha512(preamble))
    session_key = derive_secret(prk, b"SessionKey", sha512(preamble))
    km2 = derive_secret(handshake_secret, b"ServerMAC", b"")
    km3 = derive_secret(handshake_secret, b"ClientMAC", b"")
    server_mac = hmac_sha512(km2, sha512(preamble))
    client_mac = hmac_sha512(km3, sha512(preamble + server_mac))
    return Handshake(handshake_secret, session_key, km2, km3, server_mac, client_mac)
