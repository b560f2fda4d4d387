"""A word program: steps on unsigned 32-bit words, each assigned once, with explicit carries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import TypeVar

from opaquegen.codegen.words.contract import Contract

Item = TypeVar("Item")


@dataclass(eq=False, slots=True)
class WordValue:
    """A word that is computed once. Several may share a name, like the values of a variable."""

    name: str


Word = WordValue | int  # an int is a constant from 0 to 2^32 - 1


class Op(Enum):
    """Each operation, as `outputs = inputs`. A carry, borrow or bit must be 0 or 1."""

    MULTIPLY = "low, high = x * y + z + w"  # cannot overflow
    MULTIPLY_LOW = "low = x * y + z"  # modulo 2^32
    ACCUMULATE = "low, high = x * y + (low, high)"  # modulo 2^64
    ACCUMULATE_SIGNED = "low, high = signed(x) * signed(y) + (low, high)"  # modulo 2^64
    ADD = "sum, carry = x + y + carry"
    SUBTRACT = "difference, borrow = x - y - borrow"
    SHIFT_LEFT = "r = x << constant"  # modulo 2^32
    SHIFT_RIGHT = "r = x >> constant"
    SHIFT_RIGHT_SIGNED = "r = signed(x) >> constant"
    AND = "r = x & y"
    OR = "r = x | y"
    XOR = "r = x ^ y"
    MASK = "r = -bit"  # all ones or zero; C compilers are kept from knowing that
    SELECT = "r = x if bit else y"  # inputs: bit, x, y
    CALL = "the words of the callee's result"  # inputs: the words of each of its operands in turn


@dataclass(eq=False, slots=True)
class Step:
    """One operation. It always has all its inputs and outputs: an absent addend is 0."""

    op: Op
    outputs: tuple[WordValue, ...]
    inputs: tuple[Word, ...]
    block: str  # the comment over the run of steps that it belongs to
    callee: "Routine | None" = None  # of a CALL


@dataclass(frozen=True, eq=False)
class Routine:
    """A contract, and the straight-line program that keeps it."""

    contract: Contract
    operands: Mapping[str, tuple[WordValue, ...]]  # low word first; a table's entries in turn
    steps: tuple[Step, ...]
    result: tuple[Word, ...]

    @property
    def name(self) -> str:
        return self.contract.name

    @property
    def callees(self) -> list["Routine"]:
        """The routines that its steps call, each once."""
        return list(dict.fromkeys(step.callee for step in self.steps if step.callee))

    def arguments(self, words: Sequence[Item]) -> dict[str, Sequence[Item]]:
        """Divide the inputs of a call among this routine's operands."""
        rest = iter(words)
        return {o.name: list(islice(rest, o.total_words)) for o in self.contract.operands}
