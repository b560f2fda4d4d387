"""Writes files into a folder: all or nothing, and never over a file that someone else wrote.

A run writes its files into a hidden staging folder, moves the old tree there, and moves the new
one into place. A failure undoes those moves. If the run is killed instead, the staging folder
stays, and the two manifests in it tell the next run which files it may replace.
"""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from opaquegen.codegen.manifest import (
    MANIFEST,
    TREE,
    Manifest,
    digest,
    digest_of_file,
    load_manifest,
)
from opaquegen.codegen.options import Options
from opaquegen.errors import UsageError
from opaquegen.folder_lock import LOCK_FILE, locked
from opaquegen.signals import uninterrupted

_STAGING_PREFIX = ".opaquegen-"
_STAGING_NAME = re.compile(rf"{re.escape(_STAGING_PREFIX)}\w{{8}}")  # as mkdtemp makes it
_STAGED_NAME = re.compile(rf"(old|new)(\d+|-{MANIFEST})")
# What version control, editors and file managers put into a folder that a user would call empty.
_CLUTTER = re.compile(
    r"\.(git\w*|hg\w*|svn|keep|placeholder|DS_Store|localized|_.*|directory|idea|vscode)"
    r"|Thumbs\.db|desktop\.ini|__MACOSX|lost\+found",
    re.IGNORECASE,
)


def write_tree(
    folder: Path,
    options: Options,
    files: Mapping[str, str],
    kind: str = TREE,
    formulas: Mapping[str, object] | None = None,
) -> None:
    """Write `files` and their manifest, replacing the tree that `folder` may already hold."""
    contents = {path: text.encode(errors="backslashreplace") for path, text in files.items()}
    digests = {path: digest(data) for path, data in contents.items()}
    parts = tuple(part.name for part in options.recipe.parts) if kind == TREE else ()
    contents[MANIFEST] = (
        Manifest(options, digests, kind, parts, formulas=formulas).to_json().encode()
    )
    try:
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder. Choose a new or empty folder.")
        with uninterrupted(), ExitStack() as undo:
            _make_folder(Path(os.path.realpath(folder)), undo)
            with locked(folder):
                abandoned = [path for path in folder.iterdir() if _is_staging(path)]
                earlier = _earlier_manifests(folder, abandoned, kind)
                listed = _check_ownership(folder, [*(each.files for each in earlier), digests])
                _replace(folder, contents, listed)
                for staging in abandoned:
                    shutil.rmtree(staging, ignore_errors=True)
            undo.pop_all()
    except OSError as error:
        raise UsageError(
            f"cannot write to {folder}: {error.strerror}.\n"
            "  Choose a folder that you can write to, and that has room. No files were written."
        ) from error


def _is_staging(path: Path) -> bool:
    if not _STAGING_NAME.fullmatch(path.name) or not path.is_dir():
        return False
    return all(_STAGED_NAME.fullmatch(staged.name) for staged in path.iterdir())


def _earlier_manifests(folder: Path, abandoned: Sequence[Path], kind: str) -> list[Manifest]:
    """The folder's own manifest, and those of any runs that were killed while they wrote to it."""
    manifests = [load_manifest(folder, kind)] if (folder / MANIFEST).exists() else []
    for path in (path for staging in abandoned for path in staging.glob(f"*-{MANIFEST}")):
        with suppress(UsageError):  # half written, so its run had not yet moved any file
            manifests.append(load_manifest(path.parent, kind, path.name))
    ours = {folder / LOCK_FILE, *abandoned}
    others = [path.name for path in set(folder.iterdir()) - ours]
    if not manifests and (foreign := [name for name in others if not _CLUTTER.fullmatch(name)]):
        raise UsageError(
            f"{folder} holds files that opaquegen did not write, such as {min(foreign)}.\n"
            "  Choose a new or empty folder. No files were written."
        )
    return manifests


def _check_ownership(folder: Path, listings: Sequence[Mapping[str, str]]) -> list[str]:
    """Return every listed path, having checked that no file there is someone else's."""
    ours = defaultdict[str, set[str]](set)
    for listing in listings:
        for name, written in listing.items():
            ours[name].add(written)

    def is_foreign(name: str) -> bool:
        path = folder / name
        if any(part.is_symlink() for part in (path, *path.parents[: name.count("/")])):
            return True
        return name in ours and path.exists() and digest_of_file(path) not in ours[name]

    if foreign := sorted(filter(is_foreign, {*ours, MANIFEST})):
        raise UsageError(
            f"in {folder}, these were edited or added by someone else and would be lost: "
            f"{', '.join(foreign)}.\n"
            "  Move or delete them, or choose another folder. No files were written."
        )
    return sorted(ours)


def _replace(folder: Path, contents: Mapping[str, bytes], listed: Sequence[str]) -> None:
    """Stage everything, then swap it in by renames, which are undone if any of them fails.

    The manifest leaves first and arrives last, and all old files leave before a new one arrives.
    So even a killed run leaves no mixture of two trees, and no part of one that passes as whole.
    """
    # The staging folder is flat. Its files are old0, new0, old1 and so on, and the two manifests.
    labels = {MANIFEST: f"-{MANIFEST}"} | {name: str(n) for n, name in enumerate(listed)}
    staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
    with ExitStack() as undo:
        undo.callback(_remove_unless_needed, staging)
        for name, data in contents.items():
            (staging / f"new{labels[name]}").write_bytes(data)
        for name, label in labels.items():
            if (folder / name).exists():
                _move(folder / name, staging / f"old{label}", undo)
        for name in sorted(contents, key=lambda name: name == MANIFEST):
            _make_folder((folder / name).parent, undo)
            _move(staging / f"new{labels[name]}", folder / name, undo)
        undo.pop_all()
    shutil.rmtree(staging, ignore_errors=True)


def _remove_unless_needed(staging: Path) -> None:
    """Keep the staging folder if it holds an old file that could not be moved back.

    The next run then recovers from it, as it does after a run that was killed.
    """
    if not any(staging.glob("old*")):
        shutil.rmtree(staging)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for path in (*reversed(folder.parents), folder):
        if not path.exists():
            path.mkdir(exist_ok=True)  # another run may be making it too
            undo.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _move(source: Path, destination: Path, undo: ExitStack) -> None:
    source.rename(destination)
    undo.callback(destination.rename, source)
