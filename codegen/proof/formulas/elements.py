"""Field elements as a routine's caller knows them: by residue and by bound."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.proof import bitwise, calls
from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.contracts import Words
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.terms import Term, Terms
from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.words.contract import (
    Bound,
    Contract,
    Operand,
    Relation,
    from_words,
    to_words,
)


@dataclass(frozen=True)
class _Element:
    term: Term
    limit: int
    words: tuple[Symbolic, ...]


class Elements:
    """Gives each element its own unknown words, and recognises them wherever they are moved.

    A term is always an element's value. Contracts speak of the number in its words, which is that
    value times the field's radix.
    """

    def __init__(self, case: Case, field: Field) -> None:
        self.case = case
        self.field = field
        self.terms = Terms(field.p)
        self._per_radix = pow(field.radix, -1, field.p)
        self._by_first_word: dict[Symbolic, _Element] = {}
        self._canonical: dict[Term, Words] = {}
        self._is_zero: dict[Term, Symbolic] = {}

    def words(self, term: Term, limit: int) -> Words:
        """The words of any number below the limit that has this residue.

        Only one such number is below p, so a canonical element always gets the same words.
        """
        canonical = limit <= self.field.p
        if canonical and term.constant is not None:
            return self.constant(self.field.held(term.constant))
        if canonical and term in self._canonical:
            return self._canonical[term]
        words = tuple(self.case.unknown("an element") for _ in range(self.field.words))
        self._by_first_word[words[0]] = _Element(term, limit, words)
        if canonical:
            self._canonical[term] = words
        return words

    def constant(self, number: int) -> Words:
        return [Symbolic.of(word) for word in to_words(number, self.field.words)]

    def is_zero(self, term: Term) -> Symbolic:
        if term not in self._is_zero:
            self._is_zero[term] = self.case.unknown("a test for zero", 0, 1)
        return self._is_zero[term]

    def is_negative(self, term: Term) -> Symbolic:
        """The low bit of the element whose words hold this very value."""
        words = self.words(term * self._per_radix, self.field.p)
        return bitwise.bit_field(self.case, words[0], 0, 1)

    def residue(self, words: Words, bound: Bound, role: str) -> Term:
        """The residue of an element, which must be within the bound."""
        return self._recognise(words, bound, role).term

    def call(self, contract: Contract, operands: Mapping[str, Words]) -> Words:
        """Check a routine's precondition, and return all that its contract says of the result."""
        arguments = {
            o.name: self._argument(contract, o, operands[o.name]) for o in contract.operands
        }
        if contract.is_plain:
            return self._exact_result(contract, arguments)
        selectors = [operand for operand in contract.operands if operand.selector]
        if not selectors:
            outcomes, selector = [arguments], Symbolic.of(0)
        else:
            [operand] = selectors
            outcomes = [arguments | {operand.name: n} for n in range(operand.bound.limit)]
            selector = self.case.tighten(operands[operand.name][0])
        options = [contract.specification(**outcome) for outcome in outcomes]
        if contract.relation is Relation.EQUAL:
            # Such a routine passes an operand on unchanged, and so its bound too.
            term = self.terms.choice(selector, [option.term for option in options])
            return self.words(term, max(option.limit for option in options))
        term = self.terms.choice(selector, [option * self._per_radix for option in options])
        if contract.relation is Relation.IS_ZERO and self._all_canonical(contract):
            return [self.is_zero(term)]
        if contract.relation is Relation.CONGRUENT and contract.modulus % self.field.p == 0:
            return self.words(term, contract.result.bound.limit)
        raise Unproved(f"the contract of {contract.name} says nothing modulo p")

    def _exact_result(self, contract: Contract, arguments: Mapping[str, Any]) -> Words:
        """A contract that gives its result exactly also bounds it, by its operands' limits."""
        held = {name: element.term * self.field.radix for name, element in arguments.items()}
        numbers = {
            name: [self.case.unknown("an element", 0, element.limit - 1)]
            for name, element in arguments.items()
        }
        limit = calls.specified(self.case, contract, numbers).high + 1
        return self.words(contract.specification(**held) * self._per_radix, limit)

    def _all_canonical(self, contract: Contract) -> bool:
        return all(operand.bound.implies(self.field.canonical) for operand in contract.operands)

    def _argument(self, contract: Contract, operand: Operand, words: Words) -> object:
        role = f"at {self.case.place}, operand {operand.name} of {contract.name}"
        if operand.words == 1:
            low, high = self.case.bounds(words[0])
            if low not in operand.bound or high not in operand.bound:
                raise Unproved(f"{role} is not shown to be {operand.bound.name}")
            return self.terms.word(words[0])
        starts = range(0, len(words), operand.words)
        found = [
            self._recognise(words[at : at + operand.words], operand.bound, role) for at in starts
        ]
        exact = contract.relation is Relation.EQUAL
        entries = [element if exact else element.term * self.field.radix for element in found]
        return entries if operand.entries > 1 else entries[0]

    def _recognise(self, words: Words, bound: Bound, role: str) -> _Element:
        element = self._by_first_word.get(words[0])
        if all(word.is_constant for word in words):
            number = from_words([word.low for word in words])
            element = _Element(self.terms.of(number * self._per_radix), number + 1, tuple(words))
        if element is None or element.words != tuple(words):
            raise Unproved(f"{role} is not one whole field element")
        if element.limit > bound.limit:
            raise Unproved(f"{role} is not shown to be {bound.name}")
        return element
