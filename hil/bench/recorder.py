"""Makes a benchmark's calls through a meter, and keeps a row for each."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from opaquegen.errors import CheckFailed
from opaquegen.hil.bench.arguments import Argument, Buffer, Layout
from opaquegen.hil.bench.meter import Meter

_ADVICE = "so there is nothing to measure.\n  Find the fault with `opaquegen hil`."


@dataclass(frozen=True)
class Row:
    name: str
    cycles: int | None
    stack: int
    functions: tuple[str, ...]  # what a program must link to do this
    profile: Mapping[str, int] = field(default_factory=dict)


class Recorder:
    def __init__(self, meter: Meter, progress: Callable[[str], object]) -> None:
        self.rows: list[Row] = []
        self.symbols = meter.symbols
        self._meter, self._progress = meter, progress

    def call(
        self, function: str, *arguments: Argument, checked: bool = True, private: bool = False
    ) -> Row:
        """Call without keeping a row.

        A `checked` function must return OG_OK. A `private` one takes all arguments in registers.
        """
        self._progress(f"Running {function}")
        layout = Layout(self._meter.memory_address, self.symbols)
        words = layout.words(arguments)
        split = len(words) if private else 4
        reading = self._meter.run(function, words[:split], words[split:], bytes(layout.memory))
        if checked and reading.r0 != 0:
            status = (reading.r0 ^ 2**31) - 2**31
            raise CheckFailed(f"{function} returned {status} for valid input, {_ADVICE}")
        layout.read_back(reading.memory)
        return Row(function, reading.cycles, reading.stack, (function,), reading.profile)

    def measure(
        self,
        function: str,
        *arguments: Argument,
        variant: str = "",
        checked: bool = True,
        private: bool = False,
    ) -> Row:
        row = self.call(function, *arguments, checked=checked, private=private)
        return self.total(f"{function}, {variant}" if variant else function, row)

    def total(self, name: str, *steps: Row, also_links: tuple[str, ...] = ()) -> Row:
        """Keep a row for steps that run one after another."""
        counts = [step.cycles for step in steps if step.cycles is not None]
        functions = tuple(function for step in steps for function in step.functions) + also_links
        profile = sum((Counter(step.profile) for step in steps), Counter[str]())
        stack = max(step.stack for step in steps)
        row = Row(name, sum(counts) if counts else None, stack, functions, profile)
        self.rows.append(row)
        return row


def require_equal_keys(protocol: str, first: Buffer, second: Buffer) -> None:
    """The second key may be the first member of a longer result."""
    if not any(first.data) or not second.data.startswith(first.data):
        raise CheckFailed(f"the two sides of {protocol} hold different keys, {_ADVICE}")
