"""Follows secrets through the functions of an emitted folder."""

from collections.abc import Container, Sequence
from pathlib import Path

from opaquegen.codegen.emitted.sources import Sources
from opaquegen.errors import UsageError
from opaquegen.hil.cores import CORES, Core
from opaquegen.hil.verify.secrets.attributes import choose_core, read_attributes
from opaquegen.hil.verify.secrets.checker import Checker
from opaquegen.hil.verify.secrets.library import Library, open_image
from opaquegen.hil.verify.secrets.report import SecrecyReport
from opaquegen.hil.verify.secrets.reserved import code_of, writes_to
from opaquegen.hil.verify.secrets.scenarios import FollowedCall


class _EmittedLibrary(Library):
    """The folder says what kind of code the image holds, so nothing has to be recognised."""

    def __init__(self, elf: Path, sources: Sources, *, timing_only: bool = False) -> None:
        self.image = open_image(elf)
        self._code = {symbol.name: symbol for symbol in self.image.definitions}
        self.entries = [each.symbol for each in sources.functions if each.symbol in self._code]
        self._wipes, self._target = sources.request.wipe and not timing_only, sources.target

    @property
    def best_effort(self) -> bool:
        return not (self._wipes and self._target.wipes_completely)

    @property
    def wiping_entries(self) -> Container[str]:
        return self.entries if self._wipes else ()


def code_used_by(image: Path, own: Path, sources: Sources, core: Core) -> Container[int]:
    """In the build `own`, the addresses that are reached from the functions that `image` holds."""
    return code_of(_EmittedLibrary(image, sources).entries, _EmittedLibrary(own, sources), core)


def check_functions(
    elf: Path,
    sources: Sources,
    calls: Sequence[FollowedCall],
    routine_calls: Sequence[FollowedCall],
    core: Core | None,
    reserve: str | None,
) -> SecrecyReport:
    """Check those of the calls whose functions the image holds.

    A user's C may call a field routine that no formula does. The routines never wipe, so
    `routine_calls` are checked for timing alone.
    """
    library, target = _EmittedLibrary(elf, sources), sources.target
    if not library.entries:
        raise UsageError(
            f"{elf} names no function of this folder. Pass an image that calls one, and that has "
            "not been stripped."
        )
    usual = None if target.runs_on_host else CORES[target.core]
    core, notes = choose_core(elf, read_attributes(elf), core, usual)
    checker = Checker(library, core)
    findings = checker.check_calls(calls)
    routine_checker = Checker(_EmittedLibrary(elf, sources, timing_only=True), core)
    known = {finding.message for finding in findings}
    findings += [f for f in routine_checker.check_calls(routine_calls) if f.message not in known]
    if reserve:
        findings += writes_to(reserve, library, core, checker.processor.followed)
    if not sources.request.wipe:
        notes.append(
            "It was emitted without --wipe, so secrets remain on the stack and in registers."
        )
    elif library.best_effort:
        notes.append(
            "C cannot promise a complete wipe. This checked that each function zeroes stack."
        )
    return SecrecyReport(
        list(checker.functions.values()),
        findings,
        declassifications=[],
        notes=notes,
        core=core.mcpu,
        wiping_checked=not library.best_effort,
        reserved=reserve,
        interruptions=[],
    )
