"""Makes each call of a case on both the device and the oracle, and compares."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, repeat
from typing import Any

from opaquegen.errors import CheckFailed
from opaquegen.hil.calls.operation import Expected, Operation
from opaquegen.hil.calls.script import StateOf
from opaquegen.hil.device import Connection, DoesNotFit, Result
from opaquegen.hil.kit.case import Case, CheckedCall, Origin, Published
from opaquegen.hil.link import DeviceFailure, DeviceHung
from opaquegen.hil.runner.report import Difference, Failure, Report, as_text
from opaquegen.reference.exchange import State


def run_cases(
    device: Connection,
    cases: Iterable[Case],
    report: Report,
    on_case: Callable[[Case], None] = lambda case: None,
) -> Report:
    """Add to `report`. A case ends at its first failure, and the run if the device hangs."""
    shifts, report.suites = count(), device.suites
    for case in cases:
        on_case(case)
        trial = _Trial(device, case, report, shifts)
        try:
            case.script(trial)
        except _TooLarge as skipped:
            report.add_too_large(skipped.args[0])
        except _Mismatch as mismatch:
            report.add_failure(trial.failure("the results differ", mismatch.differences))
        except DeviceFailure as error:
            report.add_failure(trial.failure(str(error)))
            if isinstance(error, DeviceHung):
                break
        else:
            if story := case.story:
                lines = [(label, trial.results[call][name]) for label, call, name in story.lines]
                report.stories[story.title] = lines
    return report


class CheckedDevice:
    """A device for a user's own tests. `check` compares a call with the oracle, as a case does."""

    def __init__(self, device: Connection) -> None:
        self.call = device.call
        case = Case("your test", Origin.RANDOM, lambda _check: None)
        # Buffers stay aligned unless the call says otherwise, so that a failure can be repeated.
        self._trial = _Trial(device, case, Report(seed=0), shifts=repeat(0))

    def check(self, operation: str, /, **arguments: Any) -> Result:
        """Its "state" output stands for the device's and the oracle's. Pass it only to `check`."""
        try:
            outputs = self._trial(operation, **arguments)
        except _Mismatch as mismatch:
            failure = self._trial.failure("the results differ", mismatch.differences)
            raise CheckFailed(failure.describe()) from None
        return replace(self._trial.results[operation], outputs=outputs)


class _TooLarge(Exception):
    """Its argument is the operation whose call does not fit."""


class _Mismatch(Exception):
    def __init__(self, differences: list[Difference]) -> None:
        super().__init__()
        self.differences = differences


class _Trial:
    """The `Check` for one run of one case.

    The layout of a state is private to the library, so states cannot be compared. The device and
    the oracle each keep their own, and the case sees only a `StateOf` that stands for the pair.
    """

    def __init__(
        self, device: Connection, case: Case, report: Report, shifts: Iterator[int]
    ) -> None:
        self._device, self._case, self._report, self._shifts = device, case, report, shifts
        self.parts: Collection[str] = device.suites.parts
        self.results: dict[str, Result] = {}  # by operation
        self._calls: list[CheckedCall] = []
        self._states: dict[StateOf, tuple[bytes, State]] = {}

    def __call__(
        self,
        operation: str,
        /,
        *,
        published: Published | None = None,
        misalign: int | None = None,
        **arguments: Any,
    ) -> Mapping[str, Any]:
        chosen = self._device.suites.operation_for(operation, arguments)
        this_call = StateOf(len(self._calls))
        shift = next(self._shifts) % 4 if misalign is None else misalign
        self._calls.append(CheckedCall(operation, arguments, published or {}, shift))
        for_device, for_oracle = self._with_states(arguments)
        try:
            result = self._device.call(operation, misalign=shift, **for_device)
        except DoesNotFit:
            if self._case.built_in:
                raise _TooLarge(operation) from None
            raise
        expected = chosen.expect(for_oracle)
        differences = [*_against_oracle(chosen, result, expected)]
        differences += _against_published(result, published or {})
        if differences:
            raise _Mismatch(differences)
        self._report.add_pass(operation, self._case.origin, result)
        self.results[operation] = result
        if chosen.state is None:
            return result.outputs
        self._states[this_call] = result["state"], expected.outputs.get("state", State())
        return {**result.outputs, "state": this_call}

    def failure(self, reason: str, differences: Iterable[Difference] = ()) -> Failure:
        return Failure(self._case.name, tuple(self._calls), reason, tuple(differences))

    def _with_states(self, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The device's arguments and the oracle's. A state given as bytes was never started."""
        if "state" not in arguments:
            return arguments, arguments
        given = arguments["state"]
        ours, oracles = self._states[given] if isinstance(given, StateOf) else (given, State())
        return arguments | {"state": ours}, arguments | {"state": copy.copy(oracles)}


def _against_oracle(
    operation: Operation, result: Result, expected: Expected
) -> Iterator[Difference]:
    if result.status != expected.status:
        yield Difference("status", str(result.status), str(expected.status), "oracle")
    for name, value in result.outputs.items():
        wanted = expected.outputs.get(name)
        if isinstance(wanted, State) and wanted:
            continue  # the step that takes this state will show whether it is right
        wanted = wanted or bytes(len(value))
        if operation.canonical(value) != wanted:
            yield Difference(name, as_text(value), as_text(wanted), "oracle")


def _against_published(result: Result, published: Published) -> Iterator[Difference]:
    for key, wanted in published.items():
        name, _, offset = key.partition("@")
        value: bytes | int = result.status if name == "status" else result.outputs.get(name, b"")
        if offset and isinstance(value, bytes) and isinstance(wanted, bytes):
            value = value[int(offset) :][: len(wanted)]
        if value != wanted:
            yield Difference(key, as_text(value), as_text(wanted), "published")
