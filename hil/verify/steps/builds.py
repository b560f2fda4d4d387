"""Runs the proof of the steps on the build that `verify` made of a tree, or on a user's image."""

from collections.abc import Callable, Collection, Iterator
from itertools import product
from pathlib import Path

from opaquegen import __version__
from opaquegen.codegen.arithmetic import code_obligations
from opaquegen.codegen.entries import MARK_PREFIX, MARK_SEPARATOR, mark_word
from opaquegen.codegen.manifest import Manifest
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS, Options
from opaquegen.codegen.parts.part import Recipe
from opaquegen.errors import UsageError
from opaquegen.hil.cores import Core
from opaquegen.hil.image import Image
from opaquegen.hil.runner.files import save_cases
from opaquegen.hil.symbolic.contracts import Layer, Subject
from opaquegen.hil.verify.machine_code import MachineCode
from opaquegen.hil.verify.objects import objects_of
from opaquegen.hil.verify.secrets.library import Library
from opaquegen.hil.verify.steps import contracts_of, provable, prove_steps, subject_of
from opaquegen.hil.verify.steps.report import ContractReport, StepsReport

Progress = Callable[[str], None]

_OPTIMISED_ACROSS_FILES = (
    "link-time optimisation has made {} local, so it may no longer keep its contract. "
    "Compile the library with -fno-lto"
)


def selected(text: str) -> set[str] | None:
    """The functions that `--steps` names by the beginnings of their names. None means all."""
    if text in ("all", "none"):
        return None if text == "all" else set()
    known, chosen = provable(Options().recipe), set[str]()
    for word in text.split(","):
        prefix = "og_" + word.strip().removeprefix("og_")
        if not (matching := {name for name in known if name.startswith(prefix)}):
            raise UsageError(
                f"--steps names {word!r}, but no function with a proof begins with {prefix}. "
                "Give all, none, or a list such as opaque_client,channel."
            )
        chosen |= matching
    return chosen


def of_tree(
    elf: Path,
    manifest: Manifest,
    core: Core,
    proved: Collection[str],
    usual_flags: bool,
    only: Collection[str] | None,
    progress: Progress,
) -> StepsReport:
    """With other than the `usual_flags`, code that cannot be followed is no failure."""
    if manifest.version != __version__:
        return StepsReport(not_attempted=_other_release(manifest.version))
    subject = subject_of(Image(elf), core, manifest.recipe, proved, progress)
    subject.own_build = usual_flags
    if usual_flags:  # this build has no application, so a function of a hook's name is the tree's
        subject.hooks = ()
    return _prove(subject, only)


def of_image(
    elf: Path, core: Core, only: Collection[str] | None, progress: Progress
) -> StepsReport:
    library = Library(elf)
    if (recipe := _marked_recipe(library)) is None:
        return StepsReport(not_attempted=_other_release(None))
    routines = list(_prove_routines(library.image, recipe, progress))
    proved = {each.function for each in routines if each.outcome == "proved"}
    subject = subject_of(library.image, core, recipe, proved, progress)
    subject.own_build = False
    report = _prove(subject, only)
    report.contracts[:0] = (each for each in routines if each.function not in subject.contracts)
    return report


def save_counterexample(report: StepsReport, folder: Path) -> None:
    """A folder that cannot be written must not hide the verdict, so that is only noted."""
    if report.counterexample:
        try:
            report.counterexample_file = save_cases(0, [report.counterexample], folder)
        except UsageError as problem:
            report.warning = f"{problem} Choose another folder with --save-failures."


def sources_covered(tree: Path, elf: Path, report: StepsReport | None) -> set[str]:
    """The files of the tree that define a function into which the proof has gone."""
    if report is None or not report.ok or not report.covered:
        return set()
    entered = {name for name, value in Image(elf).symbols.items() if value - 1 in report.covered}
    return {
        each.source
        for each in objects_of(tree, elf.parent)
        if entered.intersection(export.name for export in each.exports)
    }


def _prove(subject: Subject, only: Collection[str] | None) -> StepsReport:
    with_contract = {contract.symbol for contract in contracts_of(subject.recipe)}
    for symbol in subject.image.definitions if not subject.own_build else ():
        name = symbol.name.partition(".")[0]  # an optimiser's copies have suffixes
        if name in with_contract and symbol.is_local:
            return StepsReport(not_attempted=_OPTIMISED_ACROSS_FILES.format(name))
    return prove_steps(subject, only)


def _other_release(version: str | None) -> str:
    origin = f"opaquegen {version} wrote it" if version else "it is not marked as this release's"
    return f"{origin}, and the contracts are those of {__version__}. Generate the tree again"


def _marked_recipe(library: Library) -> Recipe | None:
    if len(library.marks) != 1 or library.target is None:
        return None
    version, *words = library.marks[0].removeprefix(MARK_PREFIX).split(MARK_SEPARATOR)
    for profile, reduction in product(PROFILES, SCALAR_REDUCTIONS):
        if version == mark_word(__version__) and {profile, reduction} <= set(words):
            return Options(library.target.name, profile, reduction, reserve=library.reserved).recipe
    return None


def _prove_routines(image: Image, recipe: Recipe, progress: Progress) -> Iterator[ContractReport]:
    """Those of the routines and formulas in assembly that the image has."""
    present = [
        each
        for each in code_obligations(recipe, MachineCode(image, recipe.target))
        if each.symbol in image.symbols
    ]
    failures = {}
    for obligation in present:
        progress(f"Proving the image's routines: {obligation.symbol}")
        failures[obligation.symbol] = obligation.failure()
    doubted = {symbol for symbol, failure in failures.items() if failure}
    for obligation in present:
        facts = obligation.symbol, Layer.ROUTINES.value, obligation.claim
        if doubted:  # formulas rest on routines, so one doubt touches them all
            reason = failures[obligation.symbol] or f"{min(doubted)} is not proved"
            yield ContractReport(*facts, "not proved", reason)
        else:
            yield ContractReport(*facts, "proved")
