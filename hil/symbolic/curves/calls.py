"""A call from C to a field routine or a formula: its operands, and their preconditions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

from opaquegen.codegen.formulas.program import Program
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import Bound, Contract
from opaquegen.hil.symbolic.curves.logic import normal_form
from opaquegen.hil.symbolic.machine import Machine
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.terms import Bits, Integer, bits_of, from_bits, is_reduced

ELEMENT_SIZE = 32
ELEMENT_BITS = 8 * ELEMENT_SIZE

Aliases = frozenset[tuple[str, str]]
"""The pairs of an output and an input that have the same address."""


class Element(NamedTuple):
    meaning: Any
    limit: int  # the number in its words is below this


class Elements:
    """Recognises each element by its bits, wherever the code has moved them."""

    def __init__(self, meaning_of_number: Callable[[Integer], Any]) -> None:
        """Any other bits are just a number, which means what that function says."""
        self._meaning_of_number = meaning_of_number
        self._known: dict[Bits, Element] = {}

    def note(self, content: Integer, meaning: Any, limit: int) -> Integer:
        self._known[bits_of(content)] = Element(meaning, limit)
        return content

    def recognise(self, content: Integer) -> Element:
        if known := self._known.get(bits_of(content)):
            return known
        largest = content if isinstance(content, int) else (1 << len(content.bits) - 1) - 1
        return Element(self._meaning_of_number(content), largest + 1)

    def load(self, memory: Memory, address: int, count: int) -> list[Element]:
        places = range(address, address + count * ELEMENT_SIZE, ELEMENT_SIZE)
        return [self.recognise(memory.load(at, ELEMENT_SIZE)) for at in places]


@dataclass(frozen=True)
class Operand:
    name: str
    type_name: str
    bounds: tuple[Bound, ...]  # one for each element; or just one, for a word
    is_output: bool = False

    @property
    def is_word(self) -> bool:
        return self.type_name == "uint32_t"

    @property
    def size(self) -> int:
        return ELEMENT_SIZE * len(self.bounds)


@dataclass(frozen=True)
class Signature:
    symbol: str
    operands: tuple[Operand, ...]
    returns_bit: bool

    @staticmethod
    def of_formula(program: Program) -> "Signature":
        bounds = {each.member: each.bound for each in (program.traced or program).inputs}
        bounds.update((member, value.bound) for member, value in program.outputs.items())
        operands = (
            Operand(
                each.name,
                each.type_name,
                tuple(bounds[member] for member in each.members for _ in range(member.entries)),
                each.is_output,
            )
            for each in program.parameters
        )
        return Signature(program.name, tuple(operands), program.returned is not None)

    @staticmethod
    def of_routine(contract: Contract) -> "Signature":
        returns_bit = contract.result.words == 1
        operands = [] if returns_bit else [Operand("r", "og_fe", (contract.result.bound,), True)]
        for each in contract.operands:
            type_name = "uint32_t" if each.words == 1 else "table" if each.entries > 1 else "og_fe"
            operands.append(Operand(each.name, type_name, (each.bound,) * each.entries))
        return Signature(f"og_{contract.name}", tuple(operands), returns_bit)

    @property
    def output_bounds(self) -> list[Bound]:
        return [bound for each in self.operands if each.is_output for bound in each.bounds]


class Call:
    """The call that a machine is making. Raises `Unproved` unless it meets its precondition."""

    def __init__(self, signature: Signature, machine: Machine, elements: Elements) -> None:
        self._symbol, self._memory = signature.symbol, machine.memory
        self._addresses: dict[Operand, int] = {}
        self.inputs: list[Any] = []
        """For each operand but the outputs: a word, or a list of `Element`s."""
        for index, operand in enumerate(signature.operands):
            if operand.is_word:
                self.inputs.append(self._word(operand, machine.argument(index)))
                continue
            self._addresses[operand] = address = machine.pointer(index)
            if address % 4:
                raise Unproved(f"{operand.name} of {self._symbol} is not aligned")
            if not operand.is_output:
                found = elements.load(machine.memory, address, len(operand.bounds))
                self._require_bounds(operand, found)
                self.inputs.append(found)
        self.aliases = self._aliases()

    def write(self, contents: Sequence[Integer]) -> None:
        """Store each element of each output."""
        places = [
            address
            for operand, start in self._addresses.items()
            if operand.is_output
            for address in range(start, start + operand.size, ELEMENT_SIZE)
        ]
        for address, content in zip(places, contents, strict=True):
            self._memory.store(address, ELEMENT_SIZE, content)

    def _word(self, operand: Operand, word: Integer) -> Integer:
        [bound] = operand.bounds
        word = from_bits(tuple(map(normal_form, bits_of(word))))
        if not is_reduced(word, bound.limit):
            raise Unproved(f"{operand.name} of {self._symbol} is not shown to be {bound.name}")
        return word

    def _require_bounds(self, operand: Operand, found: Sequence[Element]) -> None:
        for element, bound in zip(found, operand.bounds, strict=True):
            if element.limit > bound.limit:
                raise Unproved(f"{operand.name} of {self._symbol} is not shown to be {bound.name}")

    def _aliases(self) -> Aliases:
        """An output may be the same object as an input of its type, and overlaps nothing else."""
        aliases = set()
        for (a, a_start), (b, b_start) in combinations(self._addresses.items(), 2):
            overlap = a_start < b_start + b.size and b_start < a_start + a.size
            if overlap and a.is_output:  # outputs come first
                if b.is_output or a_start != b_start or a.type_name != b.type_name:
                    raise Unproved(f"{a.name} and {b.name} of {self._symbol} overlap")
                aliases.add((a.name, b.name))
        return frozenset(aliases)
