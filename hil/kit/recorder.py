"""Makes a benchmark's calls through a meter, and keeps the rows of its table."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from opaquegen.errors import CheckFailed
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.calls.script import Outputs, SessionKeys
from opaquegen.hil.kit.meter import CallMemory, Meter

_ADVICE = "so there is nothing to measure.\n  Find the fault with `opaquegen hil`."
_ARGUMENT_REGISTERS = 4


@dataclass(frozen=True)
class BenchRow:
    name: str
    cycles: int | None
    stack: int
    functions: tuple[str, ...]  # what a program must link to do this
    profile: Mapping[str, int] = field(default_factory=dict)


class Recorder:
    def __init__(
        self, meter: Meter, operations: Mapping[str, Operation], progress: Callable[[str], object]
    ) -> None:
        self.rows: list[BenchRow] = []
        self.operations, self.symbols = operations, meter.symbols
        self._meter, self._progress = meter, progress

    def measure(self, operation: str, /, **arguments: Any) -> Outputs:
        """Make a call and add its row to the table. This is a `Caller`."""
        row, outputs = self.run(self.operations[operation], arguments)
        self.add(row)
        return outputs

    def run(
        self, operation: Operation, arguments: Arguments, all_in_registers: bool = False
    ) -> tuple[BenchRow, Outputs]:
        """Make a call, which must succeed, without adding to the table."""
        function = operation.function
        self._progress(f"Running {function}")
        memory = CallMemory(self._meter)
        words = operation.words(arguments, memory)
        split = len(words) if all_in_registers else _ARGUMENT_REGISTERS
        reading = self._meter.run(function, words[:split], words[split:], bytes(memory.block))
        if operation.returns_status:
            require_success(function, status=(reading.r0 ^ 2**31) - 2**31)
        outputs: dict[str, bytes] = {}
        for parameter in operation.parameters:
            if place := memory.outputs.get(parameter.name):
                outputs |= parameter.name_outputs(reading.memory[place])
        return BenchRow(
            function, reading.cycles, reading.stack, (function,), reading.profile
        ), outputs

    def add(self, row: BenchRow, variant: str = "") -> None:
        self.total(f"{row.name}, {variant}" if variant else row.name, row)

    def total(self, name: str, *steps: BenchRow, also_links: tuple[str, ...] = ()) -> None:
        """Add one row for steps that run one after another."""
        counts = [step.cycles for step in steps if step.cycles is not None]
        functions = tuple(function for step in steps for function in step.functions) + also_links
        profile = sum((Counter(step.profile) for step in steps), Counter[str]())
        stack = max(step.stack for step in steps)
        self.rows.append(BenchRow(name, sum(counts) if counts else None, stack, functions, profile))


class MeteredParty:
    """A `Caller` that remembers its calls' costs. If `listed`, each is also a row of the table."""

    def __init__(self, bench: Recorder, listed: bool = True, variant: str = "") -> None:
        self.steps: list[BenchRow] = []
        self._bench, self._listed, self._variant = bench, listed, variant

    def __call__(self, operation: str, /, **arguments: Any) -> Outputs:
        row, outputs = self._bench.run(self._bench.operations[operation], arguments)
        self.steps.append(row)
        if self._listed:
            self._bench.add(row, self._variant)
        return outputs


def require_success(function: str, status: int) -> None:
    if status != 0:
        raise CheckFailed(f"{function} returned {status} for valid input, {_ADVICE}")


def require_equal_keys(protocol: str, keys: SessionKeys) -> None:
    if not any(keys[0]) or keys[0] != keys[1]:
        raise CheckFailed(f"the two sides of {protocol} hold different keys, {_ADVICE}")
