"""One run of `opaquegen hil`, from its options to its outcome."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from os.path import realpath
from pathlib import Path

from opaquegen import codegen
from opaquegen.codegen.manifest import MANIFEST
from opaquegen.errors import UsageError
from opaquegen.hil.device import Connection
from opaquegen.hil.external import save_harness
from opaquegen.hil.firmware.build import ConfiguredHarness
from opaquegen.hil.kit.case import Case
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.launch import EXTERNAL, HOSTED, Setup
from opaquegen.hil.runner import files
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.junit import junit_xml
from opaquegen.hil.runner.report import Report
from opaquegen.hil.runner.soak import soak_case_count, soak_cases
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import find_toolchain
from opaquegen.hil.vectors import VectorFile, read_vectors
from opaquegen.signals import scratch_folder

DEFAULT_COUNT = 8
"""Random cases of each kind."""

Progress = Callable[[str, int, int | None], None]
"""Takes a description of the current work, the number of cases done, and their total."""


@dataclass
class Outcome:
    report: Report
    compiler: str | None = None
    cycle_source: str | None = None
    counter_problem: str | None = None
    retries: int = 0
    seconds: float = 0.0
    firmware_files: list[Path] = field(default_factory=list)
    failure_file: Path | None = None
    warning: str | None = None


@dataclass(frozen=True)
class HilJob:
    """A vector file or a soak test replaces the built-in cases, unless `count` is given too."""

    setup: Setup
    tree: Path | None = None
    vectors: Path | None = None
    count: int | None = None
    seed: int | None = None
    soak: int | None = None
    junit: Path | None = None
    firmware_folder: Path | None = None
    failure_folder: Path = Path()

    def run(self, progress: Progress) -> Outcome:
        started = time.monotonic()
        self._check_junit()
        outcome = Outcome(Report(secrets.randbits(32) if self.seed is None else self.seed))
        error: str | None = "the run was interrupted"
        try:
            self._run(outcome, progress)
            error = None
        except Exception as failure:
            error = str(failure) or type(failure).__name__
            raise
        finally:
            outcome.seconds = time.monotonic() - started
            self._leave_files(outcome, error)
        return outcome

    def build_only(self, progress: Progress) -> list[Path]:
        """Save the firmware. Nothing needs to be attached."""
        if self.firmware_folder is None:
            raise UsageError("--build-only needs --save-firmware DIR, to say where it goes.")
        if self.vectors or self.soak or self.junit:
            raise UsageError("--build-only runs nothing, so drop --vectors, --soak and --junit.")
        with scratch_folder() as folder:
            tree = self._tree(folder, progress)
            progress("Building", 0, None)
            return files.save_firmware(self.setup.build(tree, folder), self.firmware_folder)

    def save_harness(self, folder: Path) -> list[Path]:
        """Save the C that a user's own firmware needs. Nothing is built or run."""
        if self.tree is None:
            raise UsageError("--save-harness needs the tree that your firmware is built from.")
        if self not in (HilJob(Setup(), self.tree), HilJob(Setup(EXTERNAL), self.tree)):
            raise UsageError(
                "--save-harness builds and runs nothing, and its files suit every board.\n"
                "  Leave out the other options."
            )
        return save_harness(self.tree, folder)

    def _run(self, outcome: Outcome, progress: Progress) -> None:
        report, known = outcome.report, SUITES.known_to(self.tree)
        from_file = read_vectors(self.vectors, known) if self.vectors else VectorFile()
        report.skipped.update(from_file.skipped)
        if self.seed is None and from_file.seed is not None:
            report.seed = from_file.seed
        self.setup.check()
        suites = SUITES.of_tree(self.tree) if self.tree else SUITES
        suites.require(from_file.parts, str(self.vectors))
        if self.soak is not None:
            suites.require(suites.named("soak").parts, "the soak test")
        total, done = self._case_count(suites, from_file), count()
        if total == 0:
            return
        with ExitStack() as stack:
            device = self._open(stack, outcome, progress)
            cases = self._cases(suites, from_file, report)
            run_cases(device, cases, report, lambda _: progress("Checking", next(done), total))
            outcome.retries = device.session.retries
            if self.setup.cycle_source:
                outcome.counter_problem = device.counter_problem
                outcome.cycle_source = self.setup.cycle_source if device.counts_cycles else None
            elif self.setup.model_cycles:
                outcome.counter_problem = "QEMU has no cycle counter"

    def _open(self, stack: ExitStack, outcome: Outcome, progress: Progress) -> Connection:
        folder = stack.enter_context(scratch_folder())
        tree = self._tree(folder, progress)
        progress("Building", 0, None)
        if not self.setup.builds_firmware and not self.firmware_folder:
            return stack.enter_context(self.setup.open(tree, folder))
        firmware = self.setup.build(tree, folder)
        # Firmware that was already there may be another compiler's, unless its identity says not.
        if self.setup.flash or isinstance(firmware.harness, ConfiguredHarness):
            outcome.compiler = firmware.toolchain.description
        if self.firmware_folder:
            outcome.firmware_files = files.save_firmware(firmware, self.firmware_folder)
        progress("Starting", 0, None)
        return stack.enter_context(self.setup.start(firmware))

    def _tree(self, folder: Path, progress: Progress) -> Path:
        if self.tree or self.setup.is_external:
            return self.setup.require_tree(self.tree)
        if self.setup.name not in HOSTED:
            find_toolchain(self.setup.compiler, self.setup.level or "2")  # fail early if missing
        progress("Generating and proving", 0, None)
        codegen.generate(folder / "generated", self.setup.default_options)
        return folder / "generated"

    @property
    def _random_count(self) -> int | None:
        """None if the built-in cases do not run."""
        if self.count is None and self.vectors is None and self.soak is None:
            return DEFAULT_COUNT
        return self.count

    def _cases(self, suites: Catalog, from_file: VectorFile, report: Report) -> Iterator[Case]:
        yield from from_file.cases
        if self._random_count is not None:
            yield from suites.cases(report.seed, self._random_count)
        if self.soak is not None:
            yield from soak_cases(self.soak, report)

    def _case_count(self, suites: Catalog, from_file: VectorFile) -> int:
        builtin = 0 if self._random_count is None else suites.case_count(self._random_count)
        soak = 0 if self.soak is None else soak_case_count(self.soak)
        return len(from_file.cases) + builtin + soak

    def _check_junit(self) -> None:
        if self.junit:
            files.check_writable(self.junit)
            board = [Path(self.setup.name)] if Path(self.setup.name).is_file() else []
            tree = [self.tree / MANIFEST] if self.tree else []
            for path in filter(None, [self.vectors, *board, *tree]):
                if realpath(self.junit) == realpath(path):
                    raise UsageError(f"--junit would overwrite {path}. Name another file.")

    def _leave_files(self, outcome: Outcome, error: str | None) -> None:
        if outcome.report.failures:
            try:
                outcome.failure_file = files.save_failures(outcome.report, self.failure_folder)
            except UsageError as problem:  # only a warning, so that the verdict is still shown
                outcome.warning = f"{problem} Choose another folder with --save-failures."
        if self.junit:
            xml = junit_xml(outcome.report, self.setup.name, outcome.seconds, error)
            try:
                files.write_whole({self.junit: xml})
            except UsageError as problem:
                if error is None and outcome.report.ok:
                    raise
                # A failed check, or the error that ended the run, matters more.
                outcome.warning = "\n".join(filter(None, [outcome.warning, str(problem)]))
