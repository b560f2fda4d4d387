"""The compression function of the `small` profile: one round in a loop.

The schedule is a ring of 16 words in the caller's block. The working variables stay on the stack,
and a round moves them along by storing each half of them with a new word in front.
"""

from opaquegen.codegen.kernels.sha512 import (
    BIG_SIGMA0,
    BIG_SIGMA1,
    BLOCK_SIZE,
    BLOCK_WORDS,
    ROUNDS,
    SMALL_SIGMA0,
    SMALL_SIGMA1,
)
from opaquegen.codegen.targets.armv7em.sha512 import frame
from opaquegen.codegen.targets.armv7em.sha512.frame import VARIABLES_SIZE, WORD_SIZE
from opaquegen.codegen.targets.armv7em.sha512.listing import Listing
from opaquegen.codegen.targets.armv7em.sha512.pairs import (
    Pair,
    add,
    add_sigma,
    bitwise,
    choose,
    register_list,
    register_pairs,
)

FRAME_SIZE = VARIABLES_SIZE
# STM stores lower registers first, so the two that hold new words come before the rest.
_TOTAL, _SCRATCH, *_VARIABLES = register_pairs(5)
_E_POINTER, _ROUND_OFFSET, _CONSTANT_POINTER, _BLOCK_POINTER = "r10", "r11", "r12", "lr"


def _load_scheduled(code: Listing, pair: Pair, age: int, pointer: str) -> None:
    """pair = W[t - age], whose address is left in `pointer`."""
    offset = _ROUND_OFFSET
    if age != BLOCK_WORDS:
        code.emit("sub", pointer, offset, f"#{age * WORD_SIZE}")
        offset = pointer
    code.emit("and", pointer, offset, f"#{BLOCK_SIZE - 1}")
    code.emit("add", pointer, _BLOCK_POINTER, narrow=True)
    code.emit("ldrd", *pair, f"[{pointer}]")


def _next_schedule_word(code: Listing) -> None:
    word, (pointer, own_pointer) = _VARIABLES[:2]
    code.comment("total = W[t]. The first 16 are the block itself.")
    _load_scheduled(code, _TOTAL, BLOCK_WORDS, own_pointer)
    code.emit("cmp", _ROUND_OFFSET, f"#{BLOCK_SIZE}")
    code.emit("blo", ".Lscheduled", narrow=True)
    for sigma, age in ((SMALL_SIGMA0, 15), (SMALL_SIGMA1, 2)):
        code.comment(f"total += {sigma.name}(W[t - {age}])")
        _load_scheduled(code, word, age, pointer)
        add_sigma(code, _TOTAL, sigma, word, _SCRATCH)
    code.comment("total += W[t - 7], and that replaces W[t - 16]")
    _load_scheduled(code, word, 7, pointer)
    add(code, _TOTAL, word)
    code.emit("strd", *_TOTAL, f"[{own_pointer}]")
    code.label(".Lscheduled")


def _advance_e(code: Listing) -> None:
    e, f, g = _VARIABLES
    code.heading("total += K[t] + h")
    code.emit("ldrd", *_SCRATCH, f"[{_CONSTANT_POINTER}]", f"#{WORD_SIZE}")
    add(code, _TOTAL, _SCRATCH)
    code.emit("ldrd", *_SCRATCH, f"[sp, #{7 * WORD_SIZE}]")
    add(code, _TOTAL, _SCRATCH)
    code.comment("total += Ch(e, f, g)")
    code.emit("ldm", _E_POINTER, register_list(e, f, g))
    choose(code, _SCRATCH, e, f, g)
    add(code, _TOTAL, _SCRATCH)
    code.comment("total += big_sigma1(e)")
    add_sigma(code, _TOTAL, BIG_SIGMA1, e, _SCRATCH)
    code.comment("e, f, g, h = d + total, e, f, g")
    code.emit("ldrd", *_SCRATCH, f"[sp, #{3 * WORD_SIZE}]")
    add(code, _SCRATCH, _TOTAL)
    code.emit("stm", _E_POINTER, register_list(_SCRATCH, e, f, g))


def _advance_a(code: Listing) -> None:
    a, b, c = _VARIABLES
    code.heading("total += Maj(a, b, c), as (a & b) + ((a ^ b) & c): the two share no bit")
    code.emit("ldm", "sp", register_list(a, b, c))
    bitwise(code, "ands", _SCRATCH, a, b)
    add(code, _TOTAL, _SCRATCH)
    bitwise(code, "eors", _SCRATCH, a, b)
    bitwise(code, "ands", _SCRATCH, _SCRATCH, c)
    add(code, _TOTAL, _SCRATCH)
    code.comment("total += big_sigma0(a)")
    add_sigma(code, _TOTAL, BIG_SIGMA0, a, _SCRATCH)
    code.comment("a, b, c, d = total, a, b, c")
    code.emit("stm", "sp", register_list(_TOTAL, a, b, c))


def compression() -> Listing:
    code = Listing()
    frame.enter(code, FRAME_SIZE)
    frame.copy_state_to_frame(code)
    frame.point_at_constants(code, _CONSTANT_POINTER)
    code.emit("mov", _BLOCK_POINTER, "r1", narrow=True)
    code.emit("mov.w", _ROUND_OFFSET, "#0")
    code.heading(
        f"Round t. {_ROUND_OFFSET} = 8t, total is in {_TOTAL}; {_E_POINTER} is at e, "
        f"{_CONSTANT_POINTER} at K[t] and {_BLOCK_POINTER} at the block."
    )
    code.label(".Lround")
    _next_schedule_word(code)
    _advance_e(code)
    _advance_a(code)
    code.emit("add.w", _ROUND_OFFSET, _ROUND_OFFSET, f"#{WORD_SIZE}")
    code.emit("cmp", _ROUND_OFFSET, f"#{ROUNDS * WORD_SIZE}")
    code.emit("bne.w", ".Lround")
    frame.add_to_state_and_return(code, FRAME_SIZE)
    return code
