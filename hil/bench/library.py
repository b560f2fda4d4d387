"""A compiled tree, with the callbacks that the benchmarks hand to it."""

import re
from collections.abc import Sequence
from pathlib import Path

from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.firmware.harness import SOURCES
from opaquegen.hil.image import Image
from opaquegen.hil.toolchain import Toolchain, public_functions

BENCH_SOURCES = SOURCES / "bench"

_MEASURED_INTERNALS = re.compile(r"og_fe_\w+|og_sha512_compress|bench_\w+")


class Library:
    def __init__(
        self, tree: Path, toolchain: Toolchain, tree_objects: Sequence[Path], folder: Path
    ) -> None:
        """`tree_objects` are what `toolchain` made of `tree`. New files go to `folder`."""
        self.tree, self.options, self.toolchain = tree, read_manifest(tree).options, toolchain
        callbacks = toolchain.compile([BENCH_SOURCES / "callbacks.c"], folder, [tree / "include"])
        self.objects = [*tree_objects, *callbacks]
        self.elf = toolchain.link(self.objects, folder / "library.elf")
        internals = filter(_MEASURED_INTERNALS.fullmatch, Image(self.elf).symbols)
        self.entry_points = [*public_functions(tree), *internals]
        self._part = folder / "part.elf"
        self._footprints: dict[frozenset[str], Image] = {}

    def footprint(self, functions: Sequence[str]) -> Image:
        """A program that holds these functions, what they reach, and nothing else."""
        key = frozenset(functions)
        if key not in self._footprints:
            part = self.toolchain.link(self.objects, self._part, keep=functions)
            self._footprints[key] = Image(part)
        return self._footprints[key]
