"""Prime fields, by default that of P = 2^255 - 19, and the type that formulas are written over.

A formula is a function that uses only the operations of `FieldElement`, and never branches on a
value. Called with `Residue` arguments, it computes a result. The generator calls the same function
with symbolic elements, records the operations, and turns them into C or assembly. A plain integer
in a formula is a constant.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import count
from typing import Self, TypeVar

__all__ = ["Bit", "F", "FieldElement", "P", "Residue", "Truth", "invert", "select", "sqrt"]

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

    @property
    def modulus(self) -> int:
        """The field's prime. It is public, so a formula may branch on it."""
        return P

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
    modulus: int = P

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
        """Little-endian, in 32 bytes, or in as many as a larger modulus takes."""
        return self.value.to_bytes(max(32, -(-self.modulus.bit_length() // 8)), "little")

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
    return a ** (a.modulus - 2)


def sqrt(a: F) -> tuple[Bit, F]:
    """Return whether a is a square, and its non-negative root if so, or else zero.

    This is Tonelli and Shanks's method, in steps that depend on the modulus alone. With
    p - 1 = 2^s q for an odd q, the square of r = a^((q + 1) / 2) is a times an error a^q, whose
    order is a power of two. Dividing r by a root of that error corrects it.
    """
    p = a.modulus
    s = ((p - 1) & (1 - p)).bit_length() - 1
    q = (p - 1) >> s
    power = a ** ((q - 1) // 2)
    root = a * power
    if s > 1:
        non_square = next(n for n in count(2) if pow(n, (p - 1) // 2, p) == p - 1)
        unity = pow(non_square, q, p)  # of order 2^s
        root = _divided_by_power(root, unity, _logarithm(root * power, unity * unity % p, s - 1))
    is_square = root.square().equals(a)
    return is_square, select(is_square, root.abs(), a.constant(0))


def _logarithm(power: F, base: int, length: int) -> list[Bit]:
    """The bits of e, lowest first, where power = base^e and the base has order 2^length.

    Finding each half of the bits on its own takes far fewer squarings than one bit at a time.
    """
    if length == 1:
        return [~power.equals(1)]
    p, low_length = power.modulus, length // 2
    high_length = length - low_length
    low = _logarithm(power ** (1 << high_length), pow(base, 1 << high_length, p), low_length)
    rest = _divided_by_power(power, base, low)
    return low + _logarithm(rest, pow(base, 1 << low_length, p), high_length)


def _divided_by_power(x: F, base: int, exponent_bits: list[Bit]) -> F:
    for position, bit in enumerate(exponent_bits):
        x = select(bit, x * pow(base, -(1 << position), x.modulus), x)
    return x


def from_255_bits(data: bytes) -> Residue:
    """Read 32 little-endian bytes, ignoring the top bit and accepting values of p and above."""
    return Residue(int.from_bytes(data, "little") % 2**255)


SQRT_M1 = pow(2, (P - 1) // 4, P)
