"""Builds the test firmware for a board: a tree, the harness that calls it, and the drivers."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from opaquegen.errors import UsageError
from opaquegen.hil.families.family import SHARED_FIRMWARE, Board, LinkKind
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.toolchain import Toolchain, usual_toolchain

OWN_FIRMWARE = "-DOG_HIL_OWN_FIRMWARE"
"""Has the harness also measure the stack, with `board/meter.S`."""

_FLASH_OVERFLOW = re.compile("will not fit in region .FLASH")  # as GNU ld and LLD both say it
_LARGEST_STACK = 16 * 1024


@dataclass(frozen=True)
class ConfiguredHarness(Harness):
    """A harness whose identity also covers `settings`, which say how it was built."""

    settings: str

    @property
    def identity(self) -> bytes:
        return hashlib.sha256(super().identity + self.settings.encode()).digest()


@dataclass(frozen=True)
class Firmware:
    elf: Path
    binary: Path
    harness: Harness
    toolchain: Toolchain


def build_firmware(
    tree: Path,
    board: Board,
    folder: Path,
    link: LinkKind = "uart",
    compiler: str | None = None,
    level: str | None = None,
    cflags: Sequence[str] = (),
) -> Firmware:
    harness = Harness.around(tree)
    core = board.core_for(harness.options)
    toolchain = usual_toolchain(harness.options, compiler, level, core, cflags)
    if cflags or toolchain.by_path:  # or --no-flash could report a build that never ran
        harness = ConfiguredHarness(tree, harness.options, harness.sources, toolchain.description)
    objects = toolchain.compile_tree(tree, folder / "tree")
    return link_firmware(harness, objects, toolchain, board, folder, link)


def link_firmware(
    harness: Harness,
    tree_objects: Sequence[Path],
    toolchain: Toolchain,
    board: Board,
    folder: Path,
    link: LinkKind = "uart",
    keep: Sequence[str] = (),
) -> Firmware:
    """Compile the harness, and link it with the tree that `toolchain` has compiled.

    The linker keeps the symbols in `keep` even if nothing calls them.
    """
    sources = [*harness.write_portable_sources(folder), *_board_sources(harness, board, link)]
    harness.write(folder / "board.h", board=board)
    sections = (SHARED_FIRMWARE / "sections.ld").read_text()
    script = harness.write(
        folder / "firmware.ld", board=board, stack_size=_stack_size(board), sections=sections
    )
    includes = firmware_includes(harness, board, folder)
    objects = [*toolchain.compile(sources, folder, includes, [OWN_FIRMWARE]), *tree_objects]
    elf = folder / "firmware.elf"
    try:
        toolchain.link(objects, elf, script, keep=["reset_handler", *keep])
    except UsageError as error:
        if not _FLASH_OVERFLOW.search(str(error)):
            raise
        raise UsageError(
            f"the test firmware does not fit the {board.flash_kib} KiB of flash of {board.name}.\n"
            "  Test a few parts at a time, in trees from: opaquegen generate --only PARTS"
        ) from error
    binary = folder / "firmware.bin"
    binary.write_bytes(flash_image(elf))
    return Firmware(elf, binary, harness, toolchain)


def firmware_includes(harness: Harness, board: Board, folder: Path) -> list[Path]:
    """The include path of firmware that is built in `folder`."""
    drivers = [harness.sources / "board", SHARED_FIRMWARE, board.family.firmware]
    return [*harness.includes(folder), *drivers]


def _stack_size(board: Board) -> int:
    """A small chip keeps most of its RAM for requests."""
    return min(_LARGEST_STACK, len(board.ram) * 3 // 8)


def _board_sources(harness: Harness, board: Board, link: LinkKind) -> list[Path]:
    shared, family = harness.sources / "board", board.family
    links = {
        "uart": [family.driver("usart.c"), shared / "link_usart.c"],
        "rtt": [shared / "link_rtt.c"],
    }
    common = [SHARED_FIRMWARE / "startup.c", shared / "main.c", shared / "fault.S"]
    drivers = [family.driver("clock.c"), family.driver("counter.c")]
    return [*common, shared / "meter.S", *drivers, *links[link]]


def flash_image(elf: Path) -> bytes:
    """The bytes that an ELF file puts in flash, from its lowest address on. Gaps are 0xFF."""
    with elf.open("rb") as stream:
        segments = ELFFile(stream).iter_segments("PT_LOAD")
        pieces = sorted((s["p_paddr"], s.data()) for s in segments if s["p_filesz"])
    image = b""
    for address, data in pieces:
        image = image.ljust(address - pieces[0][0], b"\xff") + data
    return image
