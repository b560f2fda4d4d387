"""Names that have moved."""

from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.families.family import Board, LinkKind

EMULATOR, QEMU = find_board("emulator"), find_board("qemu")

__all__ = ["EMULATOR", "QEMU", "Board", "LinkKind"]
