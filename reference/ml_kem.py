"""ML-KEM-768 (FIPS 203). Not constant-time.

`keygen`, `encapsulate` and `decapsulate` match the functions of ml_kem.h. Algorithm numbers are
those of the standard. A polynomial is a list of 256 integers modulo Q.
"""

from collections.abc import Iterable, Sequence
from hashlib import sha3_256, sha3_512, shake_128, shake_256
from hmac import compare_digest

from opaquegen.reference.errors import ArgumentError, MessageError
from opaquegen.reference.exchange import Random, check_size, draw, split

__all__: list[str] = []

N, Q, ZETA = 256, 3329, 17
K, U_BITS, V_BITS = 3, 10, 4
KEY_BITS = Q.bit_length()

SEED_SIZE = SECRET_SIZE = 32
_VECTOR_SIZE = K * N * KEY_BITS // 8
PUBLIC_KEY_SIZE = _VECTOR_SIZE + SEED_SIZE
PRIVATE_KEY_FIELDS = (_VECTOR_SIZE, PUBLIC_KEY_SIZE, 32, SEED_SIZE)
PRIVATE_KEY_SIZE = sum(PRIVATE_KEY_FIELDS)
_U_SIZE = K * N * U_BITS // 8
CIPHERTEXT_SIZE = _U_SIZE + N * V_BITS // 8

Polynomial = list[int]

_ZETAS = [pow(ZETA, int(f"{i:07b}"[::-1], 2), Q) for i in range(N // 2)]
GAMMAS = [zeta * zeta * ZETA % Q for zeta in _ZETAS]
"""After the NTT, coefficients 2i and 2i + 1 are a polynomial modulo X^2 - GAMMAS[i]."""


def byte_encode(values: Iterable[int], bits: int) -> bytes:
    """Algorithm 5, for any number of polynomials."""
    text = "".join(f"{value:0{bits}b}" for value in reversed(list(values)))
    return int(text, 2).to_bytes(len(text) // 8, "little")


def byte_decode(data: bytes, bits: int) -> list[int]:
    """Algorithm 6, for any number of polynomials, and without its reduction modulo Q."""
    text = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"
    return [int(text[end - bits : end], 2) for end in range(len(text), 0, -bits)]


def compress(x: int, bits: int) -> int:
    """Equation 4.7."""
    return ((x << bits) + Q // 2) // Q % (1 << bits)


def decompress(y: int, bits: int) -> int:
    """Equation 4.8."""
    return y * Q + (1 << bits - 1) >> bits


def _compressed(f: Polynomial, bits: int) -> bytes:
    return byte_encode((compress(x, bits) for x in f), bits)


def _decompressed(data: bytes, bits: int) -> list[int]:
    return [decompress(y, bits) for y in byte_decode(data, bits)]


def _vector(coefficients: list[int]) -> list[Polynomial]:
    return [coefficients[N * i : N * (i + 1)] for i in range(K)]


def sample_ntt(seed: bytes) -> Polynomial:
    """Algorithm 7. hashlib cannot continue an output, so this asks again for a longer one."""
    accepted: Polynomial = []
    size = 0
    while len(accepted) < N:
        size += 504
        accepted = [d for d in byte_decode(shake_128(seed).digest(size), KEY_BITS) if d < Q]
    return accepted[:N]


def _noise(seed: bytes, number: int) -> Polynomial:
    """Algorithm 8 with eta = 2, on PRF(seed, number)."""
    nibbles = byte_decode(shake_256(seed + bytes([number])).digest(N // 2), 4)
    return [((bits & 3).bit_count() - (bits >> 2).bit_count()) % Q for bits in nibbles]


def ntt(f: Polynomial) -> Polynomial:
    """Algorithm 9."""
    f, zetas = list(f), iter(_ZETAS[1:])
    for length in (128, 64, 32, 16, 8, 4, 2):
        for start, zeta in zip(range(0, N, 2 * length), zetas, strict=False):
            for j in range(start, start + length):
                t = zeta * f[j + length]
                f[j], f[j + length] = (f[j] + t) % Q, (f[j] - t) % Q
    return f


def inverse_ntt(f: Polynomial) -> Polynomial:
    """Algorithm 10."""
    f, zetas = list(f), reversed(_ZETAS)
    for length in (2, 4, 8, 16, 32, 64, 128):
        for start, zeta in zip(range(0, N, 2 * length), zetas, strict=False):
            for j in range(start, start + length):
                f[j], f[j + length] = f[j] + f[j + length], zeta * (f[j + length] - f[j]) % Q
    scale = pow(N // 2, -1, Q)
    return [x * scale % Q for x in f]


def multiply_ntts(f: Polynomial, g: Polynomial) -> Polynomial:
    """Algorithms 11 and 12."""
    h: Polynomial = []
    for a0, a1, b0, b1, gamma in zip(f[::2], f[1::2], g[::2], g[1::2], GAMMAS, strict=True):
        h += (a0 * b0 + a1 * b1 * gamma) % Q, (a0 * b1 + a1 * b0) % Q
    return h


def _sum(*terms: Polynomial) -> Polynomial:
    return [sum(column) % Q for column in zip(*terms, strict=True)]


def _dot(a: Sequence[Polynomial], b: Sequence[Polynomial]) -> Polynomial:
    return _sum(*map(multiply_ntts, a, b))


def _matrix(rho: bytes) -> list[list[Polynomial]]:
    return [[sample_ntt(rho + bytes([j, i])) for j in range(K)] for i in range(K)]


def _g(data: bytes) -> tuple[bytes, bytes]:
    digest = sha3_512(data).digest()
    return digest[:32], digest[32:]


def _h(data: bytes) -> bytes:
    return sha3_256(data).digest()


def _encrypt(ek: bytes, m: bytes, r: bytes) -> bytes:
    """Algorithm 14."""
    t, rho = _vector(byte_decode(ek[:_VECTOR_SIZE], KEY_BITS)), ek[_VECTOR_SIZE:]
    y = [ntt(_noise(r, i)) for i in range(K)]
    columns = zip(*_matrix(rho), strict=True)
    u = [_sum(inverse_ntt(_dot(column, y)), _noise(r, K + i)) for i, column in enumerate(columns)]
    v = _sum(inverse_ntt(_dot(t, y)), _noise(r, 2 * K), _decompressed(m, 1))
    return b"".join(_compressed(f, U_BITS) for f in u) + _compressed(v, V_BITS)


def _decrypt(dk_pke: bytes, c: bytes) -> bytes:
    """Algorithm 15."""
    u, v = _vector(_decompressed(c[:_U_SIZE], U_BITS)), _decompressed(c[_U_SIZE:], V_BITS)
    product = inverse_ntt(_dot(_vector(byte_decode(dk_pke, KEY_BITS)), [ntt(f) for f in u]))
    return _compressed([(a - b) % Q for a, b in zip(v, product, strict=True)], 1)


def keygen_internal(d: bytes, z: bytes) -> tuple[bytes, bytes]:
    """Algorithms 13 and 16: the public (encapsulation) key and the private (decapsulation) key."""
    rho, sigma = _g(d + bytes([K]))
    s, e = ([ntt(_noise(sigma, first + i)) for i in range(K)] for first in (0, K))
    t = [_sum(_dot(row, s), error) for row, error in zip(_matrix(rho), e, strict=True)]
    ek = b"".join(byte_encode(f, KEY_BITS) for f in t) + rho
    return ek, b"".join(byte_encode(f, KEY_BITS) for f in s) + ek + _h(ek) + z


def encapsulate_internal(ek: bytes, m: bytes) -> tuple[bytes, bytes]:
    """Algorithm 17: the ciphertext and the shared secret."""
    secret, r = _g(m + _h(ek))
    return _encrypt(ek, m, r), secret


def check_public_key(ek: bytes) -> None:
    """Section 7.2's type check and modulus check."""
    t, _ = split("the public key", ek, _VECTOR_SIZE, SEED_SIZE)
    if max(byte_decode(t, KEY_BITS)) >= Q:
        raise MessageError(f"the public key has a coefficient that is not below {Q}")


def _required(random: Random | None) -> Random:
    if random is None:
        raise ArgumentError("this function needs a random source")
    return random


def keygen(random: Random | None) -> tuple[bytes, bytes]:
    """Algorithm 19."""
    source = _required(random)
    return keygen_internal(draw(source, SEED_SIZE), draw(source, SEED_SIZE))


def encapsulate(public_key: bytes, random: Random | None) -> tuple[bytes, bytes]:
    """Algorithm 20, after the checks of section 7.2."""
    source = _required(random)
    check_public_key(public_key)
    return encapsulate_internal(public_key, draw(source, SEED_SIZE))


def decapsulate(ciphertext: bytes, private_key: bytes) -> bytes:
    """Algorithm 18, after the checks of section 7.3."""
    check_size("private_key", private_key, PRIVATE_KEY_SIZE)
    dk_pke, ek, h, z = split("the private key", private_key, *PRIVATE_KEY_FIELDS)
    if not compare_digest(h, _h(ek)):
        raise ArgumentError("the private key is damaged: its hash does not match its public key")
    [c] = split("the ciphertext", ciphertext, CIPHERTEXT_SIZE)
    m = _decrypt(dk_pke, c)
    secret, r = _g(m + h)
    rejection = shake_256(z + c).digest(SECRET_SIZE)
    return secret if compare_digest(c, _encrypt(ek, m, r)) else rejection
