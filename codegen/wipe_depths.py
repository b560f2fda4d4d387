"""How much stack each public function uses, as measured for each kind of build."""

import json
from collections.abc import Mapping
from pathlib import Path

from opaquegen.codegen.options import Options

DATA_FILE = Path(__file__).with_suffix(".json")

# The builds that the preprocessor can tell apart. "speed" is -Og and -O1 to -O3, with or
# without LTO and frame pointers.
BUILD_CLASSES = ("gcc-O0", "gcc-size", "gcc-speed", "clang-O0", "clang-size", "clang-speed")
UNMEASURED_DEPTH = 6144

Table = dict[str, list[int]]  # function -> bytes, in the order of BUILD_CLASSES


def table_name(options: Options) -> str:
    return f"{'assembly' if options.assembly else 'portable'}-{options.profile}"


def read_tables() -> dict[str, Table]:
    tables: dict[str, Table] = json.loads(DATA_FILE.read_text(encoding="utf-8"))
    return tables


def write_tables(tables: Mapping[str, Table]) -> None:
    """Store the tables with one function to a line, so that a diff shows what moved."""

    def section(name: str) -> str:
        rows = (f'    "{function}": {depths}' for function, depths in sorted(tables[name].items()))
        return f'  "{name}": {{\n' + ",\n".join(rows) + "\n  }"

    sections = ",\n".join(map(section, sorted(tables)))
    DATA_FILE.write_text(f"{{\n{sections}\n}}\n", encoding="utf-8")


def depths(options: Options, functions: list[str]) -> Table:
    """The depths of these functions; one that was never measured gets a generous default."""
    table = read_tables().get(table_name(options), {})
    default = [UNMEASURED_DEPTH] * len(BUILD_CLASSES)
    return {function: table.get(function, default) for function in functions}
