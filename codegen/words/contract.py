"""What a routine promises: the prover, the tests and the printed headers all read this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

WORD_BITS = 32
WORD_MASK = (1 << WORD_BITS) - 1


def to_words(number: int, count: int) -> list[int]:
    """Split a number into words, low word first; a negative one in two's complement."""
    return [(number >> WORD_BITS * index) & WORD_MASK for index in range(count)]


def from_words(words: Sequence[int]) -> int:
    """Join words, low word first."""
    return sum(word << WORD_BITS * index for index, word in enumerate(words))


@dataclass(frozen=True)
class Bound:
    """The range `minimum <= value < limit`. Its name fits "a is ...", as "tight" does."""

    name: str
    limit: int
    minimum: int = 0

    def __contains__(self, value: int) -> bool:
        return self.minimum <= value < self.limit

    def implies(self, other: "Bound") -> bool:
        return other.minimum <= self.minimum and self.limit <= other.limit


BIT = Bound("0 or 1", 2)


@dataclass(frozen=True)
class Operand:
    """A number held in `words` words, in two's complement if its bound allows negative values.

    With `entries` above 1 it is a table of such numbers, one after another. A `selector` has so
    few values that a proof takes them one by one.
    """

    name: str
    words: int
    bound: Bound
    entries: int = 1
    selector: bool = False

    @property
    def total_words(self) -> int:
        return self.words * self.entries

    def encode(self, value: int | Sequence[int]) -> list[int]:
        """The words of a number, or of a table's numbers."""
        numbers = [value] if isinstance(value, int) else value
        return [word for number in numbers for word in to_words(number, self.words)]

    def decode(self, words: Sequence[int]) -> int:
        """The number that one entry's words stand for."""
        negative = self.bound.minimum < 0 and words[-1] >> (WORD_BITS - 1)
        return from_words(words) - (negative << WORD_BITS * self.words)


class Relation(Enum):
    """How a result relates to the value of the specification."""

    CONGRUENT = "congruent"  # equal modulo `Contract.modulus`
    EQUAL = "equal"
    IS_ZERO = "is zero"  # the result is 1 if that value is 0, and 0 otherwise


@dataclass(frozen=True)
class Contract:
    """For operands within their bounds, the result is within its own and meets the specification.

    `specification` takes the operands by name. A selector is always an integer and a table is a
    sequence. On the others it uses only +, - and *, so it runs on polynomials as on integers.
    """

    name: str  # the symbol without "og_": "fe_mul"
    summary: str  # "multiply in GF(p)"
    equation: str  # the specification for readers: "a * b (mod p)"
    operands: tuple[Operand, ...]
    result: Operand
    specification: Callable[..., Any]
    relation: Relation = Relation.CONGRUENT
    modulus: int = 0  # used by CONGRUENT alone

    @property
    def is_plain(self) -> bool:
        """Whether the result equals a polynomial in the operands, which are unsigned numbers."""
        numbers = (*self.operands, self.result)
        return self.relation is Relation.EQUAL and not any(
            number.selector or number.entries > 1 or number.bound.minimum < 0 for number in numbers
        )

    @property
    def requirement(self) -> str:
        """The operands' bounds for readers: "a, b loose; k below 2^20"."""
        names_by_bound: dict[str, list[str]] = {}
        for operand in self.operands:
            names_by_bound.setdefault(operand.bound.name, []).append(operand.name)
        return "; ".join(f"{', '.join(names)} {bound}" for bound, names in names_by_bound.items())

    @property
    def promise(self) -> str:
        """The result for readers: "r = a * b (mod p), r tight"."""
        result = self.result
        return f"{result.name} = {self.equation}, {result.name} {result.bound.name}"

    def accepts(self, arguments: Mapping[str, int | Sequence[int]], result: int) -> bool:
        """Whether `result` keeps the promise for these arguments."""
        expected: int = self.specification(**arguments)
        if result not in self.result.bound:
            return False
        if self.relation is Relation.CONGRUENT:
            return (result - expected) % self.modulus == 0
        return result == (expected if self.relation is Relation.EQUAL else expected == 0)
