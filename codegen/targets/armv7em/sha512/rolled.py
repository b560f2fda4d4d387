"""The compression function of the `small` profile: one round in a loop.

Only the latest 16 words of the schedule are kept, in the caller's block: W[t] replaces W[t - 16].
The working variables stay on the stack. A round shifts them by loading a, b, c and storing them one
place further on, behind the new a. It does the same with e, f, g.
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
from opaquegen.codegen.targets.arm.registers import LR, SP, register_name
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import Thumb2Listing
from opaquegen.codegen.targets.armv7em.pairs import Pair, register_pairs, registers_of
from opaquegen.codegen.targets.armv7em.sha512 import frame
from opaquegen.codegen.targets.armv7em.sha512.frame import E_POINTER, VARIABLES_SIZE, WORD_SIZE
from opaquegen.codegen.targets.armv7em.sha512.operations import add, add_sigma, bitwise, choose

FRAME_SIZE = VARIABLES_SIZE
# STM puts the lowest registers first in memory. The new a and the new e are computed in _TOTAL and
# _SCRATCH, so those two pairs must be lower than the variables that are stored behind them.
_TOTAL, _SCRATCH = register_pairs(2)
_ROUND_OFFSET, _BLOCK_POINTER = 12, LR
_CONSTANT_POINTER = 10  # unless a reserved register leaves none for it


def _load_scheduled(code: Thumb2Listing, pair: Pair, age: int, pointer: int) -> None:
    """Load W[t - age] into `pair`, and leave its address in the register `pointer`."""
    offset = _ROUND_OFFSET
    if age != BLOCK_WORDS:
        code.emit(isa.compute("sub", [pointer], [offset], age * WORD_SIZE))
        offset = pointer
    code.emit(isa.compute("and", [pointer], [offset], BLOCK_SIZE - 1))
    code.emit(isa.compute("add", [pointer], [pointer, _BLOCK_POINTER]))
    code.emit(isa.load(pair, pointer))


def _next_schedule_word(code: Thumb2Listing) -> None:
    word, (pointer, own_pointer) = register_pairs(4)[2:]
    code.comment("total = W[t - 16]. In the first 16 rounds that place holds W[t] already.")
    _load_scheduled(code, _TOTAL, BLOCK_WORDS, own_pointer)
    code.emit(isa.compute("cmp", [], [_ROUND_OFFSET], BLOCK_SIZE))
    code.emit(isa.branch("lo", ".Lscheduled", narrow=True))
    for sigma, age in ((SMALL_SIGMA0, 15), (SMALL_SIGMA1, 2)):
        code.comment(f"total += {sigma.name}(W[t - {age}])")
        _load_scheduled(code, word, age, pointer)
        add_sigma(code, _TOTAL, sigma, word, _SCRATCH)
    code.comment("total += W[t - 7]. This is W[t]: store it over W[t - 16].")
    _load_scheduled(code, word, 7, pointer)
    add(code, _TOTAL, word)
    code.emit(isa.store(_TOTAL, own_pointer))
    code.label(".Lscheduled")


def _load_constant(code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
    if reserved:
        pointer = _SCRATCH.low
        code.emit(*isa.address_of(pointer, frame.CONSTANTS_SYMBOL))
        code.emit(
            isa.compute("add", [pointer], [pointer, _ROUND_OFFSET]), isa.load(_SCRATCH, pointer)
        )
    else:
        code.emit(isa.load_and_advance(_SCRATCH, _CONSTANT_POINTER, WORD_SIZE))


def _advance_e(code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
    e, f, g = register_pairs(5, reserved)[2:]
    code.heading("total += K[t] + h")
    _load_constant(code, reserved)
    add(code, _TOTAL, _SCRATCH)
    code.emit(isa.load(_SCRATCH, SP, 7 * WORD_SIZE))
    add(code, _TOTAL, _SCRATCH)
    code.comment("total += Ch(e, f, g)")
    code.emit(isa.load_multiple(registers_of(e, f, g), E_POINTER))
    choose(code, _SCRATCH, e, f, g)
    add(code, _TOTAL, _SCRATCH)
    code.comment("total += big_sigma1(e)")
    add_sigma(code, _TOTAL, BIG_SIGMA1, e, _SCRATCH)
    code.comment("e, f, g, h = d + total, e, f, g")
    code.emit(isa.load(_SCRATCH, SP, 3 * WORD_SIZE))
    add(code, _SCRATCH, _TOTAL)
    code.emit(isa.store_multiple(registers_of(_SCRATCH, e, f, g), E_POINTER))


def _advance_a(code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
    a, b, c = register_pairs(5, reserved)[2:]
    code.heading("total += Maj(a, b, c) = (a & b) + ((a ^ b) & c), as no bit is set in both terms")
    code.emit(isa.load_multiple(registers_of(a, b, c), SP))
    bitwise(code, "ands", _SCRATCH, a, b)
    add(code, _TOTAL, _SCRATCH)
    bitwise(code, "eors", _SCRATCH, a, b)
    bitwise(code, "ands", _SCRATCH, _SCRATCH, c)
    add(code, _TOTAL, _SCRATCH)
    code.comment("total += big_sigma0(a)")
    add_sigma(code, _TOTAL, BIG_SIGMA0, a, _SCRATCH)
    code.comment("a, b, c, d = total, a, b, c")
    code.emit(isa.store_multiple(registers_of(_TOTAL, a, b, c), SP))


def compression(reserved: tuple[int, ...] = ()) -> Thumb2Listing:
    code = Thumb2Listing()
    frame.enter(code, FRAME_SIZE, reserved)
    frame.copy_state_to_frame(code, reserved)
    if not reserved:
        code.comment(f"{register_name(_CONSTANT_POINTER)} will point to K[t].")
        code.emit(*isa.address_of(_CONSTANT_POINTER, frame.CONSTANTS_SYMBOL))
    code.emit(isa.compute("mov", [_BLOCK_POINTER], [1]))
    code.emit(isa.compute("mov", [_ROUND_OFFSET], [], 0))
    code.heading(
        f"Round t. {register_name(_ROUND_OFFSET)} = 8t and {_TOTAL} = total. "
        f"{register_name(E_POINTER)} points to e "
        f"and {register_name(_BLOCK_POINTER)} to the block."
    )
    code.label(".Lround")
    _next_schedule_word(code)
    _advance_e(code, reserved)
    _advance_a(code, reserved)
    code.emit(isa.compute("add", [_ROUND_OFFSET], [_ROUND_OFFSET], WORD_SIZE))
    code.emit(isa.compute("cmp", [], [_ROUND_OFFSET], ROUNDS * WORD_SIZE))
    code.emit(isa.branch("ne", ".Lround"))
    frame.add_to_state_and_return(code, FRAME_SIZE, reserved)
    return aligned(code.lines, every_instruction)
