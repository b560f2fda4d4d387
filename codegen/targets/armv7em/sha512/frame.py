"""The entry and exit that both forms of the compression function share.

The eight working variables lie at the bottom of the stack frame, in the order a to h.
"""

from opaquegen.codegen.targets.arm.convention import callee_saved
from opaquegen.codegen.targets.arm.registers import LR, PC, SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Thumb2Listing
from opaquegen.codegen.targets.armv7em.pairs import register_pairs, registers_of, usable_registers
from opaquegen.codegen.targets.armv7em.sha512.operations import add

WORD_SIZE = 8
VARIABLES_SIZE = 8 * WORD_SIZE
CONSTANTS_SYMBOL = "round_constants"
E_POINTER = 11  # the register in which `copy_state_to_frame` leaves the address of e


def _saved(reserved: tuple[int, ...]) -> list[int]:
    """The state's address, and the registers that C expects to be preserved."""
    return [0, *callee_saved(reserved)]


def saved_size(reserved: tuple[int, ...]) -> int:
    return 4 * (len(_saved(reserved)) + 1)  # with the return address


def enter(code: Thumb2Listing, frame_size: int, reserved: tuple[int, ...]) -> None:
    code.comment("r0 is saved too: the state's address is needed again at the end.")
    code.emit(isa.push([*_saved(reserved), LR]), isa.reserve_stack(frame_size))


def copy_state_to_frame(code: Thumb2Listing, reserved: tuple[int, ...]) -> None:
    """Set a to h from the state at r0. Overwrites r0 and r2-r10, and sets `E_POINTER`."""
    code.emit(isa.compute("add", [E_POINTER], [SP], VARIABLES_SIZE // 2))
    four_words = usable_registers(reserved)[2:10]
    for destination in (SP, E_POINTER):
        code.emit(isa.load_multiple(four_words, 0, advances=True))
        code.emit(isa.store_multiple(four_words, destination))


def add_to_state_and_return(
    code: Thumb2Listing, frame_size: int, reserved: tuple[int, ...]
) -> None:
    pairs = register_pairs(4)
    old, new = pairs[:2], pairs[2:]
    state, variables, end = 8, 10, 11  # the registers that hold these addresses
    code.heading("Add a to h to the state, two words at a time.")
    code.emit(isa.load([state], SP, frame_size))
    code.emit(isa.compute("mov", [variables], [SP]))
    code.emit(isa.compute("add", [end], [SP], VARIABLES_SIZE))
    code.label(".Lfeed_forward")
    code.emit(isa.load_multiple(registers_of(*old), state))
    code.emit(isa.load_multiple(registers_of(*new), variables, advances=True))
    for total, term in zip(old, new, strict=True):
        add(code, total, term)
    code.emit(isa.store_multiple(registers_of(*old), state, advances=True))
    code.emit(isa.compute("cmp", [], [variables, end]))
    code.emit(isa.branch("ne", ".Lfeed_forward", narrow=True))
    code.emit(isa.release_stack(frame_size), isa.pop([*_saved(reserved), PC]))
