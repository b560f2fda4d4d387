"""Checks machine code for secrets that affect timing or outlive a call."""

from collections.abc import Callable
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from opaquegen.errors import UsageError
from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.image import Image
from opaquegen.hil.suites import SUITES
from opaquegen.hil.verify.secrets.checker import Checker
from opaquegen.hil.verify.secrets.report import SecrecyReport
from opaquegen.hil.verify.secrets.scenarios import FUNCTIONS

__all__ = ["SecrecyReport", "check_image"]

Progress = Callable[[str], None]

_PORTABLE_NOTE = (
    "This is a portable tree. C cannot promise a complete wipe, so only timing counts. "
    "Multiplications are taken to be constant-time, which on a Cortex-M3 they are not."
)


def check_image(
    elf: Path, progress: Progress | None = None, core: Core = DEFAULT_CORE
) -> SecrecyReport:
    """Check those public functions that a linked image holds."""
    image = _open(elf)
    portable = _is_portable(image)
    checker = Checker(image, core, judge_wiping=not portable)
    checker.check(SUITES.scenarios.values(), progress or (lambda _function: None))
    return checker.report([_PORTABLE_NOTE] if portable else [])


def _is_portable(image: Image) -> bool:
    return any(name.startswith("wipe_after_") for name in image.symbols)


def _open(elf: Path) -> Image:
    try:
        with elf.open("rb") as stream:
            header = ELFFile(stream).header
        if header.e_machine != "EM_ARM" or header.e_ident.EI_DATA != "ELFDATA2LSB":
            raise UsageError(f"{elf} is not for little-endian 32-bit Arm. Pass a Cortex-M image.")
        if header.e_type == "ET_REL":
            raise UsageError(f"{elf} is an object file. Pass the linked image.")
        image = Image(elf)
    except OSError as error:
        raise UsageError(f"cannot read {elf}: {error.strerror}.") from error
    except ELFError as error:
        raise UsageError(
            f"{elf} is not a whole ELF file ({error}). Pass the linker's output, "
            "not a .bin or .hex made from it."
        ) from error
    entries = [name for name in image.symbols if name.partition(".")[0] in FUNCTIONS - {"og_wipe"}]
    if not entries:
        raise UsageError(
            f"{elf} names no function of opaquegen. Pass an image that calls the library and "
            "that has not been stripped."
        )
    if not all(image.symbols[name] & 1 for name in entries):
        raise UsageError(f"{elf} holds the library as Arm code, not Thumb. Pass a Cortex-M image.")
    return image
