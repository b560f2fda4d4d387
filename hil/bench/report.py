"""Runs the benchmarks on a board and labels each figure with where it came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opaquegen.codegen import Options, generate
from opaquegen.codegen.manifest import read_manifest
from opaquegen.errors import UsageError
from opaquegen.hil.bench.conditions import Conditions, conditions_of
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
    modelled_cycles: int | None = None
    """Given only beside measured cycles, as is `difference`: the measured less the modelled."""
    difference: int | None = None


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
    conditions: Conditions | None = None
    """Given only with measured cycles."""


@dataclass(frozen=True)
class _Run:
    rows: list[tuple[str, BenchRow]]  # each with its section
    basis: Basis
    why_no_cycles: str | None = None
    hot_loops: list[HotLoop] | None = None
    modelled_cycles: Mapping[tuple[str, str], int | None] = field(default_factory=dict)
    conditions: Conditions | None = None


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
    board = setup.board_for(library.options)
    if board.loader == "emulator":
        meter = ModelMeter(library.elf, library.toolchain.core)
        run = _Run(
            _run_sections(library, sections, meter, progress),
            meter.basis,
            hot_loops=meter.hot_loops,
        )
    else:
        run = _run_in_firmware(library, setup, sections, folder, progress)
    rows = run.rows
    progress("Linking each row alone")
    functions = [function for _, row in rows for function in row.functions]
    return BenchReport(
        board=board.name,
        options=library.options,
        toolchain=library.toolchain.description,
        cflags=setup.cflags,
        parts=parts_measured(sections, SUITES.of_tree(library.tree)),
        static_ram=Figure(library.footprint(functions).static_ram, "measured"),
        why_no_cycles=run.why_no_cycles,
        rows=[_line(section, row, run, library) for section, row in rows],
        hot_loops=run.hot_loops,
        conditions=run.conditions,
    )


def _run_sections(
    library: Library, sections: Sequence[str], meter: Meter, progress: Callable[[str], object]
) -> list[tuple[str, BenchRow]]:
    suites = SUITES.of_tree(library.tree)
    return [(name, row) for name in sections for row in run_section(name, meter, progress, suites)]


def _run_in_firmware(
    library: Library,
    setup: Setup,
    sections: Sequence[str],
    folder: Path,
    progress: Callable[[str], object],
) -> _Run:
    board = setup.board_for(library.options)
    link = link_kind(board, setup.port)
    firmware = build_bench_firmware(library, board, folder, link)
    basis: Basis = "modelled" if board.loader == "qemu" else "measured"
    with setup.start(firmware) as connection:
        meter = DeviceMeter(connection, firmware, basis, board.core)
        if board.full_clock and not meter.clock_is_full():
            raise UsageError(
                f"{board.name} did not reach its full clock, as its PLL or its voltage regulator "
                "never got ready.\n  Check its supply and its device_id, or leave out --full-clock."
            )
        run = _Run(_run_sections(library, sections, meter, progress), basis)
        if board.loader == "qemu":
            return replace(run, why_no_cycles="QEMU has no cycle counter")
        if connection.counter_problem:
            return replace(run, why_no_cycles=connection.counter_problem)
        conditions = conditions_of(meter, firmware, board, link, setup.flash)
    # The model runs the very image that the board ran, since alignment costs cycles too.
    model = ModelMeter(firmware.elf, board.core)
    modelled = _run_sections(
        library, sections, model, lambda step: progress(f"{step} in the model")
    )
    cycles = {(section, row.name): row.cycles for section, row in modelled}
    return replace(run, modelled_cycles=cycles, conditions=conditions)


def _line(section: str, row: BenchRow, run: _Run, library: Library) -> BenchLine:
    basis, modelled = run.basis, run.modelled_cycles.get((section, row.name))
    return BenchLine(
        section=section,
        name=row.name,
        cycles=None if row.cycles is None else Figure(row.cycles, basis),
        stack=Figure(row.stack, basis),
        flash=Figure(library.footprint(row.functions).flash, "measured"),
        cycles_by_function=dict(sorted(row.profile.items(), key=lambda item: -item[1])),
        modelled_cycles=modelled,
        difference=None if row.cycles is None or modelled is None else row.cycles - modelled,
    )
