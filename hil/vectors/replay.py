"""Saved failures: each failing case's calls, in a file that `--vectors` runs again."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

from opaquegen.errors import UsageError
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.script import StateOf
from opaquegen.hil.calls.structs import CallbackChoice
from opaquegen.hil.kit.case import Case, Check, CheckedCall, Origin
from opaquegen.hil.kit.document import LARGEST_FILE, Node
from opaquegen.hil.suites import SUITES
from opaquegen.hil.wire.fields import FieldWriter

FORMAT, VERSION = "opaquegen failures", 1

_PUBLISHED_KEY = re.compile(r"\w+(@\d{1,4})?", re.ASCII)


class FailedCase(Protocol):
    @property
    def case(self) -> str: ...

    @property
    def calls(self) -> Sequence[CheckedCall]:
        """Up to and including the one that failed."""
        ...


def to_json(seed: int, failures: Sequence[FailedCase]) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "seed": seed,
        "cases": [
            {"name": failure.case, "calls": [_call_to_json(call) for call in failure.calls]}
            for failure in failures
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def _call_to_json(call: CheckedCall) -> dict[str, object]:
    return {
        "operation": call.operation,
        "misalign": call.misalign,
        "arguments": _values_to_json(call.arguments),
        "published": _values_to_json(call.published),
    }


def _values_to_json(values: Mapping[str, object]) -> dict[str, object]:
    def convert(value: object) -> object:
        if isinstance(value, StateOf):
            return {"from_call": value.call}
        return value.hex() if isinstance(value, bytes) else value

    return {name: convert(value) for name, value in values.items()}


def read(document: Node) -> tuple[list[Case], list[str]]:
    """The saved cases, and the parts that a tree needs to run them."""
    if document["format"].text() != FORMAT:
        raise document["format"].error(f'must be "{FORMAT}"')
    if document["version"].number() != VERSION:
        raise document["version"].error(f"must be {VERSION} for this release")
    cases, parts = [], []
    for entry in document["cases"].entries():
        calls: list[CheckedCall] = []
        for node in entry["calls"].items():
            calls.append(_call(node, calls))
            parts += SUITES.parts_for(calls[-1].operation, calls[-1].arguments)
        cases.append(Case(entry["name"].text(), Origin.KNOWN, partial(_replay, calls)))
    return cases, parts


def _replay(calls: Sequence[CheckedCall], check: Check) -> None:
    for call in calls:
        check(call.operation, published=call.published, misalign=call.misalign, **call.arguments)


def _call(node: Node, earlier: Sequence[CheckedCall]) -> CheckedCall:
    operation = SUITES.operations.get(node["operation"].text())
    if operation is None:
        raise node["operation"].error("is not an operation of this release")
    if node["misalign"].number() not in range(4):
        raise node["misalign"].error("must be 0 to 3")
    given = node["arguments"].members()
    arguments = {name: _argument(operation, name, value, earlier) for name, value in given.items()}
    sendable = {k: b"\0" if isinstance(v, StateOf) else v for k, v in arguments.items()}
    try:
        operation.send(sendable, FieldWriter(0))
    except UsageError as error:
        raise node["arguments"].error(f"is wrong: {error}") from None
    published = {key: _published(key, value) for key, value in node["published"].members().items()}
    return CheckedCall(operation.name, arguments, published, node["misalign"].number())


def _argument(
    operation: Operation, name: str, node: Node, earlier: Sequence[CheckedCall]
) -> object:
    if name == "state" and isinstance(node.value, dict):
        number = node["from_call"].number()
        is_earlier = number in range(len(earlier))
        if not is_earlier or not SUITES.operations[earlier[number].operation].state:
            raise node["from_call"].error("must be the number of an earlier call with a state")
        return StateOf(number)
    choices = [c for m in operation.callbacks if isinstance(m, CallbackChoice) for c in m.choices]
    if isinstance(node.value, str) and node.value not in choices:
        return node.hex(limit=LARGEST_FILE)
    return node.value


def _published(key: str, node: Node) -> bytes | int:
    if not _PUBLISHED_KEY.fullmatch(key):
        raise node.error('must be named "status", or as an output, or as OUTPUT@OFFSET')
    return node.number() if key == "status" else node.hex()
