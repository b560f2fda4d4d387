"""Reads what the emulator and the reports need from a linked ELF file."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile

_LARGEST_PROGRAM = 256 << 20
_LOCAL = "STB_LOCAL"


@dataclass(frozen=True)
class Segment:
    """Bytes that the program expects at `address`; zero-initialised data is included."""

    address: int
    data: bytes
    writable: bool


@dataclass(frozen=True)
class Symbol:
    name: str
    value: int  # a Thumb function's has its lowest bit set
    size: int
    kind: str  # as ELF calls it, such as "STT_FUNC" or "STT_OBJECT"
    is_local: bool

    @property
    def extent(self) -> range:
        """The addresses of a function's code."""
        return range(self.value & ~1, (self.value & ~1) + self.size)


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
            got = elf.get_section_by_name(".got")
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
        # Every definition, even where two files have local symbols of one name.
        self.definitions = [
            Symbol(
                s.name, s["st_value"], s["st_size"], s["st_info"].type, s["st_info"].bind == _LOCAL
            )
            for s in symbols
            if s["st_shndx"] != "SHN_UNDEF"
        ]
        # Where position-independent code finds the addresses of its data, if there is such code.
        self.offset_table: int | None = (
            got["sh_addr"] if got is not None else self.symbols.get("_GLOBAL_OFFSET_TABLE_")
        )
        self.sizes: dict[str, int] = {s.name: s["st_size"] for s in symbols}
        self._functions: list[tuple[int, str]] = sorted(
            (s["st_value"] & ~1, s.name) for s in symbols if s["st_info"]["type"] == "STT_FUNC"
        )

    def read(self, address: int, size: int) -> bytes:
        """Up to `size` bytes, or none if the program has nothing at `address`."""
        # GNU ld can emit a zero-filled segment that spans another, so the smallest one counts.
        for segment in sorted(self.segments, key=lambda segment: len(segment.data)):
            if 0 <= (offset := address - segment.address) < len(segment.data):
                return segment.data[offset : offset + size]
        return b""

    def function_at(self, address: int) -> tuple[str, int]:
        """The name of the function that holds `address`, and the offset into it."""
        index = bisect_right(self._functions, address, key=lambda function: function[0])
        start, name = self._functions[index - 1] if index else (0, "?")
        return name, address - start

    def function_holding(self, address: int) -> Symbol | None:
        """The function whose stated size covers `address`. None if its symbol was stripped."""
        functions = (symbol for symbol in self.definitions if symbol.kind == "STT_FUNC")
        return next((symbol for symbol in functions if address in symbol.extent), None)
