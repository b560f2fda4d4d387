"""Writes files into a folder: all or nothing, and never over a file that someone else wrote."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from opaquegen.codegen.manifest import MANIFEST, TREE, Manifest, digest, load_manifest
from opaquegen.codegen.options import Options
from opaquegen.errors import UsageError


def write_tree(folder: Path, options: Options, files: Mapping[str, str], kind: str = TREE) -> None:
    """Write `files` and their manifest, replacing the tree that `folder` may already hold."""
    contents = {path: text.encode() for path, text in files.items()}
    digests = {path: digest(data) for path, data in contents.items()}
    parts = tuple(part.name for part in options.recipe.parts) if kind == TREE else ()
    manifest = Manifest(options, digests, kind, parts)
    try:
        previous = _previous_files(folder, kind)
        _check_ownership(folder, previous, manifest.files)
        contents[MANIFEST] = manifest.to_json().encode()
        _replace(folder, contents, obsolete=sorted(previous.keys() - contents.keys()))
    except OSError as error:
        raise UsageError(
            f"cannot write to {folder}: {error.strerror}.\n"
            "  Choose a folder that you can write to. No files were written."
        ) from error


def _previous_files(folder: Path, kind: str) -> Mapping[str, str]:
    present = sorted(folder.iterdir()) if folder.exists() else []
    if not present:
        return {}
    if not (folder / MANIFEST).exists():
        raise UsageError(
            f"{folder} holds files that opaquegen did not write, such as {present[0].name}.\n"
            "  Choose a new or empty folder. No files were written."
        )
    return load_manifest(folder, kind).files


def _check_ownership(folder: Path, previous: Mapping[str, str], new: Mapping[str, str]) -> None:
    def is_foreign(name: str) -> bool:
        path = folder / name
        if any(part.is_symlink() for part in (path, *path.parents[: name.count("/")])):
            return True
        ours = (previous.get(name), new.get(name))
        return path.exists() and not (path.is_file() and digest(path.read_bytes()) in ours)

    if foreign := sorted(filter(is_foreign, {*previous, *new})):
        raise UsageError(
            f"in {folder}, these were edited or added by someone else and would be lost: "
            f"{', '.join(foreign)}.\n"
            "  Move or delete them, or choose another folder. No files were written."
        )


def _replace(folder: Path, contents: Mapping[str, bytes], obsolete: list[str]) -> None:
    """Stage everything, then swap it in by renames, which are undone if any of them fails."""
    with ExitStack() as undo:
        _make_folder(folder, undo)
        staging = Path(tempfile.mkdtemp(prefix=".opaquegen-", dir=folder))
        undo.callback(shutil.rmtree, staging)
        for number, data in enumerate(contents.values()):
            (staging / f"new{number}").write_bytes(data)
        for number, name in enumerate([*contents, *obsolete]):
            path = folder / name
            if path.exists():
                _move(path, staging / f"old{number}", undo)
            if name in contents:
                _make_folder(path.parent, undo)
                _move(staging / f"new{number}", path, undo)
        undo.pop_all()
    shutil.rmtree(staging)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for path in (*reversed(folder.parents), folder):
        if not path.exists():
            path.mkdir()
            undo.callback(path.rmdir)


def _move(source: Path, destination: Path, undo: ExitStack) -> None:
    source.rename(destination)
    undo.callback(destination.rename, source)
