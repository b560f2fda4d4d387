"""Generates ML-KEM's product of two transformed polynomials as Thumb-2.

A word holds the two coefficients of a polynomial modulo X^2 - gamma. The DSP instructions multiply
its halves where they lie, so nothing is unpacked. `fast` unrolls the loop further than `small`.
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


def _load_pair(code: Thumb2Listing, number: int) -> None:
    """Two neighbouring pairs share a gamma: the second has its opposite."""
    code.heading(f"Pair {number}, modulo X^2 {'+' if number % 2 else '-'} gamma")
    if number % 2 == 0:
        code.emit(isa.load_and_advance([_GAMMA], _AT_GAMMA, WORD_BYTES))
    code.emit(
        isa.load_and_advance([_A], _AT_A, WORD_BYTES).described("a0, a1"),
        isa.load_and_advance([_B], _AT_B, WORD_BYTES).described("b0, b1"),
        isa.load([_SUM], _AT_SUM, WORD_BYTES * number),
    )


def _multiply_pair(code: Thumb2Listing, number: int) -> isa.Instruction:
    """Returns the store of the new sum, which would delay a load that directly followed it."""
    if number % 2:
        code.emit(compute("rsb", [_GAMMA], [_GAMMA], 0))
    code.emit(
        compute("smulwt", [_EVEN], [_GAMMA, _B]),
        compute("smlabb", [_EVEN], [_EVEN, _Q, _OFFSET]).described("b1 gamma, reduced"),
        compute("smultt", [_EVEN], [_A, _EVEN]),
        compute("smlabb", [_EVEN], [_A, _B, _EVEN]).described("a0 b0 + a1 b1 gamma"),
        *_reduction(_EVEN),
        compute("smuadx", [_A], [_A, _B]).described("a0 b1 + a1 b0"),
        *_reduction(_A),
        compute("pkhtb", [_A], [_A, _EVEN], Shift("asr", 16)),
        compute("uadd16", [_EVEN], [_SUM, _A]),
    )
    return isa.store([_EVEN], _AT_SUM, WORD_BYTES * number).described(f"the sum of pair {number}")


def products(small: bool) -> Thumb2Listing:
    pairs = 2 if small else 8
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
    code.label(".Lpairs", aligned=True)
    stores: list[isa.Instruction] = []
    for number in range(pairs):
        _load_pair(code, number)
        code.emit(*stores[-1:])
        stores.append(_multiply_pair(code, number))
    code.emit(stores[-1], compute("adds", [_AT_SUM], [_AT_SUM], pairs * WORD_BYTES))
    code.emit(compute("cmp", [], [_AT_SUM, _END]))
    code.emit(isa.branch("ne", ".Lpairs"), isa.pop([*_SAVED, PC]))
    return aligned(code.lines, every_instruction)
