"""Pseudo-Mersenne moduli, and the named bounds that follow from one."""

from dataclasses import dataclass

from opaquegen.codegen.words.contract import WORD_BITS, Bound
from opaquegen.errors import UsageError

_MIN_BITS, _MAX_BITS = 65, 256  # three to eight words: a result must fit in r0-r7
_FOLD_LIMIT = 1 << 10  # keeps every folded overflow, scale_add's included, inside one word


@dataclass(frozen=True)
class Modulus:
    """The odd number p = 2^bits - offset."""

    bits: int
    offset: int

    @classmethod
    def of(cls, p: int) -> "Modulus":
        """Recognise `p`, or say why the field routines cannot be built for it."""
        modulus = cls(p.bit_length(), (1 << p.bit_length()) - p)
        if p < 0 or not _MIN_BITS <= modulus.bits <= _MAX_BITS:
            problem = f"it must be a positive number of {_MIN_BITS} to {_MAX_BITS} bits"
        elif p % 2 == 0:
            problem = "it is even"
        elif modulus.fold >= _FOLD_LIMIT:
            problem = (
                f"2^{modulus.width}, the first power of two that overflows its words, must be "
                f"congruent to a number below {_FOLD_LIMIT}"
            )
        else:
            return modulus
        raise UsageError(
            f"cannot generate arithmetic modulo {p:#x}: {problem}. Choose a prime 2^n - c with "
            "a small c and n at or just below a multiple of 32, such as 2^255 - 19 or 2^127 - 1."
        )

    def __str__(self) -> str:
        return f"2^{self.bits} - {self.offset}"

    @property
    def p(self) -> int:
        return (1 << self.bits) - self.offset

    @property
    def words(self) -> int:
        return -(-self.bits // WORD_BITS)

    @property
    def width(self) -> int:
        """The bits in an element's words."""
        return self.words * WORD_BITS

    @property
    def spare_bits(self) -> int:
        return self.width - self.bits

    @property
    def fold(self) -> int:
        """What a carry out of the top word is worth: 2^width = fold (mod p)."""
        return self.offset << self.spare_bits

    @property
    def canonical(self) -> Bound:
        return Bound("canonical", self.p)

    @property
    def tight(self) -> Bound:
        """What one fold at bit `bits` leaves. Without a spare bit it is the same as loose."""
        last_carry = 1 << (self.fold + 2).bit_length()
        slack = last_carry << (self.width - WORD_BITS)
        return Bound("tight", min((1 << self.bits) + slack, self.loose.limit))

    @property
    def loose(self) -> Bound:
        return Bound("loose", 1 << self.width)


P25519 = Modulus(255, 19)
