"""Checks machine code for secrets that affect timing or outlive a call."""

from collections.abc import Callable, Container
from pathlib import Path

from opaquegen.hil.cores import CORES, DEFAULT_CORE, Core
from opaquegen.hil.suites import SUITES
from opaquegen.hil.verify.secrets.attributes import choose_core, read_attributes
from opaquegen.hil.verify.secrets.checker import Checker
from opaquegen.hil.verify.secrets.library import Library
from opaquegen.hil.verify.secrets.margin import interruptions
from opaquegen.hil.verify.secrets.report import SecrecyReport
from opaquegen.hil.verify.secrets.reserved import code_of, writes_to
from opaquegen.hil.verify.secrets.scenarios import WITHOUT_SECRETS

__all__ = ["SecrecyReport", "check_image", "instructions_reached"]

Progress = Callable[[str], None]

_BEST_EFFORT_NOTE = (
    "This is a portable tree. C cannot promise a complete wipe, so this checked only that each "
    "function zeroes stack, and not that no secret remains."
)
_WITHOUT_SECRETS_NOTE = (
    "Not checked for timing, wiping or stack depth, as all their inputs are public: {}."
)


def check_image(
    elf: Path,
    progress: Progress | None = None,
    core: Core | None = None,
    reserve: str | None = None,
) -> SecrecyReport:
    """Check those public functions that a linked image holds.

    `core` and `reserve`, a register that must never be written, default to what the image says.
    """
    library, attributes = Library(elf), read_attributes(elf)
    core, notes = choose_core(elf, attributes, core, _core_of_the_assembly(library))
    checker = Checker(library, core)
    findings = checker.check(SUITES.scenarios.values(), progress or (lambda _function: None))
    followed, functions = checker.processor.followed, list(checker.functions.values())
    passed_by = sorted(WITHOUT_SECRETS.intersection(library.entries))
    followed = code_of(passed_by, library, core) | followed
    findings += library.findings({*checker.functions, *passed_by}, followed)
    if reserve := reserve or library.reserved:
        findings += writes_to(reserve, library, core, followed)

    notes += [_BEST_EFFORT_NOTE] * library.best_effort
    notes += checker.explorer.hook.notes
    if passed_by:
        notes.append(_WITHOUT_SECRETS_NOTE.format(", ".join(passed_by)))
    # Without attributes, any core that can have an FPU is taken to use it.
    has_fpu = core.fpu is not None if attributes.cpu_arch is None else attributes.fp_arch != 0
    kinds, margin_notes = interruptions(functions, has_fpu, is_portable=library.best_effort)
    return SecrecyReport(
        functions,
        findings,
        sorted(checker.explorer.declassifications),
        notes + margin_notes,
        core=core.mcpu,
        wiping_checked=not library.best_effort,
        reserved=reserve,
        interruptions=kinds,
    )


def instructions_reached(library: Library, core: Core, functions: Container[str]) -> Container[int]:
    """The addresses of the instructions that run when these public functions are checked."""
    checker = Checker(library, core)
    checker.check(SUITES.scenarios.values(), lambda _function: None, only=functions)
    passed_by = [name for name in WITHOUT_SECRETS if name in functions]
    return code_of(passed_by, library, core) | checker.processor.followed


def _core_of_the_assembly(library: Library) -> Core | None:
    if library.is_plain_c:
        return None
    return CORES[library.target.core] if library.target else DEFAULT_CORE
