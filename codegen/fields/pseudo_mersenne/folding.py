"""Word programs that keep an element inside its words by folding what overflows back in."""

from collections.abc import Sequence

from opaquegen.codegen.fields.pseudo_mersenne.modulus import Modulus
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.program import Word

Words = Sequence[Word]


def scaled_sum(build: Builder, modulus: Modulus, k: Word, xs: Words, ys: Words) -> Words:
    """k * xs + ys in one pass. The top word goes first, so its excess can start the carries."""
    last = modulus.words - 1
    build.block(f"top word first: excess = its bits from 2^{modulus.bits} up")
    top, excess, shift = _split_top_sum(build, modulus, k, xs[last], ys[last])

    build.block(f"r = the other words + {modulus.offset} * excess")
    if k == 1:
        word, carry = build.multiply("w0, carry", excess, modulus.offset, ys[0], xs[0])
    else:
        folded = build.multiply_low("folded", excess, modulus.offset)
        word, carry = build.multiply("w0, carry", k, xs[0], ys[0], folded)
    result: list[Word] = [word]
    for index in range(1, last):
        word, carry = build.multiply(f"w{index}, carry", k, xs[index], ys[index], carry)
        result.append(word)
    word, overflow = build.add(f"w{last}", carry, build.shift_right("top", top, shift))
    result.append(word)
    if modulus.spare_bits:
        return result

    build.block(f"r += {modulus.fold} if that overflowed, which left the top word small")
    folded = build.multiply_low("folded", overflow, modulus.fold)
    return build.add_words("w", result, _padded(folded, modulus))[0]


def _split_top_sum(
    build: Builder, modulus: Modulus, k: Word, x: Word, y: Word
) -> tuple[Word, Word, int]:
    """Split k * x + y at the modulus's length: (what stays << shift, the excess, shift)."""
    if modulus.spare_bits == 1:
        # Twice the sum splits at the word boundary, and doubling y is free: add it twice.
        twice_k = 2 * k if isinstance(k, int) else build.shift_left("twice_k", k, 1)
        return *build.multiply("twice_top, excess", twice_k, x, y, y), 1
    low, high = build.multiply("top, excess", k, x, y)
    if not modulus.spare_bits:
        return low, high, 0
    top, spare = _split_top_word(build, modulus, low)
    excess, _ = build.add("excess", spare, build.shift_left("excess", high, modulus.spare_bits))
    return top, excess, 0


def _split_top_word(build: Builder, modulus: Modulus, word: Word) -> tuple[Word, Word]:
    """The top word's bits below the modulus's length, and those from there up."""
    spare = build.shift_right("spare", word, WORD_BITS - modulus.spare_bits)
    return build.and_("top", word, WORD_MASK >> modulus.spare_bits), spare


def _padded(word: Word, modulus: Modulus) -> Words:
    return [word] + [0] * (modulus.words - 1)


def _if_set(build: Builder, name: str, bit: Word, constant: int) -> Word:
    return build.and_(name, build.mask("mask", bit), constant)


def difference(build: Builder, modulus: Modulus, a: Words, b: Words, *, b_is_tight: bool) -> Words:
    """a - b. A tight b leaves the top word large after a borrow, so that one fold is enough."""
    build.block(f"r = a - b, plus 2^{modulus.width} if that borrows")
    result, borrow = build.subtract_words("w", a, b)
    build.block(f"r -= {modulus.fold} * borrow")
    owed = _if_set(build, "owed", borrow, modulus.fold)
    if b_is_tight:
        return build.subtract_words("w", result, _padded(owed, modulus))[0]
    return _subtract_small(build, modulus, result, owed)


def _subtract_small(build: Builder, modulus: Modulus, xs: Words, small: Word) -> Words:
    result, borrow = build.subtract_words("w", xs, _padded(small, modulus))
    build.block(f"r -= {modulus.fold} * borrow: after a borrow here w0 is too large for another")
    result[0], _ = build.subtract("w0", result[0], _if_set(build, "owed", borrow, modulus.fold))
    return result


def negation_if(build: Builder, modulus: Modulus, a: Words, bit: Word) -> Words:
    """-a if the bit is set, and otherwise a."""
    build.block(f"if bit: r = ~a - {modulus.fold - 1}, as ~a = 2^{modulus.width} - 1 - a")
    mask = build.mask("mask", bit)
    flipped = [build.xor(f"w{index}", word, mask) for index, word in enumerate(a)]
    return _subtract_small(build, modulus, flipped, build.and_("owed", mask, modulus.fold - 1))


def canonical_form(build: Builder, modulus: Modulus, a: Words, *, a_is_tight: bool) -> Words:
    """The representative below p."""
    offset: Word = modulus.offset
    if modulus.spare_bits and not a_is_tight:
        build.block(f"fold the bits of a from 2^{modulus.bits} up, which leaves it below 2p")
        top, spare = _split_top_word(build, modulus, a[-1])
        a, offset = [*a[:-1], top], build.multiply_low("folded", spare, offset, offset)

    build.block(f"t = a + {modulus.offset}, which reaches 2^{modulus.bits} exactly if a >= p")
    total, reached = build.add_words("t", a, _padded(offset, modulus))
    if modulus.spare_bits:
        total[-1], reached = _split_top_word(build, modulus, total[-1])

    build.block(f"r = t - 2^{modulus.bits} if it did, and otherwise t - {modulus.offset}")
    owed = _if_set(build, "owed", build.xor("below_p", reached, 1), modulus.offset)
    return build.subtract_words("w", total, _padded(owed, modulus))[0]
