"""Fixtures that compile a generated tree once for the whole suite. `conftest.py` loads them."""

import ctypes
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from opaquegen.codegen import Options
from opaquegen.errors import UsageError
from opaquegen.hil.bench.library import Library
from opaquegen.hil.cores import core_of
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import Toolchain, find_toolchain
from support.host import build_tree_library, library_path


@dataclass(frozen=True)
class Build:
    """A tree compiled for its core. Link `objects` with more code through `toolchain`."""

    tree: Path
    toolchain: Toolchain
    objects: list[Path]
    elf: Path


def toolchain_or_skip(compiler=None, **settings):
    try:
        return find_toolchain(compiler, **settings)
    except UsageError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def arm_build(tree, built_once):
    """`arm_build(target, profile, ...)` is a `Build`, by default at the tree's usual flags."""

    def provide(
        target="cortex-m4",
        profile="fast",
        *,
        compiler=None,
        level=None,
        fpu=None,
        lto=False,
        flags=(),
        core=None,
        **choices,
    ):
        source = tree(target, profile, **choices)
        level = level or ("s" if profile == "small" else "2")
        core = core or core_of(Options(target, profile))
        if fpu is not None:
            core = replace(core, hard_float=fpu)
        flags = (*Options(target, **choices).recipe.target.required_flags, *flags)
        toolchain = toolchain_or_skip(compiler, level=level, core=core, lto=lto, flags=flags)
        name = f"arm-{source.name}-{hashlib.sha256(repr(toolchain).encode()).hexdigest()[:8]}"
        folder = built_once(name, lambda folder: toolchain.build_tree(source, folder))
        return Build(source, toolchain, sorted(folder.glob("*.o")), folder / "tree.elf")

    return provide


@pytest.fixture(scope="session")
def machine(arm_build):
    """`machine(...)` is a new `Machine` that holds `arm_build(...)`."""

    def provide(*arguments, **settings):
        build = arm_build(*arguments, **settings)
        return Machine(build.elf, core=build.toolchain.core)

    return provide


@pytest.fixture(scope="session")
def host_library(tree, built_once):
    """`host_library(profile, **options)` is the portable tree, loaded with ctypes."""

    def provide(profile="fast", **choices):
        source = tree("portable", profile, **choices)
        folder = built_once(f"host-{source.name}", lambda to: build_tree_library(source, to))
        return ctypes.CDLL(str(library_path(folder)))

    return provide


@pytest.fixture(scope="session")
def bench_library(arm_build, tmp_path_factory):
    """`bench_library(...)` is `arm_build(...)`, ready for benchmarks."""

    def provide(*arguments, **settings):
        build = arm_build(*arguments, **settings)
        return Library(build.tree, build.toolchain, build.objects, tmp_path_factory.mktemp("bench"))

    return provide
