"""What is known of the numbers in memory: a range, and a residue modulo the prime."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, Bound
from opaquegen.hil.cores.thumb.registers import FLAGS
from opaquegen.hil.image import Image
from opaquegen.hil.symbolic.machine import Machine
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.scalars.residues import Residue
from opaquegen.hil.symbolic.terms import Bits, Integer, Term, unset


@dataclass(frozen=True, eq=False)
class Number:
    """An input, or the result of one call. It is in two's complement if it may be negative."""

    size: int  # in words
    bound: Bound
    residue: Residue

    @property
    def words(self) -> list[Cell]:
        return [Limb(self, index) for index in range(self.size)]


class Limb(NamedTuple):
    """One word of a number."""

    number: Number
    place: int


Cell = Limb | int | Bits
"""What a word of memory holds: part of a number, a constant, or the bits of any other term."""

_CLOBBERED: Any = object()  # in a register after a call: it may be copied, and nothing else


def number_in(cells: Sequence[Cell], place: slice = slice(None)) -> Number | None:
    """The number whose words these are, in order: all of them, or those at a place."""
    first = cells[0]
    return first.number if isinstance(first, Limb) and cells == first.number.words[place] else None


class NumberMemory(Memory):
    """Holds limbs too. One becomes a term only when the code itself loads it.

    A power makes thousands of calls, and their results mostly go straight to the next.
    """

    def __init__(self, image: Image, modulus: int) -> None:
        super().__init__(image)
        self.modulus = modulus
        self.numbers: list[Number] = []
        self._terms: dict[Limb, Term] = {}
        self._limbs: dict[Bits, Limb] = {}

    def number(self, size: int, bound: Bound, residue: Residue | None = None) -> Number:
        """Without a residue, nothing but its bound is known."""
        self.numbers.append(Number(size, bound, residue or self.variable(object())))
        return self.numbers[-1]

    def variable(self, name: Hashable) -> Residue:
        return Residue.variable(self.modulus, name)

    def term(self, limb: Any) -> Term:
        if limb not in self._terms:
            self._terms[limb] = term = unset(WORD_BITS)
            self._limbs[term.bits] = limb
        return self._terms[limb]

    def write(self, address: int, number: Number) -> None:
        limbs: list[Any] = number.words
        for index, limb in enumerate(limbs):
            self[address + 4 * index] = limb

    def read(self, address: int, size: int) -> list[Cell]:
        return [self._cell(at) for at in range(address, address + 4 * size, 4)]

    def value(self, cells: Sequence[Cell], required: Bound, name: str) -> tuple[Residue, Bound]:
        """The residue and the range of the number in these words, which must be as `required`."""
        if whole := number_in(cells):
            residue, bound = whole.residue, whole.bound
        else:
            residue, largest = Residue.constant(self.modulus, 0), 0
            for cell in reversed(cells):
                residue = residue * (1 << WORD_BITS) + self._residue(cell)
                largest = largest << WORD_BITS | (cell if isinstance(cell, int) else WORD_MASK)
            bound = Bound("as its words allow", largest + 1)
        if not bound.implies(required):
            raise Unproved(f"{name} is not shown to be {required.name}")
        return residue, bound

    def __getitem__(self, address: int) -> Integer:
        self._reveal(address)
        return super().__getitem__(address)

    def _split_word(self, address: int) -> None:
        self._reveal(address)
        super()._split_word(address)

    def _reveal(self, address: int) -> None:
        word: object = self._words.get(address)
        if word is _CLOBBERED:
            self._words[address] = unset(WORD_BITS)
        elif isinstance(word, Limb):
            self._words[address] = self.term(word)

    def _cell(self, address: int) -> Cell:
        stored: object = self._words.get(address)
        if isinstance(stored, Limb):
            return stored
        word = self[address]
        return self._limbs.get(word.bits, word.bits) if isinstance(word, Term) else word

    def _residue(self, cell: Cell) -> Residue | int:
        """Each word is a variable, but for a natural number's lowest, which is what the others
        leave of it. So the variables cancel when code has used all the parts of a number."""
        if isinstance(cell, int):
            return cell
        if not isinstance(cell, Limb) or cell.place or cell.number.bound.minimum < 0:
            return self.variable(cell)
        residue = cell.number.residue
        for place, higher in enumerate(cell.number.words[1:], 1):
            residue += self.variable(higher) * -(1 << WORD_BITS * place)
        return residue


class NumberMachine(Machine):
    """For a `NumberMemory`. It likewise makes no terms for the registers that a call changes."""

    def clobbered(self, name: str) -> Any:
        # A flag needs a term, since a shift by a register looks at the carry that it may keep.
        return super().clobbered(name) if name in FLAGS else _CLOBBERED
