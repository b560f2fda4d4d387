"""What the rest of the generator may ask of a field."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opaquegen.codegen.fields.modulus import spell_modulus
from opaquegen.codegen.words.contract import WORD_BITS, Bound
from opaquegen.codegen.words.products import Orders, Term
from opaquegen.codegen.words.program import Routine

_FEWEST_WORDS = 2  # because an operand of one word is passed by value


@dataclass(frozen=True)
class Field(ABC):
    """GF(p), with one way to hold its elements in words. Each kind of modulus is a subclass."""

    p: int
    prefix: str = "fe"
    """Names the field's symbols: with "fe", an element is an `og_fe`, multiplied by `og_fe_mul`."""
    shares_root_power: bool = False
    """Whether formulas call one shared function for a^((p - 5) / 8), instead of each inlining it.
    Inverses, square roots and Legendre symbols all start with that power when p = 5 (mod 8)."""

    @classmethod
    @abstractmethod
    def serves(cls, p: int) -> bool:
        """Whether this kind of field can have the odd prime `p` as its modulus."""

    def __str__(self) -> str:
        """The modulus as people write it, such as "2^255 - 19"."""
        return spell_modulus(self.p)

    @property
    def radix(self) -> int:
        """An element's words hold its value times this factor, modulo p."""
        return 1

    @property
    def form(self) -> str:
        """How the words hold a value, for the readers of generated code."""
        return "An element x is held as a number that is congruent to x modulo p."

    @property
    def product_reduction(self) -> str:
        """What happens to a product to make it fit an element, for the readers of an analysis."""
        return "folded"

    def held(self, value: int) -> int:
        """The number that words hold for a value. Whole multiples of p in it are kept."""
        return value - value % self.p + value * self.radix % self.p

    def plain(self, held: int) -> int:
        """The inverse of `held`."""
        return held - held % self.p + held * pow(self.radix, -1, self.p) % self.p

    @abstractmethod
    def routines(self, orders: Orders | None = None) -> Mapping[str, Routine]:
        """Every routine, by its name without the prefix, such as "mul".

        A target may pass the order of word products that suits its registers.
        """

    @abstractmethod
    def product_routine(self, name: str, order: Sequence[Term]) -> Routine:
        """One of the routines that `Orders` names, with its word products in this order."""

    def narrow_routines(self) -> Mapping[str, Routine]:
        """The same contracts, kept by programs that suit a core with no long multiply."""
        return self.routines()

    @property
    @abstractmethod
    def tight(self) -> Bound:
        """The bound on a product. It lies between canonical and loose."""

    @property
    @abstractmethod
    def ambiguous_below(self) -> int:
        """The routines may give a residue below this number in either of two forms.

        The search for witnesses aims at such residues.
        """

    @property
    def foldings(self) -> tuple[str, ...]:
        """The moduli, "p" and perhaps "2p", that the field has routines to work modulo."""
        return ("p", "2p") if "mul_2p" in self.routines() else ("p",)

    @property
    def canonical(self) -> Bound:
        return Bound("canonical", self.p)

    @property
    def loose(self) -> Bound:
        """The bound on every element. Each operation has a routine that accepts it."""
        return Bound("loose", 1 << self.width)

    @property
    def bits(self) -> int:
        return self.p.bit_length()

    @property
    def words(self) -> int:
        return max(_FEWEST_WORDS, -(-self.bits // WORD_BITS))

    @property
    def width(self) -> int:
        """The number of bits in an element's words."""
        return self.words * WORD_BITS

    @property
    def spare_bits(self) -> int:
        return self.width - self.bits

    @property
    def c_type(self) -> str:
        return f"og_{self.prefix}"

    @property
    def stem(self) -> str:
        """The start of the names of its source files."""
        return "og_field" if self.prefix == Field.prefix else f"og_{self.prefix}_field"

    def symbol(self, routine: str) -> str:
        """The name by which C calls a routine."""
        return f"og_{self.prefix}_{routine}"
