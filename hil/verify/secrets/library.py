"""Finds the library in a linked image: what kind of tree it came from, and its public functions.

The checks find code by its symbols. So this module also looks for signs of code that has lost its
name or gained another, which they would otherwise pass over.
"""

import re
import stat
from collections.abc import Container, Iterator
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from opaquegen.codegen.entries import MARK_PREFIX, MARK_SEPARATOR, NO_WIPE, mark_word
from opaquegen.codegen.options import RESERVABLE
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.cores.thumb.decoder import possible_long_branches
from opaquegen.hil.image import Image, Symbol
from opaquegen.hil.verify.secrets.report import Finding
from opaquegen.hil.verify.secrets.scenarios import FUNCTIONS

_MARK = re.compile(rf"{MARK_PREFIX}\d+_\d+_\d+{MARK_SEPARATOR}\w+")
_ENTRIES = FUNCTIONS - {"og_wipe"}  # og_wipe has no body, and leaves nothing to wipe
_BODY, _WRAPPER = "_body", "__wrap_"  # a linker's --wrap=NAME sends calls to __wrap_NAME
_ASSEMBLY_EXIT = "og_wipe_and_return"  # through which every entry in assembly leaves
_WIPE_IN_C = "wipe_after_"
# Trees of release 0.1.0 have no mark. Only its trees with assembly define any of these.
_FIRST_RELEASE_ASSEMBLY = {_ASSEMBLY_EXIT, "og_clear_fpu", "og_fe_mul_regs"}
_UNSTRIPPED = "Check the image as the linker wrote it, before symbols are stripped or renamed"


class Library:
    """The library's share of one image. Raises `UsageError` if there is none to check."""

    def __init__(self, elf: Path) -> None:
        self.image = image = open_image(elf)
        # A global symbol comes last, so it wins over an application's local one of the same name.
        code = [symbol for symbol in image.definitions if symbol.kind != "STT_OBJECT"]
        self._code = {s.name: s for s in sorted(code, key=lambda s: not s.is_local)}
        self._originals = {_original(name) for name in self._code}
        self.entries = sorted(_ENTRIES & self._code.keys())
        self._refuse_if_unusable(elf)

        self.marks = sorted(filter(_MARK.fullmatch, self._code))
        words = {word for mark in self.marks for word in mark.split(MARK_SEPARATOR)}
        self.target = next((TARGETS[name] for name in TARGETS if mark_word(name) in words), None)
        self.reserved = next((name for name in RESERVABLE if name in words), None)
        self.marked_no_wipe = mark_word(NO_WIPE) in words
        self.wipes_in_assembly = _ASSEMBLY_EXIT in self._code
        self.is_plain_c = not (self.marks or _FIRST_RELEASE_ASSEMBLY & self._code.keys())
        if self.target:
            self.is_plain_c = not self.target.wipes_completely

    @property
    def best_effort(self) -> bool:
        """Whether its entries are C, which zeroes the stack but cannot promise a complete wipe."""
        return self.is_plain_c and not (self.marked_no_wipe or self.wipes_in_assembly)

    @property
    def wiping_entries(self) -> Container[str]:
        return () if self.marked_no_wipe else _ENTRIES

    def implementations(self, function: str) -> list[Symbol]:
        """The code that a call of a public function reaches: any wrapper, then the library's."""
        return [self._code[name] for name in (_WRAPPER + function, function) if name in self._code]

    def place_of(self, address: int) -> tuple[str, str]:
        """The name of the function that holds an instruction, and where to find the instruction."""
        name, offset = self.image.function_at(address)
        if 0 < self.image.sizes.get(name, 0) <= offset and not self.image.function_holding(address):
            return "a function with no symbol", f"{address:#x}"
        return name, f"{name}+{offset:#x}"

    def findings(self, checked: Container[str], followed: Container[int]) -> Iterator[Finding]:
        """What is wrong or left over, once these functions and instructions have been checked."""
        yield from self._faults_of_the_marks()
        yield from self._copies()
        yield from self._unknown_entries(checked)
        yield from self._lost_entries()
        yield from self._other_callers(followed)

    def _refuse_if_unusable(self, elf: Path) -> None:
        found = [symbol for name, symbol in self._code.items() if _original(name) in _ENTRIES]
        if not found:
            raise UsageError(
                f"{elf} names no function of opaquegen. Pass an image that calls the library and "
                "that has not been stripped."
            )
        if not all(symbol.value & 1 for symbol in found):
            raise UsageError(
                f"{elf} holds the library as Arm code, not Thumb. Pass a Cortex-M image."
            )

    def _faults_of_the_marks(self) -> Iterator[Finding]:
        entry = self.entries[0] if self.entries else "the library"
        if len(self.marks) > 1:
            message = (
                f"the image mixes objects of different trees ({', '.join(self.marks)}). "
                "Rebuild all of it"
            )
            yield Finding("tree", entry, entry, message)
        if self.marked_no_wipe:
            yield Finding("wiping", entry, entry, "its tree was generated with --no-wipe")
        elif self.marks and not self.is_plain_c and not self.wipes_in_assembly:
            message = f"the image does not name {_ASSEMBLY_EXIT}. {_UNSTRIPPED}"
            yield Finding("coverage", entry, entry, message)

    def _copies(self) -> Iterator[Finding]:
        # Copies of og_wipe need no finding, as they are checked inside their callers.
        for symbol in self.image.definitions:
            name = _original(symbol.name)
            if name not in _ENTRIES or symbol.kind != "STT_FUNC":
                continue
            chosen = self._code.get(name)
            if chosen and chosen.value == symbol.value:
                continue
            if symbol.name != name:
                message = (
                    "the optimiser made this copy, whose arguments are unknown. "
                    "Compile src/og_wrappers.c with -fno-lto"
                )
                yield Finding("coverage", symbol.name, name, message)
            elif chosen and chosen.is_local:
                message = "two functions have this name, and only one was checked. Rename yours"
                yield Finding("coverage", name, name, message)

    def _unknown_entries(self, checked: Container[str]) -> Iterator[Finding]:
        """Public functions that were not checked, as those of a later release or with a prefix.

        They are recognised by the function NAME_body that goes with each.
        """
        for name, symbol in self._code.items():
            prefixed = not symbol.is_local and name.endswith(tuple(_ENTRIES))
            has_body = name + _BODY in self._code
            if has_body and (name.startswith("og_") or prefixed) and name not in checked:
                message = (
                    "this release of opaquegen does not know how to call it. If it is your own, "
                    "rename it, as names with og_ are the library's"
                )
                yield Finding("coverage", name, name, message)

    def _lost_entries(self) -> Iterator[Finding]:
        """Signs that a public function is in the image without its symbol."""
        bodies = {prefix + name + _BODY for name in self.entries for prefix in ("", _WRAPPER)}
        if bodies and not bodies & self._originals:
            message = f"the image names no entry's body, so it may hide others. {_UNSTRIPPED}"
            yield Finding("coverage", self.entries[0], self.entries[0], message)
        if self.best_effort:
            for name in sorted(_ENTRIES - self._originals):
                if _WIPE_IN_C + name.removeprefix("og_") in self._originals:
                    message = f"its wipe is in the image, but its name is not. {_UNSTRIPPED}"
                    yield Finding("coverage", name, name, message)

    def _other_callers(self, followed: Container[int]) -> Iterator[Finding]:
        """Code that acts as an entry, by calling a body or the wipe, and that was not checked."""
        private = {_ASSEMBLY_EXIT, *(name + _BODY for name in _ENTRIES)}
        callees = {s.value & ~1: _original(s.name) for s in self._code.values()}
        for segment in self.image.segments:
            for branch in possible_long_branches(segment.data, segment.address):
                callee = callees.get(branch.target or 0, "")
                if callee not in private or branch.address in followed:
                    continue
                if not self._may_call(self.image.function_holding(branch.address), callee):
                    caller, place = self.place_of(branch.address)
                    message = (
                        f"{place} calls {callee}, but is not a public function that was checked. "
                        f"Your code must call only those. {_UNSTRIPPED}"
                    )
                    yield Finding("coverage", caller, callee.removesuffix(_BODY), message)

    def _may_call(self, caller: Symbol | None, callee: str) -> bool:
        """Whether a call that no check ran can be the library's own, in code that is unused."""
        if callee == _ASSEMBLY_EXIT:
            return caller is not None and caller.name in _ENTRIES
        if caller is None:
            return callee.removesuffix(_BODY) in self._code
        return caller.is_local or caller.name.startswith("og_")


def _original(name: str) -> str:
    """A name without the suffix, such as ".constprop.0", that an optimiser gives to a copy."""
    return name.partition(".")[0]


def open_image(elf: Path) -> Image:
    try:
        if not stat.S_ISREG(elf.stat().st_mode):
            raise UsageError(f"cannot read {elf}: it is not a regular file.")
        with elf.open("rb") as stream:
            header = ELFFile(stream).header
        if header.e_machine != "EM_ARM" or header.e_ident.EI_DATA != "ELFDATA2LSB":
            raise UsageError(f"{elf} is not for little-endian 32-bit Arm. Pass a Cortex-M image.")
        if header.e_type == "ET_REL":
            raise UsageError(f"{elf} is an object file. Pass the linked image.")
        return Image(elf)
    except OSError as error:
        raise UsageError(f"cannot read {elf}: {error.strerror}.") from error
    except ELFError as error:
        raise UsageError(
            f"{elf} is not a whole ELF file ({error}). Pass the linker's output, "
            "not a .bin or .hex made from it."
        ) from error
