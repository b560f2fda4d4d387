"""`opaquegen verify`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from opaquegen import __version__
from opaquegen.display import JsonFlag, err, out, print_json, say
from opaquegen.errors import hil_extra

if TYPE_CHECKING:
    from opaquegen.codegen.manifest import Manifest
    from opaquegen.hil.runner import report as comparison
    from opaquegen.hil.verify import secrets
    from opaquegen.hil.verify.job import Verdict


def verify(
    tree: Annotated[
        Path | None, typer.Argument(help="A generated tree.", show_default="a fresh default one")
    ] = None,
    elf: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Check timing, wiping and stack in your linked image."),
    ] = None,
    compiler: Annotated[
        str | None, typer.Option(metavar="gcc|clang|zig", show_default="gcc if present, else zig")
    ] = None,
    level: Annotated[
        str | None,
        typer.Option("-O", "--level", metavar="0|1|2|3|s|g", show_default="2, or s for small"),
    ] = None,
    proofs_only: Annotated[
        bool, typer.Option("--proofs-only", help="Stop after proving the machine code.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Prove a tree's machine code, test its C, and check constant time and wiping."""
    with hil_extra():
        from opaquegen.hil.verify.job import Job

    with err.status("Starting") as status:
        verdict = Job(tree, elf, compiler, level, proofs_only).run(status.update)
    if as_json:
        print_json(_document(verdict))
    else:
        _show(verdict)
    if not verdict.ok:
        raise typer.Exit(1)


def _document(verdict: Verdict) -> dict[str, object]:
    manifest, tested, secrecy = verdict.manifest, verdict.tested, verdict.secrecy
    return {
        "ok": verdict.ok,
        "options": manifest and manifest.options.document,
        "version": manifest and manifest.version,
        "parts": manifest and manifest.parts,
        "compiler": verdict.compiler,
        "proofs": [{"proved": p.failure is None, **asdict(p)} for p in verdict.proved],
        "tested": tested and _tested_document(tested),
        "secrets": secrecy and {"ok": secrecy.ok, **asdict(secrecy)},
    }


def _tested_document(report: comparison.Report) -> dict[str, object]:
    return {
        "ok": report.ok,
        "covered": report.covered,
        "passed": report.passed,
        "failed": report.failed,
        "failures": [{"operation": f.operation, "details": f.describe()} for f in report.failures],
    }


def _show(verdict: Verdict) -> None:
    if verdict.proved:
        _show_proofs(verdict)
    elif verdict.manifest:
        say("Proofs: none, as this tree has no arithmetic in assembly. C is tested, not proved.")
    if verdict.manifest:
        _show_tree(verdict, verdict.manifest)
    if verdict.tested:
        _show_tested(verdict.tested)
    if verdict.secrecy:
        _show_secrecy(verdict.secrecy)
    built = f", built with {verdict.compiler}" if verdict.compiler else ""
    say(f"{'PASSED' if verdict.ok else 'FAILED'}{built}.")


def _show_proofs(verdict: Verdict) -> None:
    table = Table("Machine code", "Claim", "", box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].no_wrap = table.columns[2].no_wrap = True
    for proof in verdict.proved:
        if proof.outdated:
            outcome, style = "tested" if verdict.tested else "not proved", "yellow"
        else:
            outcome, style = ("proved", "") if proof.failure is None else ("FAIL", "bold red")
        table.add_row(proof.symbol, proof.claim, outcome, style=style)
    out.print(table)
    for proof in verdict.unproved:
        say(f"Cannot prove {proof.symbol}: {proof.failure}.")
    held = sum(proof.failure is None for proof in verdict.proved)
    say(f"Proofs: {held} of {len(verdict.proved)} functions hold for all inputs.")
    if verdict.unproved:
        say("The other checks of the tree were not run. Undo the change, or generate it again.")


def _show_tree(verdict: Verdict, manifest: Manifest) -> None:
    if verdict.outdated:
        fate = "are tested, not proved" if verdict.tested else "were neither proved nor tested"
        say(
            f"opaquegen {manifest.version} wrote this tree. This release has no contract that fits "
            f"{len(verdict.outdated)} of its functions, so they {fate}: "
            f"{', '.join(proof.symbol for proof in verdict.outdated)}.\n"
            f"Regenerating the tree with `{manifest.options.command}` would prove them."
        )
    elif manifest.version != __version__:
        say(f"opaquegen {manifest.version} wrote this tree, and {__version__} checked it.")


def _show_tested(report: comparison.Report) -> None:
    if report.failures:
        say(report.failures[0].describe())
    say(
        f"Tested, not proved: the C and any other assembly. On the emulator, {report.passed:,} "
        f"calls agree with the oracle{', and then one does not' if report.failed else ''}. "
        f"Covered: {', '.join(report.covered)}."
    )


def _show_secrecy(report: secrets.SecrecyReport) -> None:
    for finding in report.findings:
        say(f"{finding.check}: {finding.function}, called as {finding.entry}: {finding.message}")
    for note in report.notes:
        say(note)
    places = sorted({place.function for place in report.declassifications})
    if places:
        say(f"Values are made public, on purpose, in: {', '.join(places)}.")
    deepest = max((function.stack_used for function in report.functions), default=0)
    say(
        f"Secrets: {len(report.findings)} findings on timing, wiping and stack depth in "
        f"{len(report.functions)} public functions. The deepest takes {deepest:,} bytes of stack."
    )
