"""Runs the benchmarks on a board and labels each figure with where it came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opaquegen.codegen import Options, generate
from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.bench.device_meter import DeviceMeter, build_bench_firmware
from opaquegen.hil.bench.library import Library
from opaquegen.hil.bench.meter import HotLoop, ModelMeter
from opaquegen.hil.bench.sections import choose_sections, parts_measured, run_section
from opaquegen.hil.boards.connect import link_kind
from opaquegen.hil.kit.meter import Basis, Meter
from opaquegen.hil.kit.recorder import BenchRow
from opaquegen.hil.launch import Setup
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import usual_toolchain
from opaquegen.signals import scratch_folder


@dataclass(frozen=True)
class Figure:
    value: int
    basis: Basis


@dataclass(frozen=True)
class BenchLine:
    section: str
    name: str
    cycles: Figure | None
    stack: Figure
    flash: Figure
    """The size of a program that does only this. It comes from the linker, whatever the board."""
    cycles_by_function: Mapping[str, int]


@dataclass(frozen=True)
class BenchReport:
    """`dataclasses.asdict` gives what `--json` prints."""

    board: str
    options: Options
    toolchain: str
    cflags: tuple[str, ...]
    parts: list[str]
    """Those that the rows cover."""
    static_ram: Figure
    why_no_cycles: str | None
    rows: list[BenchLine]
    hot_loops: list[HotLoop] | None
    """Only the cycle model can find them."""


def bench_tree(
    tree: Path | None, setup: Setup, only: Sequence[str], progress: Callable[[str], object]
) -> BenchReport:
    """Build `tree`, or a fresh default one, and run the sections in `only`, or all."""
    sections = choose_sections(only, SUITES.of_tree(tree) if tree else SUITES)
    setup.check()
    options = read_manifest(tree).options if tree else setup.default_options
    core = setup.board_for(options).core_for(options)
    toolchain = usual_toolchain(options, setup.compiler, setup.level, core, setup.cflags)
    with scratch_folder() as scratch:
        if tree is None:
            progress("Generating and proving")
            tree = Path(scratch, "tree")
            generate(tree, options)
        progress("Building")
        folder = Path(scratch, "build")
        library = Library(tree, toolchain, toolchain.compile_tree(tree, folder / "tree"), folder)
        return run_benchmarks(library, setup, sections, folder, progress)


def run_benchmarks(
    library: Library,
    setup: Setup,
    sections: Sequence[str],
    folder: Path,
    progress: Callable[[str], object] = str,
) -> BenchReport:
    suites = SUITES.of_tree(library.tree)
    with _open_meter(library, setup, folder) as (meter, why_no_cycles):
        rows = [
            (name, row) for name in sections for row in run_section(name, meter, progress, suites)
        ]
    progress("Linking each row alone")
    functions = [function for _, row in rows for function in row.functions]
    return BenchReport(
        board=setup.board_for(library.options).name,
        options=library.options,
        toolchain=library.toolchain.description,
        cflags=setup.cflags,
        parts=parts_measured(sections, suites),
        static_ram=Figure(library.footprint(functions).static_ram, "measured"),
        why_no_cycles=why_no_cycles,
        rows=[_line(section, row, meter.basis, library) for section, row in rows],
        hot_loops=meter.hot_loops if isinstance(meter, ModelMeter) else None,
    )


@contextmanager
def _open_meter(library: Library, setup: Setup, folder: Path) -> Iterator[tuple[Meter, str | None]]:
    """A meter, and the reason if it cannot count cycles."""
    board = setup.board_for(library.options)
    if board.loader == "emulator":
        yield ModelMeter(library.elf, library.toolchain.core), None
        return
    firmware = build_bench_firmware(library, board, folder, link_kind(board, setup.port))
    with setup.start(firmware) as connection:
        if board.loader == "qemu":
            yield DeviceMeter(connection, firmware, "modelled"), "QEMU has no cycle counter"
        else:
            yield DeviceMeter(connection, firmware, "measured"), connection.counter_problem


def _line(section: str, row: BenchRow, basis: Basis, library: Library) -> BenchLine:
    return BenchLine(
        section=section,
        name=row.name,
        cycles=None if row.cycles is None else Figure(row.cycles, basis),
        stack=Figure(row.stack, basis),
        flash=Figure(library.footprint(row.functions).flash, "measured"),
        cycles_by_function=dict(sorted(row.profile.items(), key=lambda item: -item[1])),
    )
