"""SHA-256 as FIPS 180-4 defines it: its constants and its four sigma functions."""

from opaquegen.codegen.kernels import sha512
from opaquegen.codegen.kernels.sha512 import Sigma

ROUNDS, BLOCK_WORDS, STATE_WORDS = 64, 16, 8
NAMES = "abcdefgh"

# They are the fractions of the same roots of primes as SHA-512's, to 32 bits.
INITIAL_STATE = tuple(word >> 32 for word in sha512.INITIAL_STATE)
ROUND_CONSTANTS = tuple(word >> 32 for word in sha512.ROUND_CONSTANTS[:ROUNDS])

BIG_SIGMA0 = Sigma("big_sigma0", (2, 13, 22), bits=32)
BIG_SIGMA1 = Sigma("big_sigma1", (6, 11, 25), bits=32)
SMALL_SIGMA0 = Sigma("small_sigma0", (7, 18), (3,), bits=32)
SMALL_SIGMA1 = Sigma("small_sigma1", (17, 19), (10,), bits=32)
SIGMAS = (BIG_SIGMA0, BIG_SIGMA1, SMALL_SIGMA0, SMALL_SIGMA1)
