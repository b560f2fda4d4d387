"""How `opaquegen verify` shows the proof of the steps."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table

from opaquegen.display import out, say

if TYPE_CHECKING:
    from opaquegen.hil.verify.steps.report import ContractReport, StepReport, StepsReport


def steps_document(report: StepsReport | None) -> dict[str, object] | None:
    if report is None:
        return None
    example, file = report.counterexample, report.counterexample_file
    return {
        "ok": report.ok,
        "not_attempted": report.not_attempted,
        "contracts": [asdict(each) for each in report.contracts],
        "functions": [asdict(each) for each in report.steps],
        "paths": report.paths,
        "assumptions": report.assumptions,
        "login_bytes": report.login and asdict(report.login),
        "counterexample": example
        and {"difference": example.difference, "file": file and str(file)},
    }


def show_steps(report: StepsReport, whose: str, tested: bool) -> None:
    """`tested` says whether the same code was also compared with the oracle."""
    fate = "only tested" if tested else "not proved"
    if report.not_attempted:
        say(f"The steps of {whose} are {fate}: {report.not_attempted}.")
        return
    proved = [step for step in report.steps if step.outcome == "proved"]
    if proved:
        _show_samples(proved)
    _show_layers(report.contracts, fate)
    others = [step for step in report.steps if step.outcome == "not proved"]
    for reason, names in _by_reason(others).items():
        say(f"Steps that are {fate}, as {reason}: {', '.join(names)}.")
    for failure in report.failures:
        say(f"Cannot prove {failure.function}: {failure.reason}.")
    if report.counterexample:
        _show_counterexample(report.counterexample.difference, report.counterexample_file)
    if report.warning:
        say(report.warning)
    if report.assumptions:
        say(f"The proof assumes that {'; that '.join(report.assumptions)}.")
    held = {each.function for each in report.contracts if each.outcome == "proved"}
    undischarged = {symbol for step in proved for symbol in step.rests_on} - held
    say(
        f"Steps: {len(proved)} of {len(report.steps)} public functions of {whose} give the "
        f"oracle's results for all contents of the lengths above, on {report.paths:,} paths."
    )
    if undischarged:
        say(f"They rest on contracts that are {fate}: {', '.join(sorted(undischarged))}.")
    if (login := report.login) and report.ok:
        share = f"{1000 * login.proved // login.total / 10}%"
        say(
            f"Proved: {login.proved:,} of {login.total:,} bytes of a client login's code ({share})."
        )


def _show_samples(steps: Sequence[StepReport]) -> None:
    table = Table("Equal to the oracle", "Lengths and numbers", box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].no_wrap = True
    for step in steps:
        alike: dict[str, list[str]] = {}
        for name, values in step.sampled.items():
            alike.setdefault(_runs(values), []).append(name)
        lines = (f"{', '.join(names)}: {values}" for values, names in alike.items())
        table.add_row(step.function, "\n".join(lines) or "fixed")
    out.print(table)


def _runs(values: Sequence[int]) -> str:
    """As "0, 3, 127-129"."""
    groups = groupby(enumerate(values), lambda item: item[1] - item[0])
    runs = ([value for _, value in group] for _, group in groups)
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _show_layers(contracts: Sequence[ContractReport], fate: str) -> None:
    for layer in dict.fromkeys(each.layer for each in contracts):
        own = [each for each in contracts if each.layer == layer]
        held = sum(each.outcome == "proved" for each in own)
        say(f"{layer.capitalize()}: {held} of {len(own)} contracts proved.")
        others = [each for each in own if each.outcome == "not proved"]
        for reason, names in _by_reason(others).items():
            say(f"  {fate.capitalize()}, as {reason}: {', '.join(names)}.")


def _by_reason(reports: Iterable[ContractReport | StepReport]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for each in reports:
        names.setdefault(each.reason, []).append(each.function)
    return names


def _show_counterexample(difference: str | None, file: Path | None) -> None:
    if difference:
        say(f"The solver found an input, and the code was run on it: {difference}.")
    else:
        say("The solver found an input for that path, but a run on it showed no wrong result.")
    if file:
        say(f"To replay it, add to `opaquegen hil`: --vectors {shlex.quote(str(file))}")
