"""ChaCha20's block function (RFC 8439, sections 2.1 to 2.3), as data for generators.

A block is a 4x4 matrix of 32-bit words. A quarter round stirs one word of each row, and calls them
a, b, c and d. A double round does that to the four columns, and then to the four diagonals.
"""

from dataclasses import dataclass

from opaquegen.reference.chacha20poly1305 import COLUMNS, DIAGONALS, DOUBLE_ROUNDS

__all__ = ["COLUMNS", "DIAGONALS", "DOUBLE_ROUNDS", "NAMES", "QUARTER_ROUND", "Step"]

NAMES = "abcd"


@dataclass(frozen=True)
class Step:
    """total += term, and then rotated = (rotated ^ total) <<< amount, where <<< rotates left."""

    total: str
    term: str
    rotated: str
    amount: int


QUARTER_ROUND = (
    Step("a", "b", "d", 16),
    Step("c", "d", "b", 12),
    Step("a", "b", "d", 8),
    Step("c", "d", "b", 7),
)
