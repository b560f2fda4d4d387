"""`--board external`: a user's own firmware, which has the harness linked in and is running."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opaquegen.codegen.output import write_tree
from opaquegen.errors import UsageError
from opaquegen.hil.boards.serial_link import open_serial
from opaquegen.hil.device import CALL_PATIENCE, Connection
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.suites import SUITES
from opaquegen.hil.wire.frames import CHECKSUM, HEADER, FrameKind
from opaquegen.hil.wire.session import Session, line_speed

LEAST_WORK_AREA = 4096

_MOST_MISALIGNMENT = 7  # bytes that the harness gives up if its work area is not 8-aligned
_COUNTER_READINGS = struct.Struct("<3I")

_COMMON_HEADER = "opaquegen/common.h"


def save_harness(tree: Path, folder: Path) -> list[Path]:
    """Write the harness for `tree`. It replaces an earlier harness, and nothing else."""
    harness = Harness.around(tree)
    if any(_is_within(folder, tree / name) for name in ("src", "include")):
        raise UsageError(
            f"{folder} is among the tree's own sources.\n"
            "  Save the harness beside the tree. No files were written."
        )
    files = harness.files
    if SUITES.known_to(tree) is not SUITES:  # an emitted folder, whose user may have no tree
        files[_COMMON_HEADER] = (tree / "include" / _COMMON_HEADER).read_text(encoding="utf-8")
    write_tree(folder, harness.options, files, kind="harness")
    return [folder / name for name in sorted(files)]


def _is_within(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


@contextmanager
def open_external(tree: Path, port: str, baud: int) -> Iterator["ExternalConnection"]:
    harness = Harness.around(tree)
    with open_serial(port, baud) as link:
        yield ExternalConnection(Session(link, line_speed(baud)), harness)


class ExternalConnection(Connection):
    """Nothing is known about this device's core, so its counter's rate is taken on trust."""

    _WAY_OUT = (
        "Run `opaquegen hil TREE --save-harness DIR` again, then rebuild and flash your firmware."
    )

    def __init__(self, session: Session, harness: Harness) -> None:
        super().__init__(session, harness)
        work_area = self.capacity + HEADER.size + CHECKSUM.size
        if work_area + _MOST_MISALIGNMENT < LEAST_WORK_AREA:
            raise UsageError(
                "the device's work area is too small.\n"
                f"  Give og_hil_serve {LEAST_WORK_AREA:,} bytes or more, and their size in bytes."
            )
        self._counter_problem = self._watch_counter()

    @property
    def counter_problem(self) -> str | None:
        return self._counter_problem

    def _watch_counter(self) -> str | None:
        """A counter of fewer than 32 bits can wrap unseen within a call, so it is not believed."""
        if not self._has_counter:
            return "the firmware's og_hil_port has no `cycles` function"
        reply = self.session.exchange(FrameKind.WATCH_COUNTER, b"", CALL_PATIENCE)
        first, before, last = _COUNTER_READINGS.unpack(reply.payload)
        if (last - before) % 2**32 >= 2**31:
            return (
                f"the cycle counter went back from {before:#x} to {last:#x}. It must count up "
                "through all 32 bits, so count the wraps of a narrower one such as SysTick"
            )
        return "the cycle counter is stuck" if last == first else None
