"""The application's callbacks, as a proof sees them: they may give anything, and may fail."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.calls import steps
from opaquegen.hil.symbolic.examples import Example
from opaquegen.hil.symbolic.oracle import StandIn, Symbolic
from opaquegen.hil.symbolic.terms import Function, Integer, from_bytes, unknown, unknown_bytes


class Refusal(Exception):
    """A callback fails, and returns `status` to C."""

    def __init__(self, status: Integer) -> None:
        self.status = status


@dataclass(frozen=True)
class AnyCallback(Symbolic):
    """An argument that stands for every callback. The code and the oracle each get a `function`."""

    name: str
    size: int

    def function(self) -> Callable[[Any], Any]:
        raise NotImplementedError

    def argument_in(self, example: Example) -> object:
        """The nearest that a saved failure can express."""
        raise NotImplementedError

    def _status(self, call: int) -> Integer:
        return unknown(f"status {call} of {self.name}", 32)

    def _may_fail(self, call: int) -> None:
        if status := self._status(call):
            raise Refusal(status)

    def _first_failure(self, example: Example) -> int | None:
        """The calls that were made are those whose status the example has a value for."""
        for call in count(1):
            if not example.has(self._status(call)):
                break
            if example.of(self._status(call)):
                return call
        return None


class AnyRandomSource(AnyCallback):
    """It has `size` bytes to give."""

    def __len__(self) -> int:
        return self.size

    def function(self) -> Callable[[int], Any]:
        calls, rest = count(1), unknown_bytes(self.name, self.size)

        def draw(size: int) -> Any:
            nonlocal rest
            if size > len(rest):
                raise Unproved(f"it draws more than {self.size} random bytes")
            self._may_fail(next(calls))
            drawn, rest = rest[:size], rest[size:]
            return drawn

        return draw

    def argument_in(self, example: Example) -> object:
        return self._first_failure(example) or example.of_bytes(unknown_bytes(self.name, self.size))


class AnyTransform(AnyCallback):
    """From `size` bytes to as many, such as key stretching. Examples use the identity."""

    def function(self) -> Callable[[Any], Any]:
        calls = count(1)

        def transform(data: Any) -> Any:
            self._may_fail(next(calls))
            # The unknown keeps the result unknown, even for data that is known.
            result = _transform(self.size)(from_bytes(data), unknown(self.name, 1))
            return result.to_bytes(self.size, "little")

        return transform

    def argument_in(self, example: Example) -> object:
        return "failing" if self._first_failure(example) else "identity"


@cache
def _transform(size: int) -> Function:
    return Function("the application's callback", 8 * size, lambda data, _which: data)


def as_function(argument: Any) -> Callable[[Any], Any] | None:
    """For an `AnyCallback`, or for what its `argument_in` gives."""
    if isinstance(argument, AnyCallback):
        return argument.function()
    if isinstance(argument, str):
        return steps.failing_callback if argument == "failing" else lambda data: data
    return steps.tape(argument)


RANDOM_SOURCE = StandIn(steps, "tape", as_function)
