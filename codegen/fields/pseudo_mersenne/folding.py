"""Word programs that keep an element inside its words by folding.

To fold is to drop the bits from 2^n up and add them back, times c, at the bottom. That keeps the
residue, since 2^n = c modulo p = 2^n - c.
"""

from collections.abc import Sequence

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.program import Word

Words = Sequence[Word]


def offset_of(field: Field) -> int:
    """The c of p = 2^n - c."""
    return (1 << field.bits) - field.p


def fold_of(field: Field) -> int:
    """What a carry out of the top word is worth modulo p."""
    return offset_of(field) << field.spare_bits


def folded_product(build: Builder, field: Field, product: Words) -> Words:
    """A double-length number, folded into one element."""
    low, high = product[: field.words], product[field.words :]
    return scaled_sum(build, field, fold_of(field), high, low)


def scaled_sum(build: Builder, field: Field, k: Word, xs: Words, ys: Words) -> Words:
    """k * xs + ys, folded, in one pass.

    The top word is computed first. Its excess bits can then be folded in as the first carry.
    """
    last = field.words - 1
    build.block(f"top word first: excess = its bits from 2^{field.bits} up")
    top, excess, shift = _split_top_sum(build, field, k, xs[last], ys[last])

    build.block(f"r = the other words + {offset_of(field)} * excess")
    if k == 1:
        word, carry = build.multiply("w0, carry", excess, offset_of(field), ys[0], xs[0])
    else:
        folded = build.multiply_low("folded", excess, offset_of(field))
        word, carry = build.multiply("w0, carry", k, xs[0], ys[0], folded)
    result: list[Word] = [word]
    for index in range(1, last):
        word, carry = build.multiply(f"w{index}, carry", k, xs[index], ys[index], carry)
        result.append(word)
    word, overflow = build.add(f"w{last}", carry, build.shift_right("top", top, shift))
    result.append(word)
    if field.spare_bits:
        return result

    build.block(f"r += {fold_of(field)} if that overflowed, which left the top word small")
    folded = build.multiply_low("folded", overflow, fold_of(field))
    return build.add_words("w", result, _padded(folded, field))[0]


def _split_top_sum(
    build: Builder, field: Field, k: Word, x: Word, y: Word
) -> tuple[Word, Word, int]:
    """Split the top word of a sum, k * x + y, at bit n of the element.

    Returns (low, excess, shift): the bits below n shifted left by `shift`, and the bits from n up.
    """
    if field.spare_bits == 1:
        # Twice the sum splits at the word boundary, and doubling y is free: add it twice.
        twice_k = 2 * k if isinstance(k, int) else build.shift_left("twice_k", k, 1)
        return *build.multiply("twice_top, excess", twice_k, x, y, y), 1
    low, high = build.multiply("top, excess", k, x, y)
    if not field.spare_bits:
        return low, high, 0
    top, spare = _split_top_word(build, field, low)
    excess, _ = build.add("excess", spare, build.shift_left("excess", high, field.spare_bits))
    return top, excess, 0


def _split_top_word(build: Builder, field: Field, word: Word) -> tuple[Word, Word]:
    """The top word's bits below the modulus's length, and those from there up."""
    spare = build.shift_right("spare", word, WORD_BITS - field.spare_bits)
    return build.and_("top", word, WORD_MASK >> field.spare_bits), spare


def _padded(word: Word, field: Field) -> Words:
    return [word] + [0] * (field.words - 1)


def _if_set(build: Builder, name: str, bit: Word, constant: int) -> Word:
    return build.and_(name, build.mask("mask", bit), constant)


def difference(build: Builder, field: Field, a: Words, b: Words, *, b_is_tight: bool) -> Words:
    """a - b. If b is tight, the first correction cannot borrow, so no second one is needed."""
    build.block(f"r = a - b, plus 2^{field.width} if that borrows")
    result, borrow = build.subtract_words("w", a, b)
    build.block(f"r -= {fold_of(field)} * borrow")
    owed = _if_set(build, "owed", borrow, fold_of(field))
    if b_is_tight:
        return build.subtract_words("w", result, _padded(owed, field))[0]
    return _subtract_small(build, field, result, owed)


def _subtract_small(build: Builder, field: Field, xs: Words, small: Word) -> Words:
    result, borrow = build.subtract_words("w", xs, _padded(small, field))
    build.block(
        f"r -= {fold_of(field)} * borrow: w0 is large after such a borrow, so this cannot borrow"
    )
    result[0], _ = build.subtract("w0", result[0], _if_set(build, "owed", borrow, fold_of(field)))
    return result


def negation_if(build: Builder, field: Field, a: Words, bit: Word) -> Words:
    """-a if the bit is set, and otherwise a."""
    build.block(f"if bit: r = ~a - {fold_of(field) - 1}, as ~a = 2^{field.width} - 1 - a")
    mask = build.mask("mask", bit)
    flipped = [build.xor(f"w{index}", word, mask) for index, word in enumerate(a)]
    return _subtract_small(build, field, flipped, build.and_("owed", mask, fold_of(field) - 1))


def canonical_form(build: Builder, field: Field, a: Words, *, a_is_tight: bool) -> Words:
    """The representative below p."""
    offset: Word = offset_of(field)
    if field.spare_bits and not a_is_tight:
        build.block(f"fold the bits of a from 2^{field.bits} up, which leaves it below 2p")
        top, spare = _split_top_word(build, field, a[-1])
        a, offset = [*a[:-1], top], build.multiply_low("folded", spare, offset, offset)

    build.block(f"t = a + {offset_of(field)}, which reaches 2^{field.bits} exactly if a >= p")
    total, reached = build.add_words("t", a, _padded(offset, field))
    if field.spare_bits:
        total[-1], reached = _split_top_word(build, field, total[-1])

    build.block(f"r = t - 2^{field.bits} if it did, and otherwise t - {offset_of(field)}")
    owed = _if_set(build, "owed", build.xor("below_p", reached, 1), offset_of(field))
    return build.subtract_words("w", total, _padded(owed, field))[0]
