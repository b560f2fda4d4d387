"""Builds portable C into a shared library that this machine can load with ctypes."""

import sys

from opaquegen.hil.toolchain import host_compiler, run_tool, tree_sources

_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def library_path(folder):
    return folder.absolute() / f"library{_SUFFIX}"


def build_library(sources, folder, includes=(), flags=()):
    """Build the sources into a shared library in `folder`, and return its path."""
    folder.mkdir(parents=True, exist_ok=True)
    library = library_path(folder)
    command = [*host_compiler(), "-std=c99", "-O2", "-shared", "-fPIC", *flags]
    command += [f"-I{include.absolute()}" for include in includes]
    command += [source.absolute() for source in sources]
    run_tool([*command, "-o", library], "build the library for this machine")
    return library


def build_tree_library(tree, folder):
    """Build a `portable` tree. The library exports its internal functions too."""
    return build_library(tree_sources(tree), folder, [tree / "include"])
