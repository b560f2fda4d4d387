"""Chooses a debug probe, and flashes and starts a board through it with pyOCD."""

import io
import shlex
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

from pyocd.core import exceptions
from pyocd.core.helpers import ConnectHelper
from pyocd.core.session import Session
from pyocd.core.target import Target
from pyocd.flash.file_programmer import FileProgrammer

from opaquegen.errors import UsageError
from opaquegen.hil.families.family import Board
from opaquegen.hil.link import LinkError

# pyusb raises the last three: for a lost probe, for denied access, and for a missing driver.
_PROBE_FAILURES = (exceptions.Error, OSError, ValueError, NotImplementedError)
_CONNECTING_ADVICE = (
    "Close any debugger that uses the probe, and check the board's power and SWD jumpers.\n"
    "  If its program sleeps or reuses the SWD pins, put `connect_mode: under-reset` in pyocd.yaml."
)


def choose_probe(wanted: str | None) -> Any:
    """The one attached probe, or the one whose unique ID is or contains `wanted`."""
    with reporting_failure("list the debug probes", "Unplug the probe and plug it in again."):
        attached = ConnectHelper.get_all_connected_probes(blocking=False)
    if not attached:
        raise UsageError(
            "no debug probe was found.\n"
            "  Plug in the board's ST-LINK socket with a data cable; Linux also needs pyOCD's udev "
            "rules.\n  To run without a board, use --board emulator."
        )
    fragment = (wanted or "").lower()
    matches = [probe for probe in attached if fragment == probe.unique_id.lower()]
    matches = matches or [probe for probe in attached if fragment in probe.unique_id.lower()]
    if len(matches) == 1:
        return matches[0]
    if wanted:
        problem = f"{len(matches) or 'no'} debug probes match {wanted!r}"
    else:
        problem = f"{len(matches)} debug probes are attached"
    choices = [f"  --probe {probe.unique_id}  ({probe.description})" for probe in attached]
    raise UsageError("\n".join([f"{problem}. Choose one with:", *choices]))


@contextmanager
def reporting_failure(action: str, advice: str) -> Iterator[None]:
    """Turn an error from pyOCD into one that says which action failed, and what to do."""
    try:
        yield
    except _PROBE_FAILURES as error:
        cause = str(error) or type(error).__name__
        raise LinkError(f"could not {action}: {cause}\n  {advice}") from error


def new_session(board: Board, probe: Any, halt: bool = False) -> Any:
    """Set pyOCD up, with any options in the current folder's `pyocd.yaml`.

    This asks the probe for its version, but does not yet touch the chip.
    """
    options = {"target_override": board.pyocd_target, "hide_programming_progress": True}
    defaults = {
        "connect_mode": "halt" if halt else "attach",
        "auto_unlock": False,  # unlocking a protected chip would erase all of it
    }
    try:
        with chdir(Path.cwd()):  # pyOCD moves to PYOCD_PROJECT_DIR, and would stay there
            return Session(probe, options=options, option_defaults=defaults)
    except Exception as error:  # pyOCD parses the user's YAML, and runs their script
        raise LinkError(
            f"could not set up pyOCD for {board.name}: {error}\n  {_set_up_advice(board, error)}"
        ) from error


def _set_up_advice(board: Board, error: Exception) -> str:
    if isinstance(error, exceptions.TargetSupportError):
        return (
            "Check its pyocd_target. If pyOCD needs a pack for that chip, run: "
            f"pyocd pack install {shlex.quote(board.pyocd_target)}"
        )
    if not isinstance(error, exceptions.ProbeError):
        return "Check any pyocd.yaml and pyocd_user.py in the current folder."
    if "firmware" in str(error):
        return (
            "Update the probe's firmware, to V2J24 or later for an ST-LINK/V2. "
            "ST's STM32CubeProgrammer does that."
        )
    return "Close any debugger that uses the probe, or unplug it and plug it in again."


@contextmanager
def open_session(board: Board, probe: Any, halt: bool) -> Iterator[Any]:
    """Connect to the board's core, and check that it is the right chip."""
    session = new_session(board, probe, halt)
    try:
        with reporting_failure(
            f"connect to {board.name} through the probe {probe.unique_id}", _CONNECTING_ADVICE
        ):
            session.open()
            _check_device(board, board.family.read_device_id(session.target.read32))
        yield session
    finally:
        with suppress(*_PROBE_FAILURES):  # an unplugged probe has already caused an error
            session.close()


def program(session: Any, board: Board, binary: bytes) -> None:
    """Flash `binary`, read it back, and leave the core halted at its reset vector."""
    advice = "Check the cable, and that the flash is not read- or write-protected."
    with reporting_failure(f"flash {board.name}", advice):
        if not session.target.memory_map.get_region_for_address(board.flash.start).is_flash:
            raise exceptions.TargetSupportError(
                f"{board.pyocd_target} has no {board.family.name} flash"
            )
        # Halting is not enough. pyOCD flashes by running code on the core, which the old program's
        # interrupts, watchdog and memory protection would disturb. A reset switches them off.
        session.target.reset_and_halt()
        programmer = FileProgrammer(session, chip_erase="sector")
        try:
            programmer.program(io.BytesIO(binary), "bin", base_address=board.flash.start)
        finally:
            session.target.reset_and_halt()  # or the core would resume inside the flash algorithm
        if bytes(session.target.read_memory_block8(board.flash.start, len(binary))) != binary:
            raise exceptions.FlashProgramFailure("what was read back differs")


def start(session: Any, board: Board) -> None:
    with reporting_failure(f"start {board.name}", "Check the cable and run again."):
        if (entry := session.target.read_core_register("pc")) not in board.flash:
            raise LinkError(
                f"{board.name} was flashed, but after a reset it starts at {entry:#010x}, outside "
                "its flash.\n  Set its boot pin (BOOT0) low, switch it off and on, and run again."
            )
        # A fault must reach the firmware's handler, which reports it, rather than halt the core.
        session.target.set_vector_catch(Target.VectorCatch.NONE)
        session.target.resume()


def _check_device(board: Board, device_id: int) -> None:
    if board.device_id not in (None, device_id):
        raise UsageError(
            f"the attached chip is not that of {board.name}: its device ID is {device_id:#05x}, "
            f"not {board.device_id:#05x}. Nothing was flashed.\n  Check --board and --probe."
        )
    if device_id not in board.family.device_ids:
        raise UsageError(
            f"the attached chip is not that of {board.name}: its device ID is {device_id:#05x}, "
            f"which no {board.family.name} has. Nothing was flashed.\n  Check --board and --probe."
        )
