"""One run of `opaquegen verify`: proofs, then tests against the oracle, then secrets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from opaquegen import codegen
from opaquegen.codegen.manifest import Manifest, read_manifest
from opaquegen.errors import UsageError
from opaquegen.hil.cores import DEFAULT_CORE, Core
from opaquegen.hil.launch import Setup
from opaquegen.hil.runner import report as comparison
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.toolchain import usual_toolchain
from opaquegen.hil.verify import proofs, secrets

_SEED = 0  # fixed, so that a verdict can be repeated
_RANDOM_CASES = 1  # of each kind


@dataclass
class Verdict:
    """A stage that did not run leaves None. After a failed proof, no other stage runs."""

    compiler: str | None = None
    manifest: Manifest | None = None
    proved: list[proofs.Proof] = field(default_factory=list)
    tested: comparison.Report | None = None
    secrecy: secrets.SecrecyReport | None = None

    @property
    def unproved(self) -> list[proofs.Proof]:
        return [proof for proof in self.proved if proof.failure is not None and not proof.outdated]

    @property
    def outdated(self) -> list[proofs.Proof]:
        return [proof for proof in self.proved if proof.outdated]

    @property
    def ok(self) -> bool:
        reports = (report for report in (self.tested, self.secrecy) if report is not None)
        unchecked = self.outdated and self.tested is None
        return not self.unproved and not unchecked and all(report.ok for report in reports)


@dataclass(frozen=True)
class Job:
    """With `elf`, secrets are followed through that image, and not through the tree's build."""

    tree: Path | None = None
    elf: Path | None = None
    compiler: str | None = None
    level: str | None = None
    proofs_only: bool = False

    def run(self, progress: Callable[[str], None]) -> Verdict:
        self._check_usage()
        verdict = Verdict()
        if self.elf:
            verdict.secrecy = _follow_secrets(self.elf, progress)
        if self.tree or not self.elf:
            with TemporaryDirectory(prefix="opaquegen-") as scratch:
                self._verify_tree(Path(scratch), verdict, progress)
        return verdict

    def _check_usage(self) -> None:
        if self.elf and self.proofs_only:
            raise UsageError("--proofs-only leaves out the checks that --elf asks for. Drop one.")
        if self.elf and not self.tree and (self.compiler or self.level):
            raise UsageError("--compiler and -O say how to build a tree. Name one, or drop them.")

    def _verify_tree(self, folder: Path, verdict: Verdict, progress: Callable[[str], None]) -> None:
        tree = self.tree or folder / "tree"
        if not self.tree:
            progress("Generating")
            codegen.generate(tree)
        verdict.manifest = manifest = read_manifest(tree)
        toolchain = usual_toolchain(manifest.options, self.compiler, self.level)
        verdict.compiler = toolchain.description

        progress("Building")
        elf = proofs.build(tree, toolchain, folder / "library")
        verdict.proved = proofs.prove_tree(tree, manifest, elf, progress)
        if self.proofs_only and not verdict.proved:
            raise UsageError(f"{tree} has no assembly to prove. Drop --proofs-only to test its C.")
        if self.proofs_only or verdict.unproved:
            return

        progress("Testing against the oracle")
        setup = Setup(compiler=toolchain.compiler, level=toolchain.level)
        with setup.open(tree, folder / "firmware") as device:
            verdict.tested = report = comparison.Report(_SEED)
            cases = device.suites.cases(_SEED, _RANDOM_CASES)
            run_cases(device, takewhile(lambda _: not report.failed, cases), report)
        verdict.secrecy = verdict.secrecy or _follow_secrets(elf, progress, core=toolchain.core)


def _follow_secrets(
    elf: Path, progress: Callable[[str], None], core: Core = DEFAULT_CORE
) -> secrets.SecrecyReport:
    return secrets.check_image(
        elf, lambda name: progress(f"Following secrets through {name}"), core
    )
