"""Generates the step from random bits to ML-KEM's noise as Thumb-2. Both profiles share it.

A word of random bits has a nibble for each of eight coefficients. Once neighbouring nibbles lie 16
bits apart, each instruction works on two coefficients.
"""

from opaquegen.codegen.targets.arm.registers import LR, PC
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    WORD_BYTES,
    Shift,
    Thumb2Listing,
    compute,
)
from opaquegen.reference.ml_kem import N

_AT_SUM, _AT_BITS, _COUNTS, _SPREAD = range(4)
_SUMS = (4, 5, 6, 7)
_COUNT, _LOW_TWO_BITS, _EVEN_BITS, _END = 8, 10, 12, LR
_SAVED = (4, 5, 6, 7, 8, 10)  # never r9, so that a tree may reserve it

STACK = WORD_BYTES * (len(_SAVED) + 1)  # with the return address


def _add_pair(code: Thumb2Listing, pair: int, lowest_bit: int) -> None:
    """The two nibbles of this pair of coefficients start at `lowest_bit` of each half word."""
    total = _SUMS[pair]
    for mnemonic, bit, text in (
        ("uadd16", lowest_bit, "a + b"),
        ("usub16", lowest_bit + 2, "c + d"),
    ):
        shift = Shift("lsr", bit) if bit else None
        code.emit(compute("and", [_COUNT], [_LOW_TWO_BITS, _SPREAD], shift).described(text))
        code.emit(compute(mnemonic, [total], [total, _COUNT]))
    code.emit(isa.store([total], _AT_SUM, WORD_BYTES * pair))


def binomial() -> Thumb2Listing:
    code = Thumb2Listing()
    code.emit(
        isa.push([*_SAVED, LR]),
        compute("mov", [_LOW_TWO_BITS], [], 0x0003_0003),
        compute("mov", [_EVEN_BITS], [], 0x5555_5555),
        compute("add", [_END], [_AT_SUM], WORD_BYTES * N // 2),
    )
    code.label(".Leight_coefficients", aligned=True)
    code.emit(isa.load_and_advance([_COUNTS], _AT_BITS, WORD_BYTES))
    code.emit(*(isa.load([total], _AT_SUM, WORD_BYTES * n) for n, total in enumerate(_SUMS)))
    code.heading("Replace each two bits by their sum.")
    code.emit(compute("and", [_COUNT], [_EVEN_BITS, _COUNTS], Shift("lsr", 1)))
    code.emit(compute("subs", [_COUNTS], [_COUNTS, _COUNT]))
    code.heading("Coefficients 0 to 3: nibbles 0 to 3 in the low half, and 1 to 4 in the high half")
    code.emit(compute("pkhbt", [_SPREAD], [_COUNTS, _COUNTS], Shift("lsl", 12)))
    _add_pair(code, 0, lowest_bit=0)
    _add_pair(code, 1, lowest_bit=8)
    code.heading("Coefficients 4 to 7: nibbles 3 to 6 in the low half, and 4 to 7 in the high half")
    code.emit(compute("pkhtb", [_SPREAD], [_COUNTS, _COUNTS], Shift("asr", 12)))
    _add_pair(code, 2, lowest_bit=4)
    _add_pair(code, 3, lowest_bit=12)
    code.emit(compute("adds", [_AT_SUM], [_AT_SUM], WORD_BYTES * len(_SUMS)))
    code.emit(compute("cmp", [], [_AT_SUM, _END]))
    code.emit(isa.branch("ne", ".Leight_coefficients"), isa.pop([*_SAVED, PC]))
    return aligned(code.lines, every_instruction)
