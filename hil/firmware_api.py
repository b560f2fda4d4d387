"""The public way to run and to check firmware of your own."""

from os import PathLike
from typing import Protocol

from opaquegen.errors import CheckFailed, UsageError, hil_extra
from opaquegen.hil.api import as_text
from opaquegen.user_files import as_path


class EmulatedChip(Protocol):
    def exchange(self, data: bytes) -> bytes:
        """Send bytes to the board's USART, and return what it sends before it next waits."""
        ...


def emulate(
    elf: str | PathLike[str], board: str = "emulator", *, cycles: bool = False
) -> EmulatedChip:
    """Start a linked image on an emulation of `board`. It must execute YIELD whenever it waits.

    With `cycles`, the chip's cycle counter follows the cycle model. A fault raises `CheckFailed`.
    """
    with hil_extra():
        from opaquegen.hil.boards.catalog import find_board
        from opaquegen.hil.own_firmware import RunningFirmware
        from opaquegen.hil.verify.secrets.library import open_image

    path = as_path(elf, "elf")
    open_image(path)  # which refuses anything but a linked image for Arm
    return RunningFirmware(path, find_board(as_text(board, "board")), cycles)


def check_constant_time(
    elf: str | PathLike[str], function: str, /, *arguments: bytes | int, core: str | None = None
) -> None:
    """Raise `CheckFailed` if a secret can affect the timing of this call in a linked image.

    A `bytes` argument stands for a pointer to that many secret bytes, and an `int` is public.
    """
    with hil_extra():
        from opaquegen.hil.verify.secrets.attributes import core_named
        from opaquegen.hil.verify.secrets.own_function import timing_faults

    for each in arguments:
        if not (isinstance(each, bytes) or (isinstance(each, int) and -(2**31) <= each < 2**32)):
            raise UsageError(f"give each argument as bytes or as an int of 32 bits, not {each!r}.")
    named = None if core is None else core_named(as_text(core, "core"))
    if faults := timing_faults(
        as_path(elf, "elf"), as_text(function, "function"), arguments, named
    ):
        raise CheckFailed("\n  ".join([f"{function} is not shown to be constant-time:", *faults]))
