"""Shifts and logic on symbolic words, in terms of the arithmetic of a case."""

import re

from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.symbolic import Symbolic, join
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK

_SIGN = 1 << WORD_BITS - 1


def wrap(case: Case, total: Symbolic) -> Symbolic:
    """The total modulo 2^32."""
    total = case.tighten(total)
    word = case.split(total)[0]
    if -_SIGN <= total.low < 0 <= total.high < _SIGN:
        # Reading the word as signed gives the total back, with its bounds.
        case.known["signed", word.exact.key()] = total
    return word


def wrap_pair(case: Case, total: Symbolic) -> tuple[Symbolic, Symbolic]:
    """The low and high words of the total modulo 2^64."""
    low, carry = case.split(total)
    return low, wrap(case, carry)


def add_with_carry(
    case: Case, x: Symbolic, y: Symbolic, carry: Symbolic
) -> tuple[Symbolic, Symbolic]:
    """The sum and the carry of two words and a bit."""
    if not (both := x.exact.plus(y.exact)).stride:
        # A word plus its complement, as in `sbc r, x, x`. The result depends on the carry alone.
        return case.split(carry + both.constant)
    if not (x.is_constant or y.is_constant):  # with a constant, a mask is just a saved carry
        x, y = case.split_if_mask(x), case.split_if_mask(y)
    if x.exact.key() == y.exact.key():
        # Doubling carries out the top bit, which is then the same unknown that a shift gives.
        doubled, top = case.split(x * 2)
        return doubled + carry, top
    return case.split(x + y + carry)


def accumulate_signed(
    case: Case, x: Symbolic, y: Symbolic, low: Symbolic, high: Symbolic
) -> tuple[Symbolic, Symbolic]:
    """Add the product of two signed words to a pair of words, modulo 2^64."""
    product = case.multiply(signed(case, x), signed(case, y))
    return wrap_pair(case, product + join([low, signed(case, high)]))


def signed(case: Case, word: Symbolic) -> Symbolic:
    """The word read as two's complement."""
    if (known := case.known.get(("signed", word.exact.key()))) is not None:
        return known
    rest, sign = case.split(word, WORD_BITS - 1)
    return rest - sign * _SIGN


def shift_left(case: Case, word: Symbolic, amount: int) -> Symbolic:
    return wrap(case, case.split_if_mask(word) * (1 << amount))


def shift_right(case: Case, word: Symbolic, amount: int) -> Symbolic:
    return case.split(case.split_if_mask(word), amount)[1]


def shift_right_signed(case: Case, word: Symbolic, amount: int) -> Symbolic:
    return wrap(case, case.split(signed(case, word), amount)[1])


def rotate_right(case: Case, word: Symbolic, amount: int) -> Symbolic:
    low, high = case.split(word, amount)
    return low * (1 << WORD_BITS - amount) + high


def bit_field(case: Case, word: Symbolic, start: int, width: int) -> Symbolic:
    return case.split(shift_right(case, word, start), width)[0]


def bit_not(word: Symbolic) -> Symbolic:
    return WORD_MASK - word


def bit_and(case: Case, x: Symbolic, y: Symbolic) -> Symbolic:
    x, y = case.tighten(x), case.tighten(y)
    for mask, word in ((x, y), (y, x)):
        if mask.is_two_valued and mask.high - mask.low == WORD_MASK and not word.is_constant:
            return case.multiply(mask.divided(WORD_MASK), word)
    x, y = _decide_mask(case, x), _decide_mask(case, y)
    if x.is_constant or y.is_constant:
        return _masked(case, y, x.low) if x.is_constant else _masked(case, x, y.low)
    if x.exact.key() == y.exact.key():
        return x
    if _lies_below(x, y) or _lies_below(y, x):
        return Symbolic.of(0)
    key = ("and", frozenset((x.exact.key(), y.exact.key())))
    if key not in case.known:
        case.known[key] = case.unknown(f"the bits combined at {case.place}", 0, min(x.high, y.high))
    return case.known[key]


def bit_or(case: Case, x: Symbolic, y: Symbolic) -> Symbolic:
    x, y = _decide_mask(case, x), _decide_mask(case, y)
    mean = -(-case.bounds(x + y)[0] // 2)
    return (x + y - bit_and(case, x, y)).within(max(x.low, y.low, mean), _all_ones_over(x, y))


def bit_xor(case: Case, x: Symbolic, y: Symbolic) -> Symbolic:
    x, y = _decide_mask(case, x), _decide_mask(case, y)
    if (known := case.known.get(_xor_key(x, y))) is not None:
        return known
    result = (x + y - bit_and(case, x, y) * 2).within(0, _all_ones_over(x, y))
    case.known[_xor_key(result, x)] = y
    case.known[_xor_key(result, y)] = x
    return result


def _xor_key(x: Symbolic, y: Symbolic) -> tuple[str, frozenset[object]]:
    return "xor", frozenset((x.exact.key(), y.exact.key()))


def _decide_mask(case: Case, word: Symbolic) -> Symbolic:
    word = case.tighten(word)
    return Symbolic.of(case.decide(word)) if word.is_two_valued and word.high > 1 else word


def _masked(case: Case, word: Symbolic, mask: int) -> Symbolic:
    runs = re.finditer("1+", f"{mask:b}"[::-1])
    fields = (bit_field(case, word, run.start(), len(run[0])) * (1 << run.start()) for run in runs)
    return sum(fields, Symbolic.of(0))


def _lies_below(x: Symbolic, y: Symbolic) -> bool:
    """Whether every bit that x can have is lower than every bit that y can have."""
    return all(c % (1 << x.high.bit_length()) == 0 for c in y.exact.terms.values())


def _all_ones_over(x: Symbolic, y: Symbolic) -> int:
    return (1 << max(x.high, y.high).bit_length()) - 1
