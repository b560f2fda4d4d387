"""The compression function of the `small` profile: one mix in a loop, steered by a table."""

from opaquegen.codegen.kernels.argon2 import REPEATS, SWEEPS, WORD_SIZE
from opaquegen.codegen.targets.arm.registers import LR, SP, register_name
from opaquegen.codegen.targets.armv7em.argon2 import frame, mixing
from opaquegen.codegen.targets.armv7em.argon2.mixing import WORKING_REGISTERS, Placement
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import BitField, Shift, Thumb2Listing

TABLE_SYMBOL = "quarters"
TABLE = [(quarter, sweep.stride) for sweep in SWEEPS for quarter in sweep.quarters]
"""In flash, a row is the four places as bytes, then the stride as four equal bytes."""

_ROW_SIZE = 8
_ROW_POINTER, _PLACES = 0, LR


def _point_at_word(code: Thumb2Listing, pointer: int, index: int) -> None:
    """Put the address of a, b, c or d in `pointer`."""
    to_bytes = Shift("lsl", WORD_SIZE.bit_length() - 1)
    code.emit(isa.compute("ubfx", [pointer], [_PLACES], BitField(8 * index, 8)))
    code.emit(isa.compute("add", [pointer], [SP, pointer], to_bytes))


def _mix_quarter(code: Thumb2Listing) -> None:
    before = Placement.leaving(WORKING_REGISTERS[0])
    code.comment(f"Load {before}.")
    for index, word in enumerate(before.words.values()):
        _point_at_word(code, before.spare, index)
        code.emit(isa.load([word.low, word.high], before.spare))
    arithmetic, after = mixing.mix(before)
    code.emit(*arithmetic)
    code.comment(f"Store {after}.")
    for index, word in enumerate(after.words.values()):
        _point_at_word(code, after.spare, index)
        code.emit(isa.store([word.low, word.high], after.spare))


def _repeat(code: Thumb2Listing) -> None:
    stride, mask = WORKING_REGISTERS[:2]
    code.heading(
        f"Move to the next row or column. The bits of {REPEATS - 1} * stride hold its number in "
        "each place, so they are all zero again after the last."
    )
    code.emit(isa.load([stride], _ROW_POINTER, _ROW_SIZE // 2))
    code.emit(isa.compute("add", [_PLACES], [_PLACES, stride]))
    code.emit(isa.compute("rsb", [mask], [stride, stride], Shift("lsl", REPEATS.bit_length() - 1)))
    code.emit(isa.compute("tst", [], [_PLACES, mask]), isa.branch("ne", ".Lmix"))
    code.heading("Move to the table's next quarter.")
    code.emit(isa.compute("adds", [_ROW_POINTER], [_ROW_POINTER], _ROW_SIZE))
    code.emit(isa.load([_PLACES], _ROW_POINTER))
    code.emit(isa.compute("cmp", [], [_PLACES], 0), isa.branch("ne", ".Lmix"))


def compression() -> Thumb2Listing:
    code = Thumb2Listing()
    frame.enter(code, chunks_per_turn=1)
    code.heading(
        f"Permute r. {register_name(_ROW_POINTER)} points into the table of quarters, and the "
        f"bytes of {register_name(_PLACES)} are the places of a, b, c and d."
    )
    code.emit(*mixing.load_factors(), *isa.address_of(_ROW_POINTER, TABLE_SYMBOL))
    code.emit(isa.load([_PLACES], _ROW_POINTER))
    code.label(".Lmix", aligned=True)
    _mix_quarter(code)
    _repeat(code)
    frame.add_frame_to_out(code)
    frame.leave(code)
    return aligned(code.lines, every_instruction)
