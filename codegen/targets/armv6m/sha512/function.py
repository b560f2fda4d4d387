"""The whole function: five passes of 16 rounds, with 16 new words of the schedule between them."""

from opaquegen.codegen.kernels.sha512 import BLOCK_SIZE, ROUNDS
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, register_name
from opaquegen.codegen.targets.armv6m.instructions import (
    WORD_BYTES,
    Listing,
    branch,
    data,
    on_stack,
    transfer,
    transfer_many,
)
from opaquegen.codegen.targets.armv6m.sha512 import schedule
from opaquegen.codegen.targets.armv6m.sha512.pairs import (
    CURSOR,
    SCRATCH,
    TERM,
    TOTAL,
    WORD_SIZE,
    add,
    load,
)
from opaquegen.codegen.targets.armv6m.sha512.rounds import (
    CONSTANT_POINTER,
    GROUP_SIZE,
    VARIABLES_SIZE,
    one_round,
)

_STATE, _BLOCK, _CONSTANTS, _CONSTANTS_END = range(4)  # registers on entry; the last is computed
_KEPT = (_STATE, _BLOCK, _CONSTANTS_END)
_CALLEE_SAVED = range(4, 8)
# The kept registers are pushed first, so they lie above the working variables.
_STATE_SLOT, _BLOCK_SLOT, _CONSTANTS_END_SLOT = (VARIABLES_SIZE + WORD_BYTES * i for i in range(3))
_FRAME_SIZE = VARIABLES_SIZE + WORD_BYTES * len(_KEPT)

STACK_SIZE = _FRAME_SIZE + WORD_BYTES * (len(_CALLEE_SAVED) + 1)


def compression(*, small: bool) -> Listing:
    code = Listing()
    _enter(code)
    code.comment("")
    code.label(".Lpass")
    _sixteen_rounds(code, small)
    code.emit(transfer("ldr", SCRATCH, SP, _CONSTANTS_END_SLOT))
    code.emit(data("cmp", SCRATCH, CONSTANT_POINTER), branch("bne", ".Lanother_pass"))
    _add_to_state_and_return(code)
    code.comment("")
    code.label(".Lanother_pass")
    (schedule.in_one_loop if small else schedule.in_stretches)(code, _BLOCK_SLOT)
    code.emit(branch("b", ".Lpass"))
    return code


def _enter(code: Listing) -> None:
    code.heading("Keep the addresses of the state, the block and the end of K. r12 -> K[t].")
    code.emit(data("mov", CONSTANT_POINTER, _CONSTANTS))
    code.emit(data("movs", _CONSTANTS_END, f"#{ROUNDS}"))
    code.emit(data("lsls", _CONSTANTS_END, _CONSTANTS_END, f"#{WORD_SIZE.bit_length() - 1}"))
    code.emit(data("add", _CONSTANTS_END, _CONSTANTS))
    code.emit(on_stack("push", [*_KEPT, *_CALLEE_SAVED, LR]))
    code.emit(data("sub", SP, SP, f"#{VARIABLES_SIZE}"))
    code.comment("a, ..., h = the state")
    destination, carriers = 1, range(2, 8)
    code.emit(data("mov", destination, SP))
    for copied in range(0, VARIABLES_SIZE // WORD_BYTES, len(carriers)):
        registers = carriers[: VARIABLES_SIZE // WORD_BYTES - copied]
        code.emit(transfer_many("ldm", _STATE, registers))
        code.emit(transfer_many("stm", destination, registers))


def _sixteen_rounds(code: Listing, small: bool) -> None:
    code.comment(f"16 rounds. {register_name(CURSOR)} -> W[t], and lr -> the end of the block.")
    code.emit(transfer("ldr", CURSOR, SP, _BLOCK_SLOT), data("movs", SCRATCH, f"#{BLOCK_SIZE}"))
    code.emit(data("add", SCRATCH, CURSOR), data("mov", LR, SCRATCH))
    code.label(".Lround")
    for renamed in range(1 if small else GROUP_SIZE):
        one_round(code, renamed, moves_values=small)
    code.emit(data("cmp", CURSOR, LR))
    if small:
        code.emit(branch("bne", ".Lround"))
    else:  # a conditional branch reaches only 256 bytes
        code.emit(branch("beq", ".Lrounds_done"), branch("b", ".Lround"))
        code.label(".Lrounds_done")


def _add_to_state_and_return(code: Listing) -> None:
    state, variable, end = SCRATCH, CURSOR, 2
    code.heading("state += a, ..., h")
    code.emit(transfer("ldr", state, SP, _STATE_SLOT), data("mov", variable, SP))
    code.emit(data("add", end, SP, f"#{VARIABLES_SIZE}"))
    code.label(".Ladd_to_state")
    load(code, TOTAL, state, 0)
    code.emit(transfer_many("ldm", variable, TERM))
    add(code, TOTAL, TERM)
    code.emit(transfer_many("stm", state, TOTAL))
    code.emit(data("cmp", variable, end), branch("bne", ".Ladd_to_state"))
    code.emit(data("add", SP, SP, f"#{_FRAME_SIZE}"), on_stack("pop", [*_CALLEE_SAVED, PC]))
