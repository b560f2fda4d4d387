"""Long products from blocks of four words, for a core with no long multiply.

There a product of two words takes about twenty instructions. Calling one subroutine for each pair
of blocks takes far less flash than writing them all out.
"""

from collections.abc import Sequence

from opaquegen.codegen.words import karatsuba
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.columns import ColumnSum
from opaquegen.codegen.words.program import Word

Words = Sequence[Word]

BLOCK = 4  # words


def product(build: Builder, a: Words, b: Words, *, prefix: str) -> Words:
    """a * b, at double length. `prefix` starts the name of the subroutine."""
    callee = karatsuba.four_word_routine(prefix, squaring=False)
    whole = len(a) // BLOCK * BLOCK
    total: list[Word] = [0] * (2 * whole)
    for j in range(0, whole, BLOCK):
        carried: Words = [0] * BLOCK
        for i in range(0, whole, BLOCK):
            # As with single words, a product of blocks has room for two more blocks.
            build.block(f"t += a[{i}..{i + BLOCK - 1}] * b[{j}..{j + BLOCK - 1}]")
            words = build.call("part", callee, a[i : i + BLOCK], b[j : j + BLOCK])
            for addend in (total[i + j : i + j + BLOCK], carried):
                if any(addend):
                    words = build.add_words("part", words, [*addend, *[0] * BLOCK])[0]
            total[i + j : i + j + BLOCK], carried = words[:BLOCK], words[BLOCK:]
        total[whole + j : whole + j + BLOCK] = carried
    for start in range(whole, len(a)):
        build.block(f"t += the products with word {start} of either factor")
        for xs, word in ((a[:start], b[start]), (b[: start + 1], a[start])):
            rest = ColumnSum(build, total[start:], len(xs) + 1)
            total[start:] = rest.plus_product(xs, [word])
    return total
