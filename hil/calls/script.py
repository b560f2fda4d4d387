"""Scripts: sequences of calls that do not know what carries the calls out.

A script is a function whose first two arguments are the two parties, such as a client and a
server. Each is a `Caller`, behind which may be a device, a cycle meter or the oracle.
"""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.reference.exchange import State

Outputs = Mapping[str, Any]
SessionKeys = tuple[bytes, bytes]
"""What the script of an exchange returns: the key that each party ended with."""

Script = Callable[..., object]
ByteSource = Callable[[int], bytes]


class Caller(Protocol):
    def __call__(self, operation: str, /, **arguments: Any) -> Outputs:
        """Make one call. A script may only pass the output "state" on, and never look inside it."""
        ...


@dataclass(frozen=True)
class StateOf:
    """As an argument: the state that an earlier call left. Calls are numbered from 0."""

    call: int


def drawing(call: Caller, operations: Mapping[str, Operation], source: ByteSource) -> Caller:
    """A caller that gives each call exactly the random bytes that it draws, from `source`."""

    def call_with_draws(operation: str, /, **arguments: Any) -> Outputs:
        if count := operations[operation].draw_count(arguments):
            arguments["random"] = source(count)
        return call(operation, **arguments)

    return call_with_draws


@dataclass(frozen=True)
class TracedCall:
    operation: Operation
    party: int  # 0 or 1
    arguments: Arguments  # with their defaults
    status: int
    outputs: Outputs


def trace(script: Script, operations: Mapping[str, Operation]) -> list[TracedCall]:
    """Play a script on the oracle, and list its calls. States appear in them as `StateOf`."""
    calls: list[TracedCall] = []
    states: dict[object, State] = {}

    def call(party: int, name: str, /, **given: Any) -> Outputs:
        operation = operations[name]
        arguments = operation.complete(given)
        if operation.state:
            given["state"] = copy.copy(states.get(arguments["state"], State()))
        expected = operation.expect(given)
        outputs = {**_zeroed_outputs(operation, arguments), **expected.outputs}
        if operation.state:
            states[StateOf(len(calls))] = outputs.get("state", State())
            outputs["state"] = StateOf(len(calls))
        calls.append(TracedCall(operation, party, arguments, expected.status, outputs))
        return outputs

    script(partial(call, 0), partial(call, 1))
    return calls


def _zeroed_outputs(operation: Operation, arguments: Arguments) -> dict[str, bytes]:
    """What a failed call leaves."""
    outputs: dict[str, bytes] = {}
    for parameter in operation.parameters:
        if isinstance(parameter, Output):
            outputs |= parameter.name_outputs(bytes(parameter.byte_count(arguments)))
    return outputs
