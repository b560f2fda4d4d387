"""Describes an emitted function in the language of `hil.calls`, with its Python as the oracle."""

from collections.abc import Sequence
from dataclasses import dataclass

from opaquegen.codegen.emitted.functions import Function
from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas import program
from opaquegen.hil.calls.memory import ArgumentMemory
from opaquegen.hil.calls.operation import Expected, Operation
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Arguments, Fixed, Number, Parameter, checked_bytes
from opaquegen.hil.emitted.values import Raw, byte_count, pack, python_results, unpack
from opaquegen.hil.wire.fields import FieldReader, FieldWriter


@dataclass(frozen=True)
class Condition(Number):
    """A number that, unlike most, is secret."""

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return memory.inline(arguments[self.name].to_bytes(4, "little"))


@dataclass(frozen=True)
class ElementsIn(Parameter):
    """A pointer to an element or to a structure of them. In Python it is little-endian words."""

    c_type: str
    size: int

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(checked_bytes(arguments, self.name, self.size))

    def c_read_request(self) -> list[str]:
        take = f"take_words(c, (uint32_t *)&{self.name}, {self.size // 4});"
        return [f"{self.c_type} {self.name};", take]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.input(arguments[self.name], aligned=True)]


@dataclass(frozen=True)
class ElementsOut(Parameter):
    c_type: str
    size: int
    field: Field
    limits: tuple[int, ...]  # that the header promises, for each element
    is_output = True

    def defaults(self) -> dict[str, object]:
        return {}

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        """Reduces each element that is within its limit. One that is not then counts as wrong."""
        pairs = zip(unpack(reader.field(), self.field), self.limits, strict=True)
        reduced = [number % self.field.p if number < limit else number for number, limit in pairs]
        return {self.name: pack(reduced, self.field)}

    def c_reserve_reply(self) -> list[str]:
        return [f"{self.c_type} {self.name};"]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def c_copy_to_reply(self) -> list[str]:
        return [f"give_words(c, (const uint32_t *)&{self.name}, {self.size // 4});"]

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.output(self.name, self.size, aligned=True)]


@dataclass(frozen=True, kw_only=True)
class FormulaOperation(Operation):
    """Its status is the bit that the function returns."""

    emitted: Function

    @property
    def function(self) -> str:
        return self.emitted.symbol

    def arguments(self, inputs: Sequence[Raw]) -> dict[str, Raw]:
        return dict(zip(map(name_of, self.emitted.inputs), inputs, strict=True))

    def expect(self, arguments: Arguments) -> Expected:
        completed = self.complete(arguments)
        inputs = [completed[name_of(each)] for each in self.emitted.inputs]
        outputs, bit = python_results(self.emitted, inputs)
        return Expected(bit, dict(zip(map(name_of, self.emitted.outputs), outputs, strict=True)))


def name_of(parameter: program.Parameter) -> str:
    """A user's name could be one that the dispatcher or the runner uses, such as c or state."""
    return f"{'result' if parameter.is_output else 'given'}_{parameter.name}"


def operation_of(function: Function, header: str) -> FormulaOperation:
    field = function.traced.field

    def described(parameter: program.Parameter) -> Parameter:
        name, size = name_of(parameter), byte_count(parameter, field)
        if parameter.by_value:
            return Condition(name, limit=1)
        if parameter.bit_length:
            return Output(name, size) if parameter.is_output else Fixed(name, size)
        if not parameter.is_output:
            return ElementsIn(name, parameter.type_name, size)
        limits = tuple(function.output_bounds[member].limit for member in parameter.members)
        return ElementsOut(name, parameter.type_name, size, field, limits)

    return FormulaOperation(
        function.name,
        header,
        tuple(map(described, function.parameters)),
        oracle=dict,  # `expect` runs the Python
        returns_status=function.traced.returned is not None,
        emitted=function,
    )
