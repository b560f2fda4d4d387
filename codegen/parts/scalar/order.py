"""The shape of the group order, and the routines that both reduction methods share."""

from collections.abc import Sequence

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import (
    WORD_BITS,
    WORD_MASK,
    Bound,
    Contract,
    Operand,
    Relation,
    to_words,
)
from opaquegen.codegen.words.program import Routine, Word
from opaquegen.reference.scalar import ORDER

# l = 2^TOP_BIT + TAIL, and the words between the two are zero, so they need no products.
TOP_BIT = ORDER.bit_length() - 1
TAIL = ORDER - (1 << TOP_BIT)
WORDS = TOP_BIT // WORD_BITS + 1
WIDTH = WORDS * WORD_BITS
TOP_SHIFT = TOP_BIT % WORD_BITS
TAIL_WORDS = to_words(TAIL, -(-TAIL.bit_length() // WORD_BITS))

CANONICAL = Bound("below l", ORDER)
PARTLY_REDUCED = Bound("below 4l", 4 * ORDER)


def any_words(name: str, words: int = WORDS) -> Operand:
    bits = WORD_BITS * words
    return Operand(name, words, Bound(f"below 2^{bits}", 1 << bits))


def signed_words(name: str, words: int = WORDS, entries: int = 1) -> Operand:
    half = 1 << WORD_BITS * words - 1
    return Operand(name, words, Bound("in two's complement", half, -half), entries)


def padded(words: Sequence[Word], count: int = WORDS) -> list[Word]:
    return [*words, *[0] * (count - len(words))]


def add_row(
    build: Builder,
    name: str,
    total: Sequence[Word],
    k: Word,
    xs: Sequence[Word],
    column: int = 0,
    top: str = "",
) -> list[Word]:
    """The words of total + k * xs, one more than xs has.

    They are called `name` and numbered from `column`, but `top` may name the last.
    """
    row: list[Word] = []
    carry: Word = 0
    end = column + len(xs)
    for index, (addend, x) in enumerate(zip(padded(total, len(xs)), xs, strict=True), column):
        high = "high" if index + 1 < end else top or f"{name}{end}"
        word, carry = build.multiply(f"{name}{index}, {high}", x, k, addend, carry)
        row.append(word)
    return [*row, carry]


def add_if(
    build: Builder, mask: Word, total: Sequence[Word], constant: int, column: int = 0
) -> list[Word]:
    """The words of total + constant if the mask is set, and otherwise of total."""
    result: list[Word] = []
    carry: Word = 0
    for index, (word, part) in enumerate(zip(total, to_words(constant, len(total)), strict=True)):
        addend = build.and_("addend", mask, part) if part else 0
        word, carry = build.add(f"w{column + index}", word, addend, carry)
        result.append(word)
    return result


def reduction() -> Routine:
    """Reduces any 256-bit number fully. It is the last step of every scalar operation."""
    contract = Contract(
        "sc_reduce",
        "reduce fully modulo l",
        "t (mod l)",
        (any_words("t"),),
        Operand("r", WORDS, CANONICAL),
        lambda t: t,
        modulus=ORDER,
    )
    build = Builder(contract)
    *low, top = build.operand("t")
    build.block(f"q = t >> {TOP_BIT}, which is t / l or one more; p = q * (l - 2^{TOP_BIT})")
    quotient = build.shift_right("q", top, TOP_SHIFT)
    product = add_row(build, "p", [], quotient, TAIL_WORDS)
    build.block(f"w = t - q * l = (t mod 2^{TOP_BIT}) - p")
    kept = build.and_("top", top, WORD_MASK >> WORD_BITS - TOP_SHIFT)
    difference, borrow = build.subtract_words("w", [*low, kept], padded(product))
    build.block("r = w, plus l if that was negative")
    return build.finish(add_if(build, build.mask("negative", borrow), difference, ORDER))


def addition() -> Routine:
    contract = Contract(
        "sc_sum",
        "add without reducing",
        "a + b",
        (Operand("a", WORDS, CANONICAL), Operand("b", WORDS, CANONICAL)),
        Operand("r", WORDS, PARTLY_REDUCED),
        lambda a, b: a + b,
        Relation.EQUAL,
    )
    build = Builder(contract)
    build.block("r = a + b")
    return build.finish(build.add_words("w", build.operand("a"), build.operand("b"))[0])
