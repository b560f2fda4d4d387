"""The authenticated cipher ChaCha20-Poly1305 (RFC 8439)."""

import struct
from collections.abc import Sequence
from hmac import compare_digest

from opaquegen.reference.errors import AuthError, MessageError
from opaquegen.reference.hashing import concat, xor

__all__: list[str] = []

KEY_SIZE, NONCE_SIZE, TAG_SIZE = 32, 12, 16

CONSTANT = b"expand 32-byte k"
DOUBLE_ROUNDS = 10
COLUMNS = ((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15))
DIAGONALS = ((0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14))

P = 2**130 - 5
CLAMP = 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF

_MASK = 2**32 - 1


def _rotate_left(word: int, amount: int) -> int:
    return (word << amount | word >> 32 - amount) & _MASK


def quarter_round(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    """Section 2.1."""
    a = (a + b) & _MASK
    d = _rotate_left(d ^ a, 16)
    c = (c + d) & _MASK
    b = _rotate_left(b ^ c, 12)
    a = (a + b) & _MASK
    d = _rotate_left(d ^ a, 8)
    c = (c + d) & _MASK
    b = _rotate_left(b ^ c, 7)
    return a, b, c, d


def block_words(initial: Sequence[int]) -> list[int]:
    """Section 2.3: the rounds, and the addition of the initial state."""
    x = list(initial)
    for a, b, c, d in (COLUMNS + DIAGONALS) * DOUBLE_ROUNDS:
        x[a], x[b], x[c], x[d] = quarter_round(x[a], x[b], x[c], x[d])
    return [(new + old) & _MASK for new, old in zip(x, initial, strict=True)]


def chacha20_block(key: bytes, counter: int, nonce: bytes) -> bytes:
    """Section 2.3."""
    initial = struct.unpack("<16I", CONSTANT + key + counter.to_bytes(4, "little") + nonce)
    return struct.pack("<16I", *block_words(initial))


def chacha20_encrypt(key: bytes, counter: int, nonce: bytes, plaintext: bytes) -> bytes:
    """Section 2.4. It also decrypts."""
    blocks = range(counter, counter + (len(plaintext) + 63) // 64)
    key_stream = concat(chacha20_block(key, block, nonce) for block in blocks)
    return xor(plaintext, key_stream[: len(plaintext)])


def poly1305_mac(message: bytes, key: bytes) -> bytes:
    """Section 2.5."""
    r = int.from_bytes(key[:16], "little") & CLAMP
    s = int.from_bytes(key[16:], "little")
    accumulator = 0
    for start in range(0, len(message), 16):
        n = int.from_bytes(message[start : start + 16] + b"\x01", "little")
        accumulator = (accumulator + n) * r % P
    return ((accumulator + s) % 2**128).to_bytes(TAG_SIZE, "little")


def poly1305_key_gen(key: bytes, nonce: bytes) -> bytes:
    """Section 2.6."""
    return chacha20_block(key, 0, nonce)[:32]


def _tag(key: bytes, nonce: bytes, ciphertext: bytes, aad: bytes) -> bytes:
    mac_data = aad + bytes(-len(aad) % 16) + ciphertext + bytes(-len(ciphertext) % 16)
    mac_data += struct.pack("<QQ", len(aad), len(ciphertext))
    return poly1305_mac(mac_data, poly1305_key_gen(key, nonce))


def encrypt(key: bytes, nonce: bytes, plaintext: bytes, aad: bytes) -> bytes:
    """Section 2.8: the ciphertext, and then the tag."""
    ciphertext = chacha20_encrypt(key, 1, nonce, plaintext)
    return ciphertext + _tag(key, nonce, ciphertext, aad)


def decrypt(key: bytes, nonce: bytes, sealed: bytes, aad: bytes) -> bytes:
    if len(sealed) < TAG_SIZE:
        raise MessageError(f"a sealed message has at least {TAG_SIZE} bytes, not {len(sealed)}")
    ciphertext, tag = sealed[:-TAG_SIZE], sealed[-TAG_SIZE:]
    if not compare_digest(tag, _tag(key, nonce, ciphertext, aad)):
        raise AuthError("the message was altered, is out of order, or was sealed with another key")
    return chacha20_encrypt(key, 1, nonce, ciphertext)
