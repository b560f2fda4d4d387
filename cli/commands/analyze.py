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
from opaquegen.codegen.analysis.loading import load_formula
from opaquegen.codegen.analysis.report import PLACEMENTS, Analysis
from opaquegen.codegen.analysis.transforms import TransformAnalysis, analyze_transforms
from opaquegen.display import JsonFlag, err, out, print_json, say
from opaquegen.errors import UsageError
from opaquegen.reference.field import P


def _hexadecimal(number: Any) -> Any:
    """Many JSON readers round integers beyond 2^53."""
    return hex(number) if isinstance(number, int) else [hex(entry) for entry in number]


def _document(analysis: Analysis) -> dict[str, Any]:
    reductions = [asdict(reduction) for reduction in analysis.reductions]
    for witness in filter(None, (reduction["witness"] for reduction in reductions)):
        witness["inputs"] = {name: _hexadecimal(n) for name, n in witness["inputs"].items()}
        witness |= {key: hex(witness[key]) for key in ("right", "wrong")}
    return {
        "name": analysis.name,
        "origin": analysis.origin,
        "values": [asdict(row) | {"limit": hex(row.limit)} for row in analysis.values],
        "reductions": reductions,
        "modelled_cycles": analysis.cycles,
        "modelled_cycles_saved": analysis.cycles_saved,
    }


def _show(analysis: Analysis) -> None:
    out.print(f"{analysis.name}, from {analysis.origin}", style="bold")
    values = tables.values(analysis)
    columns = (Column(heading, overflow="fold") for heading in values.headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.columns[1].no_wrap = table.columns[2].no_wrap = True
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


def analyze(
    formula: Annotated[
        str | None,
        typer.Argument(metavar="[FILE.py:FUNCTION]", help="By default, the library's formulas."),
    ] = None,
    placement: Annotated[
        str,
        typer.Option(
            metavar="|".join(PLACEMENTS), help="2p: fold only modulo 2p, as the 2024 thesis does."
        ),
    ] = "cheapest",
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
    as_json: JsonFlag = False,
) -> None:
    """Show each value's bound, and where reductions go and why."""
    if formula is None and (canonical or modulus or emit):
        raise UsageError("--canonical, --modulus and --emit are for your own FILE.py:FUNCTION.")
    # Whatever a user's file prints must not land in the JSON.
    with err.status("Searching for witnesses"), redirect_stdout(sys.stderr):
        if formula is None:
            analyses = list(codegen.analyze_library(placement=placement).values())
        else:
            prime = P if modulus is None else modulus
            function = load_formula(formula)
            analyses = [
                codegen.analyze(function, placement=placement, canonical=canonical, modulus=prime)
            ]
        files = analyses[0].emit(emit) if emit else []
        documents = [_document(analysis) for analysis in analyses]
    transforms = analyze_transforms() if formula is None else []
    if as_json:
        document = {"ok": True, "placement": placement, "formulas": documents, "files": files}
        print_json(document | {"transforms": [asdict(each) for each in transforms]})
        return
    for analysis in analyses:
        _show(analysis)
    for transform in transforms:
        _show_transform(transform)
    if emit:
        say(f"Wrote {len(files)} files to {emit}.")
