"""What every kind of C parameter can do, and the kinds that are plain inputs.

Pointers, lengths and numbers are public. The bytes behind a pointer are secret, except for those
that a `Message` declares public.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from opaquegen.hil.calls.memory import ArgumentMemory
from opaquegen.hil.wire.fields import FieldReader, FieldWriter

Arguments = Mapping[str, Any]

REQUIRED = object()
"""The default of an argument that the caller must give."""

LARGEST_WORD = 2**32 - 1

_COUNTING_PERIOD = 251  # a prime, so that no two blocks of a hash are alike


def counting(size: int) -> bytes:
    """The bytes 0, 1, 2 and so on. As a `String` they are not sent: the device makes them."""
    return (bytes(range(_COUNTING_PERIOD)) * (size // _COUNTING_PERIOD + 1))[:size]


@dataclass(frozen=True)
class Parameter:
    name: str
    is_output: ClassVar[bool] = False

    def defaults(self) -> dict[str, object]:
        """The Python arguments that stand for this parameter, each with its default."""
        return {self.name: REQUIRED}

    def needs(self, arguments: Arguments) -> tuple[str, ...]:
        """Parts that a tree must have for these arguments, beside the function's own."""
        return ()

    def c_declaration(self) -> str:
        """The parameter as its header declares it."""
        raise NotImplementedError

    # A call over the wire: the runner's side.

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        """Raises `ValueError` for an argument that the C function could not be given."""

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return {}

    # A call over the wire: the dispatcher's C, in the order in which it runs.

    def c_read_request(self) -> list[str]:
        return []

    def c_reserve_reply(self) -> list[str]:
        return []

    def c_argument(self) -> str:
        return self.name

    def c_copy_to_reply(self) -> list[str]:
        return []

    # A call straight into machine code.

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        """Place the argument in `memory`, and return the words that the function is passed."""
        raise NotImplementedError

    def name_outputs(self, data: bytes) -> dict[str, bytes]:
        """The outputs that this parameter's memory holds after the call."""
        return {self.name: data}


@dataclass(frozen=True)
class StructMember(Parameter):
    """A parameter that one C expression reads from the request. It can be part of a `Struct`."""

    def c_type(self) -> str:
        raise NotImplementedError

    def c_take(self) -> str:
        raise NotImplementedError

    def c_declaration(self) -> str:
        return f"{self.c_type()} {self.name}"

    def c_read_request(self) -> list[str]:
        return [f"{self.c_type()} const {self.name} = {self.c_take()};"]

    def c_set_in(self, struct: str) -> list[str]:
        return [f"{struct}.{self.name} = {self.c_take()};"]


def checked_bytes(arguments: Arguments, name: str, size: int | None = None) -> bytes:
    value = arguments[name]
    if not isinstance(value, bytes):
        raise ValueError(f"{name} must be bytes")
    if size not in (None, len(value)):
        raise ValueError(f"{name} must have {size} bytes, not {len(value)}")
    return value


def checked_word(value: object, name: str, limit: int = LARGEST_WORD) -> int:
    if not isinstance(value, int) or not 0 <= value <= limit:
        raise ValueError(f"{name} must be a whole number from 0 to {limit}")
    return value


@dataclass(frozen=True)
class Number(StructMember):
    default: object = REQUIRED
    limit: int = LARGEST_WORD
    type: str = "uint32_t"
    name_in_header: str | None = None  # if it differs from the name in Python

    def defaults(self) -> dict[str, object]:
        return {self.name: self.default}

    def c_declaration(self) -> str:
        return f"{self.type} {self.name_in_header or self.name}"

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.number(checked_word(arguments[self.name], self.name, self.limit))

    def c_type(self) -> str:
        return self.type

    def c_take(self) -> str:
        return "take_number(c)" if self.type == "uint32_t" else f"({self.type})take_number(c)"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [int(arguments[self.name])]


@dataclass(frozen=True)
class Fixed(StructMember):
    """A pointer to `size` bytes: an array, or a struct of byte arrays whose type is `element`."""

    size: int
    element: str = "uint8_t"
    aligned: bool = False

    def c_declaration(self) -> str:
        if self.element == "uint8_t":
            return f"const uint8_t {self.name}[{self.size}]"
        return f"const {self.element} *{self.name}"

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(checked_bytes(arguments, self.name, self.size))

    def c_type(self) -> str:
        return f"const {self.element} *"

    def c_take(self) -> str:
        return f"take_fixed(c, {self.size})"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.input(arguments[self.name], self.aligned)]


@dataclass(frozen=True)
class String(StructMember):
    """An `og_bytes` of any length. An empty one has a null pointer."""

    default: object = REQUIRED
    limit: int | None = None

    def defaults(self) -> dict[str, object]:
        return {self.name: self.default}

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        data = checked_bytes(arguments, self.name)
        if self.limit is not None and len(data) > self.limit:
            raise ValueError(f"{self.name} may have at most {self.limit} bytes")
        made_by_device = len(data) > _COUNTING_PERIOD and data == counting(len(data))
        writer.field(b"" if made_by_device else data)
        writer.number(len(data) if made_by_device else 0)

    def c_type(self) -> str:
        return "og_bytes"

    def c_take(self) -> str:
        return "take_string(c)"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        data = arguments[self.name]
        return [memory.input(data) if data else 0, len(data)]


@dataclass(frozen=True, kw_only=True)
class Message(String):
    """An `og_bytes` from the peer or from storage. The function refuses any length but `size`."""

    size: int | None  # None if many lengths are right
    public: int = 0
    """How many leading bytes say what kind of message it is. They may affect timing."""

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        data = arguments[self.name]
        if len(data) != self.size:
            return super().words(arguments, memory)
        return [memory.input(data, public=self.public), len(data)]


@dataclass(frozen=True)
class NullPointer(Parameter):
    """A `void *` that the function ignores."""

    def defaults(self) -> dict[str, object]:
        return {}

    def c_declaration(self) -> str:
        return f"void *{self.name}"

    def c_argument(self) -> str:
        return "NULL"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [0]
