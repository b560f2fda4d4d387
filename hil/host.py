"""Builds portable C into a shared library that this machine can load with ctypes."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from opaquegen.errors import UsageError
from opaquegen.hil.toolchain import find_zig, run_tool, tree_sources

_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def host_compiler() -> list[str]:
    """The command that compiles for this machine: `cc` if present, or else Zig."""
    if cc := shutil.which("cc"):
        return [cc]
    if zig := find_zig():
        return [zig, "cc"]
    raise UsageError(
        "no C compiler was found for this machine.\n"
        '  Put cc on PATH, or get Zig\'s compiler with: pip install ".[hil]"'
    )


def library_path(folder: Path) -> Path:
    return folder.absolute() / f"library{_SUFFIX}"


def build_library(
    sources: Iterable[Path], folder: Path, includes: Iterable[Path] = (), flags: Sequence[str] = ()
) -> Path:
    """Build the sources into a shared library in `folder`, and return its path."""
    folder.mkdir(parents=True, exist_ok=True)
    library = library_path(folder)
    command: list[str | Path] = [*host_compiler(), "-std=c99", "-O2", "-shared", "-fPIC", *flags]
    command += [f"-I{include.absolute()}" for include in includes]
    command += [source.absolute() for source in sources]
    run_tool([*command, "-o", library], "build the library for this machine")
    return library


def build_tree_library(tree: Path, folder: Path, flags: Sequence[str] = ()) -> Path:
    """Build a `portable` tree. The library exports its internal functions too."""
    return build_library(tree_sources(tree), folder, [tree / "include"], flags)
