"""A long sum that takes products one word at a time, in any order.

As in `products.py`, each column has a pool of words that are still to be added up, and a
multiply-accumulate adds two of them for free. Here the factors are usually a modulus's words, many
of which may be 0 or 1. So some words are left over, and `settled` adds those with a carry chain.
"""

from collections.abc import Iterable, Sequence

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_MASK
from opaquegen.codegen.words.program import Word

_AT_A_TIME = 3  # words of each factor, which with their carries fill a Cortex-M's registers


class ColumnSum:
    """A number of `length` words. The caller must know that it fits: what carries out is lost."""

    def __init__(self, build: Builder, start: Sequence[Word], length: int) -> None:
        self._build, self._length = build, length
        self._pools: list[list[Word]] = [[] for _ in range(length + 1)]
        self._top_words = set(start[-1:])
        self._carries: list[Word] = [0] * (length + 1)
        for column, word in enumerate(start[:length]):
            self.add_word(column, word)

    def add_word(self, column: int, word: Word) -> None:
        if word != 0:
            self._pools[column].append(word)

    def add_product(self, column: int, x: Word, y: Word) -> None:
        if y == 1 and len(self._pools[column]) < 2:
            self.add_word(column, x)
        else:
            self.multiply_into(column, x, y)

    def multiply_into(self, column: int, x: Word, y: Word) -> None:
        """Add x * y at once, even if y is 1. A settled column then stays settled."""
        pool = self._pools[column]
        if y != 0:
            addends = [pool.pop() for _ in range(min(self._capacity(x, y, pool), len(pool)))]
            low, high = self._build.multiply(f"w{column}, high{column + 1}", x, y, *addends)
            pool.append(low)
            self._pools[column + 1].append(high)
            self._top_words.add(high)

    def _capacity(self, x: Word, y: Word, pool: Sequence[Word]) -> int:
        """How many addends a product takes: two, unless that could not be proved to fit.

        Where a core multiplies by halves, the proof knows the top word of a number only to be
        below 2^32, and not to be at most 2^32 - 1. A product by a word of ones lacks room for that.
        """
        is_full = isinstance(y, int) and y > WORD_MASK - 2
        has_top_words = x in self._top_words or self._top_words.issuperset(pool[-2:])
        return 1 if is_full and has_top_words else 2

    def add_column(
        self, column: int, xs: Sequence[Word], rows: Iterable[int], ys: Sequence[Word]
    ) -> None:
        """Add the products xs[i] * ys[j] with i in `rows` and i + j = column.

        Those by 1 go last, since the carry chain can then take one of them.
        """
        factors = [(xs[i], ys[column - i]) for i in rows if 0 <= column - i < len(ys)]
        for x, y in sorted(factors, key=lambda pair: pair[1] == 1):
            self.add_product(column, x, y)

    def settled(self, column: int) -> Word:
        """The column's word. The columns below it must be settled, and get no more addends."""
        pool, carry = self._pools[column], self._carries[column]
        while len(pool) > 2:
            self.add_product(column, pool.pop(), 1)
        if len(pool) + (carry != 0) > 1:
            x, y, *_ = *pool, 0
            word, self._carries[column + 1] = self._build.add(f"w{column}", x, y, carry)
            pool[:] = [word]
        elif carry != 0:
            pool.append(carry)
        self._carries[column] = 0
        return pool[0] if pool else 0

    def plus_product(self, xs: Sequence[Word], ys: Sequence[Word]) -> list[Word]:
        """Add xs * ys, and return the words of the whole sum."""
        self._top_words.add(xs[-1])
        *earlier, last = strips(len(xs), ys)
        for rows in earlier:
            for column in range(self._length):
                self.add_column(column, xs, rows, ys)
        words = []
        for column in range(self._length):
            self.add_column(column, xs, last, ys)
            words.append(self.settled(column))
        return words


def strips(count: int, ys: Sequence[Word]) -> list[range]:
    """Pieces of a factor of `count` words, each of which can run through `ys` in registers."""
    size = count if sum(y != 0 for y in ys) <= _AT_A_TIME else _AT_A_TIME
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
