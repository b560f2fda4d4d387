"""The field GF(p), p = 2^255 - 19, and the abstract type that formulas are written over.

A formula is a function that uses only the operations of `FieldElement`, and never branches on a
value. Called with `Residue` arguments, it computes a result. The generator calls the same function
with symbolic elements, records the operations, and turns them into C or assembly. A plain integer
in a formula is a constant.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self, TypeVar

__all__ = ["Bit", "F", "FieldElement", "P", "Residue", "Truth", "select"]

P = 2**255 - 19


class Bit(ABC):
    """A true-or-false value in a formula. Combine with `&`, `|` and `~`; use `select`, not `if`."""

    @abstractmethod
    def __and__(self, other: Self) -> Self: ...

    @abstractmethod
    def __or__(self, other: Self) -> Self: ...

    @abstractmethod
    def __invert__(self) -> Self: ...


class FieldElement(ABC):
    """An element of a prime field."""

    @abstractmethod
    def constant(self, value: int) -> Self:
        """Return `value` as an element of the same field."""

    @abstractmethod
    def __add__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __pow__(self, exponent: int) -> Self: ...

    @abstractmethod
    def is_zero(self) -> Bit: ...

    @abstractmethod
    def is_negative(self) -> Bit:
        """Whether the least non-negative representative is odd (RFC 9496, IS_NEGATIVE)."""

    @abstractmethod
    def replace_if(self, condition: Bit, other: Self | int) -> Self: ...

    def __radd__(self, other: int) -> Self:
        return self + other

    def __rsub__(self, other: int) -> Self:
        return self.constant(other) - self

    def __rmul__(self, other: int) -> Self:
        return self * other

    def __neg__(self) -> Self:
        return 0 - self

    def abs(self) -> Self:
        """The RFCs' CT_ABS: whichever of x and -x is not negative."""
        return self.negate_if(self.is_negative())

    __abs__ = abs

    def square(self) -> Self:
        return self * self

    def negate_if(self, condition: Bit) -> Self:
        return self.replace_if(condition, -self)

    def equals(self, other: Self | int) -> Bit:
        return (self - other).is_zero()


F = TypeVar("F", bound=FieldElement)


def select(condition: Bit, if_true: F | int, if_false: F) -> F:
    """The RFCs' CT_SELECT(if_true IF condition ELSE if_false)."""
    return if_false.replace_if(condition, if_true)


@dataclass(frozen=True)
class Truth(Bit):
    """A condition whose value is known."""

    value: bool

    def __bool__(self) -> bool:
        return self.value

    def __and__(self, other: Truth) -> Truth:
        return Truth(self.value and other.value)

    def __or__(self, other: Truth) -> Truth:
        return Truth(self.value or other.value)

    def __invert__(self) -> Truth:
        return Truth(not self.value)


@dataclass(init=False, eq=False)
class Residue(FieldElement):
    """An integer modulo a prime, held as its least non-negative representative.

    It is `==` to that integer, and hashes like it. To compare with any other representative, use
    `equals`. Arithmetic on residues of different moduli raises `ValueError`.
    """

    value: int
    modulus: int

    def __init__(self, value: int, modulus: int = P) -> None:
        self.value = value % modulus
        self.modulus = modulus

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Residue):
            return self.value == other.value and self.modulus == other.modulus
        return self.value == other if isinstance(other, int) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.value)

    def __int__(self) -> int:
        return self.value

    def __bytes__(self) -> bytes:
        return self.value.to_bytes(32, "little")

    def constant(self, value: int) -> Residue:
        return Residue(value, self.modulus)

    def __add__(self, other: Residue | int) -> Residue:
        return Residue(self.value + self._value_of(other), self.modulus)

    def __sub__(self, other: Residue | int) -> Residue:
        return Residue(self.value - self._value_of(other), self.modulus)

    def __mul__(self, other: Residue | int) -> Residue:
        return Residue(self.value * self._value_of(other), self.modulus)

    def __pow__(self, exponent: int) -> Residue:
        return Residue(pow(self.value, exponent, self.modulus), self.modulus)

    def is_zero(self) -> Truth:
        return Truth(self.value == 0)

    def is_negative(self) -> Truth:
        return Truth(self.value % 2 == 1)

    def replace_if(self, condition: Bit, other: Residue | int) -> Residue:
        replacement = self.constant(self._value_of(other))
        return replacement if condition else self

    def _value_of(self, other: Residue | int) -> int:
        if not isinstance(other, Residue):
            return int(other)
        if other.modulus != self.modulus:
            raise ValueError(f"cannot mix residues modulo {self.modulus} and {other.modulus}")
        return other.value


def invert(a: F) -> F:
    """Return 1/a by Fermat's little theorem. Zero gives zero."""
    return a ** (P - 2)


def from_255_bits(data: bytes) -> Residue:
    """Read 32 little-endian bytes, ignoring the top bit and accepting values of p and above."""
    return Residue(int.from_bytes(data, "little") % 2**255)


SQRT_M1 = pow(2, (P - 1) // 4, P)
