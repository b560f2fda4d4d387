"""Proves that an implementation, whatever it is written in, keeps a routine's contract."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from opaquegen.codegen.proof import bitwise, calls
from opaquegen.codegen.proof.case import Case, prove
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.identity import Polynomial, require_identity
from opaquegen.codegen.proof.symbolic import Symbolic, join
from opaquegen.codegen.words.contract import (
    WORD_BITS,
    WORD_MASK,
    Bound,
    Contract,
    Operand,
    Relation,
    to_words,
)

Words = Sequence[Symbolic]
Implementation = Callable[[Case, Mapping[str, Words]], Words]
"""Runs a routine within a case: from the words of each operand to those of the result."""

Prover = Callable[[Contract, Implementation], object]
"""Raises `Unproved` unless the implementation keeps the contract."""


def prove_contract(contract: Contract, implementation: Implementation) -> None:
    """The prover for every contract that polynomials and intervals can settle."""
    claim = _zero_test if contract.relation is Relation.IS_ZERO else _polynomial_claim
    prove(partial(claim, contract, implementation))


def any_operand(case: Case, operand: Operand) -> list[Symbolic]:
    """The words of any value within the operand's bound. A selector takes one case for each."""
    if operand.selector:
        choice = case.choose(range(operand.bound.minimum, operand.bound.limit))
        return [Symbolic.of(word) for word in to_words(choice, operand.words)]
    if operand.entries == 1:
        return _any_number(case, operand.name, operand.words, operand.bound)
    names = [f"{operand.name}[{entry}]" for entry in range(operand.entries)]
    return [w for name in names for w in _any_number(case, name, operand.words, operand.bound)]


def number(case: Case, words: Words, bound: Bound) -> Symbolic:
    """The integer that the words stand for: two's complement if the bound allows negatives."""
    if bound.minimum < 0:
        return join([*words[:-1], bitwise.signed(case, words[-1])])
    return join(words)


def require_bound(case: Case, value: Symbolic, bound: Bound) -> None:
    low, high = case.bounds(value)
    if high >= bound.limit and case.is_below(value, bound.limit):
        high = bound.limit - 1
    if low not in bound or high not in bound:
        reach = high if high not in bound else low
        raise Unproved(f"the result is not shown to be {bound.name}: it may reach {reach:#x}")


def _any_number(case: Case, name: str, count: int, bound: Bound) -> list[Symbolic]:
    words = []
    for index in range(count):
        low, high = 0, min(WORD_MASK, (bound.limit - 1) >> WORD_BITS * index)
        if bound.minimum < 0:
            top = (bound.minimum >> WORD_BITS * index, (bound.limit - 1) >> WORD_BITS * index)
            low, high = top if index == count - 1 else (0, WORD_MASK)
        words.append(case.unknown(f"word {index} of {name}", low, high))
    case.assume(join(words), bound.minimum, bound.limit - 1)
    return [*words[:-1], bitwise.wrap(case, words[-1])]


def _polynomial_claim(contract: Contract, implementation: Implementation, case: Case) -> None:
    operands = {operand.name: any_operand(case, operand) for operand in contract.operands}
    result = number(case, implementation(case, operands), contract.result.bound)
    numbers = [
        number(case, operands[operand.name][start : start + operand.words], operand.bound)
        for operand in contract.operands
        for start in range(0, operand.total_words, operand.words)
    ]

    def difference(ours: Polynomial, *polynomials: Polynomial) -> Polynomial:
        remaining = iter(zip(numbers, polynomials, strict=True))
        arguments = {}
        for operand in contract.operands:
            entries = [next(remaining) for _ in range(operand.entries)]
            given = [value.low if operand.selector else polynomial for value, polynomial in entries]
            arguments[operand.name] = given if operand.entries > 1 else given[0]
        return ours - contract.specification(**arguments)

    modulus = contract.modulus if contract.relation is Relation.CONGRUENT else 0
    if contract.is_plain:
        # Two numbers that both fit the result's words are equal if they agree in those words.
        radix = 1 << WORD_BITS * contract.result.words
        low, high = case.bounds(calls.specified(case, contract, operands))
        modulus = radix if low >= 0 and high < radix else 0
    require_identity(case, [result, *numbers], difference, modulus, contract.relation.value)
    require_bound(case, result, contract.result.bound)


def _zero_test(contract: Contract, implementation: Implementation, case: Case) -> None:
    """Split by which word is the first that is not zero. One more case has all words zero."""
    [operand] = contract.operands
    words = any_operand(case, operand)
    value = number(case, words, operand.bound)
    require_identity(case, [value], lambda a: a - contract.specification(**{operand.name: a}))
    zeros = case.choose(range(operand.words + 1))
    for word in words[:zeros]:
        case.assume(word, 0, 0)
    if zeros < operand.words:
        case.assume(words[zeros], 1, WORD_MASK)
    expected = int(zeros == operand.words)
    result = join(implementation(case, {operand.name: [case.tighten(word) for word in words]}))
    require_bound(case, result, Bound(str(expected), expected + 1, expected))
