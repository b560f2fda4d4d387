"""SHA-512 and what the protocols build from it: HMAC, HKDF and expand_message_xmd."""

import hashlib
import hmac
from collections.abc import Iterable

__all__ = ["expand_message_xmd", "hkdf_expand", "hkdf_extract", "hmac_sha512", "sha512"]

HASH_SIZE = 64
BLOCK_SIZE = 128
_LONGEST_OUTPUT = 255 * HASH_SIZE


def i2osp(value: int, size: int) -> bytes:
    return value.to_bytes(size, "big")


def concat(parts: Iterable[bytes]) -> bytes:
    """Unlike `bytes.join`, this also works on the symbolic strings that `verify` passes in."""
    whole = b""
    for part in parts:
        whole += part
    return whole


def with_length(data: bytes, size: int = 2) -> bytes:
    """The RFCs' I2OSP(len(data), size) || data."""
    return i2osp(len(data), size) + data


def xor(a: bytes, b: bytes) -> bytes:
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def sha512(message: bytes) -> bytes:
    return hashlib.sha512(message).digest()


def hmac_sha512(key: bytes, message: bytes) -> bytes:
    return hmac.digest(key, message, "sha512")


def hkdf_extract(salt: bytes, ikm: bytes) -> bytes:
    """RFC 5869, section 2.2."""
    return hmac_sha512(salt, ikm)


def hkdf_expand(prk: bytes, info: bytes, length: int) -> bytes:
    """RFC 5869, section 2.3."""
    t = [b""]
    for i in range(1, _count_digests(length) + 1):
        t.append(hmac_sha512(prk, t[-1] + info + i2osp(i, 1)))
    return concat(t)[:length]


def dst_prime(dst: bytes) -> bytes:
    if not 1 <= len(dst) <= 255:
        raise ValueError(f"a domain separation tag has 1 to 255 bytes, not {len(dst)}")
    return dst + i2osp(len(dst), 1)


def expand_message_xmd(msg: bytes, dst: bytes, len_in_bytes: int) -> bytes:
    """RFC 9380, section 5.3.1."""
    ell = _count_digests(len_in_bytes)
    z_pad = bytes(BLOCK_SIZE)
    msg_prime = z_pad + msg + i2osp(len_in_bytes, 2) + i2osp(0, 1) + dst_prime(dst)
    b = [sha512(msg_prime)]
    b.append(sha512(b[0] + i2osp(1, 1) + dst_prime(dst)))
    for i in range(2, ell + 1):
        b.append(sha512(xor(b[0], b[i - 1]) + i2osp(i, 1) + dst_prime(dst)))
    return concat(b[1:])[:len_in_bytes]


def _count_digests(length: int) -> int:
    if not 0 <= length <= _LONGEST_OUTPUT:
        raise ValueError(f"SHA-512 expands to 0 to {_LONGEST_OUTPUT} bytes, not {length}")
    return -(-length // HASH_SIZE)
