"""Fields whose modulus is just below a power of two."""

from collections.abc import Mapping

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.pseudo_mersenne.folding import fold_of
from opaquegen.codegen.fields.pseudo_mersenne.narrow import narrow_routines
from opaquegen.codegen.fields.pseudo_mersenne.routines import all_routines
from opaquegen.codegen.words.contract import WORD_BITS, Bound
from opaquegen.codegen.words.products import Orders
from opaquegen.codegen.words.program import Routine

_MIN_BITS, _MAX_BITS = 65, 256  # three to eight words, since a result must fit in eight registers
_FOLD_LIMIT = 1 << 10  # keeps every folded overflow, scale_add's included, inside one word


class PseudoMersenneField(Field):
    """p = 2^n - c for a small c. An element is held as any number that fits its words."""

    @classmethod
    def objection(cls, p: int) -> str | None:
        field = cls(p)
        if p < 0 or not _MIN_BITS <= field.bits <= _MAX_BITS:
            problem = f"it must be a positive number of {_MIN_BITS} to {_MAX_BITS} bits"
        elif p % 2 == 0:
            problem = "it is even"
        elif fold_of(field) >= _FOLD_LIMIT:
            problem = (
                f"2^{field.width}, the first power of two that overflows its words, must be "
                f"congruent to a number below {_FOLD_LIMIT}"
            )
        else:
            return None
        return (
            f"{problem}. Choose a prime 2^n - c with a small c and n at or just below a multiple "
            "of 32, such as 2^255 - 19 or 2^127 - 1."
        )

    def routines(self, orders: Orders | None = None) -> Mapping[str, Routine]:
        return all_routines(self, orders or Orders.regular(self.words))

    def narrow_routines(self) -> Mapping[str, Routine]:
        return narrow_routines(self)

    @property
    def tight(self) -> Bound:
        """The bound after folding the bits from 2^n up. With no spare bit, it equals loose."""
        last_carry = 1 << (fold_of(self) + 2).bit_length()
        slack = last_carry << (self.width - WORD_BITS)
        return Bound("tight", min((1 << self.bits) + slack, self.loose.limit))

    @property
    def ambiguous_below(self) -> int:
        return fold_of(self) << (self.width - WORD_BITS)
