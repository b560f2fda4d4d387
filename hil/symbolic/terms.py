"""Symbolic integers and byte strings. Each operator means what it does for `int` or `bytes`.

So code that was written for those runs on them unchanged, be it the oracle or the translation of an
instruction. A result whose bits are all known is a plain `int` or `bytes`. An operation that is not
defined here, such as using a term as an index, raises `TypeError`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, Literal, TypeAlias

from opaquegen.hil.symbolic.bits import (
    FALSE,
    NODES,
    TRUE,
    Atom,
    Bit,
    all_of,
    both,
    differ,
    either,
    majority,
)
from opaquegen.hil.symbolic.paths import current_path

Bits = tuple[Bit, ...]
ByteOrder = Literal["little", "big"]

# Paths and samples repeat much of each other's work.
_remembered = lru_cache(maxsize=1 << 15)


class Term:
    """An integer in two's complement, lowest bit first. The last bit is the sign, and repeats.

    A comparison gives a term that is 0 or 1. Asking for a term's truth splits the current path.
    """

    __slots__ = ("bits",)

    def __init__(self, bits: Bits) -> None:
        self.bits = bits

    def __repr__(self) -> str:
        return f"<a symbolic integer of {len(self.bits) - 1} bits>"

    def __bool__(self) -> bool:
        return current_path().decide(truth(self))

    def __and__(self, other: Integer) -> Integer:
        if isinstance(other, int) and other >= 0 and not other & other + 1:
            return low_bits(self, other.bit_length())
        return _bitwise(both, self.bits, bits_of(other))

    def __or__(self, other: Integer) -> Integer:
        return _bitwise(either, self.bits, bits_of(other))

    def __xor__(self, other: Integer) -> Integer:
        return _bitwise(differ, self.bits, bits_of(other))

    def __invert__(self) -> Term:
        return Term(tuple(bit ^ 1 for bit in self.bits))

    def __lshift__(self, amount: int) -> Term:
        return Term((FALSE,) * amount + self.bits)

    def __rshift__(self, amount: int) -> Integer:
        return from_bits(self.bits[amount:] or self.bits[-1:])

    def __add__(self, other: Integer) -> Integer:
        return add(self, other, FALSE)

    def __sub__(self, other: Integer) -> Integer:
        return add(self, ~other, TRUE)

    def __rsub__(self, other: int) -> Integer:
        return add(other, ~self, TRUE)

    def __neg__(self) -> Integer:
        return 0 - self

    def __mul__(self, other: Integer) -> Integer:
        return _multiply(self, other) if isinstance(other, int | Term) else NotImplemented

    __rand__, __ror__, __rxor__, __radd__, __rmul__ = __and__, __or__, __xor__, __add__, __mul__

    def __mod__(self, modulus: int) -> Integer:
        if not modulus & modulus - 1:
            return self & modulus - 1
        return self if is_reduced(self, modulus) else _remainder(modulus)(self)

    def __pow__(self, exponent: int, modulus: int) -> Integer:
        return _power(exponent, modulus)(self % modulus)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, int | Term):
            return NotImplemented
        return condition(truth(self ^ other) ^ 1)

    def __ne__(self, other: Any) -> Any:
        return condition(truth(self ^ other))

    def __lt__(self, other: Integer) -> Integer:
        if type(other) is int and not other:  # every translated instruction asks this
            return self.bits[-1] and condition(self.bits[-1])
        return condition(bits_of(self - other)[-1])

    def __gt__(self, other: Integer) -> Integer:
        return condition(bits_of(other - self)[-1])

    def __le__(self, other: Integer) -> Integer:
        return (self > other) ^ 1

    def __ge__(self, other: Integer) -> Integer:
        return (self < other) ^ 1

    def __deepcopy__(self, _memo: object) -> Term:
        return self

    def bit_length(self) -> Integer:
        length: Integer = 0
        for count, bit in enumerate(_magnitude(self), 1):
            length = choose(condition(bit), count, length)
        return length

    def to_bytes(self, size: int, order: ByteOrder) -> Any:
        if len(_magnitude(self)) > 8 * size:
            raise TypeError(f"this symbolic integer may not fit in {size} bytes")
        return string(split(self, 8, size)[:: 1 if order == "little" else -1])


Integer: TypeAlias = int | Term


class TermString:
    """A byte string of known length, some of whose bytes are terms. It acts as `bytes` does."""

    __slots__ = ("items",)

    def __init__(self, items: tuple[Integer, ...]) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Integer]:
        return iter(self.items)

    def __getitem__(self, index: int | slice) -> Any:
        return string(self.items[index]) if isinstance(index, slice) else self.items[index]

    def __add__(self, other: Iterable[Integer]) -> TermString:
        return TermString((*self.items, *other))

    def __radd__(self, other: Iterable[Integer]) -> TermString:
        return TermString((*other, *self.items))

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, bytes | TermString):
            raise TypeError(f"cannot compare symbolic bytes with {type(other).__name__}")
        return len(self) == len(other) and from_bytes(self) == from_bytes(other)

    def __ne__(self, other: Any) -> Any:
        return (self == other) ^ 1

    def __lt__(self, other: bytes | TermString) -> Integer:
        return _precedes(self, other)

    def __gt__(self, other: bytes | TermString) -> Integer:
        return _precedes(other, self)

    def __deepcopy__(self, _memo: object) -> TermString:
        return self


def string(items: Iterable[Integer]) -> Any:
    """`bytes` if all of these bytes are known, and otherwise a `TermString`."""
    values: tuple[Any, ...] = tuple(items)
    return TermString(values) if Term in map(type, values) else bytes(values)


def from_bytes(data: Iterable[Integer], order: ByteOrder = "little") -> Integer:
    return join(tuple(data)[:: 1 if order == "little" else -1], 8)


def _precedes(a: bytes | TermString, b: bytes | TermString) -> Integer:
    """Lexicographic order."""
    common = min(len(a), len(b))
    x, y = from_bytes(a[:common], "big"), from_bytes(b[:common], "big")
    return x <= y if len(a) < len(b) else x < y


def bits_of(value: Integer) -> Bits:
    return value.bits if isinstance(value, Term) else _bits_of_constant(value)


@_remembered
def _bits_of_constant(value: int) -> Bits:
    width = (~value if value < 0 else value).bit_length()
    return tuple(value >> place & 1 for place in range(width + 1))


def from_bits(bits: Bits) -> Integer:
    """The integer with these bits, of which the last is the sign."""
    sign = bits[-1]
    if sign <= TRUE and bits[0] <= TRUE and max(bits) <= TRUE:
        return sum(bit << place for place, bit in enumerate(bits) if bit) - (sign << len(bits))
    end = len(bits)
    while end > 1 and bits[end - 2] == sign:
        end -= 1
    return Term(bits[:end])


def padded(value: Integer, width: int) -> Bits:
    """The low `width` bits."""
    bits = bits_of(value)
    return bits[:width] + bits[-1:] * (width - len(bits))


def low_bits(value: Term, width: int) -> Integer:
    if len(value.bits) <= width + 1 and value.bits[-1] == FALSE:
        return value
    return from_bits((*padded(value, width), FALSE))


def join(pieces: Sequence[Integer], width: int) -> Integer:
    """The number whose digits these are, lowest first. Each has `width` bits."""
    if Term not in map(type, pieces):
        return sum(piece << width * place for place, piece in enumerate(pieces))
    return _joined(tuple([each.bits if isinstance(each, Term) else each for each in pieces]), width)


@_remembered
def _joined(pieces: tuple[Bits | int, ...], width: int) -> Integer:
    digits = (padded(each if isinstance(each, int) else Term(each), width) for each in pieces)
    return from_bits((*chain.from_iterable(digits), FALSE))


def split(value: Integer, width: int, count: int) -> list[Integer]:
    """The low `count` digits of `width` bits, lowest first."""
    if isinstance(value, int):
        return [value >> width * place & (1 << width) - 1 for place in range(count)]
    return list(_digits(padded(value, width * count), width))


@_remembered
def _digits(bits: Bits, width: int) -> tuple[Integer, ...]:
    return tuple(from_bits((*bits[at : at + width], FALSE)) for at in range(0, len(bits), width))


def condition(bit: Bit) -> Integer:
    return bit if bit <= TRUE else Term((bit, FALSE))


def truth(value: Integer) -> Bit:
    """Whether the value is not zero."""
    return _any_of(bits_of(value))


@_remembered
def _any_of(bits: Bits) -> Bit:
    return all_of(bit ^ 1 for bit in bits) ^ 1


def choose(chooser: Integer, if_one: Integer, if_zero: Integer) -> Integer:
    """One of two values, without splitting the path."""
    return if_zero ^ (if_zero ^ if_one) & -chooser


def identical(a: Integer, b: Integer) -> bool:
    """Whether they are the same term. Two that are not may still be equal."""
    return a is b or bits_of(a) == bits_of(b)


def exclude(case: Integer, assumption: str) -> None:
    """Leave out the inputs for which `case` is true. The report states the `assumption`."""
    path = current_path()
    path.learn(truth(case) ^ 1)
    path.assumptions.add(assumption)


@cache
def unknown(name: str, width: int) -> Term:
    """Any number of `width` bits. The same name gives the same number."""
    return Term((*Atom(width).bits, FALSE))


@cache
def unknown_bytes(name: str, size: int) -> Any:
    return unknown(name, 8 * size).to_bytes(size, "little") if size else b""


def unset(width: int) -> Term:
    """What memory or a register holds when nothing is known about it. Each call gives another."""
    path = current_path()
    path.serial += 1
    return _unset(path.serial, width)


@cache
def _unset(serial: int, width: int) -> Term:
    return unknown(f"unset value {serial}", width)


class Function:
    """A function whose definition the proof does not use: equal arguments give equal results.

    `compute` is its definition. It serves for arguments that are all known, and to try examples.
    Without one, the result is never known. A result is below `limit`, or else below 2^`width`.
    """

    def __init__(
        self, name: str, width: int, compute: Callable[..., Any] | None, limit: int | None = None
    ) -> None:
        self.name, self.width, self.limit = name, width, limit or 1 << width
        self.compute = compute and lru_cache(maxsize=256)(compute)
        self.law: Callable[..., Integer] | None = None
        """Takes a result and its arguments, and gives a condition that always holds for them."""
        self._results: dict[tuple[Bits, ...], Result] = {}

    def __call__(self, *arguments: Integer) -> Integer:
        if self.compute and Term not in map(type, arguments):
            return int(self.compute(*arguments))
        key = tuple(map(bits_of, arguments))
        if (result := self._results.get(key)) is None:
            result = self._results[key] = Result(self, arguments)
        path = current_path()
        path.results.setdefault(result, path.place)
        return result.value


class Result(Atom):
    def __init__(self, function: Function, arguments: Sequence[Integer]) -> None:
        super().__init__(function.width)
        self.function, self.arguments = function, arguments
        self.value = Term((*self.bits, FALSE))


def as_result(value: Integer) -> Result | None:
    """The call of a function that gave this value, if the value is the whole of its result."""
    atom = NODES[bits_of(value)[0] >> 1]
    return atom if isinstance(atom, Result) and identical(value, atom.value) else None


def is_reduced(value: Integer, modulus: int) -> bool:
    """Whether its form alone shows that 0 <= value < modulus."""
    if result := as_result(value):
        return result.function.limit <= modulus
    *magnitude, sign = bits_of(value)
    return sign == FALSE and sum(1 << i for i, bit in enumerate(magnitude) if bit) < modulus


@_remembered
def _bitwise(gate: Callable[[Bit, Bit], Bit], first: Bits, second: Bits) -> Integer:
    extra = len(first) - len(second)
    return from_bits(tuple(map(gate, first + first[-1:] * -extra, second + second[-1:] * extra)))


def add(a: Integer, b: Integer, carry: Bit) -> Integer:
    width = max(len(bits_of(a)), len(bits_of(b))) + 1
    return _sum(padded(a, width), padded(b, width), carry)


@_remembered
def _sum(a: Bits, b: Bits, carry: Bit) -> Integer:
    total = []
    for x, y in zip(a, b, strict=True):
        total.append(differ(differ(x, y), carry))
        carry = majority(x, y, carry)
    return from_bits(tuple(total))


def _multiply(a: Term, b: Integer) -> Integer:
    if isinstance(b, int):
        shifted: Iterable[Integer] = (a << i for i in range(b.bit_length()) if abs(b) >> i & 1)
        total: Integer = sum(shifted, start=0)
        return -total if b < 0 else total
    short, long = sorted((a, b), key=lambda factor: (len(factor.bits), factor.bits))
    if short.bits[1:] == (FALSE,):
        return long & -short
    return _product(len(_magnitude(a)) + len(_magnitude(b)))(short, long)


def _magnitude(value: Term) -> Bits:
    if value.bits[-1] != FALSE:
        raise TypeError("this symbolic integer may be negative")
    return value.bits[:-1]


@cache
def _product(width: int) -> Function:
    return Function("a product", width, lambda a, b: a * b)


@cache
def _remainder(modulus: int) -> Function:
    function = Function("a remainder", modulus.bit_length(), lambda a: a % modulus, modulus)
    function.law = lambda result, a: (result < modulus) & ((a < 0) | (a >= modulus) | (result == a))
    return function


@cache
def _power(exponent: int, modulus: int) -> Function:
    return Function("a power", modulus.bit_length(), lambda a: pow(a, exponent, modulus), modulus)
