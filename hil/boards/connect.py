"""Gets firmware running in QEMU or on a board, and opens the link to it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from opaquegen.errors import UsageError
from opaquegen.hil.boards.description import Board, LinkKind
from opaquegen.hil.boards.qemu import find_qemu, run_qemu
from opaquegen.hil.boards.serial_link import open_serial
from opaquegen.hil.firmware.build import Firmware
from opaquegen.hil.image import Image
from opaquegen.hil.link import Link

_RTT_SYMBOL = "_SEGGER_RTT"
_MOST_STATIC_DATA = (
    16 * 1024
)  # bench's firmware has the most, and the smallest board this much room


def link_kind(board: Board, port: str | None) -> LinkKind:
    """A port is never guessed: without one, a board is reached through its probe."""
    return "rtt" if board.loader == "pyocd" and port is None else "uart"


def check_attached(
    board: Board, port: str | None = None, probe: str | None = None, flash: bool = True
) -> None:
    """Refuse, before anything is built, a run that could not reach its board."""
    _check_options(board, port, probe, flash)
    if board.loader == "qemu":
        find_qemu()
    if board.loader != "pyocd":
        return
    if flash or port is None:
        from opaquegen.hil.boards.probe import choose_probe  # pyOCD takes a second to import

        choose_probe(probe)
    # A server behind a URL may accept only one connection.
    if port is not None and "://" not in port:
        with open_serial(port, board.baud):
            pass


@contextmanager
def connect(
    board: Board,
    firmware: Firmware,
    *,
    port: str | None = None,
    probe: str | None = None,
    flash: bool = True,
) -> Iterator[Link]:
    """A link to `firmware` on any board but the emulator."""
    with ExitStack() as stack:
        if board.loader == "qemu":
            yield stack.enter_context(run_qemu(firmware.elf))
        elif port is None:
            yield stack.enter_context(_over_rtt(board, firmware, probe, flash))
        else:
            # The port comes first, so that a wrong one costs the board nothing.
            link = stack.enter_context(open_serial(port, board.baud))
            if flash:
                stack.enter_context(_flashed(board, firmware, probe))
            yield link


def _check_options(board: Board, port: str | None, probe: str | None, flash: bool) -> None:
    options = {"--port": port is not None, "--probe": probe is not None, "--no-flash": not flash}
    given = [option for option, is_given in options.items() if is_given]
    if given and board.loader != "pyocd":
        raise UsageError(
            f"{given[0]} is for a physical board, and the board is {board.name}.\n"
            "  Name yours with --board; nothing is flashed without that."
        )
    if len(given) == len(options):
        raise UsageError("with --no-flash and --port, no probe is used. Leave out --probe.")


@contextmanager
def _flashed(board: Board, firmware: Firmware, probe: str | None) -> Iterator[None]:
    """The session stays open for the run: closing it switches the cycle counter off."""
    from opaquegen.hil.boards.probe import choose_probe, open_session, program, start

    with open_session(board, choose_probe(probe), halt=True) as session:
        program(session, board, firmware.binary.read_bytes())
        start(session, board)
        yield


@contextmanager
def _over_rtt(board: Board, firmware: Firmware, probe: str | None, flash: bool) -> Iterator[Link]:
    from opaquegen.hil.boards.probe import choose_probe, open_session, program, start
    from opaquegen.hil.boards.rtt_link import RttLink, erase_control_block

    symbols = Image(firmware.elf).symbols
    with open_session(board, choose_probe(probe), halt=flash) as session:
        if flash:
            program(session, board, firmware.binary.read_bytes())
            erase_control_block(session.target, symbols[_RTT_SYMBOL])
            start(session, board)
            yield RttLink(session.target, symbols[_RTT_SYMBOL])
        else:
            # Another build has its block elsewhere in its static data. The rest of RAM is not
            # searched: reset does not clear it, so an earlier program's block may still be there.
            yield RttLink(session.target, symbols["data_start"], _MOST_STATIC_DATA)
