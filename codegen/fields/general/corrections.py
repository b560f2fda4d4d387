"""Word programs that bring a number back within a bound, by a multiple of p that a carry selects.

They work for any modulus. Its words are constants, and those that are 0 or all ones cost less.
"""

from collections.abc import Sequence

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, to_words
from opaquegen.codegen.words.program import Word

Words = Sequence[Word]


def words_below(limit: int) -> int:
    """How many words a number below `limit` takes."""
    return -(-(limit - 1).bit_length() // WORD_BITS)


def overflow_value(field: Field) -> int:
    """What a carry out of the top word is worth modulo p. It is less than half of that carry."""
    return (1 << field.width) % field.p


def _corrected(
    build: Builder, xs: Words, bit: Word, constant: int, *, subtract: bool = False
) -> tuple[list[Word], Word]:
    """xs plus or minus the constant if the bit is set, and the carry or borrow."""
    mask, step = build.mask("mask", bit), build.subtract if subtract else build.add
    words: list[Word] = []
    carry: Word = 0
    for index, (x, word) in enumerate(zip(xs, to_words(constant, len(xs)), strict=True)):
        masked = word and (mask if word == WORD_MASK else build.and_("masked", mask, word))
        total, carry = step(f"w{index}", x, masked, carry)
        words.append(total)
    return words, carry


def without_carry(build: Builder, field: Field, xs: Words, carry: Word, limit: int) -> Words:
    """A number below `limit`, made to fit an element's words. It has one bit above them."""
    value, capacity = overflow_value(field), 1 << field.width
    if limit + value > 2 * capacity:
        build.block(f"r += carry * (2^{field.width} mod p), which may carry again")
        xs, carry = _corrected(build, xs, carry, value)
        limit += value - capacity
    # After a carry the rest is small, so its high words may have nothing to gain.
    # The factor of two leaves the proof some slack.
    reach = min(len(xs), words_below(2 * (limit - capacity + value)))
    build.block(f"r += carry * (2^{field.width} mod p), which cannot carry out of word {reach - 1}")
    return [*_corrected(build, xs[:reach], carry, value)[0], *xs[reach:]]


def below_multiple(build: Builder, field: Field, xs: Words, multiple: int) -> Words:
    """A number below twice `multiple` times p, brought below that."""
    name = "p" if multiple == 1 else f"{multiple}p"
    build.block(f"r -= {name}")
    xs, borrow = build.subtract_words("w", xs, to_words(multiple * field.p, field.words))
    build.block(f"r += {name} if that borrowed")
    return _corrected(build, xs, borrow, multiple * field.p)[0]


def canonical_form(build: Builder, field: Field, xs: Words, limit: int) -> Words:
    """The representative below p of a number below `limit`, which is a small multiple of p."""
    for bit in reversed(range(((limit - 1) // field.p).bit_length())):
        xs = below_multiple(build, field, xs, 1 << bit)
    return xs


def loose_sum(build: Builder, field: Field, a: Words, b: Words) -> Words:
    build.block("r = a + b")
    total, carry = build.add_words("w", a, b)
    if field.loose.limit < 1 << field.width:
        return below_multiple(build, field, total, field.loose.limit // field.p)
    return without_carry(build, field, total, carry, 2 * field.loose.limit)


def difference(
    build: Builder, field: Field, a: Words, b: Words, *, b_is_tight: bool = False
) -> Words:
    """a - b. If b is tight, the first correction cannot borrow, so no second one is needed."""
    build.block(f"r = a - b, plus 2^{field.width} if that borrows")
    result, borrow = build.subtract_words("w", a, b)
    if field.loose.limit < 1 << field.width:
        build.block(f"r += {field.loose.limit // field.p}p - 2^{field.width} if it did")
        return _corrected(build, result, borrow, field.loose.limit)[0]
    for remark in [""] if b_is_tight else [", which may borrow again", ", which cannot borrow"]:
        build.block(f"r -= borrow * (2^{field.width} mod p){remark}")
        result, borrow = _corrected(build, result, borrow, overflow_value(field), subtract=True)
    return result


def negation_if(build: Builder, field: Field, a: Words, bit: Word) -> Words:
    """-a if the bit is set, and otherwise a."""
    build.block("if bit: a = ~a and b = ~0, whose difference is -a. Otherwise b = 0")
    mask = build.mask("negating", bit)
    flipped = [build.xor(f"w{index}", word, mask) for index, word in enumerate(a)]
    return difference(build, field, flipped, [mask] * field.words)
