"""A product of short numbers, straight from the products of their 16-bit halves.

Half i of one factor times half j of the other is a whole word, worth 2^(16(i + j)). It is added
into column i + j. The even columns are the words of the result. An odd column straddles two of
them, so it is summed on its own and then *merged*: shifted, and added to both neighbours. Merging
once for several products is what makes this cheaper than multiplying word by word.

An order lists the turns: "12" adds the product of halves 1 and 2, "m3" merges column 3, and "b1"
splits word 1 of b before it is needed. Every order that has each product once gives a correct
program, so a search may pick any.
"""

from collections.abc import Sequence
from functools import cache

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.halves import HALF_BITS, HALF_MASK, split
from opaquegen.codegen.words.program import Word

Words = Sequence[Word]
Order = tuple[str, ...]


def regular_order(words: int, *, squaring: bool) -> Order:
    """Row by row. A square has each product in an odd column once, and doubles it by merging."""
    halves = range(2 * words)
    pairs = ((i, j) for j in halves for i in halves)
    return tuple(f"{i}{j}" for i, j in pairs if not (squaring and (i + j) % 2 and i > j))


def product(build: Builder, name: str, a: Words, b: Words, order: Order) -> list[Word]:
    """The words name0, name1, ... of a * b. If b is a, the order must be that of a square."""
    columns = _Columns(build, name, 2 * len(a), HALF_BITS + (b is a))

    @cache
    def halves(word: Word) -> tuple[Word, Word]:
        columns.settle()  # the shift would lose a carry that is still in the flag
        return split(build, word)

    products: dict[frozenset[Word], Word] = {}  # a square uses some twice
    for turn in order:
        if turn[0] == "m":
            columns.merge(int(turn[1]))
            continue
        if turn[0] in "ab":
            halves((a if turn[0] == "a" else b)[int(turn[1])])
            continue
        i, j = map(int, turn)
        x, y = halves(a[i // 2])[i % 2], halves(b[j // 2])[j % 2]
        if (factors := frozenset((x, y))) not in products:
            products[factors] = build.multiply_low(f"p{turn}", x, y)
        columns.add(i + j, products[factors], HALF_MASK**2)
    return columns.words()


class _Columns:
    """The sum so far: a word for each column, and at most one carry, as a core has one flag."""

    def __init__(self, build: Builder, name: str, words: int, merge_shift: int) -> None:
        self._build, self._name, self._merge_shift = build, name, merge_shift
        self._top = 2 * words - 2  # nothing carries out of this column
        self._sums: dict[int, tuple[Word, int]] = {}  # each with the most that it can be
        self._carry: tuple[int, Word] | None = None  # with the column that it goes into

    def add(self, column: int, word: Word, largest: int) -> None:
        carry: Word = 0
        if self._carry and self._carry[0] == column:
            carry, self._carry = self._carry[1], None
        elif column not in self._sums:
            self._sums[column] = word, largest
            return
        elif self._overflows(column, largest):
            self.settle()
        overflows = self._overflows(column, largest + bool(carry))
        before, bound = self._sums.get(column, (0, 0))
        name = f"odd{column}" if column % 2 else f"{self._name}{column // 2}"
        total, carry_out = self._build.add(name, before, word, carry)
        self._sums[column] = total, min(bound + largest + bool(carry), WORD_MASK)
        if overflows:
            self._carry = column + 2, carry_out

    def _overflows(self, column: int, addend: int) -> bool:
        return column < self._top and self._sums.get(column, (0, 0))[1] + addend > WORD_MASK

    def settle(self) -> None:
        """Add in the carry, and any that this causes."""
        while self._carry:
            self.add(self._carry[0], 0, 0)

    def merge(self, column: int) -> None:
        if column not in self._sums:
            return
        self.settle()
        word, largest = self._sums.pop(column)
        up, down = self._merge_shift, WORD_BITS - self._merge_shift
        below = self._build.shift_left("below", word, up)
        above = self._build.shift_right("above", word, down)
        self.add(column - 1, below, min(largest, (1 << down) - 1) << up)
        if column < self._top:
            self.add(column + 1, above, largest >> down)

    def words(self) -> list[Word]:
        for column in range(1, self._top + 2, 2):
            self.settle()
            self.merge(column)
        return [self._sums[column][0] for column in range(0, self._top + 1, 2)]
