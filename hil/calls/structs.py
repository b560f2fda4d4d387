"""Configuration structs, and the kinds of parameter that occur only as their members."""

from dataclasses import dataclass

from opaquegen.hil.calls.memory import ArgumentMemory, Callback
from opaquegen.hil.calls.parameters import (
    Arguments,
    Fixed,
    Parameter,
    StructMember,
    checked_bytes,
    checked_word,
)
from opaquegen.hil.wire.fields import FieldWriter


@dataclass(frozen=True)
class Struct(Parameter):
    """A pointer to a configuration. In Python, each member is an argument of its own."""

    type: str
    members: tuple[StructMember, ...]
    as_void_pointer: bool = False

    def defaults(self) -> dict[str, object]:
        return {name: value for member in self.members for name, value in member.defaults().items()}

    def needs(self, arguments: Arguments) -> tuple[str, ...]:
        return tuple(part for member in self.members for part in member.needs(arguments))

    def c_declaration(self) -> str:
        return f"void *{self.name}" if self.as_void_pointer else f"const {self.type} *{self.name}"

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        for member in self.members:
            member.send(arguments, writer)

    def c_read_request(self) -> list[str]:
        return [
            f"{self.type} {self.name};",
            f"fill_bytes(&{self.name}, 0, sizeof {self.name});",
            *(line for member in self.members for line in member.c_set_in(self.name)),
        ]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        words = [word for member in self.members for word in member.words(arguments, memory)]
        return [memory.structure(words)]


@dataclass(frozen=True)
class InlineArray(Fixed):
    """An array of bytes inside the struct. It is zero by default."""

    def defaults(self) -> dict[str, object]:
        return {self.name: bytes(self.size)}

    def c_set_in(self, struct: str) -> list[str]:
        return [f"take_array(c, {struct}.{self.name}, {self.size});"]

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return memory.inline(arguments[self.name])


@dataclass(frozen=True)
class CallbackMember(StructMember):
    """A function pointer, followed by the `void *` that is passed to it."""

    callback: Callback

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.callback(self.callback), 0]


@dataclass(frozen=True)
class CallbackChoice(CallbackMember):
    """A callback that the caller chooses by name.

    The suite's C function `take_NAME` turns the choice's position in `choices` into the callback.
    """

    choices: tuple[str | None, ...]
    default: str

    def defaults(self) -> dict[str, object]:
        return {self.name: self.default}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        if arguments[self.name] not in self.choices:
            raise ValueError(f"{self.name} must be one of {self.choices}")
        writer.number(self.choices.index(arguments[self.name]))

    def c_take(self) -> str:
        return f"take_{self.name}(c)"


_RANDOM = Callback("random", writes=None, stand_in="bench_random")


@dataclass(frozen=True)
class RandomSource(CallbackMember):
    """An `og_random`. Its argument is the bytes that it gives before it fails, or None for null.

    A number N stands for a source whose Nth draw alone fails. Its other draws give bytes of 1.
    """

    callback: Callback = _RANDOM

    def defaults(self) -> dict[str, object]:
        return {self.name: b""}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        source = arguments[self.name]
        fails_once = type(source) is int and source > 0
        writer.number(source is not None)
        writer.field(b"" if source is None or fails_once else checked_bytes(arguments, self.name))
        writer.number(checked_word(source, self.name) if fails_once else 0)

    def c_take(self) -> str:
        return "take_random_source(c)"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        tape = arguments[self.name]
        return [memory.callback(self.callback), memory.structure([memory.input(tape), len(tape)])]


@dataclass(frozen=True)
class RandomPointer(RandomSource):
    """A pointer to an `og_random`, for a function that has no config."""

    def c_type(self) -> str:
        return "og_random"

    def c_declaration(self) -> str:
        return f"const og_random *{self.name}"

    def c_argument(self) -> str:
        return f"&{self.name}"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.structure(super().words(arguments, memory))]
