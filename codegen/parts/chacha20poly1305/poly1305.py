"""Poly1305's arithmetic modulo p = 2^130 - 5, as word programs.

The accumulator h has five words. Between blocks it is only partly reduced, and stays below 2p.
"""

from collections.abc import Sequence

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, Bound, Contract, Operand, to_words
from opaquegen.codegen.words.program import Routine, Word
from opaquegen.reference.chacha20poly1305 import CLAMP, TAG_SIZE, P

_BITS = P.bit_length()
_OFFSET = (1 << _BITS) - P  # 2^130 is congruent to this
_LOW_WORDS, _TOP_BITS = divmod(_BITS, WORD_BITS)
_WORDS = _LOW_WORDS + 1
_TAG_BITS = 8 * TAG_SIZE

_PARTLY_REDUCED = Bound(f"below 2^{_BITS} + 2^{_TAG_BITS}", (1 << _BITS) + (1 << _TAG_BITS))
_CANONICAL = Bound("below p", P)


def _below_power(name: str, bits: int) -> Operand:
    return Operand(name, -(-bits // WORD_BITS), Bound(f"below 2^{bits}", 1 << bits))


def _product(build: Builder, a: Sequence[Word], r: Sequence[Word]) -> list[Word]:
    """The words of a * r, row by row."""
    t: list[Word] = [0] * (len(a) + len(r))
    for row, factor in enumerate(r):
        build.block(f"from word {row} up, t += a * r[{row}]" if row else "t = a * r[0]")
        carry: Word = 0
        for column, word in enumerate(a, row):
            high = "high" if column + 1 < row + len(a) else f"t{column + 1}"
            t[column], carry = build.multiply(f"t{column}, {high}", word, factor, t[column], carry)
        t[row + len(a)] = carry
    return t


def _folded(build: Builder, t: Sequence[Word]) -> list[Word]:
    """Five words that are congruent to the eight of t."""
    build.block(f"w = (t mod 2^{_BITS}) + {_OFFSET} * q, where q = t >> {_BITS}")
    top = build.and_("top", t[_LOW_WORDS], (1 << _TOP_BITS) - 1)
    words: list[Word] = []
    carry: Word = 0
    for index, source in enumerate(range(_LOW_WORDS, len(t))):
        q = build.shift_right(f"q{index}", t[source], _TOP_BITS)
        if source + 1 < len(t):
            from_above = build.shift_left("from_above", t[source + 1], WORD_BITS - _TOP_BITS)
            q = build.or_(f"q{index}", q, from_above)
        word, carry = build.multiply(f"w{index}, high", q, _OFFSET, t[index], carry)
        words.append(word)
    return [*words, build.add(f"w{_LOW_WORDS}", top, carry)[0]]


def absorption() -> Routine:
    """Takes in one block m, whose closing 1 bit is already set. r is the clamped key."""
    contract = Contract(
        "poly1305_absorb",
        "take one block into the accumulator",
        "(h + m) * r (mod p)",
        (
            Operand("h", _WORDS, _PARTLY_REDUCED),
            _below_power("m", _TAG_BITS + 1),
            _below_power("r", CLAMP.bit_length()),
        ),
        Operand("out", _WORDS, _PARTLY_REDUCED),
        lambda h, m, r: (h + m) * r,
        modulus=P,
    )
    build = Builder(contract)
    build.block("a = h + m")
    a, _ = build.add_words("a", build.operand("h"), build.operand("m"))
    # Clamping leaves r so short that the product's ninth word is zero, as the proof confirms.
    t = _product(build, a, build.operand("r"))[:-1]
    return build.finish(_folded(build, t))


def reduction() -> Routine:
    contract = Contract(
        "poly1305_reduce",
        "reduce fully modulo p",
        "h (mod p)",
        (Operand("h", _WORDS, _PARTLY_REDUCED),),
        Operand("out", _WORDS, _CANONICAL),
        lambda h: h,
        modulus=P,
    )
    build = Builder(contract)
    h = build.operand("h")
    build.block("d = h - p")
    d, borrow = build.subtract_words("d", h, to_words(P, _WORDS))
    build.block("out = d, or h if d is negative")
    return build.finish([build.select(f"w{i}", borrow, h[i], d[i]) for i in range(_WORDS)])


def tag() -> Routine:
    """s is the second half of the key."""
    contract = Contract(
        "poly1305_tag",
        "make the tag",
        f"h + s (mod 2^{_TAG_BITS})",
        (Operand("h", _WORDS, _CANONICAL), _below_power("s", _TAG_BITS)),
        _below_power("out", _TAG_BITS),
        lambda h, s: h + s,
        modulus=1 << _TAG_BITS,
    )
    build = Builder(contract)
    build.block("out = h + s, without its top word")
    return build.finish(build.add_words("w", build.operand("h")[:-1], build.operand("s"))[0])
