"""The entry and exit that both forms of the compression function share.

The eight working variables lie at the bottom of the stack frame, in the order a to h.
"""

from opaquegen.codegen.targets.armv7em.sha512.listing import Listing
from opaquegen.codegen.targets.armv7em.sha512.pairs import add, register_list, register_pairs

WORD_SIZE = 8
VARIABLES_SIZE = 8 * WORD_SIZE
SAVED_SIZE = 4 * 10
CONSTANTS_SYMBOL = "round_constants"


def enter(code: Listing, frame_size: int) -> None:
    code.comment("The address of the state is kept above the frame.")
    code.emit("push", "{r0, r4-r11, lr}")
    code.emit("sub.w", "sp", "sp", f"#{frame_size}")


def copy_state_to_frame(code: Listing) -> None:
    """Advances r0, and leaves r10 at e."""
    code.emit("add.w", "r10", "sp", f"#{VARIABLES_SIZE // 2}")
    for half in ("sp", "r10"):
        code.emit("ldm", "r0!", "{r2-r9}")
        code.emit("stm", half, "{r2-r9}")


def point_at_constants(code: Listing, register: str) -> None:
    code.emit("movw", register, f"#:lower16:{CONSTANTS_SYMBOL}")
    code.emit("movt", register, f"#:upper16:{CONSTANTS_SYMBOL}")


def add_to_state_and_return(code: Listing, frame_size: int) -> None:
    pairs = register_pairs(4)
    old, new = pairs[:2], pairs[2:]
    code.heading("state += a, b, ... h, two words at a time")
    code.load("r8", "sp", frame_size)
    code.emit("mov", "r9", "sp", narrow=True)
    code.emit("add.w", "r10", "sp", f"#{VARIABLES_SIZE}")
    code.label(".Lfeed_forward")
    code.emit("ldm", "r8", register_list(*old))
    code.emit("ldm", "r9!", register_list(*new))
    for total, term in zip(old, new, strict=True):
        add(code, total, term)
    code.emit("stm", "r8!", register_list(*old))
    code.emit("cmp", "r9", "r10", narrow=True)
    code.emit("bne", ".Lfeed_forward", narrow=True)
    code.emit("add.w", "sp", "sp", f"#{frame_size}")
    code.emit("pop", "{r0, r4-r11, pc}")
