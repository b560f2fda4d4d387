"""Montgomery's reduction: add the multiple of l that clears the low word, and drop that word."""

from collections.abc import Sequence

from opaquegen.codegen.parts.scalar.order import (
    CANONICAL,
    PARTLY_REDUCED,
    TAIL_WORDS,
    TOP_SHIFT,
    WORDS,
    add_row,
    any_words,
    padded,
)
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, Contract, Operand
from opaquegen.codegen.words.program import Routine, Word
from opaquegen.reference.scalar import ORDER

_NEGATED_INVERSE = pow(-ORDER, -1, 1 << WORD_BITS)


def drop_low_word(build: Builder, total: Sequence[Word], column: int) -> list[Word]:
    """total / 2^32 modulo l, in one word fewer. The top word must have room for 2^32 * l.

    `column` is the number in the name of the low word.
    """
    build.block(f"from word {column} up, w += m * l, with the m that makes w{column} zero")
    m = build.multiply_low("m", total[0], _NEGATED_INVERSE)
    split = len(TAIL_WORDS)
    *result, tail_carry = add_row(build, "w", total[:split], m, TAIL_WORDS, column, "high")
    addends = padded([tail_carry], WORDS - 1 - split)
    addends.append(build.shift_left("m_low", m, TOP_SHIFT))
    addends.append(build.shift_right("m_high", m, WORD_BITS - TOP_SHIFT))
    carry: Word = 0
    for index, addend in enumerate(padded(addends, len(total) - split), split):
        word, carry = build.add(f"w{column + index}", total[index], addend, carry)
        result.append(word)
    return result[1:]


def multiplication(rows: int) -> Routine:
    """Multiply by `rows` words of b. Calls chain through t, from b's low words to its high ones."""
    bits = WORD_BITS * rows
    contract = Contract(
        "sc_montgomery",
        "multiply and add, with Montgomery's reduction",
        f"(t + a * b) / 2^{bits} (mod l)",
        (any_words("t"), Operand("a", WORDS, CANONICAL), any_words("b", rows)),
        Operand("r", WORDS, PARTLY_REDUCED),
        lambda t, a, b: (t + a * b) * pow(2, -bits, ORDER),
        modulus=ORDER,
    )
    build = Builder(contract)
    total: Sequence[Word] = build.operand("t")
    for row, word in enumerate(build.operand("b")):
        build.block(f"from word {row} up, w += a * b[{row}]" if row else "w = t + a * b[0]")
        total = drop_low_word(build, add_row(build, "w", total, word, build.operand("a"), row), row)
    return build.finish(total)
