"""SHA-512 as FIPS 180-4 defines it: its constants, its four sigma functions and one compression.

Generated code starts some hashes from a precomputed state, such as the state after HMAC's first
block. `hashlib` does not expose that state, so `compress` computes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import integer_nthroot, prime

ROUNDS = 80
BLOCK_WORDS = 16
BLOCK_SIZE = 8 * BLOCK_WORDS
_MASK = 2**64 - 1


def _root_fractions(degree: int, count: int) -> tuple[int, ...]:
    """The first 64 bits after the point of the `degree`th root of the first `count` primes."""
    roots = (integer_nthroot(int(prime(n)) << 64 * degree, degree)[0] for n in range(1, count + 1))
    return tuple(int(root) & _MASK for root in roots)


INITIAL_STATE = _root_fractions(degree=2, count=8)
ROUND_CONSTANTS = _root_fractions(degree=3, count=ROUNDS)


@dataclass(frozen=True)
class Sigma:
    """The XOR of a word's right rotations by `rotations` and its right shifts by `shifts`."""

    name: str
    rotations: tuple[int, ...]
    shifts: tuple[int, ...] = ()
    bits: int = 64

    def __call__(self, word: int) -> int:
        result = 0
        for amount in self.rotations:
            result ^= (word >> amount | word << self.bits - amount) % 2**self.bits
        for amount in self.shifts:
            result ^= word >> amount
        return result

    def c_expression(self, word: str) -> str:
        terms = [f"ROTATE({word}, {amount})" for amount in self.rotations]
        return " ^ ".join(terms + [f"({word}) >> {amount}" for amount in self.shifts])


BIG_SIGMA0 = Sigma("big_sigma0", (28, 34, 39))
BIG_SIGMA1 = Sigma("big_sigma1", (14, 18, 41))
SMALL_SIGMA0 = Sigma("small_sigma0", (1, 8), (7,))
SMALL_SIGMA1 = Sigma("small_sigma1", (19, 61), (6,))
SIGMAS = (BIG_SIGMA0, BIG_SIGMA1, SMALL_SIGMA0, SMALL_SIGMA1)


def compress(state: Sequence[int], block: bytes) -> tuple[int, ...]:
    """Mix one 128-byte block into a state of eight words, and return the new state."""
    words = [int.from_bytes(block[i : i + 8]) for i in range(0, BLOCK_SIZE, 8)]
    return compress_words(state, words)


def compress_words(state: Sequence[int], block: Sequence[int]) -> tuple[int, ...]:
    """FIPS 180-4, section 6.4.2. `verify` runs this on symbolic words, as the specification."""
    w = list(block)
    while len(w) < ROUNDS:
        w.append((w[-16] + SMALL_SIGMA0(w[-15]) + w[-7] + SMALL_SIGMA1(w[-2])) & _MASK)
    a, b, c, d, e, f, g, h = state
    for constant, scheduled in zip(ROUND_CONSTANTS, w, strict=True):
        t1 = h + BIG_SIGMA1(e) + (e & f ^ ~e & g) + constant + scheduled
        t2 = BIG_SIGMA0(a) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = (t1 + t2) & _MASK, a, b, c, (d + t1) & _MASK, e, f, g
    mixed = a, b, c, d, e, f, g, h
    return tuple((old + new) & _MASK for old, new in zip(state, mixed, strict=True))
