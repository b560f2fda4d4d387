"""A compiled tree, with the callbacks that the benchmarks hand to it."""

import re
from collections.abc import Sequence
from pathlib import Path

from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.firmware.harness import SOURCES
from opaquegen.hil.image import Image
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import Toolchain, public_functions

BENCH_SOURCES = SOURCES / "bench"

_STAND_INS = r"bench_\w+"


class Library:
    def __init__(
        self, tree: Path, toolchain: Toolchain, tree_objects: Sequence[Path], folder: Path
    ) -> None:
        """`tree_objects` are what `toolchain` made of `tree`. New files go to `folder`."""
        self.tree, self.options, self.toolchain = tree, read_manifest(tree).options, toolchain
        suites = SUITES.of_tree(tree)
        sources = [BENCH_SOURCES / "callbacks.c", *(c for s in suites for c in s.bench_sources)]
        # Only the host calls these, so link-time optimisation would drop them.
        callbacks = toolchain.compile(sources, folder, [tree / "include"], ["-fno-lto"])
        self.objects = [*tree_objects, *callbacks]
        patterns = [s.section.internals for s in suites if s.section and s.section.internals]
        wanted = re.compile("|".join([*patterns, _STAND_INS]))
        keep = []
        if toolchain.lto:  # which drops any C function that is not asked for by name
            headers = (path.read_text(errors="replace") for path in (tree / "src").glob("*.h"))
            names = sorted(set(re.findall(r"\w+", " ".join(headers))))
            keep = [*public_functions(tree), *filter(wanted.fullmatch, names)]
        self.elf = toolchain.link(
            self.objects, folder / "library.elf", keep=keep, flags=["-Wl,--no-gc-sections"]
        )
        internals = filter(wanted.fullmatch, Image(self.elf).symbols)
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
