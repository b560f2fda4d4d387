"""Runs the scenarios on a linked image and turns what happens into findings."""

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import groupby

from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FLAGS, FPU_REGISTERS
from opaquegen.hil.image import Symbol
from opaquegen.hil.kit.suite import Scenario
from opaquegen.hil.verify.secrets.arguments import Arena
from opaquegen.hil.verify.secrets.hook import YIELD_POINT
from opaquegen.hil.verify.secrets.library import Library
from opaquegen.hil.verify.secrets.margin import step_up
from opaquegen.hil.verify.secrets.memory import Stuck
from opaquegen.hil.verify.secrets.paths import Explorer
from opaquegen.hil.verify.secrets.processor import Processor, Snapshot
from opaquegen.hil.verify.secrets.report import Finding, FunctionReport
from opaquegen.hil.verify.secrets.scenarios import FUNCTIONS, FollowedCall, calls_of

_SHALLOWEST_WIPE = 32  # bytes; a shorter run of zeros could be there by chance


class Checker:
    def __init__(self, library: Library, core: Core) -> None:
        self._library = library
        self.processor = Processor(library.image, core)
        self.explorer = Explorer(library.image, self.processor)
        self.functions: dict[str, FunctionReport] = {}
        self._findings: dict[object, Finding] = {}  # one of each kind for each place

    def check(
        self,
        scenarios: Iterable[Scenario],
        progress: Callable[[str], None],
        only: Container[str] = FUNCTIONS,
    ) -> list[Finding]:
        """Make each call of the scenarios whose function is in `only` and in the image."""
        plays = [(scenario, self._in_image(calls_of(scenario), only)) for scenario in scenarios]
        # Two starts may share a finish, and an image needs only one of them.
        can_succeed = {c.function for _, calls in plays for c in calls if c.starts_among(calls)}
        for scenario, calls in plays:
            self.processor.memory.clear()
            arena = Arena(self.processor.memory, scenario.misalignment)
            for call in calls:
                if call.starts_among(calls) or call.function not in can_succeed:
                    progress(call.function)
                    self._check_each(self._library.implementations(call.function), call, arena)
        return [*self._findings.values(), *self._too_shallow()]

    def check_calls(self, calls: Iterable[FollowedCall]) -> list[Finding]:
        """Make each of these independent calls whose function is in the image."""
        for call in calls:
            self.processor.memory.clear()
            if implementations := self._library.implementations(call.function):
                self._check_each(implementations, call, Arena(self.processor.memory, 1))
        return [*self._findings.values(), *self._too_shallow()]

    def _in_image(self, calls: list[FollowedCall], only: Container[str]) -> list[FollowedCall]:
        wanted = (call for call in calls if call.function in only)
        return [call for call in wanted if self._library.implementations(call.function)]

    def _check_each(self, functions: list[Symbol], call: FollowedCall, arena: Arena) -> None:
        """Check a function and its wrappers, each from the same state. The last one's is kept."""
        for function in functions[:-1]:
            self.processor.prepare_call(call.operation.words(call.arguments, arena))
            before = self.processor.snapshot()
            self._check_call(function, call, arena)
            self.processor.restore(before)
        self._check_call(functions[-1], call, arena)

    def _check_call(self, function: Symbol, call: FollowedCall, arena: Arena) -> None:
        """Follow a call and its spoiled forms, and end in the state of a path that succeeded."""
        processor, name = self.processor, function.name
        for spoiled in call.spoiled():
            processor.prepare_call(spoiled.operation.words(spoiled.arguments, arena))
            before = processor.snapshot()
            self._follow(function, spoiled)
            processor.restore(before)
        processor.prepare_call(call.operation.words(call.arguments, arena))
        if success := self._follow(function, call):
            processor.restore(success)
        elif not any(finding.entry == name for finding in self._findings.values()):
            hint = "; is its start in the image?" if call.needs_start else ""
            message = f"no path succeeds, so most of it went unchecked{hint}"
            self._findings["unsuccessful", name] = Finding("coverage", name, name, message)

    def _follow(self, function: Symbol, call: FollowedCall) -> Snapshot | None:
        """Check every path of a prepared call. Return the state after a successful one."""
        processor, name, success = self.processor, function.name, None
        summary = self.functions.setdefault(name, FunctionReport(name))
        processor.registers["executed"] = 0
        try:
            for succeeded in self.explorer.returns(function):
                if success is None and (succeeded or not call.operation.returns_status):
                    success = processor.snapshot()
                self._note_return(call, summary)
        except Stuck as reason:
            place, _ = self._library.place_of(processor.last_block)
            message = f"cannot be followed: {reason}"
            self._findings["stuck", name] = Finding("coverage", place, name, message)
        summary.instructions += processor.registers["executed"]
        self._note_leaks(name)
        if exposed := self.explorer.hook.take_exposure():
            self._findings.setdefault("hook", Finding("wiping", YIELD_POINT, name, exposed))
        return success

    def _note_leaks(self, entry: str) -> None:
        for address, what in self.processor.leaks.items():
            if address not in self._findings:
                function, place = self._library.place_of(address)
                instruction = self.processor.describe(address)
                message = f"{what} depends on a secret: `{instruction}` at {place}"
                self._findings[address] = Finding("timing", function, entry, message)

    def _note_return(self, call: FollowedCall, summary: FunctionReport) -> None:
        registers, top = self.processor.registers, self.processor.entry_sp
        used, wiped = top - registers["lowest"], 0
        is_entry = summary.name in self._library.wiping_entries
        if registers["body_lowest"] is not None and is_entry:
            used, wiped = top - registers["body_lowest"], used
        elif registers["body_lowest"] is not None:
            used = max(used, top - registers["body_lowest"])
        summary.paths += 1
        summary.stack_used = max(summary.stack_used, used)
        summary.stack_wiped = max(summary.stack_wiped, wiped)
        faults: Iterable[tuple[str, str]] = ()
        if not self._library.best_effort:
            faults = self._leftovers(call)
        elif is_entry and not self._zeroed_its_stack(wiped):
            faults = [("stack", "it does not wipe its stack; was the tree made with --no-wipe?")]
        for place, message in faults:
            finding = Finding("wiping", summary.name, summary.name, message)
            self._findings.setdefault((place, summary.name), finding)

    def _zeroed_its_stack(self, depth: int) -> bool:
        """Whether one run of zeros fills most of `depth`, as a wipe that is written in C leaves."""
        memory, top = self.processor.memory, self.processor.entry_sp
        runs = groupby(memory[address] == 0 for address in range(top - depth, top, 4))
        longest = max((4 * len(list(run)) for is_zero, run in runs if is_zero), default=0)
        return longest >= max(_SHALLOWEST_WIPE, depth // 2)

    def _leftovers(self, call: FollowedCall) -> Iterator[tuple[str, str]]:
        processor = self.processor
        # The status in r0 is an output.
        names = [*CORE_REGISTERS[call.operation.returns_status :], *FPU_REGISTERS]
        if dirty := [name for name in names if processor.registers[name] < 0]:
            yield "registers", f"secrets remain in {', '.join(dirty)}"
        if dirty := [flag.upper() for flag in FLAGS if processor.registers[flag] < 0]:
            yield "flags", f"secrets remain in the flags {', '.join(dirty)}"
        addresses = processor.memory.secret_addresses()
        if dead := [address for address in addresses if address in processor.memory.stack]:
            depth = processor.entry_sp - dead[0]
            yield "stack", f"{len(dead)} secret bytes remain in dead stack, up to {depth} deep"
        if static := [address for address in addresses if address not in processor.memory.stack]:
            yield "static", f"{len(static)} secret bytes remain in memory from {static[0]:#x}"

    def _too_shallow(self) -> Iterator[Finding]:
        for summary in self.functions.values():
            name, lacking = summary.name, summary.stack_used - summary.stack_wiped
            if not self._library.best_effort and summary.stack_wiped and lacking > 0:
                message = (
                    f"uses {summary.stack_used} bytes of stack but wipes {summary.stack_wiped}. "
                    f"Raise OG_WIPE_MARGIN (see src/og_wipe_depths.h) "
                    f"by at least {step_up(lacking)}"
                )
                yield Finding("stack", name, name, message)
