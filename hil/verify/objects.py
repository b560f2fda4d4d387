"""Reads the object files that a tree's assembly gives, before the linker has mixed them."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection

from opaquegen.hil.toolchain import tree_sources


@dataclass(frozen=True)
class Export:
    """A symbol that an object offers to the rest of the program."""

    name: str
    is_weak: bool  # another file may replace it
    code: bytes
    references: dict[int, str]
    """The offsets in `code` that the linker fills in, each with the symbol that it refers to."""


@dataclass(frozen=True)
class AssemblyObject:
    source: str  # its path in the tree
    exports: list[Export]
    imports: set[str]
    constants: dict[str, bytes]  # read-only data, by the names that `references` gives


def objects_of(
    tree: Path, folder: Path, suffixes: Container[str] = (".S", ".c")
) -> list[AssemblyObject]:
    """The objects that a build of `tree` left in `folder`."""
    return [
        _read(folder / f"{source.name}.o", source.relative_to(tree).as_posix())
        for source in tree_sources(tree)
        if source.suffix in suffixes
    ]


def assembly_objects(tree: Path, folder: Path) -> list[AssemblyObject]:
    return objects_of(tree, folder, [".S"])


def exported_names(folder: Path) -> set[str]:
    """The global symbols that the objects of a build's `.S` files define."""
    objects = (_read(path, path.name) for path in folder.glob("*.S.o"))
    return {export.name for each in objects for export in each.exports}


def _read(path: Path, source: str) -> AssemblyObject:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        symbols = [s for table in elf.iter_sections("SHT_SYMTAB") for s in table.iter_symbols()]
        relocations = {
            section["sh_info"]: {r["r_offset"]: r["r_info_sym"] for r in section.iter_relocations()}
            for section in elf.iter_sections()
            if isinstance(section, RelocationSection)
        }
        # A section's own symbol has no name, so it goes by its number.
        names = [symbol.name or f"section {symbol['st_shndx']}" for symbol in symbols]
        exports, imports, constants = [], set(), {}
        for name, symbol in zip(names, symbols, strict=True):
            index, binding = symbol["st_shndx"], symbol["st_info"]["bind"]
            if index == "SHN_UNDEF":
                imports.add(name)
            elif isinstance(index, int):
                section = elf.get_section(index)
                if section["sh_flags"] == SH_FLAGS.SHF_ALLOC and index not in relocations:
                    constants[name] = section.data()
                if binding != "STB_LOCAL":
                    start = symbol["st_value"] & ~1
                    code = section.data()[start:][: symbol["st_size"] or None]
                    found = _references(relocations.get(index, {}), names, start, len(code))
                    exports.append(Export(name, binding == "STB_WEAK", code, dict(found)))
    return AssemblyObject(source, exports, imports, constants)


def _references(
    relocations: dict[int, int], names: list[str], start: int, size: int
) -> Iterator[tuple[int, str]]:
    for offset, symbol in relocations.items():
        if 0 <= offset - start < size:
            yield offset - start, names[symbol]
