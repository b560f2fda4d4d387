"""`opaquegen hil`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.progress import Progress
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
from opaquegen.errors import hil_extra

if TYPE_CHECKING:
    from opaquegen.hil.runner import job
    from opaquegen.hil.runner.report import Failure


def hil(
    context: typer.Context,
    tree: Tree = None,
    board: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="emulator, qemu, host, powerpc, a board's name, a TOML file, or external.",
        ),
    ] = "emulator",
    port: Port = None,
    baud: Baud = None,
    probe: Probe = None,
    no_flash: NoFlash = False,
    vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The CFRG's OPAQUE or OPRF JSON, or saved failures."),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Random cases of each kind.", show_default="8"),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeats a run.", show_default="random")
    ] = None,
    soak: Annotated[
        int | None, typer.Option(min=1, metavar="ROUNDS", help="Run the soak test.")
    ] = None,
    cycles: Annotated[
        bool, typer.Option("--cycles", help="Model cycles on the emulator, which is slower.")
    ] = False,
    compiler: Compiler = None,
    level: Level = None,
    cflags: Cflags = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    save_failures: Annotated[
        Path, typer.Option(metavar="DIR", help="Where failures are saved for --vectors.")
    ] = Path(),
    save_firmware: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep firmware.elf and firmware.bin.")
    ] = None,
    build_only: Annotated[
        bool, typer.Option("--build-only", help="Stop once the firmware is saved.")
    ] = False,
    save_harness: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the C for --board external, and stop."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a tree as firmware, and compare every result with the oracle."""
    with hil_extra():
        from opaquegen.hil.cflags import split_cflags
        from opaquegen.hil.emitted.staging import as_tree
        from opaquegen.hil.launch import EXTERNAL, Setup
        from opaquegen.hil.runner.job import HilJob

    setup = Setup(
        board,
        port,
        probe,
        not no_flash,
        compiler,
        level,
        cycles,
        cflags=split_cflags(cflags),
        baud=baud,
    )
    tree = context.with_resource(as_tree(tree, Setup(EXTERNAL) if save_harness else setup))
    run = HilJob(setup, tree, vectors, count, seed, soak, junit, save_firmware, save_failures)
    if save_harness:
        _report_harness(run.save_harness(save_harness), as_json)
        return
    if build_only:
        with _progress() as progress:
            saved = run.build_only(progress)
        if as_json:
            print_json({"ok": True, "firmware": [str(path) for path in saved]})
        else:
            _say_saved(saved)
        return
    with _progress() as progress:
        outcome = run.run(progress)
    if outcome.warning:
        err.print(f"warning: {outcome.warning}", soft_wrap=True)
    if as_json:
        print_json({**_document(board, outcome), "cflags": setup.cflags})
    else:
        _show(board, outcome)
    if not outcome.report.ok:
        raise typer.Exit(1)


@contextmanager
def _progress() -> Iterator[job.Progress]:
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, total: bar.update(
            task, description=text, completed=done, total=total
        )


def _document(board: str, outcome: job.Outcome) -> dict[str, object]:
    report = outcome.report
    return {
        "ok": report.ok,
        "board": board,
        "compiler": outcome.compiler,
        "seed": report.seed,
        "covered": report.covered,
        "passed": report.passed,
        "failed": report.failed,
        "skipped": dict(report.skipped),
        "never_fitted": report.never_fitted,
        "retries": outcome.retries,
        "cycle_source": outcome.cycle_source,
        "counter_problem": outcome.counter_problem,
        "operations": {
            name: {
                "passed": dict(tally.passed),
                "failed": tally.failed,
                "cycles": tally.cycles,
                "stack": tally.stack,
            }
            for name, tally in report.tallies.items()
        },
        "soak_digest": report.soak_digest.hex() if report.soak_digest else None,
        "failures": [_failure_document(failure) for failure in report.failures],
        "failure_file": outcome.failure_file and str(outcome.failure_file),
        "firmware": [str(path) for path in outcome.firmware_files],
    }


def _failure_document(failure: Failure) -> dict[str, object]:
    return {
        "operation": failure.operation,
        "case": failure.case,
        "reason": failure.reason,
        "inputs": failure.inputs,
        "differences": [asdict(difference) for difference in failure.differences],
    }


def _show(board: str, outcome: job.Outcome) -> None:
    report = outcome.report
    if report.tallies:
        out.print(_table(outcome))
    for title, lines in report.stories.items():
        _show_story(title, lines)
    _say_saved(outcome.firmware_files)
    if report.covered:
        say(f"Covered: {', '.join(report.covered)}.")
    for reason, number in report.skipped.items():
        say(f"Skipped {number}: {reason}.")
    if report.never_fitted:
        say(f"Not tested at all, for lack of RAM: {', '.join(report.never_fitted)}.")
    if outcome.counter_problem:
        say(f"No cycles are shown: {outcome.counter_problem}.")
    if outcome.retries:
        say(f"Requests that had to be sent again: {outcome.retries}.")
    if report.soak_digest:
        say(f"Soak digest: {report.soak_digest.hex()}")
    if report.failures:
        say(f"\n{report.failures[0].describe()}\n")
    if outcome.failure_file:
        say(f"To replay, add: --vectors {shlex.quote(str(outcome.failure_file))}")
    where = f"{board} ({outcome.compiler})" if outcome.compiler else board
    if report.tallies:
        verdict = "PASSED" if report.ok else "FAILED"
        counts = f"{report.passed:,} calls right and {report.failed:,} wrong"
        say(f"{verdict} on {where}: {counts}, in {outcome.seconds:.0f} s. Seed {report.seed}.")
    else:
        say("FAILED: nothing was checked. Only ristretto255-SHA512 entries are run.")


def _show_story(title: str, lines: list[tuple[str, bytes]]) -> None:
    say(title)
    for label, data in lines:
        say(f"  {label:<32}{len(data):>4} bytes  {data[:14].hex()}...")
    say("")


def _table(outcome: job.Outcome) -> Table:
    from opaquegen.hil.kit.case import Origin

    tallies = outcome.report.tallies.values()
    columns: dict[str, list[int | None]] = {
        **{origin.title(): [tally.passed[origin] for tally in tallies] for origin in Origin},
        "Failed": [tally.failed for tally in tallies],
        f"Cycles,\n{outcome.cycle_source}": [tally.cycles for tally in tallies],
        "Stack": [tally.stack for tally in tallies],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Operation", overflow="fold")
    for title in columns:
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column("")
    for (name, tally), *cells in zip(
        outcome.report.tallies.items(), *columns.values(), strict=True
    ):
        figures = [f"{cell:,}" if cell else "" for cell in cells]
        verdict = "FAIL" if tally.failed else "ok"
        table.add_row(name, *figures, verdict, style="bold red" if tally.failed else None)
    return table


def _report_harness(paths: list[Path], as_json: bool) -> None:
    if as_json:
        print_json({"ok": True, "harness": [str(path) for path in paths]})
        return
    say(
        f"Saved {len(paths)} files in {paths[0].parent}.\n"
        "Compile its .c files with the tree's include/ and src/, or the emitted target's folder, "
        "on the include path, and call og_hil_serve from og_hil.h.\n"
        "Then run this command with --board external --port PORT in place of --save-harness."
    )


def _say_saved(paths: list[Path]) -> None:
    if paths:
        say(f"Saved {' and '.join(map(str, paths))}.")
