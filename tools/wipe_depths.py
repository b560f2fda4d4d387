"""Measures each public function's stack under many builds, and rewrites the wipe depths.

This is the first step of `python -m tools.regenerate`. It needs GCC, Clang and Zig.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from opaquegen.codegen import Options, generate, wipe_depths
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS
from opaquegen.codegen.prototypes import read_prototypes
from opaquegen.codegen.targets import TARGETS, Target
from opaquegen.errors import UsageError
from opaquegen.hil.cores import core_of
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import Toolchain, find_toolchain, public_functions
from tools.stack_frames import Frames

_FRAME_POINTER = ("-fno-omit-frame-pointer",)
_SIZE_OR_SPEED = {"0": "O0", "s": "size"}


def builds(targets: Sequence[Target], profile: str) -> Iterator[tuple[Options, Toolchain]]:
    """Builds of targets that share their depths, for the core that they are meant for.

    They are not every combination. Each optimisation level is tried with each thing that deepens
    a stack: an FPU, a frame pointer, the other scalar reduction and, where the wipe is a promise,
    link-time optimisation.
    """
    usual = Options(targets[0].name, profile)
    [other_reduction] = set(SCALAR_REDUCTIONS) - {usual.scalar_reduction}
    deeper = replace(usual, target=targets[-1].name, scalar_reduction=other_reduction)
    thorough = targets[0].wipes_completely
    core = core_of(usual)
    toolchain = partial(find_toolchain, core=core)
    for compiler in ("gcc", "clang"):
        for level in "0gs23":
            yield deeper, toolchain(compiler, level, fpu=bool(core.fpu), flags=_FRAME_POINTER)
            if thorough and level != "0":
                yield usual, toolchain(compiler, level, lto=True)
    for compiler in ("gcc", "zig") if thorough else ("gcc",):
        for level in "s2":
            yield usual, toolchain(compiler, level)


def build_class(toolchain: Toolchain) -> int:
    family = "gcc" if toolchain.compiler == "gcc" else "clang"
    kind = _SIZE_OR_SPEED.get(toolchain.level, "speed")
    return wipe_depths.BUILD_CLASSES.index(f"{family}-{kind}")


def stack_use(tree: Path, toolchain: Toolchain) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        frames = Frames(Image(toolchain.build_tree(tree, Path(folder))), toolchain.core)
    return {name: frames.depth(name) for name in public_functions(tree) if name != "og_wipe"}


def measure(targets: Sequence[Target], profile: str, folder: Path) -> dict[str, wipe_depths.Table]:
    """The deepest stack of each function in each class of build, by the part that declares it."""
    choices, toolchains = zip(*builds(targets, profile), strict=True)
    trees = {choice: folder / str(number) for number, choice in enumerate(set(choices))}
    for choice, tree in trees.items():
        generate(tree, choice)
    table: wipe_depths.Table = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(stack_use, [trees[choice] for choice in choices], toolchains)
        for toolchain, used in zip(toolchains, results, strict=True):
            print(f"  {toolchain.description}: at most {max(used.values())} bytes", flush=True)
            column = build_class(toolchain)
            for function, depth in used.items():
                row = table.setdefault(function, [0] * len(wipe_depths.BUILD_CLASSES))
                row[column] = max(row[column], depth)
    by_part: dict[str, wipe_depths.Table] = {}
    for header in trees[choices[0]].glob("include/opaquegen/*.h"):
        for declared in read_prototypes([header.read_text(encoding="utf-8")]):
            if declared.name in table:
                by_part.setdefault(header.stem, {})[declared.name] = table[declared.name]
    return by_part


def main(names: Sequence[str]) -> None:
    """Measure the named tables, such as "armv7em-fast". No name means all."""
    known = {
        f"{t.home}-{profile}": (t.home, profile) for t in TARGETS.values() for profile in PROFILES
    }
    if not set(names) <= set(known):
        raise UsageError(f"name any of {', '.join(known)}, or nothing to measure them all.")
    for name in names or known:
        print(name, flush=True)
        home, profile = known[name]
        targets = [target for target in TARGETS.values() if target.home == home]
        with tempfile.TemporaryDirectory() as folder:
            by_part = measure(targets, profile, Path(folder))
        targets[0].depths_folder.mkdir(exist_ok=True)
        for part, table in by_part.items():
            path = wipe_depths.data_file(targets[0], part)
            tables = wipe_depths.read_tables(path) | {profile: table}
            path.write_text(wipe_depths.tables_text(tables), encoding="utf-8")
