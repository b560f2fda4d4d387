"""SHA-512's compression is a contract. Padding, HMAC and HKDF are proved inside their callers.

The oracle takes SHA-512 and HMAC from Python's standard library, which cannot run on symbolic
bytes. So those two are written out here, and a test holds them to the library's.
"""

from functools import partial
from typing import Any

from opaquegen.codegen.kernels import sha512 as fips
from opaquegen.hil.symbolic.claims import SuiteProof
from opaquegen.hil.symbolic.contracts import Contract, Kind, Layer, Pointer
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.oracle import StandIn
from opaquegen.hil.symbolic.rounds import prove_rounds
from opaquegen.hil.symbolic.sums import Sums, Word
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


def _layout(sums: Sums, memory: Memory) -> tuple[list[int], list[Word]]:
    """Each 64-bit word is stored with its high half first."""

    def joined(halves: list[Word]) -> list[Any]:
        return [high << 32 | low for high, low in zip(halves[::2], halves[1::2], strict=True)]

    state: list[Any] = [sums.unknown() for _ in range(HASH_SIZE // 4)]
    block: list[Any] = [sums.unknown() for _ in range(BLOCK_SIZE // 4)]
    result: Any = fips.compress_words(joined(state), joined(block))
    arguments = [memory.allocate_words(words, writable=True) for words in (state, block)]
    return arguments, [half for word in result for half in (word >> 32, word % 2**32)]


def _names_of_sums() -> list[str]:
    """In the order in which `compress_words` computes them."""
    words = [f"W[{t}]" for t in range(fips.BLOCK_WORDS, fips.ROUNDS)]
    words += [f"{name} after round {t}" for t in range(fips.ROUNDS) for name in "ae"]
    words += [f"word {index} of the new state" for index in range(8)]
    return [f"the {half} half of {word}" for word in words for half in ("low", "high")]


_COMPRESSION = Contract(
    "og_sha512_compress",
    Layer.ROUNDS,
    "is the compression of FIPS 180-4",
    (
        Pointer("state", _big_endian_words("a state", 16), writes=True),
        Pointer("block", _big_endian_words("a block", 32), writes=True),
    ),
    lambda state, block: {"state": COMPRESS(state, block)},
    proof=partial(prove_rounds, _layout, _names_of_sums()),
)

PROOF = SuiteProof(
    contracts=lambda _recipe: [_COMPRESSION],
    stand_ins=(StandIn(hashing, "sha512", sha512), StandIn(hashing, "hmac_sha512", hmac_sha512)),
)
