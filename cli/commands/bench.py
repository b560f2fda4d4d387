"""`opaquegen bench`."""

from __future__ import annotations

from dataclasses import asdict
from itertools import groupby, islice
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from opaquegen.commands.board_options import (
    Baud,
    Cflags,
    Compiler,
    Level,
    NoFlash,
    Port,
    Probe,
    Tree,
)
from opaquegen.display import JsonFlag, err, out, print_json, say
from opaquegen.errors import UsageError, hil_extra

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from opaquegen.hil.bench.conditions import Conditions
    from opaquegen.hil.bench.meter import HotLoop
    from opaquegen.hil.bench.report import BenchLine, BenchReport, Figure
    from opaquegen.hil.launch import Setup

_FUNCTIONS_SHOWN = 25


def bench(
    context: typer.Context,
    tree: Tree = None,
    board: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="emulator, qemu, a board's name, a TOML file, or external."
        ),
    ] = "emulator",
    port: Port = None,
    baud: Baud = None,
    probe: Probe = None,
    no_flash: NoFlash = False,
    compiler: Compiler = None,
    level: Level = None,
    cflags: Cflags = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SECTION",
            help="Measure one section, such as field, hash, group or opaque. May be repeated.",
        ),
    ] = None,
    breakdown: Annotated[
        str | None,
        typer.Option(metavar="ROW", help="List the functions that a row's cycles go to."),
    ] = None,
    full_clock: Annotated[
        bool,
        typer.Option("--full-clock", help="Run an STM32F4 at its top speed, with wait states."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Report the cycles, stack and flash of each routine and protocol step."""
    with hil_extra():
        from opaquegen.hil.bench.report import bench_tree
        from opaquegen.hil.cflags import split_cflags
        from opaquegen.hil.emitted.staging import as_tree
        from opaquegen.hil.launch import Setup

    setup = Setup(
        board,
        port,
        probe,
        not no_flash,
        compiler,
        level,
        cflags=split_cflags(cflags),
        full_clock=full_clock,
        baud=baud,
    )
    if breakdown and (setup.is_external or setup.board.loader != "emulator"):
        raise UsageError("--breakdown needs the cycle model. Leave out --board.")
    tree = context.with_resource(as_tree(tree, setup))
    if setup.is_external:
        _bench_external(tree, setup, only or (), as_json)
        return
    with err.status("Starting") as status:
        report = bench_tree(tree, setup, only or (), status.update)
    if as_json:
        print_json({"ok": True, **asdict(report), "options": report.options.document})
        return
    _show(report)
    if breakdown:
        out.print(_breakdown(report, breakdown))


def _bench_external(tree: Path | None, setup: Setup, only: Sequence[str], as_json: bool) -> None:
    from opaquegen.hil.bench.external import RUNS, bench_external

    with err.status("Starting") as status:
        report = bench_external(tree, setup, only, status.update)
    if as_json:
        print_json({"ok": True, **asdict(report), "options": report.options.document})
        return
    table = _table("Cycles,\nmeasured")
    for _, section in groupby(report.rows, lambda row: row.section):
        for row in section:
            table.add_row(row.name, *_cells(row.cycles))
        table.add_section()
    out.print(table)
    say(f"{report.options.target} {report.options.profile} in your own firmware.")
    say(f"Cycles are as its counter gave them, for the fastest of {RUNS} runs.")
    for what, why in report.not_measured.items():
        say(f"Not measured: {what} ({why}).")


def _show(report: BenchReport) -> None:
    first = report.rows[0]
    columns = {"Cycles": first.cycles, "Stack": first.stack, "Flash": first.flash}
    table = _table(*(f"{title},\n{figure.basis}" for title, figure in columns.items() if figure))
    for _, section in groupby(report.rows, lambda row: row.section):
        for row in section:
            table.add_row(row.name, *_cells(row.cycles, row.stack, row.flash))
        table.add_section()
    out.print(table)
    if report.conditions:
        out.print(_comparison(report.rows))
    if report.hot_loops:
        out.print(_hot_loops(report.hot_loops))
    options = report.options
    lines = [
        f"{options.target} {options.profile} on {report.board} ({report.toolchain}).",
        f"Parts measured: {', '.join(report.parts)}.",
        "Stack and flash are in bytes. Flash is for a program that does only what its row says.",
        f"Static RAM: {report.static_ram.value:,} bytes.",
    ]
    if report.why_no_cycles:
        lines.append(f"No cycles are shown: {report.why_no_cycles}.")
    elif report.conditions:
        lines += _describe(report.conditions)
    elif first.stack.basis == "modelled":
        lines.append("Cycles are modelled at zero wait states, not measured on hardware.")
    if report.hot_loops:
        lines.append(
            "A hot loop's code includes what it calls. If that outgrows your chip's flash cache, "
            "every turn pays wait states."
        )
    if not options.wipe:
        lines.append("This tree does not wipe secrets. Do not ship it.")
    say("\n".join(lines))


def _comparison(rows: list[BenchLine]) -> Table:
    table = _table("Cycles,\nmeasured", "Cycles,\nmodelled", "Difference", "")
    for row in rows:
        if row.cycles and row.modelled_cycles and row.difference is not None:
            difference = f"{row.difference:+,}", f"{row.difference / row.modelled_cycles:+.1%}"
            table.add_row(row.name, *_cells(row.cycles), f"{row.modelled_cycles:,}", *difference)
    return table


def _describe(conditions: Conditions) -> list[str]:
    caches = ", and the flash's accelerator on" if conditions.full_clock else ""
    return [
        f"Measured at {conditions.clock_hz // 1_000_000} MHz, with {conditions.wait_states} "
        f"wait states{caches}. The model is of a {conditions.model} with no wait states.",
        "To pass this result on, add --json.",
    ]


def _hot_loops(loops: list[HotLoop]) -> Table:
    table = _table("Code,\nbytes", "Share")
    table.columns[0].header = "Hot loop"
    table.add_column("of this call", overflow="fold")
    for loop in loops:
        place = f"{loop.function}+{loop.offset:#x}"
        table.add_row(place, f"{loop.code_size:,}", f"{loop.percent}%", loop.call)
    return table


def _breakdown(report: BenchReport, name: str) -> Table:
    rows = {row.name: row for row in report.rows}
    if name not in rows:
        raise UsageError(f"there is no row {name!r}. Give --breakdown a name from the table.")
    spent = rows[name].cycles_by_function
    table = _table("Cycles,\nmodelled", "Share")
    for function, cycles in islice(spent.items(), _FUNCTIONS_SHOWN):
        table.add_row(function, f"{cycles:,}", f"{cycles / sum(spent.values()):.1%}")
    return table


def _table(*titles: str) -> Table:
    table = Table(box=box.HORIZONTALS, pad_edge=False)
    table.add_column("", overflow="fold")
    for title in titles:
        table.add_column(title, justify="right", no_wrap=True)
    return table


def _cells(*figures: Figure | None) -> list[str]:
    return [f"{figure.value:,}" for figure in figures if figure]
