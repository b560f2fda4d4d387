"""What a run found. It keeps counts rather than calls, so a long run needs no more memory."""

from collections import Counter
from dataclasses import dataclass, field

from opaquegen.hil.calls.script import StateOf
from opaquegen.hil.device import Result
from opaquegen.hil.kit.case import CheckedCall, Origin
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.suites import SUITES

_LONGEST_SHOWN = 1024  # bytes; a saved failure has longer strings in full


@dataclass(frozen=True)
class Difference:
    output: str
    device: str
    expected: str
    source: str  # "oracle" or "published"


@dataclass(frozen=True)
class Failure:
    case: str
    calls: tuple[CheckedCall, ...]  # of the case so far; the last one failed
    reason: str
    differences: tuple[Difference, ...] = ()

    @property
    def operation(self) -> str:
        return self.calls[-1].operation

    @property
    def inputs(self) -> dict[str, str]:
        return {name: as_text(value) for name, value in self.calls[-1].arguments.items()}

    def describe(self) -> str:
        lines = [f"{self.operation} failed in case {self.case!a}: {self.reason}"]
        lines += [f"  {name} = {value}" for name, value in self.inputs.items()]
        lines.append(f"  (buffers {self.calls[-1].misalign} bytes past a word boundary)")
        for difference in self.differences:
            lines.append(f"  {difference.output}:")
            lines.append(f"    {'device':<9} {difference.device}")
            lines.append(f"    {difference.source:<9} {difference.expected}")
        return "\n".join(lines)


def as_text(value: object) -> str:
    if isinstance(value, StateOf):
        return f"what call {value.call} of this case left"
    if isinstance(value, bytes) and len(value) > _LONGEST_SHOWN:
        return f"{value[:32].hex()}... ({len(value):,} bytes)"
    return (value.hex() or "(empty)") if isinstance(value, bytes) else str(value)


@dataclass
class Tally:
    """One operation's calls. Cycles and stack are the most that a passing call took."""

    passed: Counter[Origin] = field(default_factory=Counter)
    failed: int = 0
    first_failure: Failure | None = None
    cycles: int | None = None
    stack: int | None = None


@dataclass
class Report:
    seed: int
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    failures: list[Failure] = field(default_factory=list)  # each operation's first, as they came
    soak_digest: bytes | None = None
    stories: dict[str, list[tuple[str, bytes]]] = field(default_factory=dict)
    """Labelled outputs to show, by title, from each case that has a story and passed."""
    suites: Catalog = SUITES  # those of the device that was tested
    _tallies: dict[str, Tally] = field(default_factory=dict)
    _too_large: set[str] = field(default_factory=set)

    @property
    def tallies(self) -> dict[str, Tally]:
        return {
            name: self._tallies[name] for name in self.suites.operations if name in self._tallies
        }

    @property
    def covered(self) -> list[str]:
        """The suites whose functions were called."""
        return [
            suite.name for suite in self.suites if self._tallies.keys() & suite.operations.keys()
        ]

    @property
    def never_fitted(self) -> list[str]:
        """The operations of which every call was too large for the device."""
        return sorted(self._too_large - self._tallies.keys())

    @property
    def passed(self) -> int:
        return sum(tally.passed.total() for tally in self._tallies.values())

    @property
    def failed(self) -> int:
        return sum(tally.failed for tally in self._tallies.values())

    @property
    def ok(self) -> bool:
        """A run that checked nothing has not passed."""
        return self.passed > 0 and self.failed == 0

    def add_pass(self, operation: str, origin: Origin, result: Result) -> None:
        tally = self._tallies.setdefault(operation, Tally())
        tally.passed[origin] += 1
        tally.cycles = max(tally.cycles or 0, result.cycles or 0) or None
        tally.stack = max(tally.stack or 0, result.stack or 0) or None

    def add_too_large(self, operation: str) -> None:
        """Count a case that ended at a call of `operation` which did not fit."""
        self.skipped[f"too large for this device's RAM, in {operation}"] += 1
        self._too_large.add(operation)

    def add_failure(self, failure: Failure) -> None:
        tally = self._tallies.setdefault(failure.operation, Tally())
        tally.failed += 1
        if tally.first_failure is None:
            tally.first_failure = failure
            self.failures.append(failure)
