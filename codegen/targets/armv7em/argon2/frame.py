"""The entry and exit that both forms of the compression function share.

The stack frame is one block, which is called r.
"""

from opaquegen.codegen.kernels.argon2 import BLOCK_SIZE
from opaquegen.codegen.targets.arm.registers import LR, PC, SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Thumb2Listing

_SAVED = (0, 4, 5, 6, 7, 8, 10, 11)  # the address of `out`, and the registers that C keeps
STACK = BLOCK_SIZE + 4 * (len(_SAVED) + 1)  # with the return address
OUT_OFFSET = BLOCK_SIZE
"""Where the address of `out` is, from sp."""

_OUT, _X, _Y, _R, _END = 0, 1, 2, 3, LR
_CHUNK, _OTHER_CHUNK = (4, 5, 6, 7), (8, 10, 11, 12)


def enter(code: Thumb2Listing, chunks_per_turn: int) -> None:
    """Open the frame, set r = x ^ y, and add that to `out`. A chunk is 16 bytes."""
    code.comment("r0 is saved too: the address of out is needed again at the end.")
    code.emit(isa.push([*_SAVED, LR]), isa.reserve_stack(BLOCK_SIZE))
    code.heading("r = x ^ y, and out ^= r. The frame holds r.")
    _start_pass(code, ".Lcombine")
    for _ in range(chunks_per_turn):
        code.emit(isa.load_multiple(_CHUNK, _X, advances=True))
        _xor_into_chunk(code, _Y, advances=True)
        code.emit(isa.store_multiple(_CHUNK, _R, advances=True))
        _add_chunk_to_out(code)
    _end_pass(code, ".Lcombine")


def add_frame_to_out(code: Thumb2Listing) -> None:
    code.heading("out ^= r")
    code.emit(isa.load([_OUT], SP, OUT_OFFSET))
    _start_pass(code, ".Lfeed_forward")
    code.emit(isa.load_multiple(_CHUNK, _R, advances=True))
    _add_chunk_to_out(code)
    _end_pass(code, ".Lfeed_forward")


def leave(code: Thumb2Listing) -> None:
    code.emit(isa.release_stack(BLOCK_SIZE), isa.pop([*_SAVED, PC]))


def _start_pass(code: Thumb2Listing, label: str) -> None:
    code.emit(isa.compute("mov", [_R], [SP]), isa.compute("add", [_END], [SP], BLOCK_SIZE))
    code.label(label, aligned=True)


def _end_pass(code: Thumb2Listing, label: str) -> None:
    code.emit(isa.compute("cmp", [], [_R, _END]), isa.branch("ne", label, narrow=True))


def _xor_into_chunk(code: Thumb2Listing, pointer: int, *, advances: bool) -> None:
    code.emit(isa.load_multiple(_OTHER_CHUNK, pointer, advances=advances))
    for total, term in zip(_CHUNK, _OTHER_CHUNK, strict=True):
        code.emit(isa.compute("eor", [total], [total, term]))


def _add_chunk_to_out(code: Thumb2Listing) -> None:
    _xor_into_chunk(code, _OUT, advances=False)
    code.emit(isa.store_multiple(_CHUNK, _OUT, advances=True))
