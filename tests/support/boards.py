"""The two built-in boards that need no hardware."""

from opaquegen.hil.boards.catalog import find_board

EMULATOR, QEMU = find_board("emulator"), find_board("qemu")
