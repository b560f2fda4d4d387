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
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.kit.document import LARGEST_FILE, Node
from opaquegen.hil.suites import SUITES
from opaquegen.hil.wire.fields import FieldWriter

FORMAT, VERSION = "opaquegen failures", 1

_PUBLISHED_KEY = re.compile(r"(\w+)(@\d{1,4})?", re.ASCII)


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


def read(document: Node, suites: Catalog) -> tuple[list[Case], list[str]]:
    """The saved cases, and the parts that a tree needs to run them."""
    document["format"].choice([FORMAT])
    if document["version"].number() != VERSION:
        raise document["version"].error(f"must be {VERSION} for this release")
    document.allow_only("format", "version", "seed", "cases")
    cases, parts = [], []
    for entry in document["cases"].entries():
        entry.allow_only("name", "calls")
        calls: list[CheckedCall] = []
        for node in entry["calls"].items():
            calls.append(_call(node, calls, suites))
            parts += suites.parts_for(calls[-1].operation, calls[-1].arguments)
        if not calls:
            raise entry["calls"].error("is empty")
        cases.append(Case(entry["name"].text(), Origin.KNOWN, partial(_replay, calls)))
    return cases, parts


def _replay(calls: Sequence[CheckedCall], check: Check) -> None:
    for call in calls:
        check(call.operation, published=call.published, misalign=call.misalign, **call.arguments)


def _call(node: Node, earlier: Sequence[CheckedCall], suites: Catalog) -> CheckedCall:
    node.allow_only("operation", "misalign", "arguments", "published")
    name = node["operation"].text()
    operation = suites.operations.get(name) or suites.operations.get(name.lower())
    if operation is None:
        raise node["operation"].error("is not an operation of this release")
    if node["misalign"].number() not in range(4):
        raise node["misalign"].error("must be 0 to 3")
    # The file's names arrive in lower case, but a user's formula may have capitals, as in X1.
    spelling = {each.name.lower(): each.name for each in operation.parameters}
    given = ((spelling.get(name, name), value) for name, value in node["arguments"].members())
    arguments = {name: _argument(operation, name, value, earlier) for name, value in given}
    sendable = {k: b"\0" if isinstance(v, StateOf) else v for k, v in arguments.items()}
    try:
        operation.send(sendable, FieldWriter(0))
    except UsageError as error:
        raise node["arguments"].error(f"is wrong: {error}") from None
    outputs = operation.output_names
    published = {key: _published(key, value, outputs) for key, value in node["published"].members()}
    return CheckedCall(operation.name, arguments, published, node["misalign"].number())


def _argument(
    operation: Operation, name: str, node: Node, earlier: Sequence[CheckedCall]
) -> object:
    if name == "state" and isinstance(node.value, dict):
        node.allow_only("from_call")
        number = node["from_call"].number()
        if not (0 <= number < len(earlier) and SUITES.operations[earlier[number].operation].state):
            raise node["from_call"].error("must be the number of an earlier call with a state")
        return StateOf(number)
    if not isinstance(node.value, str):
        return node.value
    for member in operation.callbacks:
        if isinstance(member, CallbackChoice) and member.name == name:
            return node.choice([choice for choice in member.choices if choice])
    return node.hex(limit=LARGEST_FILE)


def _published(key: str, node: Node, outputs: Sequence[str]) -> bytes | int:
    if key == "status":
        return node.number()
    match = _PUBLISHED_KEY.fullmatch(key)
    if not match or match[1] not in outputs:
        raise node.error(
            'must be named "status", or as an output, or as OUTPUT@OFFSET. '
            f"The outputs are: {', '.join(outputs) or 'none'}"
        )
    if match[2] and not node.hex():
        raise node.error("is empty, so it would check nothing")
    return node.hex()
