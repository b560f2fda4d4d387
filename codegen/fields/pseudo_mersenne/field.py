"""Fields whose modulus is just below a power of two."""

from collections.abc import Mapping, Sequence

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.pseudo_mersenne.folding import fold_of
from opaquegen.codegen.fields.pseudo_mersenne.narrow import narrow_routines
from opaquegen.codegen.fields.pseudo_mersenne.routines import all_routines, product_routine
from opaquegen.codegen.words.contract import WORD_BITS, Bound
from opaquegen.codegen.words.products import Orders, Term
from opaquegen.codegen.words.program import Routine

_MIN_BITS = 65  # three words
_FOLD_LIMIT = 1 << 10  # keeps every folded overflow, scale_add's included, inside one word


class PseudoMersenneField(Field):
    """p = 2^n - c for a small c. An element is held as any number that fits its words."""

    @classmethod
    def serves(cls, p: int) -> bool:
        return p.bit_length() >= _MIN_BITS and fold_of(cls(p)) < _FOLD_LIMIT

    def routines(self, orders: Orders | None = None) -> Mapping[str, Routine]:
        return all_routines(self, orders or Orders.regular(self.words))

    def narrow_routines(self) -> Mapping[str, Routine]:
        return narrow_routines(self)

    def product_routine(self, name: str, order: Sequence[Term]) -> Routine:
        return product_routine(self, name, order)

    @property
    def tight(self) -> Bound:
        """The bound after folding the bits from 2^n up. With no spare bit, it equals loose."""
        last_carry = 1 << (fold_of(self) + 2).bit_length()
        slack = last_carry << (self.width - WORD_BITS)
        return Bound("tight", min((1 << self.bits) + slack, self.loose.limit))

    @property
    def ambiguous_below(self) -> int:
        return fold_of(self) << (self.width - WORD_BITS)
