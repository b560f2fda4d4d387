"""How much stack each public function uses, as `python -m tools.regenerate` measured it.

Each target's folder has a file for each part, so a new part or target only adds files.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.targets import Target

# The builds that the preprocessor can tell apart. "speed" is -Og and -O1 to -O3, with or
# without LTO and frame pointers.
BUILD_CLASSES = ("gcc-O0", "gcc-size", "gcc-speed", "clang-O0", "clang-size", "clang-speed")
UNMEASURED_DEPTH = 6144

Table = dict[str, list[int]]  # function -> bytes, in the order of BUILD_CLASSES


def data_file(target: Target, part: str) -> Path:
    return target.depths_folder / f"{part}.json"


def read_tables(path: Path) -> dict[str, Table]:
    """A part's table for each profile. A part that was never measured has none."""
    return dict(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}


def tables_text(tables: Mapping[str, Table]) -> str:
    """The tables as JSON with one function to a line, so that a diff shows what moved."""

    def section(name: str) -> str:
        rows = (f'    "{function}": {depths}' for function, depths in sorted(tables[name].items()))
        return f'  "{name}": {{\n' + ",\n".join(rows) + "\n  }"

    return "{\n" + ",\n".join(map(section, sorted(tables))) + "\n}\n"


def depths(recipe: Recipe, functions: Iterable[str]) -> Table:
    """The depths of these functions. One that was never measured gets a generous default."""
    measured: Table = {}
    for part in recipe.parts:
        measured |= read_tables(data_file(recipe.target, part.name)).get(recipe.profile, {})
    default = [UNMEASURED_DEPTH] * len(BUILD_CLASSES)
    return {function: measured.get(function, default) for function in functions}
