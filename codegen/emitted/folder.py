"""An emitted folder: writing one, and finding the Python that one was made from."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from opaquegen.codegen.emitted.functions import Function, functions_of
from opaquegen.codegen.emitted.loading import Loader, reference_to, refuse_while_loading
from opaquegen.codegen.emitted.request import DEFAULT_TARGETS, Request
from opaquegen.codegen.emitted.sources import Sources
from opaquegen.codegen.fields import P25519, field_of
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.manifest import (
    FORMULA,
    MANIFEST,
    Manifest,
    describes_formulas,
    load_manifest,
)
from opaquegen.codegen.options import Options
from opaquegen.codegen.output import write_tree
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.user_files import as_path

FormulaOrReference = Callable[..., Any] | str


def emit(
    folder: str | PathLike[str],
    formulas: Sequence[FormulaOrReference],
    *,
    modulus: int | str = P25519.p,
    targets: Sequence[str] = DEFAULT_TARGETS,
    name: str | None = None,
    wipe: bool = False,
    canonical: bool = False,
    placement: str = "cheapest",
    folding: str = "p",
    reserve: str | None = None,
) -> list[str]:
    """Prove the formulas, write them to `folder`, all or nothing, and return the files' paths.

    A formula is a function, or text such as "curve.py:add". The options mean what those of
    `opaquegen analyze --emit` do.
    """
    for what, given in (("formulas", formulas), ("targets", targets)):
        if not isinstance(given, list | tuple):
            raise UsageError(f"give `{what}` as a list, not {given!r}.")
    loader = Loader()
    functions = [loader.formula(each) if isinstance(each, str) else each for each in formulas]
    request = Request(
        tuple(Formula(function, all_encoded=canonical) for function in functions),
        field_of(modulus),
        Strategy(placement, folding),
        tuple(TARGETS) if "all" in targets else tuple(targets),
        wipe,
        name,
        reserve,
    )
    references = [each if isinstance(each, str) else reference_to(each) for each in formulas]
    return write_folder(as_path(folder, "folder"), request, references)


def write_folder(folder: Path, request: Request, references: Sequence[str | None]) -> list[str]:
    """`references` say where each formula is, as FILE.py:FUNCTION, if it is in a file."""
    refuse_while_loading()
    functions, files = functions_of(request), dict[str, str]()
    for target in dict.fromkeys(request.targets):
        sources = Sources(request, functions, target)
        sources.prove()
        files |= {f"{target}/{name}": text for name, text in sources.files.items()}
    description = {
        "python": [each and _seen_from(folder, each) for each in references],
        "modulus": hex(request.field.p),
        "placement": request.strategy.placement,
        "folding": request.strategy.folding,
        "canonical": request.formulas[0].all_encoded,
        "targets": list(dict.fromkeys(request.targets)),
        "name": request.name,
    }
    options = Options(wipe=request.wipe, reserve=request.reserve)
    write_tree(folder, options, files, FORMULA, description)
    return sorted(files)


def _seen_from(folder: Path, reference: str) -> str:
    """The reference with a path that is relative to the folder, so that a project can be moved."""
    file, _, function = reference.rpartition(":")
    path, start = Path(file).resolve(), folder.resolve()
    relative = Path(os.path.relpath(path, start)) if path.anchor == start.anchor else path
    return f"{relative.as_posix()}:{function}"


@dataclass(frozen=True)
class EmittedFolder:
    path: Path
    manifest: Manifest
    request: Request
    targets: tuple[str, ...]
    """Those that the user means: one if its folder was named, and otherwise all."""
    python_files: tuple[Path, ...]
    """Those that were run to get the formulas."""

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        return functions_of(self.request)

    def sources(self, target: str) -> Sources:
        return Sources(self.request, self.functions, target)


def _root_of(path: Path) -> Path | None:
    """The emitted folder that `path` is, or is a target's folder of."""
    path = Path(os.path.realpath(path))
    if describes_formulas(path):
        return path
    return path.parent if path.name in TARGETS and describes_formulas(path.parent) else None


def is_emitted(path: Path | None) -> bool:
    return path is not None and _root_of(path) is not None


def read_folder(path: Path) -> EmittedFolder:
    """This runs the Python files that the folder's manifest names."""
    root = _root_of(path) or path
    manifest = load_manifest(root, FORMULA)
    described = _checked(root, manifest.formulas)
    if missing := [name for name in manifest.files if not (root / name).is_file()]:
        raise UsageError(f"{root} is missing {', '.join(missing)}. Emit it again.")
    references = [each.rpartition(":") for each in described["python"]]
    files = [(root / file).resolve() for file, _, _ in references]
    if lost := [file for file in files if not file.is_file()]:
        raise UsageError(
            f"{root} was emitted from {lost[0]}, which is not there.\n  Its manifest gives that "
            "path relative to the folder. Move the two together, or emit the folder again."
        )
    loader = Loader(reuse_imports=True)
    functions = (
        loader.formula(f"{file}:{name}")
        for file, (_, _, name) in zip(files, references, strict=True)
    )
    request = Request(
        tuple(Formula(function, all_encoded=described["canonical"]) for function in functions),
        field_of(described["modulus"]),
        Strategy(described["placement"], described["folding"]),
        tuple(described["targets"]),
        manifest.options.wipe,
        described["name"],
        manifest.options.reserve,
    )
    named = Path(os.path.realpath(path))
    targets = request.targets if named == root else (named.name,)
    if targets[0] not in request.targets:
        raise UsageError(f"{root} was emitted without the target {targets[0]}.")
    return EmittedFolder(root, manifest, request, targets, tuple(dict.fromkeys(files)))


def _checked(root: Path, described: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if described is None:
        raise UsageError(
            f"an earlier release emitted {root}, and did not note from which Python. Emit it again."
        )
    types: dict[str, Any] = {"python": list, "targets": list, "modulus": str, "placement": str}
    types |= {"folding": str, "canonical": bool, "name": str | None}
    for key, expected in types.items():
        if key not in described or not isinstance(described[key], expected):
            raise UsageError(f'{root / MANIFEST} has a wrong "{key}". Emit the folder again.')
    if not all(isinstance(each, str) and "\0" not in each for each in described["python"]):
        raise UsageError(
            f"{root} was emitted from a function that cannot be found again, such as a lambda or "
            "one in a notebook.\n  Define each formula at the top level of a file, and emit again."
        )
    return described
