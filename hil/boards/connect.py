"""Gets firmware running in QEMU or on a board, and opens the link to it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from opaquegen.errors import UsageError
from opaquegen.hil.boards.qemu import find_qemu, run_qemu
from opaquegen.hil.boards.serial_link import open_serial
from opaquegen.hil.families.family import Board, LinkKind
from opaquegen.hil.firmware.build import Firmware
from opaquegen.hil.image import Image
from opaquegen.hil.link import Link

_RTT_SYMBOL = "_SEGGER_RTT"
# Enough for bench's firmware, which has the most static data, and within the smallest board's RAM.
_MOST_STATIC_DATA = 16 * 1024


def link_kind(board: Board, port: str | None) -> LinkKind:
    """A physical board is reached through its debug probe, unless the user names a port."""
    return "rtt" if board.loader == "pyocd" and port is None else "uart"


def check_attached(
    board: Board, port: str | None = None, probe: str | None = None, flash: bool = True
) -> None:
    """Raise an error if the board cannot be reached. Call this before the slow build."""
    _check_options(board, port, probe, flash)
    if board.loader == "qemu":
        find_qemu()
    if board.loader != "pyocd":
        return
    if flash or port is None:
        # Imported here, since pyOCD takes a second to load.
        from opaquegen.hil.boards.probe import choose_probe, new_session

        new_session(board, choose_probe(probe))
    # A URL is not tried here, because the server behind it may accept only one connection.
    if port is not None and "://" not in port:
        with open_serial(port, board.baud, dtr=board.dtr, rts=board.rts):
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
    """Start `firmware` in QEMU or on a physical board, and yield the link to it."""
    with ExitStack() as stack:
        if board.loader == "qemu":
            machine = board.family.qemu
            assert machine, f"{board.family.name} has a board for QEMU, but no machine"
            yield stack.enter_context(run_qemu(firmware.elf, machine.name, machine.uart_index))
        elif port is None:
            yield stack.enter_context(_over_rtt(board, firmware, probe, flash))
        else:
            # Open the port first, so that the board is not flashed if the port is wrong.
            link = stack.enter_context(open_serial(port, board.baud, dtr=board.dtr, rts=board.rts))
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
    """Flash and start the firmware.

    pyOCD's session stays open until the run ends, as closing it switches the cycle counter off.
    """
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
            # The firmware on the board may be another build, with its RTT control block at another
            # address, so search for the block. Search only the static data: a reset does not clear
            # the rest of RAM, where an earlier program may have left a block of its own.
            yield RttLink(session.target, symbols["data_start"], _MOST_STATIC_DATA)
