"""The kinds of C parameter. Each says how Python sends it and how the dispatcher receives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from opaquegen.hil.wire.fields import FILL, FieldReader, FieldWriter

Arguments = Mapping[str, Any]

REQUIRED = object()
"""Stands for the default of an argument that has none."""


@dataclass(frozen=True)
class Parameter:
    name: str

    def defaults(self) -> dict[str, object]:
        """The arguments that a caller gives for this parameter."""
        return {self.name: REQUIRED}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        """Raises `ValueError` for an argument that the C function could not be given."""

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return {}

    def c_before(self) -> list[str]:
        raise NotImplementedError

    def c_argument(self) -> str:
        return self.name

    def c_after(self) -> list[str]:
        return []


@dataclass(frozen=True)
class Value(Parameter):
    """What one C expression takes from the request, and so can be a member of a `Struct`."""

    def c_type(self) -> str:
        raise NotImplementedError

    def c_take(self) -> str:
        raise NotImplementedError

    def c_before(self) -> list[str]:
        return [f"{self.c_type()} const {self.name} = {self.c_take()};"]

    def c_assign(self, target: str) -> str:
        return f"{target} = {self.c_take()};"


def _bytes(arguments: Arguments, name: str, size: int | None = None) -> bytes:
    value = arguments[name]
    if not isinstance(value, bytes):
        raise ValueError(f"{name} must be bytes")
    if size not in (None, len(value)):
        raise ValueError(f"{name} must have {size} bytes, not {len(value)}")
    return value


def _word(value: object, name: str, limit: int = 2**32 - 1) -> int:
    if not isinstance(value, int) or not 0 <= value <= limit:
        raise ValueError(f"{name} must be a whole number from 0 to {limit}")
    return value


@dataclass(frozen=True)
class Number(Value):
    default: object = REQUIRED
    limit: int = 2**32 - 1

    def defaults(self) -> dict[str, object]:
        return {self.name: self.default}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.number(_word(arguments[self.name], self.name, self.limit))

    def c_type(self) -> str:
        return "uint32_t"

    def c_take(self) -> str:
        return "take_number(c)"


@dataclass(frozen=True)
class Fixed(Value):
    """A pointer to `size` bytes."""

    size: int
    element: str = "uint8_t"

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(_bytes(arguments, self.name, self.size))

    def c_type(self) -> str:
        return f"const {self.element} *"

    def c_take(self) -> str:
        return f"take_fixed(c, {self.size})"


@dataclass(frozen=True)
class Array(Fixed):
    """An array inside a struct. It is zero by default."""

    def defaults(self) -> dict[str, object]:
        return {self.name: bytes(self.size)}

    def c_assign(self, target: str) -> str:
        return f"take_array(c, {target}, {self.size});"


@dataclass(frozen=True)
class String(Value):
    """An `og_bytes`. An empty one has a null pointer."""

    default: object = REQUIRED
    limit: int | None = None

    def defaults(self) -> dict[str, object]:
        return {self.name: self.default}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        data = _bytes(arguments, self.name)
        if self.limit is not None and len(data) > self.limit:
            raise ValueError(f"{self.name} may have at most {self.limit} bytes")
        writer.field(data)

    def c_type(self) -> str:
        return "og_bytes"

    def c_take(self) -> str:
        return "take_bytes(c)"


@dataclass(frozen=True)
class RandomSource(Value):
    """The bytes that the source gives before it fails, or None for no callback."""

    def defaults(self) -> dict[str, object]:
        return {self.name: b""}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        present = arguments[self.name] is not None
        writer.number(present)
        writer.field(_bytes(arguments, self.name) if present else b"")

    def c_take(self) -> str:
        return "take_random(c)"


STRETCHES = (None, "identity", "failing")
PASSWORD_HASHES = (None, "sha512", "failing")
MOST_PASSES = 100
"""Of Argon2id. More would outlast the runner's patience."""


@dataclass(frozen=True)
class PasswordHash(Value):
    """One of `PASSWORD_HASHES`."""

    def defaults(self) -> dict[str, object]:
        return {self.name: "sha512"}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        if arguments[self.name] not in PASSWORD_HASHES:
            raise ValueError(f"{self.name} must be one of {PASSWORD_HASHES}")
        writer.number(PASSWORD_HASHES.index(arguments[self.name]))

    def c_take(self) -> str:
        return "take_password_hash(c)"


@dataclass(frozen=True)
class Stretch(Value):
    """One of `STRETCHES`, or Argon2id's costs as (memory_kib, passes, lanes)."""

    def defaults(self) -> dict[str, object]:
        return {self.name: "identity"}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        choice = arguments[self.name]
        if choice in STRETCHES:
            writer.number(STRETCHES.index(choice))
            return
        if not isinstance(choice, tuple | list) or len(choice) != 3:
            raise ValueError(f"{self.name} must be one of {STRETCHES}, or Argon2id's three costs")
        writer.number(len(STRETCHES))
        writer.number(_word(choice[0], f"the memory of {self.name}"))
        writer.number(_word(choice[1], f"the passes of {self.name}", MOST_PASSES))
        writer.number(_word(choice[2], f"the lanes of {self.name}"))

    def c_take(self) -> str:
        return "take_stretch(c)"


@dataclass(frozen=True)
class Struct(Parameter):
    """A pointer to a configuration, whose members the caller gives as arguments of their own."""

    type: str
    members: tuple[Value, ...]
    completed_by: str | None = None
    """A function of the harness that fills in the other members."""

    def defaults(self) -> dict[str, object]:
        return {name: value for member in self.members for name, value in member.defaults().items()}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        for member in self.members:
            member.send(arguments, writer)

    def c_before(self) -> list[str]:
        return [
            f"{self.type} {self.name};",
            f"fill_bytes(&{self.name}, 0, sizeof {self.name});",
            *(member.c_assign(f"{self.name}.{member.name}") for member in self.members),
            *([f"{self.completed_by}(c, &{self.name});"] if self.completed_by else []),
        ]

    def c_argument(self) -> str:
        return f"&{self.name}"


@dataclass(frozen=True)
class Output(Parameter):
    """Room for `size` bytes, or as many as the earlier `Number` of that name says.

    A struct of byte arrays gives one output for each of its `members`.
    """

    size: int | str
    element: str = "uint8_t"
    members: Mapping[str, int] = field(default_factory=dict)

    def defaults(self) -> dict[str, object]:
        return {}

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        data, outputs = reader.field(), {}
        for name, size in self.members.items():
            outputs[name], data = data[:size], data[size:]
        return outputs or {self.name: data}

    def c_before(self) -> list[str]:
        return [f"{self.element} *const {self.name} = give_room(c, {self.size});"]


def struct_output(name: str, c_type: str, **members: int) -> Output:
    return Output(name, sum(members.values()), c_type, members)


@dataclass(frozen=True)
class State(Parameter):
    """A state, which comes back after the call. A single byte stands for a state full of it."""

    type: str
    started: bool  # whether the function reads it

    def defaults(self) -> dict[str, object]:
        return {self.name: REQUIRED if self.started else bytes([FILL])}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(_bytes(arguments, self.name))

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return {self.name: reader.field()}

    def c_before(self) -> list[str]:
        return [f"{self.type} {self.name};", f"take_state(c, &{self.name}, sizeof {self.name});"]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def c_after(self) -> list[str]:
        return [f"give_bytes(c, &{self.name}, sizeof {self.name});"]


@dataclass(frozen=True)
class FieldInput(Parameter):
    """An `og_fe`, as 32 little-endian bytes."""

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(_bytes(arguments, self.name, 32))

    def c_before(self) -> list[str]:
        return [f"og_fe {self.name};", f"take_words(c, {self.name}.word, 8);"]

    def c_argument(self) -> str:
        return f"&{self.name}"


@dataclass(frozen=True)
class FieldOutput(Parameter):
    def defaults(self) -> dict[str, object]:
        return {}

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return {self.name: reader.field()}

    def c_before(self) -> list[str]:
        return [f"og_fe {self.name};"]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def c_after(self) -> list[str]:
        return [f"give_words(c, {self.name}.word, 8);"]
