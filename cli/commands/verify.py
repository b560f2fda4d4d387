"""`opaquegen verify`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from opaquegen import __version__
from opaquegen.codegen.emitted.folder import is_emitted, read_folder
from opaquegen.commands.board_options import Cflags, Compiler, Level
from opaquegen.commands.verify_steps import show_steps, steps_document
from opaquegen.display import JsonFlag, err, out, print_json, say
from opaquegen.errors import hil_extra

if TYPE_CHECKING:
    from opaquegen.codegen.manifest import Manifest
    from opaquegen.hil.runner import report as comparison
    from opaquegen.hil.verify import secrets
    from opaquegen.hil.verify.job import Job, Verdict
    from opaquegen.hil.verify.same_tree import Match

_SECONDS_BETWEEN_LINES = 3  # of progress within one stage, when that goes to a log


def verify(
    tree: Annotated[
        Path | None,
        typer.Argument(
            help="A generated tree, or an emitted folder, whose Python this runs.",
            show_default="a fresh default one",
        ),
    ] = None,
    elf: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Check timing, wiping and stack in your linked image."),
    ] = None,
    compiler: Compiler = None,
    level: Level = None,
    cflags: Cflags = None,
    proofs_only: Annotated[
        bool, typer.Option("--proofs-only", help="Stop after proving the machine code.")
    ] = False,
    core: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The core that the verdict is for, such as cortex-m7.",
            show_default="the image's or the tree's",
        ),
    ] = None,
    reserve: Annotated[
        str | None, typer.Option(metavar="r9", help="Check that this register is never written.")
    ] = None,
    steps: Annotated[
        str,
        typer.Option(
            metavar="all|none|NAMES",
            envvar="OPAQUEGEN_STEPS",
            help="The functions to prove equal to the oracle, such as opaque_client,channel.",
        ),
    ] = "all",
    save_failures: Annotated[
        Path, typer.Option(metavar="DIR", help="Where a counterexample is saved for hil --vectors.")
    ] = Path(),
    as_json: JsonFlag = False,
) -> None:
    """Prove a tree's machine code, test it, and check constant time and wiping."""
    with hil_extra():
        from opaquegen.hil.cflags import split_cflags
        from opaquegen.hil.verify.job import Job

    flags = split_cflags(cflags)
    job = Job(tree, elf, compiler, level, proofs_only, core, reserve, flags, steps, save_failures)
    if tree and is_emitted(tree):
        _verify_emitted(job, tree, as_json)
        return
    with _progress() as progress:
        verdict = job.run(progress)
    if as_json:
        print_json({**_document(verdict), "cflags": flags})
    else:
        _show(verdict)
    if not verdict.ok:
        raise typer.Exit(1)


def _verify_emitted(job: Job, path: Path, as_json: bool) -> None:
    from opaquegen.hil.verify.emitted import verify_folder

    # Whatever a user's file prints must not land in the JSON.
    with _progress() as progress, redirect_stdout(sys.stderr):
        folder = read_folder(path)
        verdicts = verify_folder(job, folder, progress)
    ok, python = all(each.ok for each in verdicts.values()), [*map(str, folder.python_files)]
    if as_json:
        targets = {name: _document(verdict) for name, verdict in verdicts.items()}
        print_json({"ok": ok, "python": python, "targets": targets, "cflags": job.cflags})
    else:
        for name, verdict in verdicts.items():
            _show_emitted(name, verdict)
        scope = " This covers the proofs alone: no C, timing or wiping." * job.proofs_only
        subject = f"{', '.join(verdicts)} against {', '.join(python)}"
        say(f"{'PASSED' if ok else 'FAILED'}: {subject}.{scope}")
    if not ok:
        raise typer.Exit(1)


def _show_emitted(target: str, verdict: Verdict) -> None:
    out.print(f"{target}, built with {verdict.compiler}", style="bold")
    if verdict.proved:
        _show_proofs(verdict)
    else:
        behind = " The programs behind that C are proved." * (not verdict.changes)
        say(f"Proofs: none of machine code, as it is all C.{behind}")
    _show_conditionals(verdict)
    if verdict.tested:
        _show_tested(verdict.tested, verdict.tested_on, "each formula, and the main field routines")
    if verdict.tree_secrecy:
        _show_secrecy(verdict.tree_secrecy, "the folder")
    if verdict.image_secrecy:
        _show_secrecy(verdict.image_secrecy, "the image")
    if match := verdict.match:
        for difference in match.differences:
            say(f"The image is not shown to be of this folder: {difference}.")
        if match.ok:
            say(
                f"The image has {len(match.identical)} of the folder's assembly functions, "
                "unchanged. Its compiled C cannot be compared, and was checked for secrets alone."
            )
    for change in verdict.changes:
        detail = f" ({change.detail})" if change.detail else ""
        say(f"{change.path} is not what would be emitted now: {change.coverage}{detail}.")
    say("")


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal. Elsewhere, a line for each stage and one every few seconds."""
    if err.is_interactive:
        with err.status("Starting") as status:
            yield status.update
        return
    last_stage, last_time = "", 0.0

    def log(step: str) -> None:
        nonlocal last_stage, last_time
        stage, now = step.partition(":")[0], time.monotonic()
        if stage != last_stage or now - last_time >= _SECONDS_BETWEEN_LINES:
            err.print(step, soft_wrap=True)
            last_stage, last_time = stage, now

    yield log


def _document(verdict: Verdict) -> dict[str, object]:
    manifest, tested, match = verdict.manifest, verdict.tested, verdict.match
    return {
        "ok": verdict.ok,
        "options": manifest and manifest.options.document,
        "version": manifest and manifest.version,
        "parts": manifest and manifest.parts,
        "compiler": verdict.compiler,
        "changes": [asdict(change) for change in verdict.changes],
        "conditionals": [asdict(line) for line in verdict.conditionals],
        "proofs": [{"proved": p.failure is None, **asdict(p)} for p in verdict.proved],
        "steps": steps_document(verdict.tree_steps),
        "image_steps": steps_document(verdict.image_steps),
        "tested": tested and {"core": verdict.tested_on, **_tested_document(tested)},
        "secrets": _secrecy_document(verdict.image_secrecy or verdict.tree_secrecy),
        "tree_secrets": _secrecy_document(verdict.tree_secrecy),
        "image_matches_tree": match and {"ok": match.ok, **asdict(match)},
    }


def _secrecy_document(report: secrets.SecrecyReport | None) -> dict[str, object] | None:
    return None if report is None else {"ok": report.ok, **asdict(report)}


def _tested_document(report: comparison.Report) -> dict[str, object]:
    return {
        "ok": report.ok,
        "covered": report.covered,
        "passed": report.passed,
        "failed": report.failed,
        "skipped": dict(report.skipped),
        "failures": [{"operation": f.operation, "details": f.describe()} for f in report.failures],
    }


def _show(verdict: Verdict) -> None:
    if verdict.proved:
        _show_proofs(verdict)
    elif verdict.manifest:
        say("Proofs: none of arithmetic, as this tree has none in assembly.")
    _show_conditionals(verdict)
    if verdict.tree_steps:
        show_steps(verdict.tree_steps, "the tree", verdict.tested is not None)
    elif verdict.manifest and verdict.proofs_hold:
        say("Steps: not proved equal to the oracle, as --steps is none.")
    if not verdict.proofs_hold:
        say("The other checks of the tree were not run. Undo the change, or generate it again.")
    if verdict.manifest:
        _show_tree(verdict, verdict.manifest)
    if verdict.tested:
        _show_tested(verdict.tested, verdict.tested_on, "the whole library")
    if verdict.tree_secrecy:
        _show_secrecy(verdict.tree_secrecy, "the tree")
    if verdict.image_steps:
        show_steps(verdict.image_steps, "the image", tested=False)
    if verdict.image_secrecy:
        _show_secrecy(verdict.image_secrecy, "the image")
        say(f"Checked in the image: {', '.join(f.name for f in verdict.image_secrecy.functions)}.")
    if verdict.match:
        _show_match(verdict.match)
    if verdict.manifest:
        _show_changes(verdict, verdict.manifest)
    built = f", built with {verdict.compiler}" if verdict.compiler else ""
    say(f"{'PASSED' if verdict.ok else 'FAILED'}{built}. {_scope(verdict)}".strip())


def _scope(verdict: Verdict) -> str:
    """What the last line's PASSED or FAILED is about."""
    tree, image = verdict.tree_secrecy, verdict.image_secrecy
    subjects = [f"the tree on a {tree.core}"] if tree else []
    subjects += [f"the image on a {image.core}"] if image else []
    if not subjects:
        return "This covers the proofs alone: no tests, timing or wiping." if verdict.ok else ""
    scope = f"This verdict is for {', and '.join(subjects)}."
    if not verdict.manifest:
        steps = verdict.image_steps.steps if verdict.image_steps else []
        has_results = any(step.outcome == "proved" for step in steps)
        covered = "only those results that are proved above" if has_results else "not results"
        scope += f" It covers secrets and {covered}: to test results, name the tree too."
    return scope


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


def _show_conditionals(verdict: Verdict) -> None:
    for line in verdict.conditionals:
        say(f"Conditional assembly: {line}.")
    if verdict.conditionals:
        say("One build says nothing about another, so assembly must be the same in all of them.")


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


def _show_tested(report: comparison.Report, core: str | None, what: str) -> None:
    if report.failures:
        say(report.failures[0].describe())
    say(
        f"Tested: {what}, proved or not. On an emulated {core}, "
        f"{report.passed:,} calls agree with the oracle"
        f"{', and then one does not' if report.failed else ''}. "
        f"Covered: {', '.join(report.covered)}."
    )
    for reason, count in report.skipped.items():
        say(f"  Skipped {count}: {reason}.")


def _show_secrecy(report: secrets.SecrecyReport, whose: str) -> None:
    for finding in report.findings:
        called = f", called as {finding.entry}" if finding.check != "register" else ""
        say(f"{finding.check}: {finding.function}{called}: {finding.message}")
    for note in report.notes:
        say(note)
    places = sorted({place.function for place in report.declassifications})
    if places:
        say(f"Values are made public, on purpose, in: {', '.join(places)}.")
    checks = ["timing", *["wiping", "stack depth"] * report.wiping_checked]
    checks += [f"writes to {report.reserved}"] if report.reserved else []
    deepest = max((function.stack_used for function in report.functions), default=0)
    say(
        f"Secrets: {len(report.findings)} findings in {len(report.functions)} public functions of "
        f"{whose}, on a {report.core}. Checked: {', '.join(checks)}. "
        f"The deepest takes {deepest:,} bytes of stack."
    )


def _show_match(match: Match) -> None:
    for difference in match.differences:
        say(f"The image is not shown to be of this tree: {difference}.")
    if match.ok:
        options = "states this tree's" if match.marked else "does not state its"
        say(
            f"The image {options} release and options, and has {len(match.identical)} of the "
            "tree's assembly functions, unchanged. Compiled C cannot be compared, so an edit to "
            "the C shows only where it breaks a proof of the image's steps."
        )


def _show_changes(verdict: Verdict, manifest: Manifest) -> None:
    original = "what the generator writes"
    if manifest.version != __version__:
        original = f"its manifest, which is all that says what {manifest.version} wrote"
    if not verdict.changes:
        say(f"Files: the tree does not differ from {original}.")
        return
    say(f"Files: these differ from {original}.")
    for change in verdict.changes:
        detail = f" ({change.detail})" if change.detail else ""
        say(f"  {change.path}: {change.state}, {change.coverage}{detail}")
