"""The kinds of parameter that a function writes to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from opaquegen.hil.calls.memory import ArgumentMemory
from opaquegen.hil.calls.parameters import REQUIRED, Arguments, Parameter, checked_bytes
from opaquegen.hil.wire.fields import FILL, FieldReader, FieldWriter

NEVER_STARTED = b"\0"
"""As a `state` argument: a state that is all zero."""
GARBLED = bytes([FILL])
"""A state that no step left, and in which a byte that is not wiped shows."""


@dataclass(frozen=True)
class Output(Parameter):
    """Room for `size` bytes. `size` may instead name the `Number` that gives their count.

    A struct of byte arrays gives one output for each of its `members`.
    """

    size: int | str
    element: str = "uint8_t"
    members: Mapping[str, int] = field(default_factory=dict)
    is_output = True

    def defaults(self) -> dict[str, object]:
        return {}

    def c_declaration(self) -> str:
        if self.element == "uint8_t" and isinstance(self.size, int):
            return f"uint8_t {self.name}[{self.size}]"
        return f"{self.element} *{self.name}"

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return self.name_outputs(reader.field())

    def c_reserve_reply(self) -> list[str]:
        return [f"{self.element} *const {self.name} = give_room(c, {self.size});"]

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.output(self.name, self.byte_count(arguments))]

    def byte_count(self, arguments: Arguments) -> int:
        return int(arguments[self.size]) if isinstance(self.size, str) else self.size

    def name_outputs(self, data: bytes) -> dict[str, bytes]:
        outputs = {}
        for name, size in self.members.items():
            outputs[name], data = data[:size], data[size:]
        return outputs or {self.name: data}


@dataclass(frozen=True, kw_only=True)
class OutputLike(Output):
    """Room for as many bytes as the `String` that `size` names has, plus `difference`, or none."""

    difference: int

    def c_reserve_reply(self) -> list[str]:
        size, change = f"{self.size}.size", abs(self.difference)
        shorter = f"{size} < {change} ? 0 : {size} - {change}"
        count = shorter if self.difference < 0 else f"{size} + {change}"
        return [f"{self.element} *const {self.name} = give_room(c, {count});"]

    def byte_count(self, arguments: Arguments) -> int:
        return max(0, len(arguments[str(self.size)]) + self.difference)


def struct_output(name: str, c_type: str, **members: int) -> Output:
    return Output(name, sum(members.values()), c_type, members)


@dataclass(frozen=True)
class StateSlot(Parameter):
    """A pointer to a protocol's state, which is also an output of the call.

    An argument of one byte stands for a state that is filled with that byte.
    """

    type: str
    started: bool  # whether the function needs what an earlier step left in it
    size: int = 256
    name_in_header: str | None = None  # if it differs from the name in Python
    lasting: bool = False
    """Whether it serves many calls. A refusal then leaves it unchanged, instead of wiping it."""
    is_output = True

    def defaults(self) -> dict[str, object]:
        return {self.name: REQUIRED if self.started else GARBLED}

    def c_declaration(self) -> str:
        return f"{self.type} *{self.name_in_header or self.name}"

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(checked_bytes(arguments, self.name))

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return {self.name: reader.field()}

    def c_read_request(self) -> list[str]:
        return [
            f"struct {{ {self.type} value; uint8_t fence; }} {self.name};",
            f"{self.name}.fence = STATE_FENCE;",
            f"take_state(c, &{self.name}.value, sizeof {self.name}.value);",
        ]

    def c_argument(self) -> str:
        return f"&{self.name}.value"

    def c_copy_to_reply(self) -> list[str]:
        return [f"give_state(c, &{self.name}.value, sizeof {self.name}.value, {self.name}.fence);"]

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.state(self.name, arguments[self.name], self.size)]
