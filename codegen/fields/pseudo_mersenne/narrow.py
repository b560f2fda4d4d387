"""Other programs for some of the field's contracts, for a core with no long multiply.

Such a core pays about twenty instructions for a product of two words, and has few registers. So
products go by Karatsuba, and sums and lookups work on a few words at a time.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from types import MappingProxyType

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.fields.pseudo_mersenne.folding import Words, fold_of, offset_of
from opaquegen.codegen.fields.routines import narrow_lookups, routine
from opaquegen.codegen.words import karatsuba
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.program import Routine, Word

_AT_A_TIME = 4  # words


@cache
def narrow_routines(field: Field) -> Mapping[str, Routine]:
    """Every routine of the field. Those with no program here keep their usual one."""
    routines = {**field.routines(), **narrow_lookups(field)}
    programs: dict[str, Callable[..., Words]] = {}
    if field.spare_bits == 1:
        programs["add"] = partial(_sum, field)
    if field.spare_bits == 1 and field.words == 2 * _AT_A_TIME:
        programs["mul"] = partial(_product, field)
        programs["sqr"] = lambda build, a: _product(field, build, a, a)
    for name, program in programs.items():
        routines[name] = routine(routines[name].contract, program)
    return MappingProxyType(routines)


def _product(field: Field, build: Builder, a: Words, b: Words) -> Words:
    """Karatsuba's sum, folded while it is added up, so that the whole product is never formed.

    B^2 is the fold, k, modulo p. So L + B H = U + B T, where U = L' + k H'' and T = L'' + H'.
    Then a * b = (U + k (T + N'')) + B (U + T + N'), where N is M with its sign. Subtracting M is
    done by adding 2p - M, so that no total is negative.
    """
    half, fold = field.words // 2, fold_of(field)
    callee = karatsuba.four_word_routine(field.prefix, squaring=b is a)

    def multiply(name: str, x: Words, y: Words) -> list[Word]:
        return build.call(name, callee, *([x] if y is x else [x, y]))

    middle, negative = karatsuba.middle(build, multiply, a, b)
    low = karatsuba.outer(build, multiply, a, b, upper=False)
    high = karatsuba.outer(build, multiply, a, b, upper=True)

    build.block(
        f"With B = 2^{WORD_BITS * half}, write X = X' + B X''. B^2 is {fold} modulo p, so "
        f"L + B H = U + B T. First T = L'' + H'"
    )
    t, carry = build.add_words("T", low[half:], high[:half])
    build.block(f"U = L' + {fold} * (H'' + the carry of T)")
    u, u_top = _scaled_sum(build, "U", fold, high[half:], low[:half], _times(build, carry, fold))

    if negative is None:
        build.block(f"N = 2p - M = B^2 - (M + {fold}). upper = U + T + N'")
        offset: Word = fold
    else:
        build.block(f"N = M, or 2p - M = ~(M + {fold - 1}) if negative. upper = U + T + N'")
        offset = build.and_("offset", negative, fold - 1)

    def plus_n(name: str, total: Words, n: Words, carry: Word) -> tuple[list[Word], Word]:
        if negative is None:
            return build.subtract_words(name, total, n, carry)
        flipped = [build.xor("N", word, negative) for word in n]
        return build.add_words(name, flipped, total, carry)

    n, n_carry = build.add_words("N", middle[:half], _padded(offset, half))
    upper, carry = plus_n("upper", t, n, 0)
    upper, overflow = build.add_words("upper", upper, u)
    upper_top = build.add("excess", u_top, 0, overflow)[0]
    upper[-1], folded = _fold_top(build, field, upper[-1], upper_top)

    build.block("X = T + N''")
    n = build.add_words("N", middle[half:], [0] * half, n_carry)[0]
    x, carry = plus_n("X", t, n, carry)
    x_top: Word
    if negative is None:
        x_top = build.and_("top", build.xor("kept", build.mask("lost", carry), WORD_MASK), fold)
    else:
        x_top = _times(build, carry, fold)
    x_top = build.add("top", x_top, u_top)[0]
    build.block(f"the low words of r = U + {fold} * X + folded")
    lower, top = _scaled_sum(build, "w", fold, x, u, folded)
    build.block("the high words of r = upper + what the low words carry")
    top = build.add("top", top, x_top)[0]
    return [*lower, *build.add_words("upper", upper, _padded(top, half))[0]]


def _times(build: Builder, carry: Word, constant: int) -> Word:
    return build.multiply_low("carried", carry, constant)


def _padded(word: Word, count: int) -> list[Word]:
    return [word, *[0] * (count - 1)]


def _scaled_sum(
    build: Builder, name: str, k: int, xs: Words, ys: Words, carry: Word
) -> tuple[list[Word], Word]:
    """The words of k * xs + ys + carry, and the word above them."""
    words: list[Word] = []
    for index, (x, y) in enumerate(zip(xs, ys, strict=True)):
        word, carry = build.multiply(f"{name}{index}, high", x, k, y, carry)
        words.append(word)
    return words, carry


def _fold_top(build: Builder, field: Field, top: Word, above: Word) -> tuple[Word, Word]:
    """The top word without its top bit, and what that bit and the word above are worth."""
    build.block(f"folded = {offset_of(field)} * the bits from 2^{field.bits} up")
    doubled, bit = build.add("top", top, top)
    excess, _ = build.add("excess", above, above, bit)
    folded = build.multiply_low("folded", excess, offset_of(field))
    return build.shift_right("top", doubled, 1), folded


def _sum(field: Field, build: Builder, a: Words, b: Words) -> Words:
    build.block("the top word first")
    top: Word
    carry: Word
    top, carry = build.add("top", a[-1], b[-1])
    top, carried = _fold_top(build, field, top, build.add("excess", 0, 0, carry)[0])
    result: list[Word] = []
    for start in range(0, field.words - 1, _AT_A_TIME):
        end = min(start + _AT_A_TIME, field.words - 1)
        build.block(f"words {start} to {end - 1} of r = a + b + what is carried into them")
        words, carry = _add_from(build, start, a[start:end], _padded(carried, end - start))
        carried = build.add("carried", top if end == field.words - 1 else 0, 0, carry)[0]
        words, carry = _add_from(build, start, words, b[start:end])
        carried = build.add("carried", carried, 0, carry)[0]
        result += words
    return [*result, carried]


def _add_from(build: Builder, start: int, xs: Words, ys: Words) -> tuple[list[Word], Word]:
    words: list[Word] = []
    carry: Word = 0
    for index, (x, y) in enumerate(zip(xs, ys, strict=True), start):
        word, carry = build.add(f"w{index}", x, y, carry)
        words.append(word)
    return words, carry
