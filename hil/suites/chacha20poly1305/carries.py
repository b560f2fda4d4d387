"""Keys and messages that take Poly1305 through its rare carries."""

from collections.abc import Iterator
from itertools import count

from opaquegen.hil.kit.inputs import arbitrary, le
from opaquegen.reference.chacha20poly1305 import CLAMP, P

_CLOSING_BIT = 2**128
_ALL_ONES = 2**128 - 1

# Until the final reduction, the smallest residues are held as p or more. The next two groups carry
# through one to four whole words, when 1 or p is added or subtracted.
_FINAL_RESIDUES = (
    *(0, 1, 4, 5, P - 1),
    *(2**bits - 1 for bits in (32, 64, 96, 128)),
    *(2**bits for bits in (32, 64, 96, 128, 129)),
)


def _message_with_residue(r: int, residue: int) -> bytes:
    """Two blocks that leave this in the accumulator. It takes about four attempts to find them."""
    for attempt in count():
        first = arbitrary(f"block {attempt}", 16)
        accumulator = (int.from_bytes(first, "little") + _CLOSING_BIT) * r
        second = (residue * pow(r, -1, P) - accumulator) % P - _CLOSING_BIT
        if 0 <= second <= _ALL_ONES:
            return first + le(second, 16)
    raise AssertionError("count() has no end")


def keys_and_messages() -> Iterator[tuple[bytes, bytes]]:
    for residue in _FINAL_RESIDUES:
        message = _message_with_residue(CLAMP, residue)
        for s in (1, _ALL_ONES):
            yield le(_ALL_ONES, 16) + le(s, 16), message
    # The largest blocks make the largest sums and products.
    for r in (0, 1, 2**32 - 1, _ALL_ONES ^ 2**96 - 1, _ALL_ONES):
        for blocks in (1, 2, 8):
            yield le(r, 16) + le(_ALL_ONES, 16), le(_ALL_ONES, 16) * blocks
