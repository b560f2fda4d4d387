"""A field program: a straight line of operations on field elements and bits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from enum import Enum
from pathlib import Path
from typing import Any

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.words.contract import Bound


class NodeKind(Enum):
    ELEMENT = "element"
    TABLE = "table"  # consecutive elements
    WORD = "word"  # a bit, a table index or a small factor
    BITS = "bits"  # a string of them. Only a trace has these, and never a program


@dataclass(frozen=True)
class Source:
    """A line of Python."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


NOWHERE = Source("", 0)
_UNKNOWN = Bound("unknown", 0)


@dataclass(frozen=True)
class Member:
    """One element, table or word of a parameter. Only a structure has several members."""

    parameter: str
    name: str  # empty unless the parameter is a structure; "x.re" in a nested one
    kind: NodeKind
    entries: int = 1  # of a table, or the length of a string of bits
    offset: int = 0  # in elements

    def __str__(self) -> str:
        return f"{self.parameter}.{self.name}" if self.name else self.parameter


@dataclass(frozen=True)
class Structure:
    """A C structure of elements, tables and other structures."""

    type_name: str
    members: tuple[tuple[str, Structure | NodeKind], ...]
    dataclass: Any = field(default=None, compare=False)  # the Python class, if it has one

    def leaves(self) -> Iterator[tuple[str, NodeKind]]:
        """The elements and tables in the order of memory, each with its path, such as "x.re"."""
        for name, shape in self.members:
            if isinstance(shape, Structure):
                yield from ((f"{name}.{path}", kind) for path, kind in shape.leaves())
            else:
                yield name, shape

    def instance(self, leaves: Iterator[Any]) -> Any:
        """The dataclass, holding the next of these values."""
        held = (
            s.instance(leaves) if isinstance(s, Structure) else next(leaves)
            for _, s in self.members
        )
        names = (member.name for member in fields(self.dataclass))
        return self.dataclass(**dict(zip(names, held, strict=True)))

    def parameter(self, name: str, entries: int = 1, is_output: bool = False) -> Parameter:
        """`entries` is the size of each table."""
        members, offset = [], 0
        for path, kind in self.leaves():
            count = entries if kind is NodeKind.TABLE else 1
            members.append(Member(name, path, kind, count, offset))
            offset += count
        return Parameter(name, self.type_name, tuple(members), is_output, self)


@dataclass(frozen=True)
class Parameter:
    name: str
    type_name: str  # in C: an element's type, "uint32_t" or a structure's name
    members: tuple[Member, ...]
    is_output: bool = False
    structure: Structure | None = None

    @staticmethod
    def single(name: str, type_name: str, kind: NodeKind, length: int = 1) -> Parameter:
        """An input that is no structure."""
        return Parameter(name, type_name, (Member(name, "", kind, length),))

    @property
    def bit_length(self) -> int:
        """The length of a string of bits, or 0 for any other parameter."""
        return self.members[0].entries if self.members[0].kind is NodeKind.BITS else 0

    @property
    def by_value(self) -> bool:
        return self.members[0].kind is NodeKind.WORD


@dataclass(eq=False)
class Node:
    """The result of one operation, an `input` or a `constant`.

    Operations that a field routine serves list their inputs as its contract does: `mul`, `sqr`,
    `add`, `sub`, `scale_add`, `negate_if`, `select`, `lookup`, `reduce` and `is_zero`. The others
    are `copy`, `square_times`, `call`, and on bits `parity`, `and`, `or` and `not`.
    """

    operation: str
    kind: NodeKind
    inputs: tuple[Node, ...] = ()
    number: int = 0  # a constant's value, or how many times to square
    member: Member | None = None  # where an input is
    callee: Program | None = None  # the function of one element that a `call` runs
    name: str = ""  # the author's, where there is one
    source: Source = NOWHERE
    variant: str = ""  # the field routine; set before bounds analysis only if the author forces it
    forced: bool = False  # whether the author did, so that a target must not pick another
    bound: Bound = _UNKNOWN
    reason: str = ""  # why this variant is safe, or why this reduction is here


@dataclass(frozen=True, eq=False)
class Program:
    """A C function. An output may be the same object as an input of its type.

    Nothing else may overlap an output.
    """

    name: str
    summary: str
    origin: str  # for readers: "double() in edwards.py"
    field: Field
    parameters: tuple[Parameter, ...]  # in C's order, outputs first
    inputs: tuple[Node, ...]
    steps: tuple[Node, ...]
    outputs: dict[Member, Node]
    returned: Node | None = None  # a bit
    traced: Program | None = None  # as it was before bounds analysis; proofs compare with that
    compact: bool = False  # whether a target should give up a few cycles to save flash

    @property
    def short_name(self) -> str:
        """The name without the field's prefix, if it has that."""
        return self.name.removeprefix(self.field.symbol(""))

    @property
    def results(self) -> list[Node]:
        return [*self.outputs.values(), *filter(None, [self.returned])]

    @property
    def constants(self) -> list[Node]:
        """The constant elements that the steps read."""
        operands = dict.fromkeys(operand for step in self.steps for operand in step.inputs)
        return [v for v in operands if v.operation == "constant" and v.kind is NodeKind.ELEMENT]

    def parameter(self, member: Member) -> Parameter:
        return next(p for p in self.parameters if p.name == member.parameter)

    def overwritten_by(self, output: Member) -> list[Node]:
        """The inputs that writing `output` may destroy."""
        type_name = self.parameter(output).type_name
        return [
            value
            for value in self.inputs
            if value.member is not None
            and value.member.name == output.name
            and self.parameter(value.member).type_name == type_name
        ]


def needed_for(results: Iterable[Node], values: Iterable[Node]) -> Iterator[Node]:
    """Those of `values`, which come after their inputs, that `results` depend on."""
    ordered, needed = list(values), set(results)
    for value in reversed(ordered):
        if value in needed:
            needed.update(value.inputs)
    return (value for value in ordered if value in needed)
