"""Words for code that only adds, rotates and combines bits, as a hash's rounds do.

A `Term` adds bit by bit, so it tells (a + b) + c from a + (b + c). Here both have one form.

A *bit* is an exclusive or of products of variables, which is a unique form. A `Word` is a row of
bits. A `Sum` is a linear combination of bits and carries. When a sum s is cut at 32 bits, its carry
is a variable c(s), and its low word is exactly s - 2^32 * c(s). The carries of a chain of additions
then cancel but for the last, so neither the order of the addends nor their division into halves
matters.

The specification runs first, and each sum that it cuts gets 32 new variables as its bits. The code
gets those same bits when it arrives at the same sum. Every operator is exact, or else raises.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, zip_longest
from operator import xor
from typing import Any, NoReturn

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK

_Product = frozenset[int]  # of variables
_Bit = frozenset[_Product]
_Addends = dict[_Bit | int, int]  # the coefficient of each bit, or of a carry by its number

_ZERO: _Bit = frozenset()
_ONE: _Bit = frozenset({frozenset()})
_MOST_PRODUCTS = 256  # in one bit; the rounds need three


class UnspecifiedSum(Unproved):
    def __init__(self, addends: _Addends) -> None:
        super().__init__("it takes the bits of a sum that the standard does not have")
        self.addends = addends


class Sums:
    """The variables of one proof."""

    def __init__(self) -> None:
        self.is_specifying = True
        self.specified: dict[int, Word] = {}
        """The low word of each sum that the specification cut, in order, by its carry's number."""
        self.definitions: dict[int, _Addends] = {}
        """The sum that each carry comes out of."""
        self._reached: set[int] = set()  # the specified carries that the code has computed
        self._carries: dict[int, list[int]] = {}  # by a hash of their sums
        self._variables = count()

    def unknown(self) -> Word:
        variables = (next(self._variables) for _ in range(WORD_BITS))
        return Word(self, tuple(frozenset({frozenset({each})}) for each in variables))

    def cut(self, addends: _Addends) -> tuple[Word | Sum, Sum]:
        """The low 32 bits of a sum, and the rest of it."""
        low = {name: part for name, factor in addends.items() if (part := factor & WORD_MASK)}
        high = {name: part for name, factor in addends.items() if (part := factor >> WORD_BITS)}
        carry = self._carry_of(low)
        rest = Sum(self, _added(high, {carry: 1}))
        if self.is_specifying and carry not in self.specified:
            self.specified[carry] = self.unknown()
        if carry not in self.specified:
            return Sum(self, _added(low, {carry: -1 << WORD_BITS})), rest
        if not self.is_specifying:
            self._reached.add(carry)
        return self.specified[carry], rest

    def nearest_missed(self, addends: _Addends) -> int | None:
        """Of the specified sums that the code has not computed, the place of the first that has
        most in common with these addends."""
        shared = {
            place: len(self.definitions[carry].items() & addends.items())
            for place, carry in enumerate(self.specified)
            if carry not in self._reached
        }
        return max(shared, key=shared.__getitem__, default=None)

    def _carry_of(self, addends: _Addends) -> int:
        """Equal sums have the same carry."""
        similar = self._carries.setdefault(sum(map(hash, addends)), [])
        for carry in similar:
            if self.definitions[carry] == addends:
                return carry
        similar.append(carry := next(self._variables))
        self.definitions[carry] = addends
        return carry


class _Value:
    """A natural number. Nothing may branch on it."""

    sums: Sums
    addends: _Addends

    def __lt__(self, other: int) -> bool:
        if other != 0:
            return NotImplemented
        return False  # every translated instruction asks this

    def __bool__(self) -> NoReturn:
        raise Unproved("it branches on its input")

    def __eq__(self, other: object) -> NoReturn:
        raise Unproved("it compares its input")

    def _plus(self, other: Any) -> Sum:
        addends = {_ONE: other} if isinstance(other, int) else other.addends
        return Sum(self.sums, _added(self.addends, addends))


class Word(_Value):
    """A number of any width whose bits are known in form, lowest first."""

    def __init__(self, sums: Sums, bits: tuple[_Bit, ...]) -> None:
        self.sums, self.bits = sums, bits

    @cached_property
    def addends(self) -> _Addends:  # type: ignore[override]
        total: _Addends = {}
        for place, bit in enumerate(self.bits):
            for name, factor in _as_integer(bit) if len(bit) != 1 else ((bit, 1),):
                total[name] = total.get(name, 0) + (factor << place)
        return total

    def is_same(self, other: object) -> bool:
        return isinstance(other, Word) and self.bits == other.bits

    def __xor__(self, other: Any) -> Any:
        mine, theirs = self.bits, _bits_of(other)
        common = min(len(mine), len(theirs))
        return self._with((*map(xor, mine, theirs), *mine[common:], *theirs[common:]))

    def __and__(self, other: Any) -> Any:
        if isinstance(other, _Complement) or (isinstance(other, int) and other < 0):
            return self ^ self & ~other
        if isinstance(other, int) and not other & other + 1:
            return self._with(self.bits[: other.bit_length()])
        return self._with(tuple(map(_both, self.bits, _bits_of(other))))

    def __or__(self, other: Any) -> Any:
        pairs = zip_longest(self.bits, _bits_of(other), fillvalue=_ZERO)
        return self._with([a ^ b ^ _both(a, b) if a and b else a or b for a, b in pairs])

    def __invert__(self) -> _Complement:
        return _Complement(self)

    def __lshift__(self, amount: int) -> Any:
        return self._with((_ZERO,) * amount + self.bits)

    def __rshift__(self, amount: int) -> Any:
        return self._with(self.bits[amount:])

    def __mod__(self, modulus: int) -> Any:
        return NotImplemented if modulus & modulus - 1 else self & modulus - 1

    def __mul__(self, factor: int) -> Any:
        if not isinstance(factor, int) or factor <= 0 or factor & factor - 1:
            return NotImplemented
        return self << factor.bit_length() - 1

    def __add__(self, other: Any) -> Any:
        """Code also adds in order to shift, or to join two parts of a rotation."""
        if self.is_same(other):
            return self << 1
        if isinstance(other, Sum) or any(map(all, zip(self.bits, _bits_of(other), strict=False))):
            return self._plus(other)
        return self | other

    __rxor__, __rand__, __ror__, __rmul__, __radd__ = __xor__, __and__, __or__, __mul__, __add__

    def _with(self, bits: Sequence[_Bit]) -> Word | int:
        if all(bit <= _ONE for bit in bits):
            return sum(len(bit) << place for place, bit in enumerate(bits))
        end = len(bits)
        while not bits[end - 1]:
            end -= 1
        return Word(self.sums, tuple(bits[:end]))


class Sum(_Value):
    """A number whose bits are not known. It can be added to, and cut into words."""

    def __init__(self, sums: Sums, addends: _Addends) -> None:
        self.sums, self.addends = sums, addends

    @cached_property
    def _parts(self) -> tuple[Any, Sum]:
        return self.sums.cut(self.addends)

    def __add__(self, other: Any) -> Sum:
        return self if isinstance(other, int) and other == 0 else self._plus(other)

    def __mul__(self, factor: int) -> Sum:
        return self if isinstance(factor, int) and factor == 1 else self._refuse()

    def __and__(self, mask: Any) -> Any:
        if not isinstance(mask, int) or mask not in (WORD_MASK, (1 << 2 * WORD_BITS) - 1):
            self._refuse()
        low, rest = self._parts
        return low if mask == WORD_MASK else low | (rest & WORD_MASK) << WORD_BITS

    def __rshift__(self, amount: int) -> Sum:
        return self._parts[1] if amount == WORD_BITS else self._refuse()

    def _refuse(self, *_operands: object) -> NoReturn:
        raise UnspecifiedSum(self.addends)

    __radd__, __rmul__, __rand__ = __add__, __mul__, __and__
    __xor__ = __rxor__ = __or__ = __ror__ = __lshift__ = __invert__ = _refuse


class _Complement:
    """~word, which is negative, and so can only be a mask."""

    def __init__(self, word: Word) -> None:
        self._word = word

    def __invert__(self) -> Word:
        return self._word

    def __and__(self, other: Any) -> Any:
        return other ^ other & self._word

    __rand__ = __and__


def _bits_of(value: object) -> tuple[_Bit, ...]:
    if isinstance(value, Word):
        return value.bits
    if isinstance(value, Sum):
        value._refuse()
    if not isinstance(value, int) or value < 0:
        raise Unproved("it computes with a value that was never set")
    return tuple(_ONE if value >> place & 1 else _ZERO for place in range(value.bit_length()))


def _both(a: _Bit, b: _Bit) -> _Bit:
    if len(a) * len(b) > _MOST_PRODUCTS:
        raise Unproved("it combines more bits than the checker can follow")
    if a <= _ONE or b <= _ONE:
        return a and b and (b if a == _ONE else a)
    products: set[_Product] = set()
    for x in a:
        for y in b:
            products ^= {x | y}
    return frozenset(products)


def _as_integer(bit: _Bit) -> Iterable[tuple[_Bit, int]]:
    """A bit as a linear combination of others.

    A function of up to three variables becomes its polynomial over the integers, in which x ^ y is
    x + y - 2xy. So a majority may be added whole or in parts. Any other bit stands for itself, and
    so does an exclusive or of variables, to save time.
    """
    if not bit:
        return ()
    if set(map(len, bit)) == {1} or len(frozenset().union(*bit)) > 3:
        return ((bit, 1),)
    polynomial: dict[_Product, int] = {}
    for product in bit:
        for other, factor in list(polynomial.items()):
            polynomial[other | product] = polynomial.get(other | product, 0) - 2 * factor
        polynomial[product] = polynomial.get(product, 0) + 1
    return [(frozenset({product}), factor) for product, factor in polynomial.items()]


def _added(first: _Addends, second: _Addends) -> _Addends:
    shorter, longer = sorted((first, second), key=len)
    return longer | {name: longer.get(name, 0) + factor for name, factor in shorter.items()}
