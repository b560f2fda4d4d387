"""Proves that a chain of calls gives the oracle's results, along every path of every sample."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.calls.operation import Expected, Operation
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.symbolic.bits import Bit, all_of
from opaquegen.hil.symbolic.claims import Chain
from opaquegen.hil.symbolic.examples import possible
from opaquegen.hil.symbolic.machine import Machine, Replacement
from opaquegen.hil.symbolic.paths import Path, explore
from opaquegen.hil.symbolic.solver import Solver
from opaquegen.hil.symbolic.terms import Integer, identical, truth
from opaquegen.hil.verify.steps.calls import Returned, call, pairs
from opaquegen.hil.verify.steps.samples import Sample, any_arguments, samples
from opaquegen.reference.exchange import State

Layouts = Mapping[str, Callable[[State], Any]]

_LONGEST_ADDED = 1024  # of the lengths that are sampled because the code compares with them


@dataclass(frozen=True)
class Progress:
    """Where some calls have got to, on one path."""

    path: Path = field(default_factory=Path)
    arguments: tuple[Arguments, ...] = ()
    content: Any = None  # of the state, in C
    state: State = field(default_factory=State)  # the oracle's


@dataclass
class Fault(Exception):
    """A path on which the code is not shown to agree with the oracle."""

    sample: Sample
    arguments: tuple[Arguments, ...]
    misalignment: int
    facts: set[Bit]
    """They hold for the inputs that would show it."""
    solver: Solver
    code: Path
    oracle: Path
    stuck: Unproved | None
    """Why the code could not be followed to its end. Otherwise, some of `unequal` differ."""
    unequal: list[tuple[str, Integer, Integer]]


class _NeverStarted(State):
    """The oracle's side of a state that is filled with one byte."""

    def __init__(self, filling: bytes) -> None:
        super().__init__()
        self.filling = filling


def expected_outputs(
    operation: Operation, returned: Returned, expected: Expected, layouts: Layouts
) -> dict[str, Any]:
    """What a failure leaves is zero. A state in use is left out, unless its layout is known."""
    outputs = {}
    for name, value in returned.outputs.items():
        wanted = expected.outputs.get(name)
        if isinstance(wanted, _NeverStarted) and operation.state and operation.state.lasting:
            outputs[name] = wanted.filling * len(value)
        elif not (isinstance(wanted, State) and wanted):
            outputs[name] = wanted or bytes(len(value))
        elif operation.state and operation.state.type in layouts:
            outputs[name] = layouts[operation.state.type](wanted)
    return outputs


class ChainProof:
    """`run` raises `Fault` or `Unproved` unless the chain holds. The rest says what it covered."""

    def __init__(
        self,
        chain: Chain,
        operations: Sequence[Operation],
        layouts: Layouts,
        machine: Machine,
        contracts: Mapping[int, Replacement],
    ) -> None:
        self._chain, self._operations, self._layouts = chain, operations, layouts
        self._machine, self._contracts = machine, contracts
        self._after: dict[Sample, list[Progress]] = {(): [Progress()]}
        self._compared: list[dict[str, set[int]]] = [defaultdict(set) for _ in operations]
        self._succeeds = False
        self._misalignment = 0
        self.paths = 0
        self.assumptions: set[str] = set()
        self.sampled: dict[tuple[str, str], set[int]] = defaultdict(set)
        """By function and argument: its lengths or values."""

    def run(self, progress: Callable[[int], None]) -> None:
        planned = list(dict.fromkeys(samples(self._chain, self._operations)))
        for number, sample in enumerate(planned):
            progress(number)
            self._misalignment = (number + 1) % 4
            self._prove(sample)
        for sample in list(self._singled_out(planned[0])):
            self._prove(sample)
        if self._succeeds == self._chain.mismatched:
            raise Unproved("the samples do not lead to the outcome that they are meant to")

    def _singled_out(self, plain: Sample) -> Iterator[Sample]:
        """Samples for the lengths that the code compares with, as it might treat them specially."""
        for index, compared in enumerate(self._compared if not self._chain.mismatched else ()):
            for name, constants in compared.items():
                tried = self.sampled[self._operations[index].function, name]
                longest = max(length for length in tried if length <= _LONGEST_ADDED)
                beyond = {constant + 1 for constant in constants if constant >= longest}
                for length in sorted((constants | beyond) - tried):
                    if 0 <= length <= _LONGEST_ADDED:
                        yield tuple(
                            each.but(name, length) if name in dict(each.settings) else each
                            for each in plain[: index + 1]
                        )

    def _prove(self, sample: Sample) -> list[Progress]:
        """Returns the paths on which the last call leaves a state for another."""
        if sample not in self._after:
            self._after[sample] = [
                after for before in self._prove(sample[:-1]) for after in self._step(sample, before)
            ]
            function = self._operations[len(sample) - 1].function
            for name, setting in sample[-1].settings:
                if isinstance(setting, int):
                    self.sampled[function, name].add(setting)
        return self._after[sample]

    def _step(self, sample: Sample, before: Progress) -> Iterator[Progress]:
        index = len(sample) - 1
        operation, is_last = self._operations[index], index == len(self._operations) - 1
        given = any_arguments(operation, sample[-1], index)
        history = (*before.arguments, given)
        for_code, for_oracle = with_states(operation, given, before.content, before.state)

        def run_code() -> Returned | Unproved:
            if is_last and self._chain.assume:
                self._chain.assume(history)
            if not operation.public:
                return Returned(0, {})
            try:
                return call(
                    self._machine,
                    operation,
                    for_code,
                    self._misalignment,
                    self._contracts,
                    self._compared[index],
                )
            except Unproved as error:
                return error

        for code, returned in explore(run_code, before.path):
            for oracle, expected in explore(partial(expect, operation, for_oracle), code):
                self.paths += 1
                self.assumptions |= oracle.assumptions
                stuck, unequal = None, []
                if isinstance(returned, Unproved):
                    stuck = returned
                else:
                    outputs = expected_outputs(operation, returned, expected, self._layouts)
                    values = pairs(returned, expected.status, outputs)
                    unequal = [each for each in values if not identical(*each[1:])]
                if stuck or unequal:
                    goal = 1 if stuck else all_of(truth(a == b) for _, a, b in unequal) ^ 1
                    if solver := possible(facts := {*oracle.facts, goal}):
                        raise Fault(
                            sample, history, self._misalignment, facts, solver, code, oracle,
                            stuck, unequal,
                        )  # fmt: skip
                self._succeeds |= is_last and expected.status == 0
                state = expected.outputs.get("state")
                if state and not is_last and isinstance(returned, Returned):
                    content = state_content(operation, returned, state, self._layouts)
                    yield Progress(oracle, history, content, state)


def with_states(
    operation: Operation, given: Arguments, content: Any, state: State
) -> tuple[Arguments, Arguments]:
    """The code's arguments and the oracle's. A state that is given as bytes was never started."""
    if not (operation.state and operation.state.started):
        return given, given
    if isinstance(given.get("state"), bytes):
        return given, {**given, "state": _NeverStarted(given["state"])}
    return {**given, "state": content}, {**given, "state": state}


def expect(operation: Operation, arguments: Arguments) -> Expected:
    """The oracle empties a state that it is given, so it gets a copy."""
    return operation.expect(
        {name: copy.copy(v) if name == "state" else v for name, v in arguments.items()}
    )


def state_content(operation: Operation, returned: Returned, state: State, layouts: Layouts) -> Any:
    assert operation.state
    return returned.outputs["state"] if operation.public else layouts[operation.state.type](state)
