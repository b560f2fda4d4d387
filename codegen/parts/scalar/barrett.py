"""Barrett's reduction: estimate x / l with a stored reciprocal, and subtract that multiple of l.

The three routines run in turn. The estimate leaves a remainder that fits eight words, so
computing the remainder modulo 2^256 gives it exactly.
"""

from opaquegen.codegen.parts.scalar.order import (
    CANONICAL,
    PARTLY_REDUCED,
    TAIL_WORDS,
    TOP_BIT,
    TOP_SHIFT,
    WIDTH,
    WORDS,
    add_row,
    any_words,
    padded,
)
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, Contract, Operand, Relation, to_words
from opaquegen.codegen.words.program import Routine, Word
from opaquegen.reference.scalar import ORDER


def product(rows: int) -> Routine:
    """Multiply by `rows` words of b. Calls chain through t, from b's high words to its low ones."""
    bits = WORD_BITS * rows
    contract = Contract(
        "sc_product",
        "multiply and add without reducing",
        f"t * 2^{bits} + a * b",
        (Operand("t", WORDS, PARTLY_REDUCED), Operand("a", WORDS, CANONICAL), any_words("b", rows)),
        any_words("x", WORDS + rows),
        lambda t, a, b: t * (1 << bits) + a * b,
        Relation.EQUAL,
    )
    build = Builder(contract)
    total: list[Word] = []
    for row, word in enumerate(build.operand("b")):
        build.block(f"w {'+=' if row else '='} a * b[{row}], from word {row} up")
        total[row:] = add_row(build, "w", total[row:], word, build.operand("a"), row)
    build.block(f"x = w + t * 2^{bits}")
    return build.finish(
        total[:rows] + build.add_words("upper", total[rows:], build.operand("t"))[0]
    )


def quotient(rows: int) -> Routine:
    """The top words of x times the reciprocal, without the columns too low to matter."""
    size = rows + 1
    contract = Contract(
        "sc_quotient",
        "estimate a quotient",
        f"about x / l, so that x - q * l is at least 0 and {PARTLY_REDUCED.name}",
        (any_words("x", WORDS + rows),),
        any_words("q", size),
        lambda x: x // ORDER,
        Relation.EQUAL,
    )
    build = Builder(contract)
    top = build.operand("x")[-size:]
    reciprocal = (1 << WORD_BITS * (WORDS + rows)) // ORDER
    total: list[Word] = []
    for row, word in enumerate(to_words(reciprocal, size)):
        start = max(0, size - 2 - row)  # each row begins two columns below the quotient
        build.block(
            f"w {'+=' if row else '='} (x >> {WORD_BITS * (WORDS - 1 + start)}) * "
            f"word {row} of 2^{WORD_BITS * (WORDS + rows)} / l"
        )
        column = row + start - (size - 2)
        total[column:] = add_row(build, "w", total[column:], word, top[start:], column)
    return build.finish(total[2:])


def remainder(rows: int) -> Routine:
    contract = Contract(
        "sc_remainder",
        "subtract a multiple of l",
        f"x - q * l (mod 2^{WIDTH})",
        (any_words("x", WORDS + rows), any_words("q", rows + 1)),
        any_words("r"),
        lambda x, q: x - q * ORDER,
        modulus=1 << WIDTH,
    )
    build = Builder(contract)
    estimate = build.operand("q")
    total: list[Word] = []
    for row, word in enumerate(TAIL_WORDS):
        build.block(f"p {'+=' if row else '='} q * word {row} of l, from word {row} up")
        total[row:] = add_row(build, "p", total[row:WORDS], word, estimate[: WORDS - row], row)
    *low, top = padded(total[:WORDS])
    build.block(f"p += q * 2^{TOP_BIT}")
    shifted = build.shift_left("q_top", estimate[0], TOP_SHIFT)
    top = build.add(f"p{WORDS - 1}", top, shifted)[0] if top else shifted
    build.block("r = x - p")
    return build.finish(build.subtract_words("w", build.operand("x")[:WORDS], [*low, top])[0])
