"""Plays the scripts of hil/suites on a device, and alters their calls on the way.

Nothing here knows a protocol. A test that loops over `SCENARIOS` or `EXCHANGES` covers a new
primitive as soon as its suite exists.
"""

import copy
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pytest

from opaquegen.hil.calls.parameters import Message, String
from opaquegen.hil.calls.structs import Struct
from opaquegen.hil.device import Result
from opaquegen.hil.suites import SUITES
from opaquegen.reference.exchange import State

OK, ARGUMENT, STATE, RANDOM, STRETCH, MESSAGE, AUTH = range(0, -7, -1)

SCENARIOS = SUITES.scenarios
# The scenarios in which two parties agree on a key. The others call single functions.
EXCHANGES = {name: scenario for name, scenario in SCENARIOS.items() if scenario.strings}
SCRIPTS = {name: scenario.script for name, scenario in EXCHANGES.items()}
PUBLIC = {name: operation for name, operation in SUITES.operations.items() if operation.public}


def is_variant(name):
    """Whether a scenario only varies an exchange, as "opaque-long" varies "opaque"."""
    return any(name.startswith(f"{other}-") for other in EXCHANGES)


def for_each(names):
    """Runs a test with each `name`, but leaves the variants to the slow tier."""
    rows = [pytest.param(name, marks=[pytest.mark.slow] * is_variant(name)) for name in names]
    return pytest.mark.parametrize("name", rows)


every_exchange, every_scenario = for_each(EXCHANGES), for_each(SCENARIOS)


def with_strings(name, value):
    """The script of a scenario, with each of its strings set to `value`."""
    return partial(SCENARIOS[name].script, **dict.fromkeys(SCENARIOS[name].strings, value))


def inputs_of(operation):
    """Its parameters, with each struct's members in place of the struct."""
    nested = (p.members if isinstance(p, Struct) else [p] for p in operation.parameters)
    return [parameter for group in nested for parameter in group]


class Call:
    def __init__(self, operation, /, **arguments):
        self.operation, self.arguments = operation, arguments

    def __repr__(self):
        return self.operation

    def changed(self, **arguments):
        return Call(self.operation, **self.arguments | arguments)

    def on(self, device, **options):
        return device.call(self.operation, **self.arguments, **options)

    @property
    def description(self):
        return SUITES.operations[self.operation]

    def given(self, kind):
        """The arguments that were given for parameters of this kind."""
        names = [p.name for p in inputs_of(self.description) if isinstance(p, kind)]
        return {name: self.arguments[name] for name in names if name in self.arguments}

    @property
    def messages(self):
        return self.given(Message)

    @property
    def strings(self):
        """The arguments that may have any length."""
        return {
            name: text for name, text in self.given(String).items() if name not in self.messages
        }


@dataclass(frozen=True)
class Step:
    call: Call
    result: Result
    party: int  # 0 or 1


class OracleDevice:
    """The oracle, called as a device is. Its states are objects, where a device's are bytes."""

    def call(self, operation, /, **arguments):
        if "state" in arguments:
            arguments["state"] = copy.copy(arguments["state"])
        described = SUITES.operations[operation]
        expected = described.expect(arguments)
        takes_a_state = described.state and described.state.started  # a start step makes a new one
        if takes_a_state and expected.status != OK and "state" not in expected.outputs:
            assert not arguments.get("state"), f"the oracle's {operation} left its state unwiped"
        return Result(expected.status, expected.outputs, None, None)


class Lockstep:
    """A device whose every call is compared with the oracle: status, outputs and state.

    After a failure, all outputs must be zero, and so must any state but a lasting one. Results are
    remembered, so playing a script again costs only the calls that changed.
    """

    def __init__(self, device, misalign=0):
        self.device, self._misalign = device, misalign
        self._oracle_states, self._results = {}, {}

    def call(self, operation, /, **arguments):
        key = operation, *sorted(arguments.items())
        if key not in self._results:
            self._results[key] = self._compare(operation, arguments)
        return self._results[key]

    def _compare(self, operation, arguments):
        result = self.device.call(operation, misalign=self._misalign, **arguments)
        if "state" in arguments:
            arguments = arguments | {"state": self._oracle_states.get(arguments["state"], State())}
        expected = OracleDevice().call(operation, **arguments)

        assert result.status == expected.status, operation
        for name, value in result.outputs.items():
            if name != "state":
                assert value == expected.outputs.get(name, bytes(len(value))), (operation, name)
            elif state := expected.outputs.get(name):
                self._oracle_states[value] = state
            else:
                assert not any(value), f"{operation} left its state unwiped"
        return result


class _StepFailed(Exception):
    pass


def run(script, device, changes=None):
    """The steps of `script` up to its first failure. `changes` maps a position to new arguments."""
    steps = []

    def call(party, operation, /, **arguments):
        changed = Call(operation, **arguments).changed(**(changes or {}).get(len(steps), {}))
        steps.append(Step(changed, changed.on(device), party))
        if steps[-1].result.status != OK:
            raise _StepFailed
        return steps[-1].result.outputs

    with suppress(_StepFailed):
        session_keys = script(partial(call, 0), partial(call, 1))
        if isinstance(session_keys, tuple):
            assert session_keys[0] == session_keys[1], "both parties finished, with unequal keys"
    return steps


def honest(script, device):
    """The steps of `script`, all of which must succeed."""
    steps = run(script, device)
    assert steps[-1].result.status == OK, steps[-1].call
    return steps


def position(steps, operation):
    """Where the first call comes whose name ends in `operation`."""
    return next(i for i, step in enumerate(steps) if step.call.operation.endswith(operation))


def call_of(script, operation, device):
    """The first call of an honest run whose name ends in `operation`."""
    steps = honest(script, device)
    return steps[position(steps, operation)].call


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")
