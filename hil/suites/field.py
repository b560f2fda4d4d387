"""Arithmetic modulo 2^255 - 19. Its functions are private to the library."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from random import Random

from opaquegen.hil.calls.memory import ArgumentMemory
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.parameters import Arguments, Fixed, Number, Parameter, checked_bytes
from opaquegen.hil.kit.case import Case, Check, Origin, edge_value, one_call
from opaquegen.hil.kit.inputs import ALL_ONES, arbitrary, carry_prone, le
from opaquegen.hil.kit.recorder import Recorder
from opaquegen.hil.kit.suite import Section, Suite
from opaquegen.hil.wire.fields import FieldReader, FieldWriter
from opaquegen.reference.field import P, Residue, invert


@dataclass(frozen=True)
class FieldInput(Parameter):
    """A pointer to an `og_fe`. In Python it is 32 little-endian bytes."""

    def send(self, arguments: Arguments, writer: FieldWriter) -> None:
        writer.field(checked_bytes(arguments, self.name, 32))

    def c_read_request(self) -> list[str]:
        return [f"og_fe {self.name};", f"take_words(c, {self.name}.word, 8);"]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.input(arguments[self.name], aligned=True)]


@dataclass(frozen=True)
class FieldOutput(Parameter):
    is_output = True

    def defaults(self) -> dict[str, object]:
        return {}

    def receive(self, reader: FieldReader) -> dict[str, bytes]:
        return {self.name: reader.field()}

    def c_reserve_reply(self) -> list[str]:
        return [f"og_fe {self.name};"]

    def c_argument(self) -> str:
        return f"&{self.name}"

    def c_copy_to_reply(self) -> list[str]:
        return [f"give_words(c, {self.name}.word, 8);"]

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.output(self.name, 32, aligned=True)]


def _residue(data: bytes) -> Residue:
    return Residue(int.from_bytes(data, "little"))


def _routine(
    name: str, operands: str, formula: Callable[..., Residue], header: str = "og_field.h"
) -> Operation:
    return Operation(
        f"fe_{name}",
        header,
        (FieldOutput("r"), *map(FieldInput, operands)),
        lambda **given: {"r": bytes(formula(*map(_residue, given.values())))},
        returns_status=False,
        # Only `reduce` promises a result below p.
        canonical=bytes if name == "reduce" else lambda r: bytes(_residue(r)),
    )


_OPERATIONS = by_name(
    _routine("mul", "ab", lambda a, b: a * b),
    _routine("sqr", "a", Residue.square),
    _routine("add", "ab", lambda a, b: a + b),
    _routine("sub", "ab", lambda a, b: a - b),
    _routine("reduce", "a", lambda a: a),
    _routine("invert", "a", invert, "og_power_formulas.h"),
)
_BINARY, _UNARY = ("fe_add", "fe_sub", "fe_mul"), ("fe_sqr", "fe_reduce", "fe_invert")

_ALTERNATE_WORDS = ALL_ONES // (2**32 + 1)
_PAIRED = (0, 1, P - 1, P + 1, 2**255, 2 * P - 1, 2 * P + 1, ALL_ONES, _ALTERNATE_WORDS)
_EDGES = (*_PAIRED, 18, 19, 37, 38, P, 2**255 - 1, 2 * P, ALL_ONES - _ALTERNATE_WORDS)

SLOW_TO_INVERT = {
    0x11070085AE7F3D400E1678ABDE5745FE026AE1A15E2AEC64CA1B99A4BE42F3E: 554,
    0xBF6BF085AE7F3D400E1678ABDE5745FE026AE1A15E2AEC64CA1B99A4BE42F3E: 554,
}
"""Elements, and the divsteps that each takes in a tree that inverts that way.

`python -m tools.search_slow_inverses` finds them.
"""


def _fixed_cases() -> Iterator[Case]:
    for operation, a, b in product(_BINARY, _PAIRED, _PAIRED):
        yield edge_value(operation, a=le(a), b=le(b))
    for operation, a in product(_UNARY, _EDGES):
        yield edge_value(operation, a=le(a))
    for a in SLOW_TO_INVERT:
        yield one_call("slow to invert", Origin.EDGE, "fe_invert", a=le(a))


def _random_case(check: Check, random: Random) -> None:
    for operation in _BINARY:
        check(operation, a=carry_prone(random), b=carry_prone(random))
    for operation in _UNARY:
        check(operation, a=carry_prone(random))


# A product with a width in its name, as og_fe_mul128_regs, is a part of another routine. It is no
# field operation, and has a convention of its own.
_REGISTER_ROUTINE = re.compile(r"og_(fe_(?!(?:mul|sqr)\d)\w+_regs)")
_TABLE_SIZE = 8 * 32
# The assembly routines take their arguments in r0 to r9, and this one layout suits them all:
# r1 and r2 point to factors, r8 points to an element or a table, and r9 holds a bit.
_REGISTERS = (
    Number("r0", 0),
    FieldInput("a"),
    FieldInput("b"),
    *(Number(f"r{number}", 0) for number in range(3, 8)),
    Fixed("table", _TABLE_SIZE, aligned=True),
    Number("bit", 1),
)


def _bench(bench: Recorder) -> None:
    operands = {"a": arbitrary("a", 32), "b": arbitrary("b", 32)}
    with_table = operands | {"table": arbitrary("table", _TABLE_SIZE)}
    for symbol in sorted(bench.symbols):
        if match := _REGISTER_ROUTINE.fullmatch(symbol):
            routine = Operation(match[1], "", _REGISTERS, oracle=dict, returns_status=False)
            row, _ = bench.run(routine, with_table, all_in_registers=True)
            bench.add(row)
    for name in _OPERATIONS:
        bench.measure(name, **operands if name in _BINARY else {"a": operands["a"]})


SUITE = Suite(
    "field",
    _OPERATIONS,
    _fixed_cases,
    {"field": _random_case},
    section=Section("field", _bench, internals=r"og_fe_\w+"),
)
