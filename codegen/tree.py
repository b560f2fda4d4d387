"""Puts a tree together from its parts."""

from os import PathLike
from pathlib import Path

from opaquegen.codegen.options import Options
from opaquegen.codegen.output import write_tree
from opaquegen.codegen.parts import PARTS, build_files, entries


def tree_files(options: Options) -> dict[str, str]:
    """The text of every file of a tree but its manifest, by path."""
    files: dict[str, str] = {}
    for build in PARTS:
        files |= build(options)
    headers = {path: text for path, text in files.items() if path.startswith("include/")}
    files |= entries.build(options, headers)
    files |= build_files.build(options, files)
    return dict(sorted(files.items()))


def generate(folder: str | PathLike[str], options: Options | None = None) -> list[str]:
    """Write a tree to `folder`, all or nothing, and return the paths that its manifest lists.

    Raises `CheckFailed` if a routine cannot be proved, and `UsageError` if the folder cannot be
    written or holds someone else's files.
    """
    options = options or Options()
    files = tree_files(options)
    write_tree(Path(folder), options, files)
    return list(files)
