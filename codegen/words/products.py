"""Multiplication and squaring, with the word products taken in any order.

Column k of a product holds the words that are worth 2^(32k). Each column has a pool of words that
are still to be added up. A multiply-accumulate adds two words for free, so each word product takes
up to two words from its column's pool. It puts its low word back into that pool, and its high word
into the next one.

A word product is postponed if running it now would leave its column with more than one word at the
end. So every order gives a correct program with no separate additions, and a search may pick any.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS
from opaquegen.codegen.words.program import Word

Words = Sequence[Word]

# In a square, multiplying words 0 and 1 twice is cheaper than correcting for their doubling.
_FIRST_DOUBLED_ROW = 2
_POOL_LETTERS = "tuvxyzmnpq"  # name the words that a column holds at once


class Term(NamedTuple):
    """Word i of one factor times word j of the other."""

    i: int
    j: int


class Orders(NamedTuple):
    """The order of the word products in each field routine that has them."""

    mul: tuple[Term, ...]
    mul_acc: tuple[Term, ...]
    sqr: tuple[Term, ...]

    @classmethod
    def regular(cls, words: int) -> "Orders":
        """Strips of three words, which a C compiler can keep in a Cortex-M's registers."""
        cuts = range(3, words, 3)
        terms = tuple(in_strips(product_terms(words), cuts))
        return cls(terms, terms, tuple(in_strips(square_terms(words), cuts)))


def product_terms(words: int) -> list[Term]:
    """The terms of a product, row by row."""
    return [Term(i, j) for j in range(words) for i in range(words)]


def square_terms(words: int) -> list[Term]:
    """The terms of a square, row by row."""
    return [
        term for term in product_terms(words) if term.i <= term.j or not _is_in_doubled_row(term)
    ]


def in_strips(terms: Iterable[Term], cuts: Sequence[int]) -> list[Term]:
    """Cut the first factor at these words, and run through the second once for each piece."""
    return sorted(terms, key=lambda term: (bisect(cuts, term.i), term.j, term.i))


def product(build: Builder, a: Words, b: Words, order: Sequence[Term]) -> Words:
    """a * b, at double length. `order` is a permutation of `product_terms`."""
    columns = _Columns(build, "a * b", len(a))
    for term, pooled in turns(order, squaring=False):
        columns.add(term, a[term.i], b[term.j], pooled)
    return columns.words()


def square(build: Builder, a: Words, order: Sequence[Term]) -> Words:
    """a^2, at double length. `order` is a permutation of `square_terms`.

    It is the sum over j of a[j] * (a[j] + twice the words below j). Twice those words is the low
    j words of d = 2a and, above them, the top bit of a[j - 1].
    """
    columns = _Columns(build, "a^2, taking the cross products from d = 2a", len(a))
    doubled = _doubler(build, a)
    for term, pooled in turns(order, squaring=True):
        i, j = term
        if _needs_correction(term):
            sign = build.shift_right("sign", a[j - 1], WORD_BITS - 1, signed=True)
            columns.add(term, a[j], a[j], pooled, build.and_("carried", a[j], sign))
        else:
            columns.add(term, doubled(i) if _is_in_doubled_row(term) else a[i], a[j], pooled)
    return columns.words()


def turns(order: Sequence[Term], *, squaring: bool) -> Iterator[tuple[Term, int]]:
    """The terms as they get their turn, each with how many words it takes from its pool."""
    capacity = {term: 2 - (squaring and _needs_correction(term)) for term in order}
    pooled = [0] * (max(map(sum, order)) + 2)
    # How many of each column's addends must stay empty, if it is to end as one word.
    vacancies = [1] * len(pooled)
    for (i, j), room in capacity.items():
        vacancies[i + j] += room - 1
        vacancies[i + j + 1] -= 1
    waiting = list(order)
    while waiting:
        for term in waiting:
            column, taken = term.i + term.j, capacity[term]
            if taken <= pooled[column] + vacancies[column]:
                break
        if taken > pooled[column]:
            # Two empty addends make a plain multiplication, whereas one costs a zero.
            empty = min(taken, vacancies[column])
            vacancies[column] -= empty
            taken -= empty
        pooled[column] += 1 - taken
        pooled[column + 1] += 1
        waiting.remove(term)
        yield term, taken


def _is_in_doubled_row(term: Term) -> bool:
    return max(term) >= _FIRST_DOUBLED_ROW


def _needs_correction(term: Term) -> bool:
    """Whether this term of a square also adds a[j] times the top bit of a[j - 1]."""
    return term.i == term.j and _is_in_doubled_row(term)


def _doubler(build: Builder, a: Words) -> Callable[[int], Word]:
    """Gives the words of 2a, computing each when it is first asked for."""
    doubled: list[Word] = []
    carry: Word = 0

    def word(index: int) -> Word:
        nonlocal carry
        for position in range(len(doubled), index + 1):
            low, carry = build.add(f"d{position}", a[position], a[position], carry)
            doubled.append(low)
        return doubled[index]

    return word


class _Columns:
    """The pools of a double-length number."""

    def __init__(self, build: Builder, equation: str, words: int) -> None:
        self._build = build
        self._pools: list[list[Word]] = [[] for _ in range(2 * words)]
        build.block(f"t = {equation}. Column 5 is summed in t5, u5 and so on.")

    def add(self, term: Term, x: Word, y: Word, pooled: int, *extra: Word) -> None:
        column = term.i + term.j
        pool = self._pools[column]
        addends = [pool.pop() for _ in range(pooled)]
        names = f"{self._free_name(column)}, {self._free_name(column + 1)}"
        low, high = self._build.multiply(names, x, y, *reversed(addends), *extra)
        pool.append(low)
        self._pools[column + 1].append(high)

    def _free_name(self, column: int) -> str:
        return f"{_POOL_LETTERS[len(self._pools[column])]}{column}"

    def words(self) -> Words:
        return [word for (word,) in self._pools]
