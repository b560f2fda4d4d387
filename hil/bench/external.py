"""Runs the benchmarks in a user's own firmware, through the harness's operations.

That firmware's addresses and stack are unknown. So only cycles are measured, and only for the
functions that the harness can call.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opaquegen.codegen.manifest import read_manifest
from opaquegen.codegen.options import Options
from opaquegen.errors import UsageError
from opaquegen.hil.bench.report import Figure
from opaquegen.hil.bench.sections import choose_sections, section_named
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.calls.script import Outputs
from opaquegen.hil.device import Connection, DoesNotFit
from opaquegen.hil.kit.recorder import BenchRow, Recorder, require_success
from opaquegen.hil.launch import Setup
from opaquegen.hil.suites import SUITES

RUNS = 3
"""Each call is made this often and the fastest counts, since an interrupt may lengthen one."""

_ALWAYS_MISSING = {
    "stack, flash and static RAM": "only your own build knows them",
    "routines that take their operands in registers": "C cannot call them",
}


@dataclass(frozen=True)
class ExternalLine:
    section: str
    name: str
    cycles: Figure
    stack: None = None
    flash: None = None


@dataclass(frozen=True)
class ExternalReport:
    """`dataclasses.asdict` gives what `--json` prints."""

    board: str
    options: Options
    rows: list[ExternalLine]
    not_measured: dict[str, str]
    """What is missing, and why."""


def bench_external(
    tree: Path | None, setup: Setup, only: Sequence[str], progress: Callable[[str], object]
) -> ExternalReport:
    setup.check()
    tree = setup.require_tree(tree)
    sections = choose_sections(only, SUITES.of_tree(tree))
    report = ExternalReport(setup.name, read_manifest(tree).options, [], dict(_ALWAYS_MISSING))
    with setup.open_external(tree) as device:
        if device.counter_problem:
            raise UsageError(
                f"there is nothing to measure: {device.counter_problem}.\n"
                "  og_hil.h says what `cycles` must return. `opaquegen hil` runs without it."
            )
        for section in sections:
            _run_section(section, _HarnessRecorder(device, progress), report)
    if not report.rows:
        reasons = (f"\n  {what}: {why}." for what, why in report.not_measured.items())
        raise UsageError(f"nothing of that can be measured on this device.{''.join(reasons)}")
    return report


class _HarnessRecorder(Recorder):
    """Makes each call as `hil` does, and not through a meter."""

    def __init__(self, device: Connection, progress: Callable[[str], object]) -> None:
        self.rows, self.operations, self.symbols = [], device.suites.operations, {}
        self.suites = device.suites
        self.out_of_reach: list[str] = []
        self._device, self._progress = device, progress

    def run(
        self, operation: Operation, arguments: Arguments, all_in_registers: bool = False
    ) -> tuple[BenchRow, Outputs]:
        function = operation.function
        if operation.name not in self.operations:
            return BenchRow(function, None, 0, (function,)), {}
        self._progress(f"Running {function}")
        results = [self._device.call(operation.name, misalign=1, **arguments) for _ in range(RUNS)]
        require_success(function, results[0].status if operation.returns_status else 0)
        cycles = min(result.cycles or 0 for result in results)
        return BenchRow(function, cycles, 0, (function,)), results[0].outputs

    def total(self, name: str, *steps: BenchRow, also_links: tuple[str, ...] = ()) -> None:
        if any(step.cycles is None for step in steps):
            self.out_of_reach.append(name)
        else:
            super().total(name, *steps)


def _run_section(section: str, recorder: _HarnessRecorder, report: ExternalReport) -> None:
    try:
        section_named(section, recorder.suites).run(recorder)
    except DoesNotFit:
        what = f"the rest of section {section}" if recorder.rows else f"section {section}"
        report.not_measured[what] = "it needs a larger work area"
    for name in recorder.out_of_reach:
        report.not_measured[name] = "the harness has no operation for this private routine"
    for row in recorder.rows:
        report.rows.append(ExternalLine(section, row.name, Figure(row.cycles or 0, "measured")))
