"""Builds a tree for a board, starts it there, and connects to it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from opaquegen.codegen.manifest import read_manifest
from opaquegen.codegen.options import Options
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.boards.catalog import builtin_boards, find_board
from opaquegen.hil.boards.connect import check_attached, connect, link_kind
from opaquegen.hil.chip import Chip, ChipLink
from opaquegen.hil.cores import CORES, core_of
from opaquegen.hil.device import Connection
from opaquegen.hil.external import open_external
from opaquegen.hil.families.family import DEFAULT_BAUD, Board
from opaquegen.hil.firmware import hosted
from opaquegen.hil.firmware.build import Firmware, build_firmware
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.image import Image
from opaquegen.hil.link import Link
from opaquegen.hil.wire.session import Session, line_speed

HOSTED = ("host", "powerpc")
"""Values of `--board` that run the portable tree as a process, with no firmware or chip."""

EXTERNAL = "external"
"""The value of `--board` for a user's own firmware, which opaquegen neither builds nor flashes."""

_FOLLOW_THE_TREE = ("emulator", "qemu")
"""Values of `--board` that stand for whichever such board has the tree's kind of core."""


@dataclass(frozen=True)
class Setup:
    """Where a tree is to run, and how to get it there."""

    name: str = "emulator"
    port: str | None = None
    probe: str | None = None
    flash: bool = True
    compiler: str | None = None
    level: str | None = None
    model_cycles: bool = False
    cflags: tuple[str, ...] = ()
    baud: int | None = None

    @property
    def is_external(self) -> bool:
        return self.name.lower() == EXTERNAL

    @property
    def builds_firmware(self) -> bool:
        return self.name not in HOSTED and not self.is_external

    full_clock: bool = False

    @cached_property
    def board(self) -> Board:
        """The board of that name. A tree may run on another: see `board_for`."""
        if self.is_external:
            raise UsageError(
                "with --board external the firmware is yours, so there is none to build or save.\n"
                "  To get the C that it needs, use --save-harness DIR."
            )
        if self.name in HOSTED:
            raise UsageError(f"{self.name} has no firmware. Name a board with --board.")
        board = find_board(self.name)
        if self.full_clock and board.loader != "pyocd":
            raise UsageError(
                f"--full-clock shows what wait states cost, and {board.name} has none.\n"
                "  Name a physical board with --board."
            )
        return board.at_full_clock() if self.full_clock else board

    def board_for(self, options: Options) -> Board:
        """The board that a tree runs on. Raises an error if its core cannot run the tree."""
        board = self.board
        if self.name.lower() in _FOLLOW_THE_TREE:
            alike = (b for b in builtin_boards().values() if b.loader == board.loader)
            wanted = core_of(options).architecture
            board = next((b for b in alike if b.core.architecture == wanted), board)
        if board.core_for(options) is None:
            raise UsageError(
                f"{board.name} has a {board.core.mcpu}, which cannot run a {options.target} tree.\n"
                f"  Use a tree from: opaquegen generate --target {self.default_options.target}"
            )
        return board

    @property
    def default_options(self) -> Options:
        """The options of the tree to generate if the user names none: the best for the board."""
        if self.name not in HOSTED:
            for name, target in TARGETS.items():
                suits = CORES[target.core].architecture == self.board.core.architecture
                if suits and not target.runs_on_host:
                    return Options(name)
        return Options("portable")

    @property
    def cycle_source(self) -> str | None:
        """How cycles would be counted: "measured" or "modelled". None if they would not be."""
        if self.name in HOSTED:
            return None
        if self.is_external:
            return "measured"
        emulated = "modelled" if self.model_cycles else None
        return {"pyocd": "measured", "emulator": emulated}.get(self.board.loader)

    def check(self) -> None:
        """Raise an error if the run could not start. Call this before the slow build."""
        if self.is_external:
            self._check_external()
        elif self.baud is not None:
            raise UsageError("--baud is for --board external. A board file sets its own rate.")
        elif self.name not in HOSTED:
            check_attached(self.board, self.port, self.probe, self.flash)
        elif self != Setup(self.name):
            raise UsageError(
                f"the options for probes, ports, compilers and cycles do not apply to {self.name}."
            )

    def _check_external(self) -> None:
        if self.port is None:
            raise UsageError(
                "--board external needs --port, such as --port /dev/ttyACM0 or --port COM3.\n"
                "  To list this machine's ports, run: python -m serial.tools.list_ports"
            )
        if self != Setup(self.name, self.port, flash=self.flash, baud=self.baud):
            raise UsageError(
                "with --board external you build and flash the firmware, so the options for "
                "probes, compilers, clocks and modelled cycles do not apply. Leave them out."
            )

    def require_tree(self, tree: Path | None) -> Path:
        """External firmware holds a tree already, so a fresh one cannot stand in for it."""
        if tree is None:
            raise UsageError("--board external needs the tree that your firmware was built from.")
        return tree

    def open_external(self, tree: Path) -> AbstractContextManager[Connection]:
        assert self.port is not None, "`check` requires a port"
        return open_external(tree, self.port, self.baud or DEFAULT_BAUD)

    def build(self, tree: Path, folder: Path) -> Firmware:
        board = self.board_for(read_manifest(tree).options)
        link = link_kind(board, self.port)
        return build_firmware(tree, board, folder, link, self.compiler, self.level, self.cflags)

    @contextmanager
    def start(self, firmware: Firmware) -> Iterator[Connection]:
        board = self.board_for(firmware.harness.options)
        if board.loader == "emulator":
            yield greet(emulate(firmware, board, self.model_cycles), firmware, board)
            return
        with connect(board, firmware, port=self.port, probe=self.probe, flash=self.flash) as link:
            yield greet(link, firmware, board)

    @contextmanager
    def open(self, tree: Path, folder: Path) -> Iterator[Connection]:
        """Build the tree in `folder`, and start it on the board or as a process.

        External firmware is running already, and is only connected to.
        """
        if self.is_external:
            with self.open_external(tree) as connection:
                yield connection
        elif self.name in HOSTED:
            harness = Harness.around(tree)
            command = hosted.build_program(harness, folder, powerpc=self.name == "powerpc")
            with hosted.run_program(command) as link:
                yield Connection(Session(link), harness)
        else:
            with self.start(self.build(tree, folder)) as connection:
                yield connection


def emulate(firmware: Firmware, board: Board, count_cycles: bool = False) -> ChipLink:
    """Boot the firmware on a new emulated chip."""
    chip = Chip(board, count_cycles)
    chip.program(firmware.binary.read_bytes())
    chip.reset()
    chip.run()
    return ChipLink(chip)


def greet(link: Link, firmware: Firmware, board: Board) -> Connection:
    """Connect to the running firmware, and check that it is the build that `firmware` names."""
    image = cache(lambda: Image(firmware.elf))  # only read if a fault has to be located
    session = Session(link, line_speed(board.baud), lambda address: _locate(image(), address))
    return Connection(session, firmware.harness)


def _locate(image: Image, address: int) -> str:
    """The address, and the function that it lies in, for a fault report."""
    function, offset = image.function_at(address)
    inside = offset < image.sizes.get(function, 0)
    return f"{address:#010x} ({function}+{offset:#x})" if inside else f"{address:#010x}"
