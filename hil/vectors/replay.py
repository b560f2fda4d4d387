"""Saved failures: each failing case's calls, in a file that `--vectors` runs again."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial

from opaquegen.errors import UsageError
from opaquegen.hil.operations import OPERATIONS
from opaquegen.hil.operations.parameters import PASSWORD_HASHES, STRETCHES
from opaquegen.hil.runner.case import Case, Check, Origin
from opaquegen.hil.runner.report import Call, Report, StateOf
from opaquegen.hil.vectors.document import LARGEST_FILE, Node
from opaquegen.hil.wire.fields import FieldWriter

FORMAT, VERSION = "opaquegen failures", 1

_PUBLISHED_KEY = re.compile(r"\w+(@\d{1,4})?", re.ASCII)


def to_json(report: Report) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "seed": report.seed,
        "cases": [
            {"name": failure.case, "calls": [_call_to_json(call) for call in failure.calls]}
            for failure in report.failures
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def _call_to_json(call: Call) -> dict[str, object]:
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


def cases(document: Node) -> list[Case]:
    if document["format"].text() != FORMAT:
        raise document["format"].error(f'must be "{FORMAT}"')
    if document["version"].number() != VERSION:
        raise document["version"].error(f"must be {VERSION} for this release")
    return [_case(entry) for entry in document["cases"].entries()]


def _case(entry: Node) -> Case:
    calls: list[Call] = []
    for node in entry["calls"].items():
        calls.append(_call(node, calls))
    return Case(entry["name"].text(), Origin.KNOWN, partial(_replay, calls))


def _replay(calls: Sequence[Call], check: Check) -> None:
    for call in calls:
        check(call.operation, published=call.published, misalign=call.misalign, **call.arguments)


def _call(node: Node, earlier: Sequence[Call]) -> Call:
    operation = OPERATIONS.get(node["operation"].text())
    if operation is None:
        raise node["operation"].error("is not an operation of this release")
    if node["misalign"].number() not in range(4):
        raise node["misalign"].error("must be 0 to 3")
    given = node["arguments"].members()
    arguments = {name: _argument(name, value, earlier) for name, value in given.items()}
    sendable = {k: b"\0" if isinstance(v, StateOf) else v for k, v in arguments.items()}
    try:
        operation.send(sendable, FieldWriter(0))
    except UsageError as error:
        raise node["arguments"].error(f"is wrong: {error}") from None
    published = {key: _published(key, value) for key, value in node["published"].members().items()}
    return Call(operation.name, arguments, published, node["misalign"].number())


def _argument(name: str, node: Node, earlier: Sequence[Call]) -> object:
    if name == "state" and isinstance(node.value, dict):
        number = node["from_call"].number()
        if number not in range(len(earlier)) or not OPERATIONS[earlier[number].operation].has_state:
            raise node["from_call"].error("must be the number of an earlier call with a state")
        return StateOf(number)
    if isinstance(node.value, str) and node.value not in (*STRETCHES, *PASSWORD_HASHES):
        return node.hex(limit=LARGEST_FILE)
    return node.value


def _published(key: str, node: Node) -> bytes | int:
    if not _PUBLISHED_KEY.fullmatch(key):
        raise node.error('must be named "status", or as an output, or as OUTPUT@OFFSET')
    return node.number() if key == "status" else node.hex()
