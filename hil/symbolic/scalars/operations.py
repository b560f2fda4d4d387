"""Proves that a function gives a sum, a product, a remainder or an inverse modulo a prime."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import WORD_BITS, Bound
from opaquegen.codegen.words.program import Routine
from opaquegen.hil.symbolic.contracts import Contract, Pointer, Subject
from opaquegen.hil.symbolic.examples import possible
from opaquegen.hil.symbolic.paths import current_path, explore
from opaquegen.hil.symbolic.scalars.numbers import Number, NumberMachine, NumberMemory
from opaquegen.hil.symbolic.scalars.residues import Residue
from opaquegen.hil.symbolic.scalars.routines import Routines
from opaquegen.hil.symbolic.terms import Integer, Term, join, truth


@dataclass(frozen=True)
class Call:
    """A function that has returned."""

    memory: NumberMemory
    routines: Routines
    inputs: Mapping[str, Number]
    out: int  # its first argument
    returned: Integer


@dataclass(frozen=True)
class Arithmetic:
    """The functions that work modulo one prime. Its methods make a contract's `proof`."""

    modulus: int
    routines: Callable[[Recipe], Sequence[Routine]]
    operand: Bound
    """Of an input that is an array of words. One of bytes may hold anything."""
    result: Bound

    def gives(self, formula: Callable[..., Residue]) -> Callable[[Contract, Subject], None]:
        """The result is congruent to `formula` of the inputs."""

        def check(call: Call) -> None:
            inputs = {name: number.residue for name, number in call.inputs.items()}
            self._require_result(call, formula(**inputs))

        return partial(self._prove, check)

    def inverts(self) -> Callable[[Contract, Subject], None]:
        """The result is congruent to a^(modulus - 2), as a power or by divsteps."""

        def check(call: Call) -> None:
            power = Residue.variable(self.modulus, "a", self.modulus - 2)
            inverse = call.routines.divsteps.inverse_of(call.inputs["a"].residue)
            self._require_result(call, inverse or power)

        return partial(self._prove, check)

    def tests_range(self) -> Callable[[Contract, Subject], None]:
        """It returns 1 if its input is below the modulus, and otherwise 0."""

        def check(call: Call) -> None:
            def bits(number: Number) -> Integer:
                return join([call.memory.term(limb) for limb in number.words], WORD_BITS)

            if not isinstance(call.returned, int | Term):
                raise Unproved("it returns a value that was never set")
            [data] = call.inputs.values()
            is_below, facts = bits(data) < self.modulus, set(current_path().facts)
            for number in call.memory.numbers:
                if number.residue == data.residue and number.bound.implies(self.result):
                    # It is the input's remainder, so they are equal just if the input is in range.
                    facts.add(truth((bits(number) == bits(data)) == is_below))
            if possible({*facts, truth(call.returned != is_below)}):
                raise Unproved("its answer is not shown to be right for every input")

        assert self.result == Bound(self.result.name, self.modulus)
        return partial(self._prove, check)

    def _require_result(self, call: Call, expected: Residue) -> None:
        size = -(-self.modulus.bit_length() // WORD_BITS)
        found, _ = call.memory.value(call.memory.read(call.out, size), self.result, "its result")
        if found != expected:
            raise Unproved("its result is not shown congruent to its specification")

    def _prove(self, check: Callable[[Call], None], contract: Contract, subject: Subject) -> None:
        machine = NumberMachine(subject.image, subject.core)
        contracts = [routine.contract for routine in self.routines(subject.recipe)]

        def run(shared: Sequence[str], misalignment: int) -> None:
            memory = NumberMemory(subject.image, self.modulus)
            routines = Routines(subject, memory)
            arguments, inputs = self._operands(contract, memory, shared, misalignment)
            function = subject.address_of(contract.symbol)
            returned = machine.call(function, arguments, memory, routines.replacements(contracts))
            check(Call(memory, routines, inputs, arguments[0], returned))

        for placement in _placements(contract):
            list(explore(partial(run, *placement)))
        subject.covered |= machine.take_coverage()

    def _operands(
        self, contract: Contract, memory: NumberMemory, shared: Sequence[str], misalignment: int
    ) -> tuple[list[int], dict[str, Number]]:
        """The inputs in `shared` lie where the output does, and so are one number."""
        arguments: list[int] = []
        inputs: dict[str, Number] = {}
        for pointer in _pointers(contract):
            name, size = pointer.name, pointer.kind.size
            if pointer.writes:
                arguments.append(memory.allocate(size, None, writable=True))
                continue
            is_bytes = pointer.kind.alignment == 1
            bound = Bound("any bytes", 1 << 8 * size) if is_bytes else self.operand
            inputs[name] = memory.number(size // 4, bound, memory.variable(name))
            if name in shared:
                inputs[name] = inputs[shared[0]]
                memory.write(arguments[0], inputs[name])
                arguments.append(arguments[0])
            else:
                content = join([memory.term(limb) for limb in inputs[name].words], WORD_BITS)
                data = content.to_bytes(size, "little")
                arguments.append(memory.allocate(size, data, False, misalignment * is_bytes))
        return arguments, inputs


def _pointers(contract: Contract) -> list[Pointer]:
    return [each for each in contract.parameters if isinstance(each, Pointer)]


def _placements(contract: Contract) -> Iterator[tuple[Sequence[str], int]]:
    """Each choice of the inputs that are also the output, and each alignment of bytes."""
    sharers = [name for _output, name in contract.same]
    choices = [each for count in range(len(sharers) + 1) for each in combinations(sharers, count)]
    has_bytes = any(pointer.kind.alignment == 1 for pointer in _pointers(contract))
    return product(choices, range(4 if has_bytes else 1))
