"""Builds a tree as it is on disk, and proves the machine code that comes out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from opaquegen.codegen.arithmetic import code_obligations, linkages, routine_groups
from opaquegen.codegen.manifest import Manifest, edited_files
from opaquegen.codegen.parts import PARTS
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import Toolchain
from opaquegen.hil.verify.conditionals import Dependence, Reading, read_source
from opaquegen.hil.verify.earlier_releases import DIFFERENCES_FROM, Differences
from opaquegen.hil.verify.machine_code import MachineCode
from opaquegen.hil.verify.objects import AssemblyObject, assembly_objects, exported_names
from opaquegen.user_files import visible_files


@dataclass(frozen=True)
class Proof:
    symbol: str
    claim: str
    failure: str | None
    outdated: bool = False
    """It is not proved because an earlier release wrote it. It then counts as tested only."""


@dataclass(frozen=True)
class Assembly:
    """One `.S` file of a tree: what its source holds, and what the assembler made of it."""

    reading: Reading
    object: AssemblyObject


def build(tree: Path, toolchain: Toolchain, folder: Path) -> Path:
    """Link all of the tree, so that the proofs see the definitions that its callers get."""
    try:
        return toolchain.build_tree(tree, folder)
    except UsageError as error:
        culprit = _function_at_fault(tree, str(error)) or "the tree"
        raise CheckFailed(f"{culprit} does not build, so nothing is proved: {error}") from error


def assembly_of(tree: Path, manifest: Manifest, elf: Path) -> list[Assembly]:
    """The tree's `.S` files, as they went into `elf`."""
    prelude = manifest.recipe.target.prelude()
    objects = assembly_objects(tree, elf.parent)
    return [Assembly(read_source(tree, each.source, prelude), each) for each in objects]


def build_dependences(manifest: Manifest, assembly: list[Assembly]) -> list[Dependence]:
    """The lines that let a build change the library's assembly. A user's own file may have some."""
    used = {name for each in assembly for name in each.object.imports}
    found: dict[Dependence, None] = {}
    for each in assembly:
        names = [export.name for export in each.object.exports]
        is_library = any(name.startswith("og_") or name in used for name in names)
        if is_library or each.object.source in manifest.files:
            found |= dict.fromkeys(each.reading.dependences)
    return list(found)


def prove_tree(
    tree: Path,
    manifest: Manifest,
    elf: Path,
    assembly: list[Assembly],
    progress: Callable[[str], None],
) -> list[Proof]:
    """Try every obligation of a tree on `elf`, which `build` made from it."""
    differences = _differences(tree, manifest)
    exported = exported_names(elf.parent)
    proofs: dict[str, Proof] = {}
    for obligation in obligations(manifest.recipe, elf):
        symbol, claim = obligation.symbol, obligation.claim
        if symbol in differences.added and symbol not in exported:
            continue
        if symbol in differences.changed:
            proofs[symbol] = Proof(symbol, claim, "its contract has changed", outdated=True)
        elif changed := sorted(differences.changed.intersection(obligation.rests_on)):
            reason = f"its proof would rest on {changed[0]}, whose contract has changed"
            proofs[symbol] = Proof(symbol, claim, reason, outdated=True)
        else:
            progress(f"Proving: {symbol}")
            proofs[symbol] = Proof(symbol, claim, obligation.failure() or doubt(symbol, assembly))
    for symbol in sorted((differences.changed & exported) - proofs.keys()):
        proofs[symbol] = Proof(symbol, "", "its contract has gone", outdated=True)
    return list(proofs.values())


def doubt(symbol: str, assembly: list[Assembly]) -> str | None:
    """Why a function's proof might not hold for another build of the same files."""
    fixed = {e.name: (each, e) for each in assembly for e in each.object.exports if not e.is_weak}
    if symbol not in fixed:
        return "it is weak, or no .S file defines it, so another build may give other code"
    home, export = fixed[symbol]
    if home.reading.dependences:
        return f"{home.object.source} may give other code in another build"
    if outside := sorted(home.object.imports.intersection(export.references.values()) - set(fixed)):
        return f"it uses {outside[0]}, which is weak or in C, so another build may give other code"
    return None


def _differences(tree: Path, manifest: Manifest) -> Differences:
    """What is not asked of this tree because an earlier release wrote it.

    That allowance is only for assembly as the release wrote it, so an edit or a new file ends it.
    """
    differences = DIFFERENCES_FROM.get(manifest.version, Differences())
    on_disk = {path.relative_to(tree).as_posix() for path in visible_files(tree / "src")}
    foreign = {*edited_files(tree, manifest), *(on_disk - manifest.files.keys())}
    if any(path.endswith((".S", ".h")) for path in foreign):
        return Differences(added=differences.added)
    return differences


def obligations(recipe: Recipe, elf: Path) -> list[Obligation]:
    """What to prove about `elf`. The list comes from the recipe, so no edit can shorten it."""
    expected = list(code_obligations(recipe, MachineCode(Image(elf), recipe.target)))
    uncovered = exported_names(elf.parent) - {obligation.symbol for obligation in expected}
    return expected + [
        Obligation(symbol, "is not written in assembly", partial(_refuse, recipe))
        for symbol in sorted(uncovered)
        if _is_arithmetic(replace(recipe, parts=tuple(PARTS.values())), symbol)
    ]


def _is_arithmetic(recipe: Recipe, symbol: str) -> bool:
    """Whether the symbol is a formula's, or is named like a routine. Those must have a proof."""
    formulas = {program.name for linkage in linkages(recipe) for program in linkage.programs}
    prefixes = {linkage.field.symbol("") for linkage in linkages(recipe)}
    for group in routine_groups(recipe):
        prefixes |= {f"og_{routine.name.partition('_')[0]}_" for routine in group.routines}
    return symbol in formulas or symbol.startswith(tuple(prefixes))


def _refuse(recipe: Recipe) -> NoReturn:
    raise Unproved(
        f"it is assembly, which the manifest's options ({recipe.target.name}, {recipe.profile}) "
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
