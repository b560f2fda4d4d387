"""Fields that fold by a constant of several words, such as secp256k1's and 2^448 - 2^224 - 1."""

from collections.abc import Iterator

from opaquegen.codegen.fields import routines as shared
from opaquegen.codegen.fields.general import corrections
from opaquegen.codegen.fields.general.corrections import Words, words_below
from opaquegen.codegen.fields.general.field import GeneralField
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.columns import ColumnSum
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, Bound, to_words
from opaquegen.codegen.words.program import Routine


class SolinasField(GeneralField):
    """p = 2^n - c, where c has up to half of p's bits. An element is any number that fits.

    Each fold shortens a number by the bits that c lacks, so a product takes about three.
    """

    @classmethod
    def serves(cls, p: int) -> bool:
        bits = p.bit_length()
        return bits > WORD_BITS and ((1 << bits) - p).bit_length() <= bits // 2 + 1

    @property
    def tight(self) -> Bound:
        return Bound("tight", min(2 * self.p, self.loose.limit))

    def reduced_product(self, build: Builder, product: Words) -> Words:
        return self._folded(build, product, self.loose.limit**2)

    def own_routines(self) -> Iterator[Routine]:
        scaling = shared.routine(shared.scaling_contract(self, self.tight), self._scaled_sum)
        yield from (scaling, shared.with_operands_reversed(scaling))
        if self.spare_bits:
            yield shared.routine(shared.sum_contract(self, self.tight), self._sum)
            yield shared.routine(
                shared.reduction_contract(self, "reduce", self.loose), self._reduce
            )

    def _scaled_sum(self, build: Builder, a: Words, b: Words, k: Words) -> Words:
        build.block("w = k * a + b")
        total = ColumnSum(build, b, self.words + 1).plus_product(a, k)
        return self._folded(build, total, shared.SCALE.limit * self.loose.limit)

    def _sum(self, build: Builder, a: Words, b: Words) -> Words:
        build.block("w = a + b")
        total, carry = build.add_words("w", a, b)
        return self._folded(build, [*total, carry], 2 * self.loose.limit)

    def _reduce(self, build: Builder, a: Words) -> Words:
        return corrections.below_multiple(build, self, self._folded(build, a, self.loose.limit), 1)

    def _folded(self, build: Builder, number: Words, limit: int) -> Words:
        """A number below `limit`, folded until it is tight."""
        while limit > self.tight.limit:
            if not self.spare_bits and limit <= 2 * self.loose.limit:
                return corrections.without_carry(build, self, number[:-1], number[-1], limit)
            # Whole words are folded without shifting. The last bits wait until they fit one word.
            cut = self.bits if limit <= 1 << self.bits + WORD_BITS else self.width
            value = (1 << cut) % self.p
            build.block(f"fold: w = its bits below 2^{cut} + (2^{cut} mod p) * the rest")
            low, high = self._split(build, number, cut)
            limit = (1 << cut) + value * -(-limit >> cut)
            total = ColumnSum(build, low, max(self.words, words_below(limit)))
            number = total.plus_product(high, to_words(value, words_below(value + 1)))
        return number

    def _split(self, build: Builder, number: Words, cut: int) -> tuple[Words, Words]:
        low, high = number[: self.words], number[self.words :]
        if cut == self.width:
            return low, high
        excess = build.shift_right("excess", low[-1], WORD_BITS - self.spare_bits)
        if high:
            above = build.shift_left("above", high[0], self.spare_bits)
            excess = build.add("excess", excess, above)[0]
        return [*low[:-1], build.and_("top", low[-1], WORD_MASK >> self.spare_bits)], [excess]
