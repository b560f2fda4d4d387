"""Says what went wrong on a path, and tries to show it with real inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.script import StateOf
from opaquegen.hil.kit.case import CheckedCall
from opaquegen.hil.symbolic.callbacks import AnyCallback
from opaquegen.hil.symbolic.contracts import Subject
from opaquegen.hil.symbolic.examples import Example, find_example, results_under
from opaquegen.hil.symbolic.machine import Machine
from opaquegen.hil.symbolic.paths import explore
from opaquegen.hil.symbolic.solver import Solver
from opaquegen.hil.symbolic.terms import Integer, Result, TermString, identical, truth
from opaquegen.hil.verify.steps.calls import Returned, call, pairs
from opaquegen.hil.verify.steps.chains import (
    Fault,
    Layouts,
    expect,
    expected_outputs,
    state_content,
    with_states,
)
from opaquegen.reference.exchange import State

_MOST_BLOCKS = 2_000_000  # for a call with nothing replaced by a contract
_MOST_GATES = 20_000  # the inputs are known, so only values that were never set make gates


@dataclass(frozen=True)
class Counterexample:
    """Calls in the form that `hil --vectors` replays."""

    case: str
    calls: tuple[CheckedCall, ...]
    difference: str | None
    """The first value that was wrong when all of the code ran on them. None if none was."""


def describe(fault: Fault, machine: Machine) -> str:
    settings = ", ".join(_setting(*each) for each in fault.sample[-1].settings)
    given = f" (with {settings})" if settings else ""
    if fault.stuck:
        return f"{fault.stuck}{given}"
    name = next(name for name, a, b in fault.unequal if _may_differ(a, b, fault.solver))
    if origin := _first_wrong_input(fault):
        place = machine.describe(fault.code.results[origin])
        given += f". The first value that differs is an input of {origin.function.name}, in {place}"
    return f"{name} is not shown to be the oracle's{given}"


def _may_differ(a: Integer, b: Integer, solver: Solver) -> bool:
    try:
        return solver.allows(truth(a != b))
    except Unproved:  # the solver gave up
        return True


def _setting(name: str, setting: object) -> str:
    if isinstance(setting, int):
        return f"{name}: {setting}"
    return f"{name}: {'null' if setting is None else 'never started'}"


def _first_wrong_input(fault: Fault) -> Result | None:
    """The first result that only the code computes, where the oracle has one of its own."""
    relevant = set(results_under(fault.facts))
    ours, theirs = fault.code.results, fault.oracle.results
    missed = {each.function for each in relevant.intersection(theirs).difference(ours)}
    # A result without a place was not computed by the code.
    wrong = (each for each, at in ours.items() if isinstance(each, Result) and at)
    relevant.difference_update(theirs)
    return next((each for each in wrong if each in relevant and each.function in missed), None)


def counterexample(
    fault: Fault, operations: Sequence[Operation], layouts: Layouts, subject: Subject
) -> Counterexample | None:
    try:
        example = find_example(fault.facts, fault.solver, fault.code.results | fault.oracle.results)
    except Unproved:  # the solver gave up
        return None
    if example is None:
        return None
    calls = []
    for index, (operation, given) in enumerate(zip(operations, fault.arguments, strict=False)):
        arguments = {name: _in_example(value, example) for name, value in given.items()}
        if operation.state and operation.state.started:
            arguments.setdefault("state", StateOf(index - 1))
        calls.append(CheckedCall(operation.name, arguments, {}, fault.misalignment))
    _, difference = next(explore(lambda: _run(subject, operations, calls, layouts)))
    return Counterexample(f"counterexample to {calls[-1].operation}", tuple(calls), difference)


def _in_example(value: Any, example: Example) -> Any:
    if isinstance(value, AnyCallback):
        return value.argument_in(example)
    return example.of_bytes(value) if isinstance(value, TermString) else value


def _run(
    subject: Subject,
    operations: Sequence[Operation],
    calls: Sequence[CheckedCall],
    layouts: Layouts,
) -> str | None:
    """Run all of the library's code on known inputs, and say which value is wrong, if any is."""
    machine, hooks = Machine(subject.image, subject.core), subject.replacing({})
    machine.most_blocks, machine.most_gates = _MOST_BLOCKS, _MOST_GATES
    content, state = None, State()
    for operation, made in zip(operations, calls, strict=False):
        for_code, for_oracle = with_states(operation, made.arguments, content, state)
        returned, expected = Returned(0, {}), expect(operation, for_oracle)
        if operation.public:
            try:
                returned = call(machine, operation, for_code, made.misalign, hooks)
            except Unproved:
                return None
        outputs = expected_outputs(operation, returned, expected, layouts)
        for name, ours, theirs in pairs(returned, expected.status, outputs):
            if not identical(ours, theirs):
                shown = _signed(ours) if isinstance(ours, int) else "never set"
                return f"{name} is {shown}, and the oracle's is {_signed(theirs)}"
        if state := expected.outputs.get("state", State()):
            content = state_content(operation, returned, state, layouts)
    return None


def _signed(word: Any) -> int:
    return int(word - (word >> 31 << 32))
