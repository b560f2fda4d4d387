"""Proves that a formula which was compiled from C computes what was traced from its Python.

As in the proof of a formula in assembly, each routine is replaced by its contract, and an element
means a residue. Two residues are equal if they are the same linear combination of the same inputs,
products and selections.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

from opaquegen.codegen.arithmetic import linkages
from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.formulas.terms import Term as Residue
from opaquegen.codegen.proof.formulas.terms import Terms as Residues
from opaquegen.codegen.words.contract import Contract, Relation
from opaquegen.hil.symbolic.contracts import OutOfReach, Subject
from opaquegen.hil.symbolic.curves.calls import ELEMENT_BITS, Aliases, Call, Elements, Signature
from opaquegen.hil.symbolic.curves.logic import normal_form, require
from opaquegen.hil.symbolic.machine import Machine, Replacement
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.paths import explore
from opaquegen.hil.symbolic.terms import Integer, bits_of, split, unset


@cache
def linkage_of(recipe: Recipe) -> Linkage:
    return next(each for each in linkages(recipe) if each.field == P25519)


@cache
def formulas_of(recipe: Recipe) -> Mapping[str, Program]:
    """By symbol, with the powers that a template computes in another way."""
    modules = linkage_of(recipe).modules
    return {each.name: each for module in modules for each in (*module.programs, *module.declared)}


def require_proved(subject: Subject, symbol: str) -> None:
    if symbol not in subject.proved:
        raise OutOfReach(f"it rests on {symbol}, which is not proved in this image")


class FormulaProofs:
    """Proves each formula in C that a caller uses, with its operands aliased as they were."""

    def __init__(self, subject: Subject, machine: Machine) -> None:
        self._subject, self._machine = subject, machine
        self._in_c = {each.name: each for each in linkage_of(subject.recipe).in_c}
        self._pending: dict[tuple[str, Aliases], None] = {}
        self._done: set[tuple[str, Aliases]] = set()

    def rely_on(self, symbol: str, aliases: Aliases) -> None:
        if symbol not in self._in_c:
            require_proved(self._subject, symbol)
        elif (symbol, aliases) not in self._done:
            self._pending[symbol, aliases] = None

    def prove_all(self) -> None:
        while self._pending:
            (symbol, aliases), _ = self._pending.popitem()
            self._done.add((symbol, aliases))
            try:
                list(explore(partial(self._prove, self._in_c[symbol], aliases)))
            except Unproved as error:
                raise Unproved(f"it calls {symbol}, which is not proved: {error}") from error

    def _prove(self, program: Program, aliases: Aliases) -> None:
        subject, algebra, memory = self._subject, _Algebra(), Memory(self._subject.image)
        signature = Signature.of_formula(program)
        arguments, inputs = _any_operands(signature, aliases, algebra, memory)
        address = subject.address_of(program.name)
        replacements = self._replacements(program, algebra)
        returned = self._machine.call(address, arguments, memory, replacements)

        residues, bit = algebra.evaluate(program, inputs)
        expected = iter(residues)
        for operand, start in zip(signature.operands, arguments, strict=True):
            if not (operand.is_output and isinstance(start, int)):
                continue
            found = algebra.elements.load(memory, start, len(operand.bounds))
            for element, bound in zip(found, operand.bounds, strict=True):
                if element.meaning != next(expected):
                    raise Unproved(f"{operand.name} is not what {program.origin} computes")
                if element.limit > bound.limit:
                    raise Unproved(f"{operand.name} is not shown to be {bound.name}")
        if bit is not None:
            require(returned == bit, f"the returned bit is not what {program.origin} computes")

    def _replacements(self, program: Program, algebra: "_Algebra") -> dict[int, Replacement]:
        subject, linkage = self._subject, linkage_of(self._subject.recipe)
        contracts = (P25519.routines()[name].contract for name in linkage.callable_from_c)
        acts: dict[str, Replacement]
        acts = {f"og_{each.name}": partial(self._routine, each, algebra) for each in contracts}
        for step in program.steps:
            if step.callee:
                power = formulas_of(subject.recipe)[step.callee.name]
                acts[power.name] = partial(self._power, power, algebra)
        return subject.replacing(acts)

    def _power(self, power: Program, algebra: "_Algebra", machine: Machine) -> None:
        signature = Signature.of_formula(power)
        call = Call(signature, machine, algebra.elements)
        self.rely_on(power.name, call.aliases)
        [[base]], [bound] = call.inputs, signature.output_bounds
        [result], _ = algebra.evaluate(power, [base.meaning])
        call.write([algebra.content(result, bound.limit)])

    def _routine(self, contract: Contract, algebra: "_Algebra", machine: Machine) -> Integer | None:
        signature = _signature_of_routine(contract)
        require_proved(self._subject, signature.symbol)
        call = Call(signature, machine, algebra.elements)
        residue, limit = algebra.specified(contract, call.inputs), contract.result.bound.limit
        if contract.relation is Relation.IS_ZERO:
            return algebra.is_zero(residue)
        # A selection passes an operand on unchanged, and so its bound too. But where formulas are
        # assembly, C calls a routine through a wrapper, whose proof does not say so.
        is_wrapped = linkage_of(self._subject.recipe).hot_in_assembly
        if contract.relation is Relation.EQUAL and not is_wrapped:
            options = (each for each in call.inputs if isinstance(each, list))
            limit = max(element.limit for each in options for element in each)
        call.write([algebra.content(residue, limit)])
        return None


_signature_of_routine = cache(Signature.of_routine)


class _Algebra:
    """The residues of one run, with their words and the bits that are read from them."""

    def __init__(self) -> None:
        self.residues = Residues(P25519.p)
        self.elements = Elements(self._number)
        self._canonical: dict[Residue, Integer] = {}
        self._is_zero: dict[Residue, Integer] = {}

    def content(self, residue: Residue, limit: int) -> Integer:
        """Any number below the limit that has this residue. Below p, there is only one."""
        if limit > P25519.p:
            return self.elements.note(unset(ELEMENT_BITS), residue, limit)
        if residue not in self._canonical:
            self._canonical[residue] = self.elements.note(unset(ELEMENT_BITS), residue, P25519.p)
        return self._canonical[residue]

    def is_zero(self, residue: Residue) -> Integer:
        return self._is_zero.setdefault(residue, unset(1))

    def specified(self, contract: Contract, inputs: Sequence[Any]) -> Residue:
        """The value of a routine's specification, for the `inputs` of a `Call`."""
        arguments: dict[str, Any] = {}
        for operand, given in zip(contract.operands, inputs, strict=True):
            if operand.words > 1:
                entries = [element.meaning for element in given]
                arguments[operand.name] = entries if operand.entries > 1 else entries[0]
            elif not operand.selector:
                arguments[operand.name] = self._number(given)
        for operand, given in zip(contract.operands, inputs, strict=True):
            if operand.selector:
                cases = ({operand.name: case} for case in range(operand.bound.limit))
                return self._choice(
                    given, [contract.specification(**arguments, **c) for c in cases]
                )
        result: Residue = contract.specification(**arguments)
        return result

    def evaluate(
        self, program: Program, inputs: Sequence[Any]
    ) -> tuple[list[Residue], Integer | None]:
        """What the traced formula gives: its elements, and its bit. `inputs` has every element."""
        traced, remaining = program.traced or program, iter(inputs)
        known: dict[Node, Any] = {}
        for node in traced.inputs:
            if node.kind is NodeKind.TABLE and node.member:
                known[node] = list(islice(remaining, node.member.entries))
            else:
                known[node] = next(remaining)

        def value(node: Node) -> Any:
            if node.operation != "constant":
                return known[node]
            return node.number if node.kind is NodeKind.WORD else self.residues.of(node.number)

        for step in traced.steps:
            known[step] = self._step(step, [value(each) for each in step.inputs])
        members = (m for each in traced.parameters if each.is_output for m in each.members)
        outputs = [value(traced.outputs[member]) for member in members]
        return outputs, value(traced.returned) if traced.returned else None

    def _step(self, step: Node, inputs: list[Any]) -> Any:
        match step.operation, inputs:
            case "add", [a, b]:
                return a + b
            case "sub", [a, b]:
                return a - b
            case "mul", [a, b]:
                return a * b
            case "sqr" | "square_times", [a]:
                for _ in range(1 if step.operation == "sqr" else step.number):
                    a *= a
                return a
            case "scale_add", [a, b, k]:
                return a * self._number(k) + b
            case "negate_if", [a, bit]:
                return self._choice(bit, [a, -a])
            case "select", [a, b, bit]:
                return self._choice(bit, [a, b])
            case "lookup", [table, index]:
                return self._choice(index, table)
            case "is_zero", [a]:
                return self.is_zero(a)
            case "parity", [a]:
                return self.content(a, P25519.p) & 1
            case "not", [bit]:
                return bit ^ 1
            case "and", [x, y]:
                return x & y
            case "or", [x, y]:
                return x | y
            case "call", _ if step.callee:
                return self.evaluate(step.callee, inputs)[0][0]
        raise Unproved(f"the checker does not know the operation {step.operation}")

    def _number(self, number: Integer) -> Residue:
        if isinstance(number, int):
            return self.residues.of(number)
        return self.residues.atom("number", number.bits)

    def _choice(self, selector: Integer, options: Sequence[Residue]) -> Residue:
        if isinstance(selector, int):
            return options[selector]
        return self.residues.atom("choice", tuple(map(normal_form, bits_of(selector))), *options)


def _any_operands(
    signature: Signature, aliases: Aliases, algebra: _Algebra, memory: Memory
) -> tuple[list[Integer], list[Any]]:
    """The words to call a formula with, and the meaning of each element and word that it gets."""
    output_at = {given: output for output, given in aliases}
    words: dict[str, Integer] = {}
    held: dict[str, list[Any]] = {}
    inputs: list[Any] = []
    for operand in (each for each in signature.operands if not each.is_output):
        home = output_at.get(operand.name, operand.name)  # inputs that share it share their value
        if operand.is_word:
            words[home] = unset((operand.bounds[0].limit - 1).bit_length())
            held[home] = [words[home]]
        elif home not in held:
            held[home] = [algebra.residues.atom(home, n) for n in range(len(operand.bounds))]
            contents = map(algebra.content, held[home], (each.limit for each in operand.bounds))
            flat = [word for content in contents for word in split(content, 32, P25519.words)]
            words[home] = memory.allocate_words(flat, writable=operand.name in output_at)
        inputs += held[home]
    for operand in signature.operands:
        if operand.is_output and operand.name not in words:
            words[operand.name] = memory.allocate(operand.size, None, writable=True)
    return [words[output_at.get(each.name, each.name)] for each in signature.operands], inputs
