"""Hypothesis strategies that aim at the carries which random numbers never reach."""

from hypothesis import strategies as st

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.words.contract import from_words, to_words

EDGE_WORDS = [0, 1, 2, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFE, 0xFFFF_FFFF]
words = st.sampled_from(EDGE_WORDS) | st.integers(0, 2**32 - 1)


def edges(limit, modulus):
    """0 to 37 and their other representatives, and the neighbours of the limit and its half."""
    centres = [0, modulus, 2 * modulus, limit // 2, 1 << modulus.bit_length(), limit]
    near = (centre + step for centre in centres for step in range(-39, 40))
    return sorted({number for number in near if 0 <= number < limit})


def below(limit, modulus=P25519.p):
    """Numbers in range(limit): edges, patterns of extreme words, and uniform ones."""
    count = -(-(limit - 1).bit_length() // 32) or 1
    uniform = st.binary(min_size=4 * count, max_size=4 * count).map(int.from_bytes)
    patterned = st.lists(words, min_size=count, max_size=count).map(from_words)
    sharpest = [0, 1, modulus - 1, modulus, modulus + 1, 2 * modulus - 1, 2 * modulus + 1]

    def with_word(number, index, word):
        changed = to_words(number, count)
        changed[index] = word
        return from_words(changed)

    edge = st.sampled_from(edges(limit, modulus))
    return st.one_of(
        st.sampled_from([*sharpest, limit // 2, limit - 1]),
        edge,
        st.builds(with_word, edge, st.integers(0, count - 1), words),
        patterned,
        uniform,
    ).map(lambda number: number % limit)


def arguments(contract):
    """Operands by name, each within the bound that a routine's contract sets."""

    def values(operand):
        bound = operand.bound
        numbers = below(bound.limit - bound.minimum, contract.modulus or P25519.p)
        numbers = numbers.map(lambda number: number + bound.minimum)
        if operand.entries == 1:
            return numbers
        return st.lists(numbers, min_size=operand.entries, max_size=operand.entries)

    return st.fixed_dictionaries({operand.name: values(operand) for operand in contract.operands})
