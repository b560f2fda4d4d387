"""Verification of ML-DSA signatures (FIPS 204). The algorithms' numbers are the standard's."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import shake_128, shake_256

from opaquegen.reference.errors import AuthError, MessageError
from opaquegen.reference.signature import with_context

N, Q, ZETA = 256, 8380417, 1753
DROPPED_BITS = 13  # the standard's d
T1_BITS = (Q - 1).bit_length() - DROPPED_BITS
SEED_SIZE, HASH_SIZE = 32, 64

Polynomial = list[int]
Hints = Sequence[Sequence[int]]
"""For each row, the coefficients that have a hint."""


@dataclass(frozen=True)
class Parameters:
    """A column of the standard's table 1. The matrix A has `rows` = k and `columns` = l."""

    name: str
    rows: int
    columns: int
    eta: int
    tau: int
    gamma1: int
    gamma2: int
    omega: int
    commitment_size: int

    @property
    def beta(self) -> int:
        return self.tau * self.eta

    @property
    def z_bits(self) -> int:
        return self.gamma1.bit_length()

    @property
    def high_values(self) -> int:
        """How many values a coefficient of w1 can have."""
        return (Q - 1) // (2 * self.gamma2)

    @property
    def w1_bits(self) -> int:
        return (self.high_values - 1).bit_length()

    @property
    def key_size(self) -> int:
        return SEED_SIZE + self.rows * N // 8 * T1_BITS

    @property
    def signature_size(self) -> int:
        return self.commitment_size + self.columns * N // 8 * self.z_bits + self.omega + self.rows


ML_DSA_44 = Parameters("ml_dsa_44", 4, 4, 2, 39, 2**17, (Q - 1) // 88, 80, commitment_size=32)
ML_DSA_65 = Parameters("ml_dsa_65", 6, 5, 4, 49, 2**19, (Q - 1) // 32, 55, commitment_size=48)
PARAMETER_SETS = (ML_DSA_44, ML_DSA_65)

_ZETAS = [pow(ZETA, int(f"{k:08b}"[::-1], 2), Q) for k in range(N)]


def ntt(f: Sequence[int]) -> Polynomial:
    """Algorithm 41."""
    w, m = list(f), 0
    for length in (128, 64, 32, 16, 8, 4, 2, 1):
        for start in range(0, N, 2 * length):
            m += 1
            for j in range(start, start + length):
                t = _ZETAS[m] * w[j + length] % Q
                w[j], w[j + length] = w[j] + t, w[j] - t
    return [x % Q for x in w]


def inverse_ntt(f: Sequence[int]) -> Polynomial:
    """Algorithm 42."""
    w, m = list(f), N
    for length in (1, 2, 4, 8, 16, 32, 64, 128):
        for start in range(0, N, 2 * length):
            m -= 1
            for j in range(start, start + length):
                w[j], w[j + length] = w[j] + w[j + length], _ZETAS[m] * (w[j + length] - w[j]) % Q
    scale = pow(N, -1, Q)
    return [x * scale % Q for x in w]


def pack(values: Sequence[int], bits: int) -> bytes:
    """SimpleBitPack, algorithm 16."""
    number = sum(value << bits * i for i, value in enumerate(values))
    return number.to_bytes(len(values) * bits // 8, "little")


def unpack(data: bytes, bits: int) -> list[Polynomial]:
    """SimpleBitUnpack, algorithm 18, of each polynomial in `data`."""
    size = N // 8 * bits
    numbers = (int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
    return [[number >> bits * i & (1 << bits) - 1 for i in range(N)] for number in numbers]


def unpack_hints(parameters: Parameters, data: bytes) -> Hints:
    """HintBitUnpack, algorithm 21. Only one encoding of each set of hints is accepted."""
    hints, start = [], 0
    for end in data[parameters.omega :]:
        row = list(data[start:end])
        if not start <= end <= parameters.omega or row != sorted(set(row)):
            raise AuthError("the hints are malformed")
        hints.append(row)
        start = end
    if any(data[start : parameters.omega]):
        raise AuthError("the unused hints are not zero")
    return hints


def sample_in_ball(parameters: Parameters, seed: bytes) -> Polynomial:
    """Algorithm 29. The chance that it needs more than the 1,024 bytes is far below 2^-256."""
    stream = shake_256(seed).digest(1024)
    signs, candidates = int.from_bytes(stream[:8], "little"), iter(stream[8:])
    c = [0] * N
    for i in range(N - parameters.tau, N):
        j = next(candidate for candidate in candidates if candidate <= i)
        c[i], c[j] = c[j], -1 if signs & 1 else 1
        signs >>= 1
    return c


def matrix_entry(rho: bytes, row: int, column: int) -> Polynomial:
    """RejNTTPoly as ExpandA calls it: algorithms 30 and 32. The same holds for its 1,008 bytes."""
    stream = shake_128(rho + bytes([column, row])).digest(1008)
    triples = zip(stream[::3], stream[1::3], stream[2::3], strict=True)
    candidates = (low | middle << 8 | (high & 0x7F) << 16 for low, middle, high in triples)
    return [candidate for candidate in candidates if candidate < Q][:N]


def decompose(parameters: Parameters, r: int) -> tuple[int, int]:
    """Algorithm 36: the high and the low bits of r, which is from 0 to q - 1."""
    step = 2 * parameters.gamma2
    low = r % step - step * (r % step > parameters.gamma2)
    return (0, low - 1) if r - low == Q - 1 else ((r - low) // step, low)


def use_hint(parameters: Parameters, hint: bool, r: int) -> int:
    """Algorithm 40."""
    high, low = decompose(parameters, r)
    return (high + (1 if low > 0 else -1)) % parameters.high_values if hint else high


def approximate_w(key: bytes, c: Polynomial, z: Sequence[Polynomial]) -> list[Polynomial]:
    """A * z - c * t1 * 2^d: line 9 of algorithm 8."""
    rho, t1 = key[:SEED_SIZE], unpack(key[SEED_SIZE:], T1_BITS)
    c_hat, z_hat = ntt(c), [ntt(each) for each in z]
    w = []
    for row, t in enumerate(t1):
        total = [-(x * y << DROPPED_BITS) for x, y in zip(c_hat, ntt(t), strict=True)]
        for column, factor in enumerate(z_hat):
            terms = zip(total, matrix_entry(rho, row, column), factor, strict=True)
            total = [so_far + a * x for so_far, a, x in terms]
        w.append(inverse_ntt(total))
    return w


def commitment_to(
    parameters: Parameters, mu: bytes, w: Sequence[Polynomial], hints: Hints
) -> bytes:
    """The hash that the standard calls c-tilde: lines 10 and 12 of algorithm 8."""
    encoded = b"".join(
        pack([use_hint(parameters, i in hinted, r) for i, r in enumerate(row)], parameters.w1_bits)
        for row, hinted in zip(w, hints, strict=True)
    )
    return shake_256(mu + encoded).digest(parameters.commitment_size)


def hash_of(data: bytes) -> bytes:
    """Of a public key, this is the standard's tr. Of tr and then a message, it is mu."""
    return shake_256(data).digest(HASH_SIZE)


def verify_internal(
    parameters: Parameters, key_hash: bytes, key: bytes, signature: bytes, message: bytes
) -> None:
    """Algorithm 8, for a device that knows only the key's hash. It raises if it does not accept."""
    if (len(key), len(signature)) != (parameters.key_size, parameters.signature_size):
        raise MessageError("the key or the signature has the wrong size")
    if hash_of(key) != key_hash:
        raise AuthError("the key does not have that hash")
    z_start, z_end = parameters.commitment_size, -parameters.omega - parameters.rows
    commitment, hints = signature[:z_start], unpack_hints(parameters, signature[z_end:])
    packed = unpack(signature[z_start:z_end], parameters.z_bits)
    z = [[parameters.gamma1 - x for x in each] for each in packed]
    if max(abs(x) for each in z for x in each) >= parameters.gamma1 - parameters.beta:
        raise AuthError("z is out of range")
    w = approximate_w(key, sample_in_ball(parameters, commitment), z)
    if commitment_to(parameters, hash_of(key_hash + message), w, hints) != commitment:
        raise AuthError("the signature is not of this message")


def verify(
    parameters: Parameters,
    key_hash: bytes,
    key: bytes,
    signature: bytes,
    message: bytes,
    context: bytes = b"",
) -> None:
    """Algorithm 3. It raises if it does not accept."""
    verify_internal(parameters, key_hash, key, signature, with_context(message, context))
