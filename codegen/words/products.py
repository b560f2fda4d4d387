"""Multiplication and squaring, with the word products taken in any order.

Each column has a pool of words that are still to be added. A product takes up to two words from
its column's pool, which costs nothing, then puts its low word back and its high word into the
next pool. It waits its turn if running now would leave the column with more than one word at the
end. So every order gives a correct program with no separate additions, and a search may pick any.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS
from opaquegen.codegen.words.folding import Words, scaled_sum
from opaquegen.codegen.words.modulus import Modulus
from opaquegen.codegen.words.program import Word

# In a square, multiplying words 0 and 1 twice is cheaper than correcting for their doubling.
_FIRST_DOUBLED_ROW = 2


class Term(NamedTuple):
    """Word i of one factor times word j of the other."""

    i: int
    j: int

    @property
    def column(self) -> int:
        return self.i + self.j


def product_terms(words: int) -> list[Term]:
    """The terms of a product, row by row."""
    return [Term(i, j) for j in range(words) for i in range(words)]


def square_terms(words: int) -> list[Term]:
    """The terms of a square, row by row."""
    return [term for term in product_terms(words) if term.i <= term.j or not _has_doubled_row(term)]


def _has_doubled_row(term: Term) -> bool:
    return max(term) >= _FIRST_DOUBLED_ROW


class _Product:
    """Adds up the terms of a * b."""

    equation = "t = a * b"

    def __init__(self, build: Builder, a: Words, b: Words) -> None:
        self._build, self._a, self._b = build, a, b
        self._pools: list[list[Word]] = [[] for _ in range(2 * len(a))]

    def _factors(self, term: Term) -> tuple[Word, Word]:
        return self._a[term.i], self._b[term.j]

    def _brings_addend(self, term: Term) -> bool:
        return False

    def _addend(self, term: Term) -> Word:
        raise NotImplementedError

    def columns(self, order: Sequence[Term]) -> Words:
        """The words of the double-length result."""
        self._build.block(f"{self.equation}; tN and cN are words of weight 2^({WORD_BITS}N)")
        # How many of each column's addends stay empty, if it is to end as one word.
        vacancies = Counter(range(len(self._pools)))
        for term in order:
            vacancies[term.column] += 1 - self._brings_addend(term)
            vacancies[term.column + 1] -= 1
        waiting = list(order)
        while waiting:
            term, empty = self._first_ready(waiting, vacancies)
            waiting.remove(term)
            vacancies[term.column] -= empty
            self._add_term(term, 2 - empty)
        return [word for (word,) in self._pools]

    def _first_ready(self, waiting: list[Term], vacancies: Counter[int]) -> tuple[Term, int]:
        """The first term that can run, and how many of its two addends stay empty."""
        for term in waiting:
            own, column = self._brings_addend(term), term.column
            missing = 2 - own - len(self._pools[column])
            if missing <= 0:
                return term, 0
            if missing <= vacancies[column]:
                # Two empty addends make a plain multiplication; a single one needs a zero.
                return term, min(vacancies[column], 2 - own)
        raise AssertionError("the lowest unfinished column always has a term that can run")

    def _add_term(self, term: Term, addend_count: int) -> None:
        column, pool = term.column, self._pools[term.column]
        addends = [self._addend(term)] if self._brings_addend(term) else []
        addends += [pool.pop() for _ in range(addend_count - len(addends))]
        names = f"t{column}, c{column + 1}"
        low, high = self._build.multiply(names, *self._factors(term), *reversed(addends))
        pool.append(low)
        self._pools[column + 1].append(high)


class _Square(_Product):
    """Adds up a^2 as the sum over j of a[j] * (a[j] + twice the words below j).

    Twice the words below j is the low j words of d = 2a, and the top bit of a[j - 1] above them.
    """

    equation = "t = a^2 from d = 2a, whose carry out of word j - 1 adds a[j] to a[j]^2"

    def __init__(self, build: Builder, a: Words) -> None:
        super().__init__(build, a, a)
        self._doubled: list[Word] = []
        self._carry: Word = 0

    def _factors(self, term: Term) -> tuple[Word, Word]:
        if term.i == term.j or not _has_doubled_row(term):
            return super()._factors(term)
        while len(self._doubled) <= term.i:
            index = len(self._doubled)
            word = self._a[index]
            doubled, self._carry = self._build.add(f"d{index}", word, word, self._carry)
            self._doubled.append(doubled)
        return self._doubled[term.i], self._a[term.j]

    def _brings_addend(self, term: Term) -> bool:
        return term.i == term.j and _has_doubled_row(term)

    def _addend(self, term: Term) -> Word:
        below, word = self._a[term.j - 1], self._a[term.j]
        sign = self._build.shift_right("sign", below, WORD_BITS - 1, signed=True)
        return self._build.and_("carried", word, sign)


def _folded(build: Builder, modulus: Modulus, columns: Words) -> Words:
    low, high = columns[: modulus.words], columns[modulus.words :]
    return scaled_sum(build, modulus, modulus.fold, high, low)


def product(build: Builder, modulus: Modulus, a: Words, b: Words, order: Sequence[Term]) -> Words:
    """a * b, folded. `order` is a permutation of `product_terms`."""
    return _folded(build, modulus, _Product(build, a, b).columns(order))


def square(build: Builder, modulus: Modulus, a: Words, order: Sequence[Term]) -> Words:
    """a^2, folded. `order` is a permutation of `square_terms`."""
    return _folded(build, modulus, _Square(build, a).columns(order))
