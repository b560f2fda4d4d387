"""Lays out one target of an emitted folder as a tree, which every board knows how to run."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path

from opaquegen.codegen.emitted.folder import EmittedFolder, is_emitted, read_folder
from opaquegen.codegen.entries import entry_files
from opaquegen.codegen.manifest import MANIFEST, Manifest, digest
from opaquegen.codegen.options import Options
from opaquegen.codegen.parts import PARTS
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.emitted.suites import suites_of
from opaquegen.hil.kit.catalog import suites_replaced
from opaquegen.hil.launch import HOSTED, Setup
from opaquegen.signals import scratch_folder


def copy_sources(folder: EmittedFolder, target: str, tree: Path) -> None:
    """Only the files that were emitted, though as they are now. A user may keep others there."""
    (tree / "src").mkdir(parents=True, exist_ok=True)
    for path in folder.manifest.files:
        if path.startswith(f"{target}/"):
            shutil.copyfile(folder.path / path, tree / "src" / Path(path).name)


def _write_bare_tree(tree: Path, options: Options) -> None:
    """A tree with no primitive. It has the types and byte helpers that the test firmware uses."""
    common = PARTS["common"]
    recipe = replace(options.recipe, parts=(common,))
    files = common.files(recipe)
    files |= {
        path: text for path, text in entry_files(recipe, files).items() if path.endswith(".h")
    }
    digests = {path: digest(text.encode()) for path, text in files.items()}
    files[MANIFEST] = Manifest(options, digests, parts=(common.name,)).to_json()
    for path, text in files.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text(text, encoding="utf-8")


@contextmanager
def staged(folder: EmittedFolder, target: str) -> Iterator[Path]:
    """A bare tree, plus the folder's files and suites."""
    with scratch_folder() as scratch:
        tree = scratch / target
        _write_bare_tree(tree, folder.request.options(target))
        copy_sources(folder, target, tree)
        with suites_replaced(tree, suites_of(folder)):
            yield tree


def target_for(folder: EmittedFolder, setup: Setup) -> str:
    """The fastest of the folder's targets that the board can run."""
    for name in (name for name in TARGETS if name in folder.targets):
        if setup.is_external and len(folder.targets) > 1:
            raise UsageError(
                f"name the target that your firmware is built from, as in {folder.path / name}."
            )
        if setup.is_external:
            return name
        if setup.name in HOSTED:
            if TARGETS[name].runs_on_host:
                return name
        elif setup.board:  # a wrong name is an error of its own
            with suppress(UsageError):
                setup.board_for(folder.request.options(name))
                return name
    raise UsageError(
        f"{setup.name} cannot run code for {' or '.join(folder.targets)}.\n"
        f"  Use a folder that was emitted with --target {setup.default_options.target}."
    )


@contextmanager
def as_tree(path: Path | None, setup: Setup) -> Iterator[Path | None]:
    """`path` itself, unless it is an emitted folder."""
    if path is None or not is_emitted(path):
        yield path
        return
    with ExitStack() as stack:
        with redirect_stdout(sys.stderr):  # what a user's file prints must not land in the JSON
            folder = read_folder(path)
            tree = stack.enter_context(staged(folder, target_for(folder, setup)))
        yield tree
