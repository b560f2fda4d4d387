"""Proves a contract by running its function, with an `Operation` in place of each formula."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, product
from typing import Any

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.symbolic.contracts import Contract, Count, Kind, Pointer, Subject
from opaquegen.hil.symbolic.curves.calls import ELEMENT_BITS, Call, Elements, Signature
from opaquegen.hil.symbolic.curves.formulas import (
    FormulaProofs,
    formulas_of,
    linkage_of,
    require_proved,
)
from opaquegen.hil.symbolic.curves.logic import require
from opaquegen.hil.symbolic.curves.meanings import Meaningless, Number, Operation
from opaquegen.hil.symbolic.machine import Machine, Replacement
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.paths import explore
from opaquegen.hil.symbolic.terms import Integer, join, split, unset


@dataclass(frozen=True)
class Representation:
    """How the elements of an object stand for the meaning that its `Kind` has in contracts."""

    any_object: Callable[[], tuple[Any, Sequence[Any]]]
    """A new meaning that may be any at all, and the meanings of the elements that stand for it."""
    check: Callable[[Sequence[Any], Any], None] | None = None
    """For an output: raises `Meaningless` unless these elements stand for this meaning."""


@dataclass(frozen=True)
class Theory:
    """What the proofs for one curve take as given."""

    operations: Mapping[str, Operation]
    """By the symbol of a formula or a field routine."""
    representations: Mapping[Kind, Representation] = field(default_factory=dict)
    """An object of any other kind is just its bytes."""
    effects: Mapping[str, Callable[..., Mapping[str, Any]]] = field(default_factory=dict)
    """By symbol: the effect of a lower layer's contract, in terms that this proof can look into."""

    def prove(self, contract: Contract, subject: Subject) -> None:
        require_proved(subject, "og_fe_mul")  # or else there is no point in starting
        machine = Machine(subject.image, subject.core)
        formulas = FormulaProofs(subject, machine)

        def prove_path(case: _Case) -> None:
            _Run(self, subject, formulas).prove(contract, case, machine)

        for case in _cases(contract):
            list(explore(partial(prove_path, case)))
        formulas.prove_all()
        subject.covered |= machine.take_coverage()


@dataclass(frozen=True)
class _Case:
    """One way to call a function. The contents of its operands stay unknown."""

    counts: Mapping[str, int]
    shared: frozenset[str]  # the operands that have one address
    aligned: bool  # whether to 8 bytes, or else no better than each operand must be


def _cases(contract: Contract) -> Iterator[_Case]:
    counts = {each.name: each.allowed for each in contract.parameters if isinstance(each, Count)}
    assert len({output for output, _ in contract.same}) <= 1
    sharings = [
        frozenset(name for pair in pairs for name in pair)
        for size in range(len(contract.same) + 1)
        for pairs in combinations(contract.same, size)
    ]
    pointers = (each for each in contract.parameters if isinstance(each, Pointer))
    has_bytes = any(each.kind.alignment == 1 for each in pointers)
    for values in product(*counts.values()):
        chosen = dict(zip(counts, values, strict=True))
        yield from (_Case(chosen, shared, aligned=False) for shared in sharings)
        if has_bytes:  # code may take a faster way through bytes that happen to be aligned
            yield _Case(chosen, frozenset(), aligned=True)


class _Run:
    """One path through one case."""

    def __init__(self, theory: Theory, subject: Subject, formulas: FormulaProofs) -> None:
        self._theory, self._subject, self._formulas = theory, subject, formulas
        self._elements, self._memory = Elements(Number.of), Memory(subject.image)

    def prove(self, contract: Contract, case: _Case, machine: Machine) -> None:
        pointers = [each for each in contract.parameters if isinstance(each, Pointer)]
        addresses, inputs = self._any_operands(pointers, case)
        words = [{**addresses, **case.counts}[each.name] for each in contract.parameters]
        function = self._subject.address_of(contract.symbol)
        returned = machine.call(function, words, self._memory, self._replacements())

        outputs = contract.effect(**inputs, **case.counts)
        if "result" in outputs:
            require(returned == outputs["result"], "its result is not the oracle's")
        for pointer in pointers:
            if pointer.writes and pointer.name in outputs:
                expected, start = outputs[pointer.name], addresses[pointer.name]
                for index, meaning in enumerate(expected if pointer.count else [expected]):
                    name = f"{pointer.name}[{index}]" if pointer.count else pointer.name
                    self._check(name, pointer.kind, start + index * pointer.kind.size, meaning)

    def _any_operands(
        self, pointers: Sequence[Pointer], case: _Case
    ) -> tuple[dict[str, int], dict[str, Any]]:
        """The address of each operand, and the meaning of each that is read."""
        addresses, inputs = {}, {}
        groups = [[each] for each in pointers if each.name not in case.shared]
        groups += filter(None, [[each for each in pointers if each.name in case.shared]])
        for group in groups:
            kind, count = group[0].kind, group[0].count
            assert all((each.kind, each.count) == (kind, count) for each in group)
            length = case.counts[count] if isinstance(count, str) else count or 1
            content = None
            if readers := [each.name for each in group if each.reads]:
                meanings, contents = zip(*map(self._any_object, [kind] * length), strict=True)
                content = [byte for each in contents for byte in split(each, 8, kind.size)]
                inputs.update(dict.fromkeys(readers, list(meanings) if count else meanings[0]))
            writable = any(each.writes for each in group)
            misalignment = 0 if case.aligned else kind.alignment
            start = self._memory.allocate(length * kind.size, content, writable, misalignment)
            addresses.update({each.name: start for each in group})
        return addresses, inputs

    def _any_object(self, kind: Kind) -> tuple[Any, Integer]:
        """Its meaning and its content."""
        if kind not in self._theory.representations:
            content = unset(8 * kind.size)
            return kind.meaning(content), content
        meaning, elements = self._theory.representations[kind].any_object()
        contents = [self._content(each, P25519.loose.limit) for each in elements]
        return meaning, join(contents, ELEMENT_BITS)

    def _content(self, meaning: object, limit: int) -> Integer:
        content = meaning.value if isinstance(meaning, Number) else unset(ELEMENT_BITS)
        return self._elements.note(content, meaning, limit)

    def _check(self, name: str, kind: Kind, address: int, expected: Any) -> None:
        found = self._elements.load(self._memory, address, 8 * kind.size // ELEMENT_BITS)
        meanings = tuple(element.meaning for element in found)
        representation = self._theory.representations.get(kind)
        try:
            if representation and representation.check:
                representation.check(meanings, expected)
            elif causes := [each for each in meanings if isinstance(each, Meaningless)]:
                raise causes[0]
            else:
                same = self._memory.load(address, kind.size) == kind.content(expected)
                require(same, f"{name} is not shown to be the oracle's")
        except Meaningless as reason:
            raise Unproved(f"{name} is not shown to be the oracle's: {reason}") from reason

    def _replacements(self) -> dict[int, Replacement]:
        subject = self._subject
        callable_from_c = linkage_of(subject.recipe).callable_from_c
        signatures = [
            *(Signature.of_routine(P25519.routines()[name].contract) for name in callable_from_c),
            *map(Signature.of_formula, formulas_of(subject.recipe).values()),
        ]
        acts = {each.symbol: partial(self._formula, each) for each in signatures}
        acts |= {symbol: partial(self._contract, symbol) for symbol in self._theory.effects}
        return subject.replacing(acts)

    def _contract(self, symbol: str, machine: Machine) -> Integer | None:
        require_proved(self._subject, symbol)
        contract = replace(self._subject.contracts[symbol], effect=self._theory.effects[symbol])
        return contract.apply(machine)

    def _formula(self, signature: Signature, machine: Machine) -> Integer | None:
        if signature.symbol not in self._theory.operations:
            raise Unproved(f"it calls {signature.symbol}, which is no operation of this curve")
        call, bounds = Call(signature, machine, self._elements), signature.output_bounds
        self._formulas.rely_on(signature.symbol, call.aliases)
        inputs = [
            tuple(element.meaning for element in each) if isinstance(each, list) else each
            for each in call.inputs
        ]
        try:
            outputs = list(self._theory.operations[signature.symbol](*inputs))
        except Meaningless as reason:
            is_new = not any(reason in each for each in inputs if isinstance(each, tuple))
            cause = Meaningless(f"at a call of {signature.symbol}, {reason}") if is_new else reason
            outputs = [cause] * len(bounds) + [unset(1)] * signature.returns_bit
        returned: Integer | None = outputs.pop() if signature.returns_bit else None
        pairs = list(zip(outputs, bounds, strict=True))
        # A formula's proof gives only a residue. That settles the words only if they are canonical.
        assert all(b.limit <= P25519.p for each, b in pairs if isinstance(each, Number))
        call.write([self._content(meaning, bound.limit) for meaning, bound in pairs])
        return returned
