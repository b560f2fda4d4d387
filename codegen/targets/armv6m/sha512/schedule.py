"""The message schedule, 16 words at a time. In the caller's block, W[t] replaces W[t - 16]."""

from collections.abc import Callable
from itertools import pairwise

from opaquegen.codegen.kernels.sha512 import BLOCK_SIZE, BLOCK_WORDS, SMALL_SIGMA0, SMALL_SIGMA1
from opaquegen.codegen.targets.arm.registers import LR, SP, register_name
from opaquegen.codegen.targets.armv6m.instructions import Listing, branch, data, transfer
from opaquegen.codegen.targets.armv6m.sha512.pairs import (
    CURSOR,
    OPERAND,
    SCRATCH,
    TERM,
    TOTAL,
    WORD_SIZE,
    add,
    add_sigma,
    load,
    store,
)

_PLAIN_AGE = 7
_SIGMAS_BY_AGE = {15: SMALL_SIGMA0, 2: SMALL_SIGMA1}
_AGES = (_PLAIN_AGE, *_SIGMAS_BY_AGE, BLOCK_WORDS)

Locate = Callable[[int], tuple[int, int]]
"""Takes an age, and gives a base register and an offset for W[t - age]. It may emit code."""


def _next_word(code: Listing, locate: Locate) -> None:
    code.comment(f"total = W[t - {_PLAIN_AGE}]")
    load(code, TOTAL, *locate(_PLAIN_AGE))
    for age, sigma in _SIGMAS_BY_AGE.items():
        code.comment(f"total += {sigma.name}(W[t - {age}])")
        load(code, OPERAND, *locate(age))
        add_sigma(code, sigma)
    code.comment(f"W[t] = W[t - {BLOCK_WORDS}] + total")
    place = locate(BLOCK_WORDS)
    load(code, TERM, *place)
    add(code, TOTAL, TERM)
    store(code, TOTAL, *place)


def in_one_loop(code: Listing, block_slot: int) -> None:
    """Each word's place is computed modulo the block's size. `block_slot` holds its address."""
    unused_bits = f"#{32 - (BLOCK_SIZE - 1).bit_length()}"

    def locate(age: int) -> tuple[int, int]:
        code.emit(data("movs", SCRATCH, CURSOR))
        if age != BLOCK_WORDS:
            code.emit(data("subs", SCRATCH, f"#{age * WORD_SIZE}"))
            code.emit(data("lsls", SCRATCH, SCRATCH, unused_bits))
            code.emit(data("lsrs", SCRATCH, SCRATCH, unused_bits))
        code.emit(data("add", SCRATCH, LR))
        return SCRATCH, 0

    code.heading(f"The next 16 words of W. lr -> block, and {register_name(CURSOR)} = 8t mod 128.")
    code.emit(transfer("ldr", SCRATCH, SP, block_slot), data("mov", LR, SCRATCH))
    code.emit(data("movs", CURSOR, "#0"))
    code.label(".Lschedule")
    _next_word(code, locate)
    code.emit(data("adds", CURSOR, f"#{WORD_SIZE}"))
    code.emit(data("cmp", CURSOR, f"#{BLOCK_SIZE}"), branch("bne", ".Lschedule"))


def in_stretches(code: Listing, block_slot: int) -> None:
    """One loop for each stretch of the block in which no word's place wraps around.

    Within a stretch, the words that W[t] needs are at fixed distances from a moving pointer. One
    of them starts at the front of the block, so that pointer does too.
    """
    for start, end in pairwise([0, *sorted(_AGES)]):
        offsets = {age: (start - age) % BLOCK_WORDS * WORD_SIZE for age in _AGES}
        places = {age: (CURSOR, offset) for age, offset in offsets.items()}
        which = f"{start} to {end - 1}" if end - start > 1 else start
        code.heading(f"The next W[t], for t mod 16 = {which}.")
        code.emit(transfer("ldr", CURSOR, SP, block_slot))
        if end - start == 1:
            _next_word(code, places.__getitem__)
            continue
        code.emit(data("movs", SCRATCH, f"#{(end - start) * WORD_SIZE}"))
        code.emit(data("add", SCRATCH, CURSOR), data("mov", LR, SCRATCH, comment="the loop's end"))
        code.label(f".Lschedule_{start}")
        _next_word(code, places.__getitem__)
        code.emit(data("adds", CURSOR, f"#{WORD_SIZE}"))
        code.emit(data("cmp", CURSOR, LR), branch("bne", f".Lschedule_{start}"))
