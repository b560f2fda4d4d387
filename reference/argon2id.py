"""Argon2id, version 0x13 (RFC 9106).

It is not constant-time, and takes about a millisecond for each KiB and pass. For the costs of a
phone or a server, give `opaque.Config` a native Argon2id instead.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from hashlib import blake2b
from itertools import count, islice, product

__all__ = ["argon2id", "stretch"]

VERSION = 0x13
TYPE = 2
SLICES = 4
BLOCK_WORDS = 128
STRETCH_SALT = bytes(16)

Block = list[int]  # 128 words of 64 bits
_BLOCK_BYTES = struct.Struct(f"<{BLOCK_WORDS}Q")
_ZERO: Block = [0] * BLOCK_WORDS
_LOW_32, _LOW_64 = 2**32 - 1, 2**64 - 1

# The permutation sees 16 words as a 4x4 matrix. It mixes the columns, then the diagonals.
QUARTERS = [
    tuple(4 * row + (i + tilt * row) % 4 for row in range(4)) for tilt in (0, 1) for i in range(4)
]
# A block is an 8x8 matrix of word pairs. The permutation runs on the rows, then the columns.
_ROWS = [[16 * row + i for i in range(16)] for row in range(8)]
_COLUMNS = [[2 * column + 16 * (i // 2) + i % 2 for i in range(16)] for column in range(8)]


@dataclass(frozen=True)
class _Costs:
    memory_kib: int
    passes: int
    lanes: int

    def __post_init__(self) -> None:
        if not 1 <= self.lanes < 2**24:
            raise ValueError(f"lanes must be from 1 to 2^24 - 1, not {self.lanes}")
        if not 1 <= self.passes < 2**32:
            raise ValueError(f"passes must be from 1 to 2^32 - 1, not {self.passes}")
        if not 8 * self.lanes <= self.memory_kib < 2**32:
            raise ValueError(
                f"memory_kib must be from 8 for each lane to 2^32 - 1, not {self.memory_kib}"
            )

    @property
    def segment_length(self) -> int:
        return self.memory_kib // (SLICES * self.lanes)

    @property
    def lane_length(self) -> int:
        return SLICES * self.segment_length


def argon2id(
    password: bytes,
    salt: bytes,
    *,
    memory_kib: int,
    passes: int,
    lanes: int,
    size: int,
    secret: bytes = b"",
    associated_data: bytes = b"",
) -> bytes:
    """The tag of `size` bytes (section 3.2). Bad costs, or a size under 4, raise `ValueError`.

    The limits on sizes are the RFC's. `og_argon2id` stops at 65,535 bytes, to suit a small device.
    """
    costs = _Costs(memory_kib, passes, lanes)
    if not 4 <= size < 2**32:
        raise ValueError(f"size must be from 4 to 2^32 - 1, not {size}")
    strings = password, salt, secret, associated_data
    h0 = blake2b(
        _le32(lanes, size, memory_kib, passes, VERSION, TYPE)
        + b"".join(_le32(len(string)) + string for string in strings)
    ).digest()
    memory = [[_ZERO] * costs.lane_length for _ in range(lanes)]
    for lane, column in product(range(lanes), range(2)):
        first_bytes = _long_hash(h0 + _le32(column, lane), _BLOCK_BYTES.size)
        memory[lane][column] = list(_BLOCK_BYTES.unpack(first_bytes))
    for pass_number, slice_number, lane in product(range(passes), range(SLICES), range(lanes)):
        _fill_segment(memory, costs, pass_number, slice_number, lane)
    final = reduce(_xor, (blocks[-1] for blocks in memory))
    return _long_hash(_BLOCK_BYTES.pack(*final), size)


def stretch(*, memory_kib: int, passes: int, lanes: int) -> Callable[[bytes], bytes]:
    """Argon2id as OPAQUE's key-stretching function: 16 zero bytes of salt, and 64 bytes out."""
    _Costs(memory_kib, passes, lanes)  # refuse bad costs now, not in the middle of a login

    def run(key: bytes) -> bytes:
        if len(key) != 64:
            raise ValueError(f"OPAQUE stretches 64 bytes, not {len(key)}")
        return argon2id(
            key, STRETCH_SALT, memory_kib=memory_kib, passes=passes, lanes=lanes, size=64
        )

    return run


def _le32(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _long_hash(message: bytes, size: int) -> bytes:
    """The variable-length hash H' (section 3.3).

    For more than 64 bytes, each digest is hashed again to get the next. The output is the first
    half of each digest, and all of the last one.
    """
    digest, output = blake2b(_le32(size) + message, digest_size=min(size, 64)).digest(), b""
    while size - len(output) > 64:
        output += digest[:32]
        digest = blake2b(digest, digest_size=min(size - len(output), 64)).digest()
    return output + digest


def _fill_segment(
    memory: list[list[Block]], costs: _Costs, pass_number: int, slice_number: int, lane: int
) -> None:
    """Compute the blocks of one lane in one slice (section 3.4).

    In the first half of the first pass, reference blocks are chosen from public values. After that,
    the choice depends on the password.
    """
    independent = pass_number == 0 and slice_number < SLICES // 2
    first_slice = pass_number == 0 and slice_number == 0
    start = 2 if first_slice else 0
    addresses = islice(_addresses(costs, pass_number, slice_number, lane), start, None)
    for index in range(start, costs.segment_length):
        column = slice_number * costs.segment_length + index
        previous = memory[lane][column - 1]
        j2, j1 = divmod(next(addresses) if independent else previous[0], 2**32)
        reference_lane = lane if first_slice else j2 % costs.lanes
        reference_column = _reference_column(
            costs, pass_number, slice_number, index, reference_lane == lane, j1
        )
        block = _compress(previous, memory[reference_lane][reference_column])
        memory[lane][column] = _xor(memory[lane][column], block)


def _addresses(costs: _Costs, pass_number: int, slice_number: int, lane: int) -> Iterator[int]:
    """The words that choose reference blocks independently of the password (section 3.4.1.2)."""
    blocks = costs.lanes * costs.lane_length
    for counter in count(1):
        fields = [pass_number, lane, slice_number, blocks, costs.passes, TYPE, counter]
        yield from _compress(_ZERO, _compress(_ZERO, fields + _ZERO[len(fields) :]))


def _reference_column(
    costs: _Costs, pass_number: int, slice_number: int, index: int, same_lane: bool, j1: int
) -> int:
    """Section 3.4.2: a choice among the finished blocks, which favours the recent ones."""
    finished_slices = SLICES - 1 if pass_number else slice_number
    oldest = (slice_number + 1) * costs.segment_length if pass_number else 0
    choices = finished_slices * costs.segment_length
    if same_lane or index == 0:
        choices += index - 1
    age = choices * (j1 * j1 >> 32) >> 32
    return (oldest + choices - 1 - age) % costs.lane_length


def _xor(x: Block, y: Block) -> Block:
    return [a ^ b for a, b in zip(x, y, strict=True)]


def _compress(x: Block, y: Block) -> Block:
    """G (section 3.5)."""
    r = _xor(x, y)
    z = r.copy()
    for places, quarter in product(_ROWS + _COLUMNS, QUARTERS):
        a, b, c, d = (places[i] for i in quarter)
        z[a], z[b], z[c], z[d] = _mix(z[a], z[b], z[c], z[d])
    return _xor(z, r)


def _mix(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    """GB (section 3.6)."""
    for d_rotation, b_rotation in ((32, 24), (16, 63)):
        a = (a + b + 2 * (a & _LOW_32) * (b & _LOW_32)) & _LOW_64
        d = _rotate(d ^ a, d_rotation)
        c = (c + d + 2 * (c & _LOW_32) * (d & _LOW_32)) & _LOW_64
        b = _rotate(b ^ c, b_rotation)
    return a, b, c, d


def _rotate(word: int, amount: int) -> int:
    return (word >> amount | word << 64 - amount) & _LOW_64
