"""Builds STM32F4 firmware around a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from opaquegen.hil.boards.description import Board, LinkKind
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.toolchain import Toolchain, usual_toolchain

STACK_SIZE = 16 * 1024

_COMMON = ("stm32/startup.c", "board/main.c", "board/fault.S", "board/meter.S")
_LINKS = {"uart": ("stm32/usart.c", "board/link_usart.c"), "rtt": ("board/link_rtt.c",)}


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
) -> Firmware:
    harness = Harness.around(tree)
    toolchain = usual_toolchain(harness.options, compiler, level)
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

    The symbols in `keep` stay even if nothing calls them.
    """
    sources = harness.write_portable_sources(folder)
    sources += [harness.sources / name for name in (*_COMMON, *_LINKS[link])]
    harness.write(folder / "board.h", board=board)
    script = harness.write(folder / "firmware.ld", board=board, stack_size=STACK_SIZE)
    includes = [*harness.includes(folder), harness.sources / "stm32"]
    objects = [*toolchain.compile(sources, folder, includes), *tree_objects]
    elf = toolchain.link(objects, folder / "firmware.elf", script, keep=["reset_handler", *keep])
    binary = folder / "firmware.bin"
    binary.write_bytes(flash_image(elf))
    return Firmware(elf, binary, harness, toolchain)


def flash_image(elf: Path) -> bytes:
    """What an ELF file puts in flash, from its first byte on."""
    with elf.open("rb") as stream:
        segments = ELFFile(stream).iter_segments("PT_LOAD")
        pieces = sorted((s["p_paddr"], s.data()) for s in segments if s["p_filesz"])
    image = b""
    for address, data in pieces:
        image = image.ljust(address - pieces[0][0], b"\xff") + data
    return image
