"""SHA-512's compression is a contract. Padding, HMAC and HKDF are proved inside their callers.

The oracle takes SHA-512 and HMAC from Python's standard library, which cannot run on symbolic
bytes. So those two are written out here, and a test holds them to the library's.
"""

from typing import Any

from opaquegen.codegen.kernels import sha512 as fips
from opaquegen.hil.symbolic.claims import SuiteProof
from opaquegen.hil.symbolic.contracts import Contract, Kind, Layer, Pointer
from opaquegen.hil.symbolic.oracle import StandIn
from opaquegen.hil.symbolic.terms import Function, Integer, from_bytes, join, split, string
from opaquegen.reference import hashing
from opaquegen.reference.hashing import BLOCK_SIZE, HASH_SIZE, i2osp

_LENGTH_SIZE = 16


def _compress(state: int, block: int) -> Any:
    words: Any = split(state, 64, 8)[::-1]
    return join(fips.compress(words, block.to_bytes(BLOCK_SIZE, "big"))[::-1], 64)


COMPRESS = Function("SHA-512's compression", 8 * HASH_SIZE, _compress)
"""Its state, its block and its result are each one big-endian number."""


def sha512(message: Any) -> Any:
    """FIPS 180-4, sections 5.1.2 and 6.4."""
    zeros = bytes(-(len(message) + 1 + _LENGTH_SIZE) % BLOCK_SIZE)
    padded = message + b"\x80" + zeros + i2osp(8 * len(message), _LENGTH_SIZE)
    state = join(fips.INITIAL_STATE[::-1], 64)
    for start in range(0, len(padded), BLOCK_SIZE):
        state = COMPRESS(state, from_bytes(padded[start : start + BLOCK_SIZE], "big"))
    return state.to_bytes(HASH_SIZE, "big")


def hmac_sha512(key: Any, message: Any) -> Any:
    """RFC 2104, section 2."""
    key = sha512(key) if len(key) > BLOCK_SIZE else key
    key += bytes(BLOCK_SIZE - len(key))
    inner = sha512(string(byte ^ 0x36 for byte in key) + message)
    return sha512(string(byte ^ 0x5C for byte in key) + inner)


def _big_endian_words(name: str, count: int) -> Kind:
    def reverse(value: Integer) -> Integer:
        return join(split(value, 32, count)[::-1], 32)

    return Kind(name, 4 * count, 4, reverse, reverse)


_COMPRESSION = Contract(
    "og_sha512_compress",
    Layer.ROUNDS,
    "is the compression of FIPS 180-4",
    (
        Pointer("state", _big_endian_words("a state", 16), writes=True),
        Pointer("block", _big_endian_words("a block", 32), writes=True),
    ),
    lambda state, block: {"state": COMPRESS(state, block)},
)

PROOF = SuiteProof(
    contracts=lambda _recipe: [_COMPRESSION],
    stand_ins=(StandIn(hashing, "sha512", sha512), StandIn(hashing, "hmac_sha512", hmac_sha512)),
)
