"""Runs the scenarios on a linked image and turns what happens into findings."""

from collections.abc import Callable, Iterable, Iterator

from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FLAGS, FPU_REGISTERS
from opaquegen.hil.image import Image
from opaquegen.hil.kit.suite import Scenario
from opaquegen.hil.verify.secrets.arguments import Arena
from opaquegen.hil.verify.secrets.memory import STACK, Stuck
from opaquegen.hil.verify.secrets.paths import Explorer
from opaquegen.hil.verify.secrets.processor import Processor, Snapshot
from opaquegen.hil.verify.secrets.report import Finding, FunctionReport, SecrecyReport
from opaquegen.hil.verify.secrets.scenarios import FUNCTIONS, FollowedCall, calls_of

_BODY = "_body"
_WIPE_STEP = 16  # wipe depths are rounded up to this, so advice to raise one must be too


class Checker:
    def __init__(self, image: Image, core: Core, judge_wiping: bool) -> None:
        self._image, self._judge_wiping = image, judge_wiping
        self._processor = Processor(image, core)
        self._explorer = Explorer(image, self._processor)
        self._functions: dict[str, FunctionReport] = {}
        self._findings: dict[object, Finding] = {}  # one of each kind for each place

    def check(self, scenarios: Iterable[Scenario], progress: Callable[[str], None]) -> None:
        for scenario in scenarios:
            self._processor.memory.clear()
            arena = Arena(self._processor.memory, scenario.misalignment)
            for call in calls_of(scenario):
                if call.function in self._image.symbols:
                    progress(call.function)
                    self._check_call(call, arena)

    def report(self, notes: list[str]) -> SecrecyReport:
        findings = [*self._findings.values(), *self._too_shallow(), *self._unchecked()]
        declassifications = sorted(self._explorer.declassifications)
        return SecrecyReport(list(self._functions.values()), findings, declassifications, notes)

    def _check_call(self, call: FollowedCall, arena: Arena) -> None:
        """Follow a call and its spoiled forms. The next call goes on from a path that succeeded."""
        processor, name = self._processor, call.function
        for spoiled in call.spoiled():
            processor.prepare_call(spoiled.operation.words(spoiled.arguments, arena))
            before = processor.snapshot()
            self._follow(spoiled)
            processor.restore(before)
        processor.prepare_call(call.operation.words(call.arguments, arena))
        if success := self._follow(call):
            processor.restore(success)
        elif not any(finding.entry == name for finding in self._findings.values()):
            hint = "; is its start in the image?" if call.needs_start else ""
            message = f"no path succeeds, so most of it went unchecked{hint}"
            self._findings["unsuccessful", name] = Finding("coverage", name, name, message)

    def _follow(self, call: FollowedCall) -> Snapshot | None:
        """Check every path of a prepared call. Return the state after a successful one."""
        processor, name, success = self._processor, call.function, None
        summary = self._functions.setdefault(name, FunctionReport(name))
        processor.registers["executed"] = 0
        try:
            for succeeded in self._explorer.returns(name):
                if success is None and (succeeded or not call.operation.returns_status):
                    success = processor.snapshot()
                self._note_return(call, summary)
        except Stuck as reason:
            place, _ = self._image.function_at(processor.last_block)
            message = f"cannot be followed: {reason}"
            self._findings["stuck", name] = Finding("coverage", place, name, message)
        summary.instructions += processor.registers["executed"]
        self._note_leaks(name)
        return success

    def _note_leaks(self, entry: str) -> None:
        for address, what in self._processor.leaks.items():
            if address not in self._findings:
                function, offset = self._image.function_at(address)
                instruction = self._processor.describe(address)
                message = f"{what} depends on a secret: `{instruction}` at {function}+{offset:#x}"
                self._findings[address] = Finding("timing", function, entry, message)

    def _note_return(self, call: FollowedCall, summary: FunctionReport) -> None:
        registers, top = self._processor.registers, self._processor.entry_sp
        used, wiped = top - registers["lowest"], 0
        if registers["body_lowest"] is not None:
            used, wiped = top - registers["body_lowest"], used
        summary.paths += 1
        summary.stack_used = max(summary.stack_used, used)
        summary.stack_wiped = max(summary.stack_wiped, wiped)
        if self._judge_wiping:
            for place, message in self._leftovers(call):
                finding = Finding("wiping", call.function, call.function, message)
                self._findings.setdefault((place, call.function), finding)

    def _leftovers(self, call: FollowedCall) -> Iterator[tuple[str, str]]:
        processor = self._processor
        # The status in r0 is an output.
        names = [*CORE_REGISTERS[call.operation.returns_status :], *FPU_REGISTERS]
        if dirty := [name for name in names if processor.registers[name] < 0]:
            yield "registers", f"secrets remain in {', '.join(dirty)}"
        if dirty := [flag.upper() for flag in FLAGS if processor.registers[flag] < 0]:
            yield "flags", f"secrets remain in the flags {', '.join(dirty)}"
        addresses = processor.memory.secret_addresses()
        if dead := [address for address in addresses if address in STACK]:
            depth = processor.entry_sp - dead[0]
            yield "stack", f"{len(dead)} secret bytes remain in dead stack, up to {depth} deep"
        if static := [address for address in addresses if address not in STACK]:
            yield "static", f"{len(static)} secret bytes remain in memory from {static[0]:#x}"

    def _too_shallow(self) -> Iterator[Finding]:
        for summary in self._functions.values():
            name, lacking = summary.name, summary.stack_used - summary.stack_wiped
            if self._judge_wiping and summary.stack_wiped and lacking > 0:
                lacking += -lacking % _WIPE_STEP
                message = (
                    f"uses {summary.stack_used} bytes of stack but wipes {summary.stack_wiped}. "
                    f"Raise OG_WIPE_MARGIN (see src/og_wipe_depths.h) by at least {lacking}"
                )
                yield Finding("stack", name, name, message)

    def _unchecked(self) -> Iterator[Finding]:
        for symbol, address in self._image.symbols.items():
            original = symbol.partition(".")[0]
            # og_wipe has no entry of its own, and its copies are checked inside their callers.
            if original in FUNCTIONS - {"og_wipe"} and self._image.symbols.get(original) != address:
                message = (
                    "the optimiser made this copy, whose arguments are unknown. "
                    "Compile src/og_wrappers.c with -fno-lto"
                )
                yield Finding("coverage", symbol, original, message)
            name = symbol.removesuffix(_BODY)
            is_public = name.startswith("og_") and name != symbol and name in self._image.symbols
            if is_public and name not in self._functions:
                message = "this release of opaquegen does not know how to call it"
                yield Finding("coverage", name, name, message)
