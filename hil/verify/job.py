"""One run of `opaquegen verify`: proofs, then tests against the oracle, then secrets."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from opaquegen import codegen
from opaquegen.codegen.manifest import Manifest, read_manifest
from opaquegen.codegen.options import RESERVABLE
from opaquegen.errors import UsageError
from opaquegen.hil.boards.catalog import builtin_boards
from opaquegen.hil.cflags import UserFlags
from opaquegen.hil.cores import Core, core_of
from opaquegen.hil.launch import Setup
from opaquegen.hil.runner import report as comparison
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.toolchain import Toolchain, usual_toolchain
from opaquegen.hil.verify import proofs, same_tree, secrets
from opaquegen.hil.verify.changes import Change, changes
from opaquegen.hil.verify.conditionals import Dependence
from opaquegen.hil.verify.secrets.attributes import core_named
from opaquegen.hil.verify.secrets.library import Library
from opaquegen.hil.verify.steps import builds
from opaquegen.hil.verify.steps.report import StepsReport
from opaquegen.signals import scratch_folder

Progress = Callable[[str], None]
"""Takes a stage's name, which may be followed by a colon and how far that stage has come."""

_SEED = 0  # fixed, so that a verdict can be repeated
_RANDOM_CASES = 1  # of each kind


@dataclass
class Verdict:
    """A stage that did not run leaves None. After a failed proof, the tree gets no other stage."""

    compiler: str | None = None
    manifest: Manifest | None = None
    changes: list[Change] = field(default_factory=list)
    conditionals: list[Dependence] = field(default_factory=list)
    proved: list[proofs.Proof] = field(default_factory=list)
    tested: comparison.Report | None = None
    tested_on: str | None = None  # the emulated core
    tree_secrecy: secrets.SecrecyReport | None = None  # of the build that `verify` made
    image_secrecy: secrets.SecrecyReport | None = None  # of the user's image
    match: same_tree.Match | None = None  # of that image with the tree
    tree_steps: StepsReport | None = None
    image_steps: StepsReport | None = None

    @property
    def unproved(self) -> list[proofs.Proof]:
        return [proof for proof in self.proved if proof.failure is not None and not proof.outdated]

    @property
    def outdated(self) -> list[proofs.Proof]:
        return [proof for proof in self.proved if proof.outdated]

    @property
    def proofs_hold(self) -> bool:
        """Those of the tree, as far as they have been run."""
        steps_hold = self.tree_steps is None or self.tree_steps.ok
        return steps_hold and not (self.unproved or self.conditionals)

    @property
    def ok(self) -> bool:
        reports = (self.tested, self.tree_secrecy, self.image_secrecy, self.image_steps, self.match)
        return self.proofs_hold and all(report.ok for report in reports if report is not None)


@dataclass(frozen=True)
class Job:
    """Checks a tree, an image, or both and that they belong together."""

    tree: Path | None = None
    elf: Path | None = None
    compiler: str | None = None
    level: str | None = None
    proofs_only: bool = False
    core: str | None = None
    reserve: str | None = None
    cflags: tuple[str, ...] = ()
    steps: str = "all"
    failure_folder: Path = Path()

    def run(self, progress: Progress) -> Verdict:
        self.check_usage()
        verdict, core = Verdict(), self.named_core
        if self.tree:
            verdict.manifest = read_manifest(self.tree)
        if self.elf:
            verdict.image_secrecy = self._follow_secrets(self.elf, "the image", core, progress)
            if self.steps != "none":
                image_core = core or core_named(verdict.image_secrecy.core)
                only = builds.selected(self.steps)
                verdict.image_steps = builds.of_image(self.elf, image_core, only, progress)
                builds.save_counterexample(verdict.image_steps, self.failure_folder)
        if self.tree or not self.elf:
            with scratch_folder() as scratch:
                self._verify_tree(scratch, core, verdict, progress)
        return verdict

    @property
    def named_core(self) -> Core | None:
        name = UserFlags(self.cflags).mcpu if self.core is None else self.core
        return core_named(name) if name is not None else None

    def check_usage(self) -> None:
        for name, given in (("--elf", self.elf), ("--reserve", self.reserve)):
            if given and self.proofs_only:
                raise UsageError(
                    f"--proofs-only leaves out the checks that {name} asks for. Drop one."
                )
        if self.elf and not self.tree and (self.compiler or self.level or self.cflags):
            raise UsageError(
                "--cflags, --compiler and -O say how to build a tree. Name one, or drop them."
            )
        builds.selected(self.steps)
        if self.reserve not in (None, *RESERVABLE):
            raise UsageError(
                f"unknown register to reserve {self.reserve!r}. Choose: {', '.join(RESERVABLE)}."
            )

    def _verify_tree(
        self, folder: Path, core: Core | None, verdict: Verdict, progress: Progress
    ) -> None:
        tree = self.tree or folder / "tree"
        if not self.tree:
            progress("Generating")
            codegen.generate(tree, codegen.Options(reserve=self.reserve))
        verdict.manifest = manifest = verdict.manifest or read_manifest(tree)
        toolchain = self.toolchain(manifest.options, core)
        verdict.compiler = toolchain.description

        progress("Building")
        elf = proofs.build(tree, toolchain, folder / "library")
        assembly = proofs.assembly_of(tree, manifest, elf)
        verdict.conditionals = proofs.build_dependences(manifest, assembly)
        verdict.proved = proofs.prove_tree(tree, manifest, elf, assembly, progress)
        if verdict.proofs_hold and self.steps != "none":
            proved = [proof.symbol for proof in verdict.proved if proof.failure is None]
            only = builds.selected(self.steps)
            verdict.tree_steps = builds.of_tree(
                elf, manifest, toolchain.core, proved, not self.cflags, only, progress
            )
            builds.save_counterexample(verdict.tree_steps, self.failure_folder)
        has_steps = verdict.tree_steps is not None and not verdict.tree_steps.not_attempted
        if self.proofs_only and not (verdict.proved or has_steps):
            raise UsageError(f"{tree} has no assembly to prove. Drop --proofs-only to test its C.")
        if self.elf:
            progress("Comparing the image with the tree")
            image, objects = Library(self.elf), [each.object for each in assembly]
            verdict.match = same_tree.compare(image, Library(elf), objects, toolchain.core)

        if verdict.proofs_hold and not self.proofs_only:
            self.test_on_emulator(tree, toolchain, folder / "firmware", verdict, progress)
            verdict.tree_secrecy = self._follow_secrets(elf, "the tree", toolchain.core, progress)
        progress("Comparing the files with the generator's")
        tested = verdict.tested is not None
        stepped = builds.sources_covered(tree, elf, verdict.tree_steps)
        verdict.changes = changes(tree, manifest, assembly, verdict.proved, tested, stepped)

    def test_on_emulator(
        self, tree: Path, toolchain: Toolchain, folder: Path, verdict: Verdict, progress: Progress
    ) -> None:
        usual = Setup(compiler=self.compiler, level=self.level, cflags=self.cflags)
        setup = _emulator_for(toolchain, usual)
        verdict.tested_on = setup.board_for(read_manifest(tree).options).core.mcpu
        verdict.tested = _test(tree, setup, folder, progress)

    def toolchain(self, options: codegen.Options, core: Core | None) -> Toolchain:
        """The tree's usual toolchain, for the core and the reserved register that were named."""
        if core and core.fpu and core_of(options).hard_float:
            core = replace(core, hard_float=True)
        options = replace(options, reserve=self.reserve or options.reserve)
        return usual_toolchain(options, self.compiler, self.level, core, self.cflags)

    def _follow_secrets(
        self, elf: Path, whose: str, core: Core | None, progress: Progress
    ) -> secrets.SecrecyReport:
        def show(function: str) -> None:
            progress(f"Following secrets in {whose}: {function}")

        return secrets.check_image(elf, show, core, self.reserve)


def _emulator_for(toolchain: Toolchain, usual: Setup) -> Setup:
    """An emulated board with the build's architecture, or else the tree's usual one."""
    for name, board in builtin_boards().items():
        is_alike = board.core.architecture == toolchain.core.architecture
        if board.loader == "emulator" and is_alike:
            return replace(usual, name=name)
    for_any_core = [f for f in usual.cflags if not f.startswith(("-mcpu=", "-march=", "-mfpu="))]
    return replace(usual, cflags=tuple(for_any_core))


def _test(tree: Path, setup: Setup, folder: Path, progress: Progress) -> comparison.Report:
    """Compare the tree with the oracle on the emulator, up to the first difference."""
    report = comparison.Report(_SEED)

    def goes_on(_case: object) -> bool:
        progress(f"Testing against the oracle: {report.passed:,} calls")
        return not report.failed

    progress("Building the test firmware")
    with setup.open(tree, folder) as device:
        run_cases(device, takewhile(goes_on, device.suites.cases(_SEED, _RANDOM_CASES)), report)
    return report
