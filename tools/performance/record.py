"""The trees that are measured, and the record of their figures in docs/performance.json."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from opaquegen.codegen.options import SCALAR_REDUCTIONS, Options
from opaquegen.hil.bench.library import Library
from opaquegen.hil.bench.meter import ModelMeter
from opaquegen.hil.bench.sections import SECTIONS, run_section

RECORD = Path("docs/performance.json")
X25519 = "og_x25519"


class Measurement(TypedDict):
    """One tree's figures, keyed by the names of the rows that `opaquegen bench` prints."""

    toolchain: str
    cycles: dict[str, int]
    stack: dict[str, int]
    flash: dict[str, int]
    loops: dict[str, int]
    """Keyed by function: the bytes of code in its largest hot loop."""


Record = dict[str, Measurement]


@dataclass(frozen=True)
class Subject:
    """A tree to measure, and the sections of `opaquegen bench` to run on it."""

    options: Options
    sections: tuple[str, ...] = tuple(SECTIONS)


FAST, FPU = "cortex-m4 fast", "cortex-m4f fast"
SMALL, PORTABLE = "cortex-m4 small", "portable fast"
M0_FAST, M0_SMALL = "cortex-m0 fast", "cortex-m0 small"
UNWIPED = "cortex-m4 fast, no wiping"
[OTHER_REDUCTION] = set(SCALAR_REDUCTIONS) - {Options.scalar_reduction}
FAST_OTHER, SMALL_OTHER = f"{FAST}, {OTHER_REDUCTION}", f"{SMALL}, {OTHER_REDUCTION}"

SUBJECTS = {
    FAST: Subject(Options()),
    FPU: Subject(Options(target="cortex-m4f")),
    SMALL: Subject(Options(profile="small")),
    PORTABLE: Subject(Options(target="portable")),
    M0_FAST: Subject(Options(target="cortex-m0")),
    M0_SMALL: Subject(Options(target="cortex-m0", profile="small")),
    FAST_OTHER: Subject(Options(scalar_reduction=OTHER_REDUCTION), ("scalar", "opaque")),
    SMALL_OTHER: Subject(
        Options(profile="small", scalar_reduction=OTHER_REDUCTION), ("scalar", "opaque")
    ),
    UNWIPED: Subject(Options(wipe=False), ("opaque",)),
}


def measure(library: Library, sections: tuple[str, ...]) -> Measurement:
    meter = ModelMeter(library.elf, library.toolchain.core)
    rows = [row for section in sections for row in run_section(section, meter)]
    # Measuring a row's flash means linking an image, which is slow. So only the rows that total
    # several functions get a flash figure, and those that programs link alone.
    alone = (X25519, "og_ml_kem", "og_ml_dsa", "og_slh_dsa")
    totals = [row for row in rows if row.name not in row.functions or row.name.startswith(alone)]
    smallest_first = reversed(meter.hot_loops)
    loops = {loop.function: loop.code_size for loop in smallest_first}
    return Measurement(
        toolchain=library.toolchain.description,
        cycles={row.name: row.cycles for row in rows if row.cycles is not None},
        stack={row.name: row.stack for row in rows},
        flash={row.name: library.footprint(row.functions).flash for row in totals},
        loops=dict(sorted(loops.items())),
    )


def read_record(root: Path) -> Record:
    record: Record = json.loads((root / RECORD).read_text(encoding="utf-8"))
    return record


def write_record(root: Path, record: Record) -> None:
    (root / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
