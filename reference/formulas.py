"""What a formula may use besides field elements: strings of bits, loops, and secret choices.

Like the rest of a formula, all of it runs both on numbers and under the generator.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import singledispatch
from typing import Any, TypeVar, overload

from opaquegen.reference.field import Bit, FieldElement, P, Residue, Truth, select

__all__ = ["Bits", "choose", "join", "lookup", "repeat", "to_bits"]

T = TypeVar("T")


class Bits:
    """A string of bits, lowest first, such as a scalar or an encoding. In C it is a byte array.

    Its length is public, and its content secret. A formula's parameter states the length, as in
    `k: Annotated[Bits, 256]`. `modulus` is that of the field which `element` leads into.
    """

    def __init__(self, value: int, length: int, modulus: int = P) -> None:
        if length < 0 or not 0 <= value < 1 << length:
            raise ValueError(f"{value} does not fit in {length} bits")
        self._value, self._length, self.modulus = value, length, modulus

    @staticmethod
    def from_bytes(data: bytes, modulus: int = P) -> Bits:
        """Read little-endian bytes."""
        return Bits(int.from_bytes(data, "little"), 8 * len(data), modulus)

    def __len__(self) -> int:
        return self._length

    def __int__(self) -> int:
        return self._value

    def __bytes__(self) -> bytes:
        return self._value.to_bytes(-(-self._length // 8), "little")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bits):
            return NotImplemented
        return (self._value, self._length) == (other._value, other._length)

    def __hash__(self) -> int:
        return hash(self._value)

    def __repr__(self) -> str:
        return f"Bits({self._value:#x}, {self._length})"

    @overload
    def __getitem__(self, index: int) -> Bit: ...

    @overload
    def __getitem__(self, index: slice) -> Bits: ...

    def __getitem__(self, index: int | slice) -> Bit | Bits:
        """One bit as a condition, or a run of bits."""
        if not isinstance(index, slice):
            return Truth(bool(self._value >> range(len(self))[index] & 1))
        run = self._run(index)
        return Bits(self._value >> run.start & (1 << len(run)) - 1, len(run), self.modulus)

    def _run(self, index: slice) -> range:
        if index.step not in (None, 1):
            raise ValueError("a slice of bits takes no step")
        return range(len(self))[index]

    def element(self) -> Any:
        """The number that the bits spell, however long, as an element of the field."""
        return Residue(self._value, self.modulus)

    def constant(self, value: int) -> Any:
        """Return `value` as an element of the field."""
        return self[:0].element().constant(value)

    def equals(self, other: Bits) -> Bit:
        if len(other) != len(self):
            raise ValueError(f"cannot compare {len(self)} bits with {len(other)}")
        size = self.modulus.bit_length() - 1  # so that different pieces give different elements
        same: Bit = self[:size].element().equals(other[:size].element())
        return same & self[size:].equals(other[size:]) if len(self) > size else same

    def is_reduced(self) -> Bit:
        """Whether the number is below the modulus, as a canonical encoding is."""
        return to_bits(self.element(), len(self)).equals(self)


def join(*parts: Bits | Bit) -> Bits:
    """The parts one after another, the first lowest. A condition gives one bit."""
    has_string = any(isinstance(part, Bits) for part in parts)
    if not has_string or not all(isinstance(part, Bits | Bit) for part in parts):
        raise TypeError("join() takes strings of bits and conditions, and at least one string")
    symbolic = (part for part in parts if type(part) not in (Bits, Truth))
    return joined(next(symbolic, None), parts)


@singledispatch  # on one of the parts; the generator registers its own
def joined(_part: object, parts: Sequence[Bits | Bit]) -> Bits:
    value = length = 0
    modulus = P
    for part in parts:
        piece = part if isinstance(part, Bits) else Bits(int(bool(part)), 1)
        value, length = value | int(piece) << length, length + len(piece)
        if modulus == P:  # padding, such as Bits(0, 4), has this default and names no field
            modulus = piece.modulus
    return Bits(value, length, modulus)


def to_bits(element: FieldElement, length: int | None = None) -> Bits:
    """The lowest `length` bits of the element's least non-negative representative.

    By default it is all of them, in as many whole bytes as the modulus takes.
    """
    if length is None:
        length = 8 * -(-element.modulus.bit_length() // 8)
    if length < 0:
        raise ValueError("a length cannot be negative")
    return lowest_bits(element, length)


@singledispatch  # the generator registers its own elements
def lowest_bits(element: FieldElement, length: int) -> Bits:
    if not isinstance(element, Residue):
        raise TypeError(f"to_bits() takes one element of GF(p), not a {type(element).__name__}")
    return Bits(element.value % (1 << length), length, element.modulus)


def choose(condition: Bit, if_true: T, if_false: T) -> T:
    """`select` for anything made of elements and conditions: dataclasses, tuples and lists."""

    def choose_one(first: Any, second: Any) -> Any:
        if isinstance(second, Bit):
            return condition & first | ~condition & second
        return select(condition, first, second)

    return map_leaves(choose_one, if_true, if_false)


def lookup(table: Sequence[T], index: Bits | Sequence[Bit]) -> T:
    """`table[index]` for a secret index, whose bits may also be a list of conditions, lowest first.

    Every entry is read, and n bits need 2^n entries.
    """
    if len(table) != 1 << len(index):
        raise ValueError(f"{len(index)} bits need {1 << len(index)} entries, not {len(table)}")
    bits = [index[position] for position in range(len(index))]

    def entry(*options: Any) -> Any:
        half = len(options) // 2
        if not half:
            return options[0]
        return choose(bits[half.bit_length() - 1], entry(*options[half:]), entry(*options[:half]))

    return map_leaves(entry, *table)


def repeat(counts: Iterable[int], step: Callable[[T, int], T], state: T) -> T:
    """Run `state = step(state, count)` for each count, as a loop that stays one in generated code.

    The counts must be evenly spaced, as those of a `range` are. `step` may use its count only to
    index or slice `Bits`. The state is made of elements and conditions, and keeps its shape.
    """
    values = (leaf for leaf in leaves(state) if isinstance(leaf, FieldElement | Bit | Bits))
    result: T = run_loop(next(values, None), list(counts), step, state)
    return result


@singledispatch  # on a value in the state; the generator registers its own
def run_loop(_leaf: object, counts: list[int], step: Callable[[Any, Any], Any], state: Any) -> Any:
    for count in counts:
        state = step(state, count)
    return state


def members_of(value: Any) -> dict[Any, Any] | None:
    """What a dataclass, tuple or list holds, by name or position. None for a *leaf*.

    A leaf is anything else, such as an element of GF(p) or a condition.
    """
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    if not is_dataclass(value) or isinstance(value, type | Bit):
        return None
    members = {member.name: getattr(value, member.name) for member in fields(value)}
    # An element of an extension field may itself be a FieldElement, made of other elements.
    is_made_of_elements = any(isinstance(each, FieldElement) for each in members.values())
    return None if isinstance(value, FieldElement) and not is_made_of_elements else members


def leaves(value: Any) -> list[Any]:
    members = members_of(value)
    return [value] if members is None else [x for each in members.values() for x in leaves(each)]


def map_leaves(function: Callable[..., Any], *values: T) -> T:
    """A value of the same shape as these, whose leaves `function` makes from theirs."""
    first: Any = values[0]
    held = [members_of(value) for value in values]
    if len({None if members is None else tuple(members) for members in held}) > 1:
        raise TypeError("these values must have the same shape, but differ in a type or a length")
    if held[0] is None:
        made = function(*values)
    else:
        parts = {key: map_leaves(function, *(m[key] for m in held if m)) for key in held[0]}
        if isinstance(first, tuple | list):
            made = getattr(first, "_make", type(first))(parts.values())  # a named tuple has _make
        else:
            made = replace(first, **parts)
    result: T = made
    return result
