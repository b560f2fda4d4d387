"""A C function that a device can run, beside the oracle's version of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from opaquegen.errors import UsageError
from opaquegen.hil.operations.parameters import REQUIRED, Arguments, Parameter, State
from opaquegen.hil.wire.fields import FieldWriter
from opaquegen.reference.errors import ProtocolError


@dataclass(frozen=True)
class Expected:
    """The oracle's answer. Any output that is not listed must be all zero."""

    status: int
    outputs: Mapping[str, Any]


@dataclass(frozen=True)
class Operation:
    name: str
    header: str
    parameters: tuple[Parameter, ...]
    oracle: Callable[..., Mapping[str, Any]]
    """Takes the arguments by name and returns the outputs, or raises `ProtocolError`."""
    returns_status: bool = True
    adapter: bool = False
    """Whether it calls `NAME_adapter` in the harness rather than `og_NAME` in the tree."""
    canonical: Callable[[bytes], bytes] = bytes
    """Applied to the device's outputs, where several are right."""

    @property
    def function(self) -> str:
        return f"{self.name}_adapter" if self.adapter else f"og_{self.name}"

    @property
    def has_state(self) -> bool:
        return any(isinstance(parameter, State) for parameter in self.parameters)

    @property
    def parameters_in_reply_order(self) -> list[Parameter]:
        """Room is claimed before the call, and states and words are copied out after it."""
        return sorted(self.parameters, key=lambda parameter: bool(parameter.c_after()))

    def complete(self, arguments: Arguments) -> dict[str, Any]:
        """The arguments with their defaults."""
        known = {name: value for p in self.parameters for name, value in p.defaults().items()}
        if unknown := [name for name in arguments if name not in known]:
            raise UsageError(f"{self.name} takes {', '.join(known)}, not {unknown[0]!r}")
        completed = {**known, **arguments}
        if missing := [name for name, value in completed.items() if value is REQUIRED]:
            raise UsageError(f"{self.name} needs {', '.join(missing)}")
        return completed

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        completed = self.complete(arguments)
        try:
            for parameter in self.parameters:
                parameter.send(completed, writer)
        except ValueError as error:
            raise UsageError(f"{self.name}: {error}") from None

    def expect(self, arguments: Arguments) -> Expected:
        try:
            return Expected(0, self.oracle(**self.complete(arguments)))
        except ProtocolError as error:
            return Expected(error.status, {})
