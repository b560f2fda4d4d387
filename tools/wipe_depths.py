"""Measures each public function's stack under many builds, and rewrites the wipe depths.

Run it after any change that moves a stack frame, in a clone with GCC, Clang and Zig at hand:

    python -m tools.wipe_depths [TABLE...]
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from opaquegen.codegen import Options, generate, wipe_depths
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import Toolchain, find_toolchain, public_functions
from opaquegen.hil.verify.secrets.frames import Frames

_FRAME_POINTER = ("-fno-omit-frame-pointer",)
_SIZE_OR_SPEED = {"0": "O0", "s": "size"}


def builds(options: Options) -> Iterator[tuple[Options, Toolchain]]:
    """Enough builds that each level meets each thing that deepens a stack; not every mixture."""
    other_reduction = next(r for r in SCALAR_REDUCTIONS if r != options.scalar_reduction)
    variant = replace(options, scalar_reduction=other_reduction)
    if options.assembly:
        variant = replace(variant, target="cortex-m4f")
    for compiler in ("gcc", "clang"):
        for level in "0gs23":
            yield variant, find_toolchain(compiler, level, fpu=True, flags=_FRAME_POINTER)
            if options.assembly and level != "0":
                yield options, find_toolchain(compiler, level, lto=True)
    for compiler in ("gcc", "zig") if options.assembly else ("gcc",):
        for level in "s2":
            yield options, find_toolchain(compiler, level)


def build_class(toolchain: Toolchain) -> int:
    family = "gcc" if toolchain.compiler == "gcc" else "clang"
    kind = _SIZE_OR_SPEED.get(toolchain.level, "speed")
    return wipe_depths.BUILD_CLASSES.index(f"{family}-{kind}")


def stack_use(tree: Path, toolchain: Toolchain) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        frames = Frames(Image(toolchain.build_tree(tree, Path(folder))))
    return {name: frames.depth(name) for name in public_functions(tree) if name != "og_wipe"}


def measure(options: Options, folder: Path) -> wipe_depths.Table:
    choices, toolchains = zip(*builds(options), strict=True)
    trees = {choice: folder / str(number) for number, choice in enumerate(set(choices))}
    for choice, tree in trees.items():
        generate(tree, choice)
    table: wipe_depths.Table = {}
    with ProcessPoolExecutor() as pool:
        results = pool.map(stack_use, [trees[choice] for choice in choices], toolchains)
        for toolchain, used in zip(toolchains, results, strict=True):
            client = max(depth for name, depth in used.items() if "opaque_client" in name)
            print(f"  {toolchain.description}: {client} bytes in the OPAQUE client", flush=True)
            column = build_class(toolchain)
            for function, depth in used.items():
                row = table.setdefault(function, [0] * len(wipe_depths.BUILD_CLASSES))
                row[column] = max(row[column], depth)
    return table


def main(names: Sequence[str]) -> None:
    kinds = [
        Options(target, profile) for target in ("cortex-m4", "portable") for profile in PROFILES
    ]
    known = {wipe_depths.table_name(options): options for options in kinds}
    if not set(names) <= set(known):
        raise UsageError(f"name any of {', '.join(known)}, or nothing to measure them all.")
    for name in names or known:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            table = measure(known[name], Path(folder))
        wipe_depths.write_tables(wipe_depths.read_tables() | {name: table})
    print(f"Wrote {wipe_depths.DATA_FILE}. Now regenerate the trees.")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (CheckFailed, UsageError) as error:
        sys.exit(f"error: {error}")
