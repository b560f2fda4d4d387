"""Argon2's compression function G (RFC 9106, sections 3.5 and 3.6), as data for generators.

G permutes a block of 128 words of 64 bits. Its unit of work is the RFC's GB, called `mix` here,
which stirs a "quarter": four words named a, b, c and d.
"""

from collections.abc import Sequence
from dataclasses import dataclass

BLOCK_WORDS = 128
WORD_SIZE = 8
BLOCK_SIZE = BLOCK_WORDS * WORD_SIZE
NAMES = "abcd"
REPEATS = 8
"""A block is an 8x8 matrix of pairs of words, so it has this many rows, and this many columns."""

Quarter = tuple[int, ...]
"""The places of a, b, c and d in a block."""


@dataclass(frozen=True)
class Step:
    """total += term + 2 * low(total) * low(term), and then rotated = (rotated ^ total) >>> amount.

    low() is a word's low 32 bits, and >>> rotates right.
    """

    total: str
    term: str
    rotated: str
    amount: int


MIX = (
    Step("a", "b", "d", 32),
    Step("c", "d", "b", 24),
    Step("a", "b", "d", 16),
    Step("c", "d", "b", 63),
)


@dataclass(frozen=True)
class Sweep:
    """Mixes every word of the block once: four quarters in each row, or in each column.

    `quarters` are those of the first row or column. Each next one lies `stride` words further on.
    """

    title: str
    quarters: tuple[Quarter, ...]
    stride: int


def _sweep(title: str, places: Sequence[int], stride: int, tilt: int) -> Sweep:
    """Lay `places` out as a 4x4 square, and take its columns (tilt 0) or diagonals (tilt 1)."""
    quarters = (tuple(places[4 * y + (x + tilt * y) % 4] for y in range(4)) for x in range(4))
    return Sweep(title, tuple(quarters), stride)


_FIRST_ROW = range(16)
_FIRST_COLUMN = [16 * row + i for row in range(REPEATS) for i in range(2)]

SWEEPS = (
    _sweep("The first half of P on each row", _FIRST_ROW, stride=16, tilt=0),
    _sweep("The second half of P on each row", _FIRST_ROW, stride=16, tilt=1),
    _sweep("The first half of P on each column", _FIRST_COLUMN, stride=2, tilt=0),
    _sweep("The second half of P on each column", _FIRST_COLUMN, stride=2, tilt=1),
)
"""G(x, y) = r ^ (r after these sweeps), where r = x ^ y."""
