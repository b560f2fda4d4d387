"""Fields in Montgomery's form, which serves any odd modulus.

With R = 2^width, a value x is held as x R modulo p. A product then has a factor R too many. Adding
the multiple of p that clears its low words, and dropping those, both divides by R and reduces.
"""

from math import isqrt

from opaquegen.codegen.fields.general.corrections import Words, without_carry
from opaquegen.codegen.fields.general.field import GeneralField
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.columns import ColumnSum, strips
from opaquegen.codegen.words.contract import WORD_BITS, Bound, to_words
from opaquegen.codegen.words.halves import HALF_BITS
from opaquegen.codegen.words.program import Word

# More room would let more sums go unreduced, but each doubling adds a subtraction to `reduce`.
_MOST_MULTIPLES = 16


class MontgomeryField(GeneralField):
    """With two spare bits or more, elements stay below a multiple of p that is small enough for
    every product to come out below 2p. Otherwise an element is any number that fits its words."""

    @classmethod
    def serves(cls, p: int) -> bool:
        return True

    @property
    def radix(self) -> int:
        return (1 << self.width) % self.p

    @property
    def product_reduction(self) -> str:
        return "after Montgomery's reduction"

    @property
    def form(self) -> str:
        return (
            f"An element x is held in Montgomery's form, as a number that is congruent to x * R "
            f"modulo p, where R = 2^{self.width}."
        )

    @property
    def _room(self) -> int:
        """How many times p a factor may be, if a product is to stay below R p.

        Proofs bound a factor by its top word, or by that word's high half if a core multiplies
        by halves. So the limit's lower bits are dropped.
        """
        largest_factor = isqrt(self.p << self.width)
        unit = 1 << self.width - HALF_BITS
        largest_factor -= largest_factor % (unit if largest_factor >= unit else unit >> HALF_BITS)
        room = min(_MOST_MULTIPLES, largest_factor // self.p)
        if self.bits <= WORD_BITS:
            # `reduce` could not be proved if it subtracted multiples of one word and of two.
            return min(room, max(2, (1 << WORD_BITS) // self.p))
        return room

    @property
    def loose(self) -> Bound:
        return Bound("loose", self._room * self.p) if self._room >= 2 else super().loose

    @property
    def tight(self) -> Bound:
        return Bound("tight", 2 * self.p if self._room >= 2 else self.loose.limit)

    def reduced_product(self, build: Builder, product: Words) -> Words:
        if self._room >= 2:
            return self._divided_by_radix(build, product, 2 * self.words)
        *words, carry = self._divided_by_radix(build, product, 2 * self.words + 1)
        return without_carry(build, self, words, carry, (1 << self.width) + self.p)

    def _divided_by_radix(self, build: Builder, product: Words, length: int) -> list[Word]:
        """(product + m p) / R, where each word of m is chosen to clear one column of the sum."""
        factor = pow(-self.p, -1, 1 << WORD_BITS)
        # If p ends in a word of ones, m's word is the column itself. Dropping the column then
        # subtracts m, so adding m (p + 1) completes the sum. p + 1 has more words that are zero.
        modulus = to_words(self.p + (factor == 1), self.words)
        total = ColumnSum(build, product, length)
        m: list[Word] = []
        result = []
        for rows in strips(self.words, modulus):
            build.block(
                f"w = t + m * p, for the m that clears the low {self.words} words of w: "
                f"words {rows[0]} to {rows[-1]} of m"
            )
            for column in range(rows.start, length):
                total.add_column(column, m, range(rows.start, len(m)), modulus)
                if column in rows:
                    word = total.settled(column)
                    m.append(
                        word if factor == 1 else build.multiply_low(f"m{column}", word, factor)
                    )
                    total.multiply_into(column, m[column], modulus[0])
                elif rows.stop == self.words:
                    result.append(total.settled(column))
        return result
