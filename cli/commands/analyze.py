"""`opaquegen analyze`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Column, Table

from opaquegen import codegen
from opaquegen.codegen.analysis import tables
from opaquegen.codegen.analysis.report import Analysis
from opaquegen.codegen.analysis.results import Row
from opaquegen.codegen.analysis.transforms import TransformAnalysis, analyze_transforms
from opaquegen.codegen.emitted.loading import Loader
from opaquegen.codegen.emitted.request import DEFAULT_TARGETS
from opaquegen.codegen.formulas.library import NotStraight
from opaquegen.codegen.formulas.strategy import FOLDINGS, PLACEMENTS
from opaquegen.display import JsonFlag, err, out, print_json, say
from opaquegen.errors import UsageError
from opaquegen.reference.field import P


def _hexadecimal(number: Any) -> Any:
    """Many JSON readers round integers beyond 2^53."""
    return hex(number) if isinstance(number, int) else [hex(entry) for entry in number]


def _value(row: Row) -> dict[str, Any]:
    unreduced = row.unreduced and _hexadecimal(row.unreduced)
    return asdict(row) | {"limit": hex(row.limit), "unreduced": unreduced}


def _document(analysis: Analysis) -> dict[str, Any]:
    reductions = [asdict(reduction) for reduction in analysis.reductions]
    for witness in filter(None, (reduction["witness"] for reduction in reductions)):
        witness["inputs"] = {name: _hexadecimal(n) for name, n in witness["inputs"].items()}
        witness |= {key: hex(witness[key]) for key in ("right", "wrong")}
    return {
        "name": analysis.name,
        "origin": analysis.origin,
        "modulus": hex(analysis.modulus),
        "limits": {name: hex(limit) for name, limit in analysis.limits.items()},
        "values": [_value(row) for row in analysis.values],
        "reductions": reductions,
        "modelled_cycles": analysis.cycles,
        "modelled_cycles_saved": analysis.cycles_saved,
    }


def _show(analysis: Analysis) -> None:
    out.print(f"{analysis.name}, from {analysis.origin}", style="bold")
    out.print(tables.legend(analysis))
    values = tables.values(analysis)
    columns = (Column(heading, overflow="fold") for heading in values.headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in table.columns[1:-1]:
        column.no_wrap = True
    for row, cells in zip(analysis.values, values.rows, strict=True):
        table.add_row(*cells, style="yellow" if row.routine.startswith("reduce") else None)
    out.print(table)
    for reduction in analysis.reductions:
        out.print(f"{reduction.source}: {reduction.value} is reduced, as {reduction.reason}.")
        for line in tables.evidence(reduction):
            say(f"  {line}")
        out.print()
    out.print(tables.summary(analysis), end="\n\n")


def _show_transform(analysis: TransformAnalysis) -> None:
    out.print(f"{analysis.name}: {analysis.equation}", style="bold")
    table = Table(*analysis.table.headings, box=box.SIMPLE_HEAD, pad_edge=False)
    for cells in analysis.table.rows:
        table.add_row(*cells)
    out.print(table)
    out.print(analysis.summary, end="\n\n")


def _references(arguments: list[str]) -> list[str]:
    """FILE.py:F,G is short for FILE.py:F FILE.py:G."""
    split = (argument.rpartition(":") for argument in arguments)
    return [file + colon + name for file, colon, names in split for name in names.split(",")]


def analyze(
    formulas: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE.py:FUNCTION]...",
            help="FILE.py:F,G names two. By default, the library's formulas.",
        ),
    ] = None,
    placement: Annotated[
        str,
        typer.Option(
            metavar="|".join(PLACEMENTS),
            help="folded: no lazy sums. eager: reduce every result fully. 2p: as --folding 2p.",
        ),
    ] = "cheapest",
    folding: Annotated[
        str, typer.Option(metavar="|".join(FOLDINGS), help="What the routines fold modulo.")
    ] = "p",
    canonical: Annotated[
        bool, typer.Option("--canonical", help="Reduce your formula's results fully.")
    ] = False,
    modulus: Annotated[
        str | None,
        typer.Option(
            metavar="PRIME", help="Another field: 2^127-1, 0x..., or a name such as p256."
        ),
    ] = None,
    emit: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write your formula as C and assembly.")
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A target to emit for, or all. May be repeated.",
            show_default=" and ".join(DEFAULT_TARGETS),
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Emit og_NAME_f, in NAME_formula.h."),
    ] = None,
    wipe: Annotated[
        bool, typer.Option("--wipe", help="Emit functions that wipe their stack and registers.")
    ] = False,
    reserve: Annotated[
        str | None, typer.Option(metavar="r9", help="Emit code that never writes this register.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show each value's bound, and where reductions go and why. Emit your formulas as code."""
    if not formulas and (canonical or modulus or emit):
        raise UsageError("--canonical, --modulus and --emit are for your own FILE.py:FUNCTION.")
    if not emit and (target or name is not None or wipe or reserve is not None):
        raise UsageError("--target, --name, --wipe and --reserve say what to emit. Add --emit DIR.")
    options: dict[str, Any] = {"placement": placement, "folding": folding, "canonical": canonical}
    options["modulus"] = P if modulus is None else modulus
    references, loader = _references(formulas or []), Loader()
    analyses, not_analysed, files = list[Analysis](), list[str](), list[str]()
    # Whatever a user's file prints must not land in the JSON.
    with err.status("Analysing") as status, redirect_stdout(sys.stderr):
        if not formulas:
            analyses += codegen.analyze_library(placement=placement, folding=folding).values()
        for reference in references:
            try:
                analyses.append(codegen.analyze(loader.formula(reference), **options))
            except NotStraight:
                if not emit:
                    raise
                not_analysed.append(reference)
        if emit:
            status.update("Proving")
            options |= {"targets": target or DEFAULT_TARGETS, "name": name, "reserve": reserve}
            files = codegen.emit(emit, references, wipe=wipe, **options)
        status.update("Searching for witnesses")
        documents = [_document(analysis) for analysis in analyses]
    transforms = [] if formulas else analyze_transforms()
    if as_json:
        document = {"ok": True, "placement": placement, "formulas": documents, "files": files}
        document["folding"] = "2p" if placement == "2p" else folding
        document["not_analysed"] = not_analysed
        print_json(document | {"transforms": [asdict(each) for each in transforms]})
        return
    for analysis in analyses:
        _show(analysis)
    for transform in transforms:
        _show_transform(transform)
    for reference in not_analysed:
        say(f"{reference} has a loop or a string of bits, so it has no table of bounds.")
    if emit:
        say(f"Wrote {len(files)} files to {emit}.")
