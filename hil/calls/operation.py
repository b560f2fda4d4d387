"""The description of one C function, together with the oracle's version of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from opaquegen.errors import UsageError
from opaquegen.hil.calls.memory import ArgumentMemory
from opaquegen.hil.calls.outputs import StateSlot
from opaquegen.hil.calls.parameters import REQUIRED, Arguments, Parameter
from opaquegen.hil.calls.structs import CallbackMember, Struct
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
    """In the order of the C prototype."""
    oracle: Callable[..., Mapping[str, Any]]
    """Takes the arguments by name and returns the outputs, or raises `ProtocolError`."""
    returns_status: bool = True
    draws: int | Callable[[Arguments], int] = 0
    """How many random bytes a successful call takes from its source."""
    in_place: bool = False
    """Whether its header lets the output be the same buffer as an input."""
    adapter: bool = False
    """Whether it calls `NAME_adapter`, in its suite's C, rather than the tree's `og_NAME`."""
    canonical: Callable[[bytes], bytes] = bytes
    """Where several outputs are right, this maps the device's to the one that the oracle gives."""
    has_secrets: bool = True
    """If all its inputs are public, it may branch on them, and the secret checks pass it by."""
    stack: int = 0
    """If it needs more stack than a small chip has, how much. Such a chip then skips it."""

    @property
    def function(self) -> str:
        return f"{self.name}_adapter" if self.adapter else f"og_{self.name}"

    @property
    def public(self) -> bool:
        return self.header.startswith("opaquegen/")

    @property
    def prototype(self) -> str:
        parameters = ", ".join(parameter.c_declaration() for parameter in self.parameters)
        return f"{'int' if self.returns_status else 'void'} {self.function}({parameters})"

    @property
    def state(self) -> StateSlot | None:
        return next((p for p in self.parameters if isinstance(p, StateSlot)), None)

    @property
    def callbacks(self) -> list[CallbackMember]:
        members = (
            m for p in self.parameters for m in (p.members if isinstance(p, Struct) else [p])
        )
        return [member for member in members if isinstance(member, CallbackMember)]

    @property
    def output_names(self) -> list[str]:
        written = (parameter for parameter in self.parameters if parameter.is_output)
        return [name for parameter in written for name in parameter.name_outputs(b"")]

    @property
    def parameters_in_reply_order(self) -> list[Parameter]:
        """Outputs that are written in place come first, then those that are copied afterwards."""
        return sorted(self.parameters, key=lambda parameter: bool(parameter.c_copy_to_reply()))

    def draw_count(self, arguments: Arguments) -> int:
        return self.draws if isinstance(self.draws, int) else self.draws(arguments)

    def complete(self, arguments: Arguments) -> dict[str, Any]:
        """The arguments, with defaults for those that were left out."""
        known = {name: value for p in self.parameters for name, value in p.defaults().items()}
        if unknown := [name for name in arguments if name not in known]:
            raise UsageError(f"{self.name} takes {', '.join(known)}, not {unknown[0]!r}")
        completed = {**known, **arguments}
        if missing := [name for name, value in completed.items() if value is REQUIRED]:
            raise UsageError(f"{self.name} needs {', '.join(missing)}")
        return completed

    def needs(self, arguments: Arguments) -> list[str]:
        """Parts that a tree must have for these arguments, beside the function's own."""
        completed = self.complete(arguments)
        return [part for parameter in self.parameters for part in parameter.needs(completed)]

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        completed = self.complete(arguments)
        try:
            for parameter in self.parameters:
                parameter.send(completed, writer)
        except ValueError as error:
            raise UsageError(f"{self.name}: {error}") from None

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        """Place the arguments in `memory`, and return the words that the function is passed."""
        completed = self.complete(arguments)
        return [word for p in self.parameters for word in p.words(completed, memory)]

    def expect(self, arguments: Arguments) -> Expected:
        try:
            return Expected(0, self.oracle(**self.complete(arguments)))
        except ProtocolError as error:
            is_kept = self.state is not None and self.state.lasting and self.state.started
            return Expected(error.status, {"state": arguments["state"]} if is_kept else {})


def by_name(*operations: Operation) -> dict[str, Operation]:
    return {operation.name: operation for operation in operations}
