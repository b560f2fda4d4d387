"""What a proof takes for granted about a function that it calls, and who proves that in turn."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import combinations
from typing import Any

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.cores import Core
from opaquegen.hil.image import Image
from opaquegen.hil.symbolic.machine import Machine, Replacement
from opaquegen.hil.symbolic.paths import current_path
from opaquegen.hil.symbolic.terms import Function, Integer, as_result, from_bytes, unset


class Layer(Enum):
    """Each rests on the contracts of those before it. The value is its name in a report."""

    ROUTINES = "arithmetic routines"
    ROUNDS = "hash and cipher rounds"
    SCALARS = "scalar operations"
    CURVES = "curve operations"


class OutOfReach(Exception):
    """No proof is attempted for this build, which is no fault of the code. It says why."""


@dataclass(frozen=True)
class Kind:
    """A type of object in memory. Its content is its bytes, as one little-endian number."""

    name: str
    size: int
    alignment: int
    meaning: Callable[[Any], Any]
    """From the content. Raises `Unproved` unless that is shown to be such an object."""
    content: Callable[[Any], Integer]
    """From the meaning."""


def byte_array(size: int, alignment: int = 1) -> Kind:
    """Its meaning is its bytes."""
    return Kind(
        f"{size} bytes", size, alignment, lambda value: value.to_bytes(size, "little"), from_bytes
    )


def abstract(name: str, size: int, alignment: int = 4) -> Kind:
    """An object whose content only contracts understand. Other code may just copy it, whole.

    Its meaning is an integer. Two objects with one meaning need not have the same content.
    """
    stored = Function(f"the bytes of {name}", 8 * size, None)

    def meaning(content: Integer) -> Integer:
        result = as_result(content)
        if result is None or result.function is not stored:
            raise Unproved(f"is not shown to be {name}")
        return result.arguments[0]

    def content(meaning: Integer) -> Integer:
        path = current_path()
        path.serial += 1
        return stored(meaning, path.serial)

    return Kind(name, size, alignment, meaning, content)


@dataclass(frozen=True)
class Pointer:
    """A parameter that points to an object, or to an array whose meaning is a list.

    `count` is the array's length, or the name of the `Count` that gives it.
    """

    name: str
    kind: Kind
    reads: bool = True
    writes: bool = False
    count: int | str | None = None


def output(name: str, kind: Kind, count: int | str | None = None) -> Pointer:
    return Pointer(name, kind, reads=False, writes=True, count=count)


@dataclass(frozen=True)
class Count:
    """A parameter that is a public number."""

    name: str
    allowed: Collection[int]


@dataclass(frozen=True)
class Contract:
    """Beyond its `effect`, the function keeps the procedure call standard, and touches no memory
    but its operands, the stack below sp, and constants."""

    symbol: str
    layer: Layer
    claim: str
    parameters: tuple[Pointer | Count, ...]
    effect: Callable[..., Mapping[str, Any]]
    """From the meaning of each input to that of each output, by name. "result" is the return
    value. An output that is left out may hold anything. It may split the path."""
    same: tuple[tuple[str, str], ...] = ()
    """Pairs that may have the same address. Otherwise, an output overlaps no other operand."""
    proof: Callable[["Contract", "Subject"], object] | None = None
    """Discharges it, or raises `Unproved` or `OutOfReach`. If None, it is only tested."""

    def apply(self, machine: Machine) -> Integer | None:
        """Check the precondition, and act out the call."""
        inputs: dict[str, Any] = {}
        for index, parameter in enumerate(self.parameters):
            if isinstance(parameter, Count):
                inputs[parameter.name] = count = machine.argument(index)
                if not isinstance(count, int) or count not in parameter.allowed:
                    raise Unproved(f"{self.symbol} is given a {parameter.name} that is not allowed")
        places = {
            parameter: self._addresses(parameter, machine.pointer(index), inputs)
            for index, parameter in enumerate(self.parameters)
            if isinstance(parameter, Pointer)
        }
        self._require_apart(places)
        for pointer, addresses in places.items():
            if pointer.reads:
                meanings = [self._read(pointer, machine, address) for address in addresses]
                inputs[pointer.name] = meanings if pointer.count else meanings[0]

        outputs = self.effect(**inputs)
        for pointer, addresses in places.items():
            kind, given = pointer.kind, outputs.get(pointer.name)
            for index, address in enumerate(addresses if pointer.writes else ()):
                if given is None:
                    content: Integer = unset(8 * kind.size)
                else:
                    content = kind.content(given[index] if pointer.count else given)
                machine.memory.store(address, kind.size, content)
        result: Integer | None = outputs.get("result")
        return result

    def _addresses(self, pointer: Pointer, start: int, counts: Mapping[str, int]) -> range:
        if start % pointer.kind.alignment:
            raise Unproved(f"{pointer.name} of {self.symbol} is not aligned")
        count = counts[pointer.count] if isinstance(pointer.count, str) else pointer.count or 1
        return range(start, start + count * pointer.kind.size, pointer.kind.size)

    def _require_apart(self, places: Mapping[Pointer, range]) -> None:
        for (a, first), (b, second) in combinations(places.items(), 2):
            overlap = first.start < second.stop and second.start < first.stop
            may_be_same = (a.name, b.name) in self.same or (b.name, a.name) in self.same
            is_allowed = may_be_same and first.start == second.start
            if overlap and (a.writes or b.writes) and not is_allowed:
                raise Unproved(f"{a.name} and {b.name} of {self.symbol} overlap")

    def _read(self, pointer: Pointer, machine: Machine, address: int) -> Any:
        content = machine.memory.load(address, pointer.kind.size)
        try:
            return pointer.kind.meaning(content)
        except Unproved as error:
            raise Unproved(f"{pointer.name} of {self.symbol} {error}") from error


@dataclass
class Subject:
    """The image that is being proved, and what is known about it so far."""

    image: Image
    core: Core
    recipe: Recipe
    contracts: Mapping[str, Contract]
    """By symbol: all those whose function the image has."""
    proved: set[str]
    """The functions that are proved in this image: at first its routines and formulas in assembly,
    and then each contract that has been discharged."""
    progress: Callable[[str], None]
    covered: set[int] = field(default_factory=set)
    """The addresses of the bytes that are proved. A proof adds its own when it has succeeded."""
    hooks: Collection[str] = ()
    """Those of the suites' hooks that lead to an application. No proof enters them."""
    own_build: bool = True
    """False for a user's image. Code that cannot be followed is then no failure: only a wrong
    result is, once running the code has shown it."""

    def address_of(self, symbol: str) -> int:
        return self.image.symbols[symbol] & ~1

    def replacing(self, by_symbol: Mapping[str, Replacement]) -> dict[int, Replacement]:
        """For `Machine.call`: those of these functions that the image has, and its hooks."""
        wanted = {**dict.fromkeys(self.hooks, lambda _machine: None), **by_symbol}
        present = wanted.keys() & self.image.symbols.keys()
        return {self.address_of(name): wanted[name] for name in sorted(present)}

    def replacements(self, used: set[str]) -> dict[int, Replacement]:
        """For `Machine.call`. Each contract adds its symbol to `used` when it is applied."""

        def replacement(contract: Contract) -> Replacement:
            def apply(machine: Machine) -> Integer | None:
                used.add(contract.symbol)
                return contract.apply(machine)

            return apply

        return self.replacing({name: replacement(each) for name, each in self.contracts.items()})


def by_the_routine_prover(contract: Contract, subject: Subject) -> None:
    """The `proof` of a contract that only restates what is proved of a routine in assembly."""
    if contract.symbol not in subject.proved:
        raise OutOfReach("routines are proved only where they are a tree's own assembly")
