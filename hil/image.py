"""Reads what the emulator and the reports need from a linked ELF file."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile

_LARGEST_PROGRAM = 256 << 20


@dataclass(frozen=True)
class Segment:
    """Bytes that the program expects at `address`; zero-initialised data is included."""

    address: int
    data: bytes
    writable: bool


class Image:
    """The segments, symbols and sizes of one ELF file."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as stream:
            elf = ELFFile(stream)
            loaded = list(elf.iter_segments("PT_LOAD"))
            if sum(max(s["p_memsz"], s["p_filesz"]) for s in loaded) > _LARGEST_PROGRAM:
                raise ELFError(f"its segments claim over {_LARGEST_PROGRAM >> 20} MiB")
            self.segments = [
                Segment(
                    address=segment["p_vaddr"],
                    data=segment.data().ljust(segment["p_memsz"], b"\0"),
                    writable=bool(segment["p_flags"] & P_FLAGS.PF_W),
                )
                for segment in loaded
            ]
            sections = [s.header for s in elf.iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
            symbols = [s for table in elf.iter_sections("SHT_SYMTAB") for s in table.iter_symbols()]
        # A source file's name, such as og_x25519.c, could be mistaken for a clone of a function.
        symbols = [s for s in symbols if s["st_info"]["type"] != "STT_FILE"]
        # The bytes of flash and of RAM that the program occupies, without its stack.
        self.flash: int = sum(s.sh_size for s in sections if s.sh_type != "SHT_NOBITS")
        self.static_ram: int = sum(s.sh_size for s in sections if s.sh_flags & SH_FLAGS.SHF_WRITE)
        # Addresses by name. A function's has its lowest bit set, which marks Thumb code.
        self.symbols: dict[str, int] = {
            s.name: s["st_value"] for s in symbols if s["st_shndx"] != "SHN_UNDEF"
        }
        self.sizes: dict[str, int] = {s.name: s["st_size"] for s in symbols}
        self._functions: list[tuple[int, str]] = sorted(
            (s["st_value"] & ~1, s.name) for s in symbols if s["st_info"]["type"] == "STT_FUNC"
        )

    def function_at(self, address: int) -> tuple[str, int]:
        """The name of the function that holds `address`, and the offset into it."""
        index = bisect_right(self._functions, address, key=lambda function: function[0])
        start, name = self._functions[index - 1] if index else (0, "?")
        return name, address - start
