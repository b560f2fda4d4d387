"""Builds a tree as it is on disk, and proves the machine code that comes out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opaquegen.codegen.formulas.linkage import tree_linkage
from opaquegen.codegen.options import Options
from opaquegen.codegen.proof.obligations import Obligation, field_in_assembly
from opaquegen.codegen.proof.scalars import scalars_in_assembly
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


def obligations(options: Options, elf: Path) -> Iterator[Obligation]:
    """The options decide what must be there. The files only supply the instructions."""
    if options.assembly:
        code = MachineCode(Image(elf))
        yield from field_in_assembly(tree_linkage(options), code, options.fpu)
        yield from scalars_in_assembly(options, code)


def _function_at_fault(tree: Path, message: str) -> str | None:
    """The function around the first line of assembly that an assembler's message points to."""
    place = re.search(r"(\w+\.S):(\d+):", message)
    if place is None or not (source := tree / "src" / place[1]).is_file():
        return None
    lines = source.read_text(encoding="utf-8", errors="replace").splitlines()[: int(place[2])]
    functions = re.findall(r"^FUNCTION (\w+)", "\n".join(lines), re.MULTILINE)
    return functions[-1] if functions else None
