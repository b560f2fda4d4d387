"""Cuts a formula that has loops or strings of bits into *stages*, and the *driver* that joins them.

A stage is an ordinary field program, so it gets its bounds, its assembly and its proof as any
formula does. The driver is C that does no arithmetic: it counts, moves bits, and calls the stages.
Every stage takes loose elements, so no bound can grow from one turn of a loop to the next.

The formula and each of its loops is a *scope*. A value belongs to the innermost loop whose count or
state it depends on, so whatever is the same in every turn is computed once, before the loop.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from opaquegen.codegen.formulas.bounds import place_reductions
from opaquegen.codegen.formulas.loop_tracer import Loop, LoopNode, Slice
from opaquegen.codegen.formulas.naming import c_characters
from opaquegen.codegen.formulas.program import (
    Member,
    Node,
    NodeKind,
    Parameter,
    Program,
    Structure,
)
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Trace
from opaquegen.codegen.words.contract import BIT
from opaquegen.errors import UsageError

Scope = Loop | None  # None is the formula itself

_DRIVER_OPERATIONS = ("load", "store", "join", "loop")


@dataclass(frozen=True)
class Call:
    """A call of a stage. Each argument is one of the driver's variables, or a `bit` of a buffer."""

    stage: Program
    arguments: tuple[Parameter | Node, ...]


@dataclass(frozen=True)
class Repetition:
    loop: Loop
    state: Parameter
    first: tuple[Node, ...]  # the state before the first turn
    body: tuple["Action", ...]


Action = Call | Repetition | Node
"""A `Node` here is a `load`, a `store` or a `join`."""


@dataclass(frozen=True)
class Driver:
    formula: Program  # as it was traced
    variables: tuple[Parameter, ...]  # its own, besides the formula's parameters
    places: Mapping[Node, Member]  # of the values that are in memory
    body: tuple[Action, ...]
    stages: tuple[Program, ...]


def cut_into_stages(traced: Trace, strategy: Strategy, *, canonical: bool) -> Driver:
    """`canonical` says whether the elements among the formula's results are reduced fully."""
    cutter = _Cutter(traced, strategy, canonical)
    formula = traced.program
    elements = {m: value for m, value in formula.outputs.items() if m.kind is not NodeKind.BITS}
    body = tuple(cutter.actions(None, elements))
    given = {parameter.name for parameter in formula.parameters}
    own = tuple(variable for name, variable in cutter.variables.items() if name not in given)
    return Driver(formula, own, cutter.places, body, tuple(cutter.stages))


def _scopes(formula: Program) -> dict[Node, Scope]:
    loops: dict[Node, frozenset[Loop]] = defaultdict(frozenset)  # that each value depends on
    for step in formula.steps:
        loops[step] = frozenset().union(*(loops[value] for value in step.inputs))
        if isinstance(step, Slice):
            loops[step] |= step.start.factors.keys()
        elif isinstance(step, LoopNode):
            is_inside = step.operation == "carried"
            loops[step] = loops[step] | {step.loop} if is_inside else loops[step] - {step.loop}
    if leaked := [loop for value in formula.results for loop in loops[value]]:
        raise UsageError(
            f"{formula.origin}: a value from inside the loop over {leaked[0].origin}() is used "
            "outside it.\n  Only the state that the step returns leaves a loop."
        )
    return {s: max(loops[s], key=lambda loop: loop.number, default=None) for s in formula.steps}


def _is_arithmetic(value: Node) -> bool:
    """Whether a stage computes this element. A condition is computed by each stage that uses it."""
    is_given = value.operation in ("input", "constant", "carried", "final", "load")
    return value.kind is NodeKind.ELEMENT and not is_given


class _Cutter:
    def __init__(self, traced: Trace, strategy: Strategy, canonical: bool) -> None:
        self.formula, self.namer = traced.program, traced.recording.namer
        self.field, self.strategy, self.canonical = self.formula.field, strategy, canonical
        self.scopes = _scopes(self.formula)
        self.variables = {parameter.name: parameter for parameter in self.formula.parameters}
        self.places = {value: value.member for value in self.formula.inputs if value.member}
        self.stages: list[Program] = []
        self.users: dict[Node, list[Node]] = defaultdict(list)
        for step in self.formula.steps:
            for value in step.inputs:
                self.users[value].append(step)

    def _rounds(self, scope: Scope) -> dict[Node, int]:
        """When each of the scope's values is made: in round n the driver acts, and then stage n."""
        ready: dict[Node, int] = defaultdict(int)  # the first round whose stage can use a value
        stored: dict[Node, int] = defaultdict(int)  # the first round in which the driver can
        for step in self.formula.steps:
            is_ours = self.scopes[step] is scope
            ready[step] = max((ready[value] for value in step.inputs), default=0)
            stored[step] = max((stored[value] for value in step.inputs), default=0)
            if is_ours and _is_arithmetic(step):
                stored[step] = ready[step] + 1
            elif is_ours and step.operation in _DRIVER_OPERATIONS:
                ready[step] = stored[step]
        return {step: ready[step] for step in self.formula.steps if self.scopes[step] is scope}

    def actions(self, scope: Scope, results: Mapping[Member, Node]) -> Iterator[Action]:
        """The last stage writes the scope's results, so they may overwrite what it was given."""
        rounds = self._rounds(scope)
        made = {s: n for s, n in rounds.items() if _is_arithmetic(s)}
        moved = {s: n for s, n in rounds.items() if s.operation in _DRIVER_OPERATIONS}
        last = max(moved.values(), default=0)
        returned = None if scope else self.formula.returned
        wanted_last = {*results.values(), *filter(None, [returned])}
        for number in range(last + 1):
            yield from (self._driver_action(step) for step, n in moved.items() if n == number)
            steps = [step for step, n in made.items() if n == number]
            if number < last and steps:
                yield self._early_stage(scope, steps, wanted_last)
            elif number == last and wanted_last:
                yield self._call(scope, steps, results, returned, self.canonical and not scope)

    def _driver_action(self, step: Node) -> Action:
        if isinstance(step, LoopNode):
            return self._repetition(step)
        if step.kind is NodeKind.BITS:
            name = self.namer.unique("joined" if step.operation == "join" else "encoding")
            variable = Parameter.single(name, "uint8_t", step.kind, max(1, step.number))
        else:
            name = step.name or self.namer.unique("loaded")
            variable = Parameter.single(name, self.field.c_type, step.kind)
        self.variables[name], self.places[step] = variable, variable.members[0]
        return step

    def _repetition(self, whole: LoopNode) -> Repetition:
        loop, size = whole.loop, len(whole.loop.carried)
        first, following = whole.inputs[:size], whole.inputs[size:]
        state = self._structure(f"state{loop.number}", loop.names)
        self.places |= dict(zip(loop.carried, state.members, strict=True))
        self.places |= {final: state.members[final.number] for final in self.users[whole]}
        # A turn writes over the state that it reads. Its stage knows the output by another name.
        written = (replace(member, parameter=f"next{loop.number}") for member in state.members)
        results = dict(zip(written, following, strict=True))
        return Repetition(loop, state, first, tuple(self.actions(loop, results)))

    def _structure(self, name: str, wanted: Sequence[str]) -> Parameter:
        """A new variable with an element for each wanted name. A name may be empty."""
        names: list[str] = []
        for each in wanted:
            spares = (
                f"value{n}" for n in count(len(names)) if f"value{n}" not in (*wanted, *names)
            )
            names.append(each if each and each not in names else next(spares))
        members = tuple((member, NodeKind.ELEMENT) for member in names)
        self.variables[name] = Structure(f"{self.formula.name}_{name}", members).parameter(name)
        return self.variables[name]

    def _early_stage(self, scope: Scope, steps: list[Node], wanted_last: set[Node]) -> Call:
        """A stage whose results wait in variables of their own."""
        ours = set(steps)

        def is_needed_later(value: Node) -> bool:
            return value in wanted_last or any(
                is_needed_later(user) if user.kind is NodeKind.WORD else user not in ours
                for user in self.users[value]
            )

        groups: dict[str, list[Node]] = defaultdict(list)
        for step in filter(is_needed_later, steps):
            is_encoded = step.operation == "export" and step.number
            groups[f"{'encoded' if is_encoded else 'stage'}{len(self.stages) + 1}"].append(step)
        results: dict[Member, Node] = {}
        for name, values in groups.items():
            results |= zip(
                self._structure(name, [v.name for v in values]).members, values, strict=True
            )
        call = self._call(scope, steps, results, None, canonical=False)
        self.places |= {value: member for member, value in results.items()}
        return call

    def _call(
        self,
        scope: Scope,
        steps: list[Node],
        results: Mapping[Member, Node],
        returned: Node | None,
        canonical: bool,
    ) -> Call:
        stage, number = _Stage(self), len(self.stages) + 1
        for name in dict.fromkeys(member.parameter for member in results):
            is_state = scope and name == f"next{scope.number}"
            variable = self.variables[name.replace("next", "state") if is_state else name]
            output = variable.structure.parameter(name) if variable.structure else variable
            stage.arguments[replace(output, is_output=True)] = variable
        for step in steps:
            stage.copy_of(step)
        outputs = {member: stage.copy_of(value) for member, value in results.items()}
        returned = returned and stage.copy_of(returned)
        self.namer.name_the_rest(stage.steps, outputs.values())
        inside = f", in each turn of {c_characters(scope.origin)}()" if scope else ""
        program = replace(
            self.formula,
            name=f"{self.formula.name}_run{number}",
            summary=f"Stage {number} of {self.formula.name}{inside}.",
            origin=f"stage {number} of {self.formula.origin}",
            parameters=tuple(stage.arguments),
            inputs=tuple(stage.inputs.values()),
            steps=tuple(stage.steps),
            outputs=outputs,
            returned=returned,
        )
        encoded = [m.parameter for m in results if canonical or m.parameter == f"encoded{number}"]
        variants, eager = self.strategy.variants, self.strategy.eager
        self.stages.append(place_reductions(program, encoded, variants, eager=eager))
        return Call(self.stages[-1], tuple(stage.arguments.values()))


class _Stage:
    """Copies steps out of the trace. What they read from memory becomes a parameter."""

    def __init__(self, cutter: _Cutter) -> None:
        self._cutter = cutter
        self._copies: dict[Node, Node] = {}
        self.arguments: dict[Parameter, Parameter | Node] = {}
        self.inputs: dict[Member, Node] = {}
        self.steps: list[Node] = []

    def copy_of(self, value: Node) -> Node:
        if value not in self._copies:
            self._copies[value] = self._copy(value)
        return self._copies[value]

    def _copy(self, value: Node) -> Node:
        cutter = self._cutter
        if value.operation == "constant":
            return value
        if value.operation == "bit":
            name = value.name or cutter.namer.unique("bit")
            parameter = Parameter.single(name, "uint32_t", NodeKind.WORD)
            return self._input(parameter, value, parameter.members[0])
        if place := cutter.places.get(value):
            variable = cutter.variables[place.parameter]
            return self._input(variable, variable, place)
        if value.operation == "export":
            return self.copy_of(value.inputs[0])
        self.steps.append(replace(value, inputs=tuple(map(self.copy_of, value.inputs))))
        return self.steps[-1]

    def _input(self, parameter: Parameter, argument: Parameter | Node, wanted: Member) -> Node:
        if parameter not in self.arguments:
            self.arguments[parameter] = argument
            bound = BIT if parameter.by_value else self._cutter.field.loose
            for member in parameter.members:
                self.inputs[member] = Node(
                    "input", member.kind, member=member, name=str(member), bound=bound
                )
        return self.inputs[wanted]
