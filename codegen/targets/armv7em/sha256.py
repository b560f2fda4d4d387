"""Generates SHA-256's compression function as Thumb-2. One form serves both profiles.

One loop extends the block to all 64 words, and a second runs the rounds, with a to h in registers.
Each loop does eight steps at a time. After eight rounds every name is back in its own register, so
no value is ever moved.
"""

from collections import deque

from opaquegen.codegen.kernels.sha256 import (
    BIG_SIGMA0,
    BIG_SIGMA1,
    BLOCK_WORDS,
    NAMES,
    ROUNDS,
    SMALL_SIGMA0,
    SMALL_SIGMA1,
)
from opaquegen.codegen.kernels.sha512 import Sigma
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, register_name, register_ranges
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    WORD_BYTES,
    Instruction,
    Shift,
    Thumb2Listing,
    compute,
)

TABLE_SYMBOL = ".Lround_constants"

_STEPS = len(NAMES)
_STATE = tuple(range(8))
_W, _K, _TEMPORARY = 8, 10, 11
_DIFFERENCES = 12, LR
_SAVED = (4, 5, 6, 7, _W, _K, _TEMPORARY)  # r9 is never used, so it may be reserved
_OUT, _INPUT, _END_OF_W, _FRAME_SIZE = 0, 4, 8, 12

STACK = _FRAME_SIZE + WORD_BYTES * (len(_SAVED) + 1)


def _small_sigma(sigma: Sigma, result: int, word: int) -> list[Instruction]:
    first, *others = sigma.rotations
    shifts = [*(Shift("ror", n) for n in others), *(Shift("lsr", n) for n in sigma.shifts)]
    start = compute("ror", [result], [word], first).described(sigma.name)
    return [start, *(compute("eor", [result], [result, word], shift) for shift in shifts)]


def _add_big_sigma(sigma: Sigma, total: int, word: int, comment: str) -> list[Instruction]:
    """The smallest rotation is common to all three terms, so the addition applies it."""
    common, second, third = sigma.rotations
    return [
        compute("eor", [_TEMPORARY], [word, word], Shift("ror", second - common)),
        compute("eor", [_TEMPORARY], [_TEMPORARY, word], Shift("ror", third - common)),
        compute("add", [total], [total, _TEMPORARY], Shift("ror", common)).described(comment),
    ]


def _schedule(code: Thumb2Listing) -> None:
    """w[t - 2] and w[t - 16] are still in registers from earlier steps."""
    pointer, end, total, term = 2, 12, 0, 1
    oldest, newest = deque([3, 4]), deque([5, 6])

    def place(index: int) -> int:
        return WORD_BYTES * (BLOCK_WORDS + index)

    code.heading(f"The schedule. {register_name(pointer)} points at w[t - 16].")
    code.emit(isa.load([oldest[0]], pointer, place(-16)).described("w[0]"))
    code.emit(isa.load(list(newest), pointer, place(-2)).described("w[14], w[15]"))
    code.emit(compute("add", [end], [pointer], WORD_BYTES * (ROUNDS - BLOCK_WORDS)))
    code.label(".Lschedule", aligned=True)
    waiting: list[Instruction] = []  # a store is quickest between two computations
    for step in range(_STEPS):
        code.comment("w[t] = w[t-16] + small_sigma0(w[t-15]) + w[t-7] + small_sigma1(w[t-2])")
        code.emit(isa.load([oldest[1]], pointer, place(step - 15)))
        code.emit(isa.load([total], pointer, place(step - 7)))
        code.emit(compute("add", [total], [total, oldest[0]]), *waiting)
        code.emit(
            *_small_sigma(SMALL_SIGMA0, term, oldest[1]), compute("add", [total], [total, term])
        )
        code.emit(*_small_sigma(SMALL_SIGMA1, term, newest[0]))
        code.emit(compute("adds", [newest[0]], [total, term]))
        waiting = [isa.store([newest[0]], pointer, place(step))]
        oldest.rotate()
        newest.rotate()
    code.emit(*waiting, compute("adds", [pointer], [pointer], WORD_BYTES * _STEPS))
    code.emit(compute("cmp", [], [pointer, end]), isa.branch("ne", ".Lschedule"))
    code.emit(compute("sub", [_W], [pointer], WORD_BYTES * (ROUNDS - BLOCK_WORDS)))


def _round(code: Thumb2Listing, step: int) -> None:
    a, b, _, d, e, f, g, h = (_STATE[(i - step) % _STEPS] for i in range(_STEPS))
    # This round's a ^ b is the next round's b ^ c.
    b_xor_c, a_xor_b = _DIFFERENCES[step % 2], _DIFFERENCES[1 - step % 2]
    t = _TEMPORARY

    def add_to_h(register: int, comment: str = "") -> Instruction:
        return compute("add", [h], [h, register]).described(comment)

    code.heading(f"A round with a in {register_name(a)}")
    code.emit(isa.load([t], _W, WORD_BYTES * step), isa.load([a_xor_b], _K, WORD_BYTES * step))
    code.emit(add_to_h(t, "h += w[t]"), add_to_h(a_xor_b, "h += K[t]"))
    code.emit(*_add_big_sigma(BIG_SIGMA1, h, e, "h += big_sigma1(e)"))
    code.emit(compute("and", [t], [f, e]), compute("bic", [a_xor_b], [g, e]))
    code.emit(add_to_h(t), add_to_h(a_xor_b, "h += Ch(e, f, g), whose two terms share no bit"))
    code.emit(compute("add", [d], [d, h]).described("the next e"))
    code.emit(*_add_big_sigma(BIG_SIGMA0, h, a, "h += big_sigma0(a)"))
    code.emit(compute("eor", [a_xor_b], [a, b]), compute("and", [t], [a_xor_b, b_xor_c]))
    code.emit(compute("eor", [t], [t, b]), add_to_h(t, "h += Maj(a, b, c): the next a"))


def _rounds(code: Thumb2Listing) -> None:
    code.heading(
        f"a to h start in {register_ranges(_STATE)}. {register_name(_W)} runs through w and "
        f"{register_name(_K)} through K. Each round leaves a ^ b for the next."
    )
    code.emit(*isa.address_of(_K, TABLE_SYMBOL))
    code.emit(isa.load([_TEMPORARY], SP, _INPUT), isa.load_multiple(_STATE, _TEMPORARY))
    code.emit(compute("eor", [_DIFFERENCES[0]], _STATE[1:3]))
    code.label(".Lrounds", aligned=True)
    for step in range(_STEPS):
        _round(code, step)
    code.heading("Move on.")
    code.emit(isa.load([_TEMPORARY], SP, _END_OF_W))
    code.emit(*(compute("add", [p], [p], WORD_BYTES * _STEPS) for p in (_W, _K)))
    code.emit(compute("cmp", [], [_W, _TEMPORARY]), isa.branch("ne", ".Lrounds"))


def _add_input(code: Thumb2Listing) -> None:
    terms = (_W, _K, _TEMPORARY, _DIFFERENCES[0])
    code.heading("out = state + (a to h)")
    code.emit(isa.load([LR], SP, _INPUT))
    for half in (_STATE[:4], _STATE[4:]):
        code.emit(isa.load_multiple(terms, LR, advances=True))
        code.emit(*(compute("add", [x], [x, term]) for x, term in zip(half, terms, strict=True)))
    code.emit(isa.load([LR], SP, _OUT), isa.store_multiple(_STATE, LR))


def compression() -> Thumb2Listing:
    code = Thumb2Listing()
    code.comment("The frame holds out, state and the end of w.")
    code.emit(compute("add", [3], [2], WORD_BYTES * ROUNDS))
    code.emit(isa.push([0, 1, 3, *_SAVED, LR]))
    _schedule(code)
    _rounds(code)
    _add_input(code)
    code.emit(isa.release_stack(_FRAME_SIZE), isa.pop([*_SAVED, PC]))
    return aligned(code.lines, every_instruction)
