"""Exact contracts, such as that of a product: what a caller may conclude, and how one is proved.

Karatsuba's sum drops carries that cancel, which no linear bound can show. But a result that is
congruent to the product modulo 2^256 is equal to it, if the product is below 2^256. So a product is
proved as a routine of its own, and its callers then use the contract instead of the code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic, join
from opaquegen.codegen.words.contract import Contract


@dataclass(frozen=True)
class _Number:
    """A symbolic integer that a specification can add, subtract and multiply."""

    case: Case
    value: Symbolic

    def __add__(self, other: "_Number | int") -> "_Number":
        return _Number(self.case, self.value + _value(other))

    def __sub__(self, other: "_Number | int") -> "_Number":
        return _Number(self.case, self.value - _value(other))

    def __mul__(self, other: "_Number | int") -> "_Number":
        return _Number(self.case, self.case.multiply(self.value, _value(other)))


def _value(number: _Number | int) -> Symbolic:
    return Symbolic.of(number) if isinstance(number, int) else number.value


def specified(
    case: Case, contract: Contract, operands: Mapping[str, Sequence[Symbolic]]
) -> Symbolic:
    """The value of a plain contract's specification."""
    numbers = {name: _Number(case, join(words)) for name, words in operands.items()}
    return _value(contract.specification(**numbers))


def result_of_call(
    case: Case, contract: Contract, operands: Mapping[str, Sequence[Symbolic]]
) -> list[Symbolic]:
    """Check the bounds of the operands, and return the words that the contract promises."""
    if not contract.is_plain:
        raise Unproved(f"the contract of {contract.name} does not determine its result")
    for operand in contract.operands:
        if any(end not in operand.bound for end in case.bounds(join(operands[operand.name]))):
            role = f"at {case.place}, operand {operand.name} of {contract.name}"
            raise Unproved(f"{role} is not shown to be {operand.bound.name}")
    rest, words = specified(case, contract, operands), []
    for _ in range(contract.result.words):
        word, rest = case.split(rest)
        words.append(word)
    return words
