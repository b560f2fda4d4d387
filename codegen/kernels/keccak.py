"""Keccak-f[1600] (FIPS 202, section 3), as data for generators of 32-bit code.

The state is 5 x 5 lanes of 64 bits. Each lane is kept bit-interleaved, as two 32-bit words: half 0
has its even bits, and half 1 its odd bits. Rotating a lane then only rotates its two words, and
swaps them if the amount is odd.

A round has five steps:

theta  XORs a correction into every lane. The correction for column x is the parity of column x - 1,
       XORed with the parity of column x + 1 rotated by one bit.
rho    rotates each lane by its own amount.
pi     moves each lane to a new place.
chi    XORs each lane with ~(the next lane of its row) & (the lane after that).
iota   XORs the round's constant into lane (0, 0).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

ROUNDS = 24
SIDE = range(5)
HALVES = range(2)
WORD_BITS = 32


class Column(NamedTuple):
    """The five words that have the same x and half. Each column has a parity and a correction."""

    x: int
    half: int

    def __str__(self) -> str:
        return f"{self.x}{'eo'[self.half]}"


class Word(NamedTuple):
    x: int
    y: int
    half: int

    @property
    def column(self) -> Column:
        return Column(self.x, self.half)

    @property
    def place(self) -> int:
        """Its index in the state's 50 words."""
        return 2 * (self.x + 5 * self.y) + self.half

    def __str__(self) -> str:
        return f"{self.x}{self.y}{'eo'[self.half]}"


COLUMNS = tuple(Column(x, half) for x in SIDE for half in HALVES)
WORDS = tuple(Word(x, y, half) for y in SIDE for x in SIDE for half in HALVES)


def words_of(column: Column) -> list[Word]:
    return [Word(column.x, y, column.half) for y in SIDE]


def _rotated_half(half: int, amount: int) -> tuple[int, int]:
    """Which half of a lane becomes `half` when the lane rotates left, and how far it rotates."""
    return (half - amount) % 2, (amount + 1 - half) // 2 % WORD_BITS


@dataclass(frozen=True)
class Correction:
    """Theta's correction for one column: parity[left] ^ (parity[right] <<< rotation)."""

    left: Column
    right: Column
    rotation: int


def _correction(column: Column) -> Correction:
    half, rotation = _rotated_half(column.half, 1)
    left, right = Column((column.x - 1) % 5, column.half), Column((column.x + 1) % 5, half)
    return Correction(left, right, rotation)


CORRECTIONS = {column: _correction(column) for column in COLUMNS}


@dataclass(frozen=True)
class Move:
    """Rho and pi for one word: it is `source`, after theta, rotated left by `rotation`."""

    source: Word
    rotation: int


def _rho_offsets() -> dict[tuple[int, int], int]:
    """Algorithm 2."""
    offsets, x, y = {(0, 0): 0}, 1, 0
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def _move(word: Word) -> Move:
    x, y = (word.x + 3 * word.y) % 5, word.x  # Algorithm 3
    half, rotation = _rotated_half(word.half, _rho_offsets()[x, y])
    return Move(Word(x, y, half), rotation)


MOVES = {word: _move(word) for word in WORDS}

Row = tuple[Word, ...]
ROWS: tuple[Row, ...] = tuple(
    tuple(Word(x, y, half) for x in SIDE) for y in SIDE for half in HALVES
)
"""The sets of five words that chi mixes."""


def _constant_bits() -> Iterator[int]:
    """Algorithm 5: the output of the shift register x^8 + x^6 + x^5 + x^4 + 1."""
    register = 1
    while True:
        yield register & 1
        register = register << 1 ^ (0x171 if register & 0x80 else 0)


def _round_constants() -> Iterator[tuple[int, int]]:
    """Algorithm 6."""
    bits = _constant_bits()
    for _ in range(ROUNDS):
        halves = [0, 0]
        for j, bit in enumerate(islice(bits, 7)):
            place, half = divmod(2**j - 1, 2)
            halves[half] |= bit << place
        yield halves[0], halves[1]


ROUND_CONSTANTS = tuple(_round_constants())
"""For each round, the two halves of iota's constant."""


@dataclass(frozen=True)
class OwedRotations:
    """A plan for a core that can rotate an instruction's second operand at no cost.

    There, no rotation needs an instruction. A value is kept unrotated, and "owes" the rotation
    left that would make it right. An instruction rotates its second operand to match its first,
    and the result owes what the first did. The state owes the same after each round, so one round's
    code serves them all.
    """

    of_word: dict[Word, int]
    leading: dict[Column, Word]
    """A parity owes what this word of its column does, and a correction what its left parity does.
    A word that leaves chi owes what its source's correction does, plus rho's rotation."""


def _inherits_from(word: Word) -> Column:
    """The parity whose owed rotation, plus rho's, this word owes."""
    return CORRECTIONS[MOVES[word].source.column].left


def _closed_chain() -> list[Word]:
    """Words of different columns, each inheriting from the one before and the first from the last,
    whose rotations add up to whole turns. With these as leading words, what is owed repeats."""
    heirs = {c: [word for word in WORDS if _inherits_from(word) == c] for c in COLUMNS}
    chains = [[word] for word in words_of(COLUMNS[0])]
    for chain in chains:  # breadth first: the list grows
        closes = _inherits_from(chain[0]) == chain[-1].column
        if closes and sum(MOVES[word].rotation for word in chain) % WORD_BITS == 0:
            return chain
        used = [word.column for word in chain]
        chains += ([*chain, word] for word in heirs[used[-1]] if word.column not in used)
    raise AssertionError("Keccak's rotations have such a chain")


@cache
def owed_rotations() -> OwedRotations:
    chain = _closed_chain()
    leading, of_parity = {chain[0].column: chain[0]}, {chain[0].column: 0}

    def owed(word: Word) -> int:
        return (of_parity[_inherits_from(word)] + MOVES[word].rotation) % WORD_BITS

    while unsettled := [word for word in (*chain, *WORDS) if word.column not in leading]:
        word = next(word for word in unsettled if _inherits_from(word) in leading)
        leading[word.column], of_parity[word.column] = word, owed(word)
    return OwedRotations({word: owed(word) for word in WORDS}, leading)
