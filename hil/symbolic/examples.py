"""Settles whether some facts can all be true, and looks for real inputs that make them so.

To the solver, the result of a function is arbitrary. So "impossible" is certain, but its solutions
may need a hash that no input gives. An `Example` has the results that the functions really give.
"""

from collections.abc import Collection, Container, Iterable
from random import Random

from opaquegen.hil.symbolic.bits import NODES, TRUE, Atom, Bit, Gate, all_of, cone, conjuncts
from opaquegen.hil.symbolic.paths import CONFLICTS
from opaquegen.hil.symbolic.solver import Solver
from opaquegen.hil.symbolic.terms import Integer, Result, bits_of, from_bits, truth

_ATTEMPTS = 300  # at one function's arguments; one random string in 16 encodes a group element


class Example:
    """A value for each node. An unknown bit that has none yet gets a random one."""

    def __init__(self) -> None:
        self.values: dict[int, int] = {0: 0}
        self.random = Random(0)

    def of(self, value: Integer) -> int:
        """The results of functions in `value` must have been computed."""
        bits, values = bits_of(value), self.values
        for number in cone(bits):
            if isinstance(gate := NODES[number], Gate):
                inputs = [values[bit >> 1] ^ bit & 1 for bit in gate.inputs]
                values[number] = min(inputs) if gate.operator == "and" else sum(inputs) & 1
            elif number not in values:
                values[number] = self.random.getrandbits(1)
        known = from_bits(tuple(values[bit >> 1] ^ bit & 1 for bit in bits))
        assert isinstance(known, int)
        return known

    def of_bytes(self, data: Iterable[Integer]) -> bytes:
        return bytes(map(self.of, data))

    def has(self, value: Integer) -> bool:
        """Whether an unknown has been given a value."""
        return bits_of(value)[0] >> 1 in self.values

    def compute(self, result: Result) -> tuple[int, ...]:
        """Give the result its real value, and return the values of its arguments."""
        arguments = tuple(map(self.of, result.arguments))
        compute = result.function.compute
        value = compute(*arguments) if compute else self.random.getrandbits(len(result.bits))
        self.values.update({bit >> 1: value >> i & 1 for i, bit in enumerate(result.bits)})
        return arguments

    def literals(self, nodes: Iterable[int]) -> list[Bit]:
        """The bits that say that these nodes have their values."""
        return [2 * node + 1 - self.values[node] for node in nodes]


def possible(facts: Collection[Bit]) -> Solver | None:
    """None if no input makes all the facts true. Otherwise a solver that holds them."""
    known = {bit for fact in facts for bit in conjuncts(fact)} | {TRUE}
    if any(known.issuperset(conjuncts(bit ^ 1)) for bit in known):
        return None
    if any(conflict <= known for conflict in CONFLICTS):
        return None
    solver = Solver()
    if not solver.allows(*known):
        CONFLICTS.append(solver.conflict())
        return None
    solver.add(known)
    for result in results_under(facts):
        if result.function.law and solver.nodes.intersection(bit >> 1 for bit in result.bits):
            solver.add([truth(result.function.law(result.value, *result.arguments))])
    _equate_results(facts, solver)
    return solver if solver.allows() else None


def find_example(
    facts: Collection[Bit], solver: Solver, later: Container[Atom] = ()
) -> Example | None:
    """Fix the arguments of one function after another, each time with its real result.

    The `later` results come as late as they can, so that their arguments may suit the others.
    """
    example, results = Example(), results_under(facts)
    earlier = results_under(each.bits[0] for each in results if each not in later)
    for result in dict.fromkeys(earlier + results):
        inputs = [bit for argument in result.arguments for bit in bits_of(argument)]
        free = _unknown_nodes(cone(inputs), example)
        outputs = [bit >> 1 for bit in result.bits]
        for _ in range(_ATTEMPTS if free else 1):
            _pick(free, example, solver)
            example.compute(result)
            fixed = example.literals(solver.nodes.intersection(free + outputs))
            if not fixed or solver.allows(*fixed):
                solver.add(fixed)
                break
        else:
            return None
    _pick(_unknown_nodes(sorted(solver.nodes), example), example, solver)
    return example


def _unknown_nodes(nodes: Iterable[int], example: Example) -> list[int]:
    return [n for n in nodes if n not in example.values and not isinstance(NODES[n], Gate)]


def _pick(nodes: list[int], example: Example, solver: Solver) -> None:
    """Give the nodes random values if the facts allow those, and otherwise the solver's."""
    example.values.update({node: example.random.getrandbits(1) for node in nodes})
    constrained = sorted(solver.nodes.intersection(nodes))
    if constrained and not solver.allows(*example.literals(constrained)) and solver.allows():
        example.values.update(solver.values(constrained))


def _equate_results(facts: Collection[Bit], solver: Solver) -> None:
    """Tell the solver of results that are equal, as their arguments are, though not in form.

    The candidates are those whose arguments agree in one random example.
    """
    example = Example()
    first_with: dict[object, Result] = {}
    for result in results_under(facts):
        twin = first_with.setdefault((result.function, example.compute(result)), result)
        if twin is not result:
            pairs = zip(result.arguments, twin.arguments, strict=True)
            if not solver.allows(all_of(truth(a == b) for a, b in pairs) ^ 1):
                solver.add([truth(result.value == twin.value)])


def results_under(bits: Iterable[Bit]) -> list[Result]:
    """All the results of functions that the bits depend on, each after those that it needs."""
    found: set[Result] = set()
    pending = [bits]
    while pending:
        for atom in {NODES[number] for number in cone(pending.pop())} - found:
            if isinstance(atom, Result):
                found.add(atom)
                pending += map(bits_of, atom.arguments)
    return sorted(found, key=lambda result: result.first_node)
