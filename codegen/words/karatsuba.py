"""Subtractive Karatsuba: one product from three of half the length, with no branch.

Cut the factors in the middle, at a radix B: a = a' + B a'', and b likewise. With L = a' b' and
H = a'' b'',

    a * b = (1 + B)(L + B H) + B (a' - a'')(b'' - b').

The last product is M, that of the two absolute differences, and its sign is kept as a mask.
Unlike sums, the differences need no extra bit.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from opaquegen.codegen.words import half_products
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, Bound, Contract, Operand, Relation
from opaquegen.codegen.words.half_products import Order
from opaquegen.codegen.words.program import Routine, Word

Words = Sequence[Word]
Multiplier = Callable[[str, Words, Words], list[Word]]
"""Adds the steps of a * b to a program, and names its words. In a square, b is a."""

# The orders for two-word factors, which affect only speed. `tools.search_half_orders` gives them
# for `product --seed 0 --steps 20000` and `square --seed 1 --steps 5000`.
PRODUCT_ORDER = "10 b1 30 03 32 21 01 12 b0 m1 a1 00 02 22 m3 m5 20 31 m5 11 13 a0 33 23"
SQUARE_ORDER = "m5 a0 m3 01 03 m1 m5 00 23 11 13 a1 12 33 02 22 20 31"


class Middle(NamedTuple):
    """The words of M, and a mask of all ones if it is to be subtracted. A square's always is."""

    words: Words
    negative: Word | None


def outer(build: Builder, multiply: Multiplier, a: Words, b: Words, *, upper: bool) -> list[Word]:
    """H, or else L."""
    half = len(a) // 2
    part = slice(half, None) if upper else slice(half)
    name, factor = "H" if upper else "L", a[part]
    which = f"{'high' if upper else 'low'} {half} words"
    build.block(
        f"{name} = the square of the {which}" if b is a else f"{name} = a * b on the {which}"
    )
    return multiply(name, factor, factor if b is a else b[part])


def middle(build: Builder, multiply: Multiplier, a: Words, b: Words) -> Middle:
    half = len(a) // 2
    build.block("da = |low words of a - high words of a|")
    da, a_sign = _distance(build, "da", a[:half], a[half:])
    if b is a:
        build.block("M = da^2")
        return Middle(multiply("M", da, da), None)
    build.block("db = |high words of b - low words of b|; negative = whether the signs differ")
    db, b_sign = _distance(build, "db", b[half:], b[:half])
    negative = build.xor("negative", a_sign, b_sign)
    build.block("M = da * db")
    return Middle(multiply("M", da, db), negative)


def _distance(build: Builder, name: str, x: Words, y: Words) -> tuple[Words, Word]:
    """|x - y|, and the sign of x - y as a mask. To negate is to flip every bit and subtract -1."""
    difference, borrow = build.subtract_words(name, x, y)
    sign = build.mask(f"{name}_sign", borrow)
    flipped = [build.xor(f"{name}{index}", word, sign) for index, word in enumerate(difference)]
    return build.subtract_words(name, flipped, [sign] * len(x))[0], sign


def product(build: Builder, multiply: Multiplier, a: Words, b: Words) -> list[Word]:
    """a * b, at double length. Carries out of the top word cancel, so they are dropped."""
    half = len(a) // 2
    zeros: list[Word] = [0] * half
    words, negative = middle(build, multiply, a, b)
    if negative is not None:
        build.block("M = ~M if negative, which is -M - 1")
        words = [build.xor(f"M{index}", word, negative) for index, word in enumerate(words)]
    low = outer(build, multiply, a, b, upper=False)
    high = outer(build, multiply, a, b, upper=True)
    build.block(f"u = H + (L >> {WORD_BITS * half})")
    upper = build.add_words("u", high, [*low[half:], *zeros])[0]
    build.block(f"w, which is r from word {half} up, = (the low words of L, and then u) + u")
    total = build.add_words("w", [*low[:half], *upper], [*upper, *zeros])[0]
    if negative is None:
        build.block("w -= M")
        return [*low[:half], *build.subtract_words("w", total, [*words, *zeros])[0]]
    build.block("w += M, plus 1 and extended by ones if negative")
    _, one = build.add("unused", negative, negative)
    return [*low[:half], *build.add_words("w", total, [*words, *[negative] * half], one)[0]]


def product_contract(prefix: str, words: int, *, squaring: bool) -> Contract:
    bits = words * WORD_BITS
    factor = Bound(f"below 2^{bits}", 1 << bits)
    return Contract(
        f"{prefix}_{'sqr' if squaring else 'mul'}{bits}",
        f"{'square' if squaring else 'multiply'} without reducing",
        "a^2" if squaring else "a * b",
        tuple(Operand(name, words, factor) for name in ("a" if squaring else "ab")),
        Operand("r", 2 * words, Bound(f"below 2^{2 * bits}", 1 << 2 * bits)),
        (lambda a: a * a) if squaring else (lambda a, b: a * b),
        Relation.EQUAL,
    )


@cache
def four_word_routine(prefix: str, *, squaring: bool, order: Order = ()) -> Routine:
    """A product of four-word numbers, by Karatsuba over products of halves."""
    build = Builder(product_contract(prefix, 4, squaring=squaring))
    order = order or tuple((SQUARE_ORDER if squaring else PRODUCT_ORDER).split())
    multiply = partial(half_products.product, build, order=order)
    a = build.operand("a")
    return build.finish(product(build, multiply, a, a if squaring else build.operand("b")))
