"""Generates ML-KEM's product of two transformed polynomials as Thumb-2. Both profiles share it.

A word holds the two coefficients of a polynomial modulo X^2 - gamma. The DSP instructions multiply
its halves where they lie, so nothing is unpacked.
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
from opaquegen.codegen.transforms.multipliers import Plantard16
from opaquegen.reference.ml_kem import N, Q

_AT_SUM, _AT_A, _AT_B, _AT_GAMMA = range(4)
_A, _B, _SUM, _EVEN, _GAMMA, _Q, _OFFSET, _Q_INVERSE, _END = 4, 5, 6, 7, 8, 10, 11, 12, LR
_SAVED = (4, 5, 6, 7, 8, 10, 11)  # never r9, so that a tree may reserve it

STACK = WORD_BYTES * (len(_SAVED) + 1)  # with the return address


def _reduction(register: int) -> list[isa.Instruction]:
    """Plantard's. It leaves its result in the top half."""
    return [
        compute("mul", [register], [register, _Q_INVERSE]),
        compute("smlatb", [register], [register, _Q, _OFFSET]),
    ]


def _pair(code: Thumb2Listing, is_first: bool) -> None:
    """Of two neighbouring pairs, the second has the opposite gamma."""
    code.heading(f"A pair modulo X^2 {'-' if is_first else '+'} gamma")
    if is_first:
        code.emit(isa.load_and_advance([_GAMMA], _AT_GAMMA, WORD_BYTES))
    else:
        code.emit(compute("rsb", [_GAMMA], [_GAMMA], 0))
    code.emit(
        isa.load_and_advance([_A], _AT_A, WORD_BYTES).described("a0, a1"),
        isa.load_and_advance([_B], _AT_B, WORD_BYTES).described("b0, b1"),
        isa.load([_SUM], _AT_SUM, 0 if is_first else WORD_BYTES),
        compute("smulwt", [_EVEN], [_GAMMA, _B]),
        compute("smlabb", [_EVEN], [_EVEN, _Q, _OFFSET]).described("b1 gamma, reduced"),
        compute("smultt", [_EVEN], [_A, _EVEN]),
        compute("smlabb", [_EVEN], [_A, _B, _EVEN]).described("a0 b0 + a1 b1 gamma"),
        *_reduction(_EVEN),
        compute("smuadx", [_A], [_A, _B]).described("a0 b1 + a1 b0"),
        *_reduction(_A),
        compute("pkhtb", [_A], [_A, _EVEN], Shift("asr", 16)),
        compute("uadd16", [_SUM], [_SUM, _A]),
        isa.store([_SUM], _AT_SUM, 0 if is_first else WORD_BYTES),
    )


def products() -> Thumb2Listing:
    high, low = divmod(pow(Q, -1, 2**32), 2**16)
    code = Thumb2Listing()
    code.emit(
        isa.push([*_SAVED, LR]),
        compute("movw", [_Q], [], Q).described("q"),
        compute("movw", [_OFFSET], [], Plantard16(Q).offset).described("Plantard's offset"),
        compute("movw", [_Q_INVERSE], [], low).described("1 / q mod 2^32"),
        compute("movt", [_Q_INVERSE], [], high),
        compute("add", [_END], [_AT_SUM], WORD_BYTES * N // 2),
    )
    code.label(".Lfour_coefficients", aligned=True)
    _pair(code, is_first=True)
    _pair(code, is_first=False)
    code.emit(compute("adds", [_AT_SUM], [_AT_SUM], 2 * WORD_BYTES))
    code.emit(compute("cmp", [], [_AT_SUM, _END]))
    code.emit(isa.branch("ne", ".Lfour_coefficients"), isa.pop([*_SAVED, PC]))
    return aligned(code.lines, every_instruction)
