"""Turns the suites' scenarios into the calls that the secret checker follows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.parameters import Arguments, Message
from opaquegen.hil.calls.script import trace
from opaquegen.hil.kit.suite import Scenario
from opaquegen.hil.suites import SUITES

FUNCTIONS = frozenset(op.function for op in SUITES.operations.values() if op.public)
WITHOUT_SECRETS = frozenset(
    op.function for op in SUITES.operations.values() if op.public and not op.has_secrets
)
"""The public functions that are not followed, as they have nothing to leak or to leave behind."""


@dataclass(frozen=True)
class FollowedCall:
    operation: Operation
    arguments: Arguments
    """A "state" here is a name, which all the calls that work on one state share."""

    @property
    def function(self) -> str:
        return self.operation.function

    @property
    def needs_start(self) -> bool:
        return self.operation.state is not None and self.operation.state.started

    def starts_among(self, calls: Iterable["FollowedCall"]) -> bool:
        """Whether one of `calls` starts the state that this call needs, or it needs none."""
        states = (call.arguments.get("state") for call in calls if not call.needs_start)
        return not self.needs_start or self.arguments["state"] in states

    def spoiled(self) -> Iterator["FollowedCall"]:
        """Calls that must be refused: with a state that was never started, or a short message."""
        if self.needs_start:
            yield self._with("state", f"not started for {self.operation.name}")
        for parameter in self.operation.parameters:
            if isinstance(parameter, Message):
                yield self._with(parameter.name, self.arguments[parameter.name][:-1])

    def _with(self, name: str, value: object) -> "FollowedCall":
        return replace(self, arguments={**self.arguments, name: value})


def calls_of(scenario: Scenario) -> list[FollowedCall]:
    """The oracle plays the scenario first, which gives every argument's size and public bytes."""
    calls: list[FollowedCall] = []
    if not scenario.has_secrets:
        return calls
    state_names: dict[int, str] = {}  # by the number of a call that has that state
    for number, traced in enumerate(trace(scenario.script, SUITES.operations)):
        arguments = dict(traced.arguments)
        if slot := traced.operation.state:
            name = state_names[arguments["state"].call] if slot.started else f"from call {number}"
            arguments["state"] = state_names[number] = name
        if traced.party == 0 or not scenario.mirrored:
            calls.append(FollowedCall(traced.operation, arguments))
    return calls
