"""Runs a user's own image on the emulated chip."""

from pathlib import Path

from elftools.elf.elffile import ELFFile

from opaquegen.errors import UsageError
from opaquegen.hil.chip import Chip
from opaquegen.hil.chip.system import SystemControl
from opaquegen.hil.families.family import Board
from opaquegen.hil.faults import FaultCause
from opaquegen.hil.firmware.build import flash_image
from opaquegen.hil.link import DeviceFailure


def _require_fit(elf: Path, board: Board) -> None:
    with elf.open("rb") as stream:
        segments = [each for each in ELFFile(stream).iter_segments("PT_LOAD") if each["p_filesz"]]
    start = min((each["p_paddr"] for each in segments), default=0)
    end = max((each["p_paddr"] + each["p_filesz"] for each in segments), default=0)
    if start != board.flash.start or end > board.flash.stop:
        raise UsageError(
            f"{elf} loads from {start:#x} to {end:#x}. Link it to begin at {board.flash.start:#x} "
            f"and to end by {board.flash.stop:#x}, as the flash of {board.name} does."
        )


class RunningFirmware:
    """Implements `EmulatedChip`, which documents it."""

    def __init__(self, elf: Path, board: Board, count_cycles: bool) -> None:
        _require_fit(elf, board)
        self._chip = Chip(board, count_cycles)
        self._chip.program(flash_image(elf))
        self._chip.reset()
        self._run()

    def exchange(self, data: bytes) -> bytes:
        usart = self._chip.usart
        if not isinstance(data, bytes | bytearray):
            raise UsageError(f"give `data` as bytes, not {data!r}.")
        if data and (mistake := usart.setup_mistake("receiver")):
            raise DeviceFailure(f"the emulated USART receives nothing: {mistake}.")
        usart.receive(data)
        self._run()
        return usart.take_sent()

    def _run(self) -> None:
        """A fault is named even if its handler then hangs."""
        try:
            self._chip.run()
        finally:
            system = self._chip.system
            if cause := FaultCause(system.read(SystemControl.CFSR)):
                address = system.read(SystemControl.BFAR)
                raise DeviceFailure(f"the firmware faulted: {cause.describe(address)}")
