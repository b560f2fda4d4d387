"""Names the files of a tree that differ from the generator's, and says how each was checked."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from opaquegen import __version__
from opaquegen.codegen.manifest import MANIFEST, Manifest, digest
from opaquegen.codegen.tree import tree_files
from opaquegen.hil.verify.conditionals import conditions_around_edits
from opaquegen.hil.verify.proofs import Assembly, Proof
from opaquegen.user_files import visible_files

State = Literal["edited", "added", "missing"]
Coverage = Literal["proved", "partly proved", "only tested", "not checked"]
_NOT_CHECKED: Coverage = "not checked"


@dataclass(frozen=True)
class Change:
    path: str
    state: State
    coverage: Coverage
    detail: str = ""


def _can_regenerate(manifest: Manifest) -> bool:
    """Whether this release can write the tree again. If not, its manifest has to serve."""
    return manifest.version == __version__


def changes(
    tree: Path,
    manifest: Manifest,
    assembly: list[Assembly],
    proofs: list[Proof],
    tested: bool,
    stepped: Container[str] = (),
) -> list[Change]:
    """`assembly` and `proofs` come from a build of the tree. `tested` says if that was also run.

    `stepped` are the files that the proof of the steps has gone into.
    """
    generated = tree_files(manifest.options) if _can_regenerate(manifest) else {}
    digests = {path: digest(text.encode()) for path, text in generated.items()} or manifest.files
    proved = {proof.symbol for proof in proofs if proof.failure is None}
    found = []
    for path, state in sorted(_differences(tree, digests)):
        readers = [each for each in assembly if path in each.reading.files]
        if state == "missing":
            coverage, detail = _NOT_CHECKED, ""
        elif readers:
            coverage, detail = coverage_of_assembly(readers, proved, tested)
        elif _is_c(path):
            coverage, detail = coverage_of_c(tree / path, generated.get(path), state, tested)
        else:
            coverage, detail = _NOT_CHECKED, "verify builds only the .c and .S files in src/"
        if path in stepped and coverage in ("only tested", _NOT_CHECKED):
            rest = f"the rest is {coverage}" + f": {detail}" * ("one build" in detail)
            coverage, detail = "partly proved", f"as far as the proved steps run it; {rest}"
        found.append(Change(path, state, coverage, detail))
    return found


def _differences(tree: Path, digests: Mapping[str, str]) -> Iterator[tuple[str, State]]:
    for path, written in digests.items():
        if not (tree / path).is_file():
            yield path, "missing"
        elif digest((tree / path).read_bytes()) != written:
            yield path, "edited"
    # Other folders, such as a build's output, are no part of the tree.
    at_the_top = filter(Path.is_file, tree.glob("[!.]*"))
    for file in (*at_the_top, *visible_files(tree / "src"), *visible_files(tree / "include")):
        if (path := file.relative_to(tree).as_posix()) not in (*digests, MANIFEST):
            yield path, "added"


def _is_c(path: str) -> bool:
    file = PurePosixPath(path)
    return (file.parts[0], file.suffix) in {("src", ".c"), ("src", ".h"), ("include", ".h")}


def coverage_of_assembly(
    readers: list[Assembly], proved: set[str], tested: bool
) -> tuple[Coverage, str]:
    functions = {export.name for each in readers for export in each.object.exports}
    if not functions & proved:
        return "only tested" if tested else _NOT_CHECKED, "none of its functions was proved"
    if functions <= proved:
        return "proved", ""
    rest = sorted(functions - proved)
    named = ", ".join(rest) if len(rest) <= 3 else f"{len(rest)} of {len(functions)} functions"
    return "partly proved", f"{'only tested' if tested else 'not checked'}: {named}"


def coverage_of_c(
    file: Path, generated: str | None, state: State, tested: bool
) -> tuple[Coverage, str]:
    if not tested:
        return _NOT_CHECKED, "the tests did not run"
    details = ["as far as the public functions use it"] * (state == "added")
    text = file.read_text(encoding="utf-8", errors="replace")
    if conditions := sorted(conditions_around_edits(generated or "", text)):
        details.append(f"one build, which may leave out what is under `{'`, `'.join(conditions)}`")
    return "only tested", "; ".join(details)
