"""Builds a tree as it is on disk, and proves the machine code that comes out."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from elftools.elf.elffile import ELFFile

from opaquegen.codegen.formulas.linkage import tree_linkage
from opaquegen.codegen.options import Options
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.obligations import Obligation, field_in_assembly
from opaquegen.codegen.parts.scalar.proofs import scalars_in_assembly
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import Toolchain
from opaquegen.hil.verify.machine_code import MachineCode


@dataclass(frozen=True)
class Proof:
    symbol: str
    claim: str
    failure: str | None


def build(tree: Path, toolchain: Toolchain, folder: Path) -> Path:
    """Link all of the tree, so that the proofs see the definitions that its callers get."""
    try:
        return toolchain.build_tree(tree, folder)
    except UsageError as error:
        culprit = _function_at_fault(tree, str(error)) or "the tree"
        raise CheckFailed(f"{culprit} does not build, so nothing is proved: {error}") from error


def obligations(options: Options, elf: Path) -> list[Obligation]:
    """The options decide what must be there. The files only supply the instructions."""
    linkage = tree_linkage(options)
    expected: list[Obligation] = []
    if options.assembly:
        code = MachineCode(Image(elf))
        expected += field_in_assembly(linkage, code, options.fpu)
        expected += scalars_in_assembly(options, code)
    formulas = {program.name for program in linkage.in_c}
    uncovered = _exported_by_assembly(elf.parent) - {obligation.symbol for obligation in expected}
    return expected + [
        Obligation(symbol, "is not written in assembly", partial(_refuse, options))
        for symbol in sorted(uncovered)
        if symbol in formulas or symbol.startswith(("og_fe_", "og_sc_"))
    ]


def _exported_by_assembly(folder: Path) -> set[str]:
    """The global symbols that the objects of a build's `.S` files define."""
    names: set[str] = set()
    for path in folder.glob("*.S.o"):
        with path.open("rb") as stream:
            for table in ELFFile(stream).iter_sections("SHT_SYMTAB"):
                names.update(
                    symbol.name
                    for symbol in table.iter_symbols()
                    if symbol["st_shndx"] != "SHN_UNDEF"
                    and symbol["st_info"]["bind"] != "STB_LOCAL"
                )
    return names


def _refuse(options: Options) -> NoReturn:
    raise Unproved(
        f"it is assembly, which the manifest's options ({options.target}, {options.profile}) "
        "give no contract for"
    )


def _function_at_fault(tree: Path, message: str) -> str | None:
    """The function around the first line of assembly that an assembler's message points to."""
    place = re.search(r"(\w+\.S):(\d+):", message)
    if place is None or not (source := tree / "src" / place[1]).is_file():
        return None
    lines = source.read_text(encoding="utf-8", errors="replace").splitlines()[: int(place[2])]
    functions = re.findall(r"^\s*FUNCTION\s+(\w+)", "\n".join(lines), re.MULTILINE)
    return functions[-1] if functions else None
