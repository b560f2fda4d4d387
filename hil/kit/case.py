"""A case is a short sequence of calls, each of which is compared with the oracle as it is made."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any, Protocol

from opaquegen.hil.calls.script import Caller, Outputs

Published = Mapping[str, bytes | int]
"""The results that a standard or a file gives for a call, by the output's name. The key "status"
stands for the return value, and "NAME@N" for the bytes of an output from offset N on."""


class Check(Protocol):
    """The `Caller` that a case is given."""

    parts: Collection[str]
    """Of the tree under test."""

    def __call__(
        self,
        operation: str,
        /,
        *,
        published: Published | None = None,
        misalign: int | None = None,
        **arguments: Any,
    ) -> Outputs:
        """Return the call's outputs, or end the case if they are wrong."""
        ...


RandomCase = Callable[[Check, Random], object]


@dataclass(frozen=True)
class CheckedCall:
    """One call of a case, with all that is needed to repeat it."""

    operation: str
    arguments: Mapping[str, Any]
    published: Published
    misalign: int


class Origin(StrEnum):
    KNOWN = "known"
    EDGE = "edge"
    RANDOM = "random"


@dataclass(frozen=True)
class Story:
    """Outputs of a case that `hil` prints, so that the user sees the device at work."""

    title: str
    lines: tuple[tuple[str, str, str], ...]  # a label, an operation, and one of its outputs


@dataclass(frozen=True)
class Case:
    name: str
    origin: Origin
    script: Callable[[Check], object]
    story: Story | None = None
    built_in: bool = False
    """A device skips a built-in case if it has too little memory, and refuses any other."""


def one_call(name: str, origin: Origin, operation: str, /, **arguments: Any) -> Case:
    return Case(name, origin, lambda check: check(operation, **arguments))


def edge_case(name: str, script: Callable[..., object], /, **arguments: Any) -> Case:
    """`script` takes the `Check`, and then `arguments`."""
    return Case(name, Origin.EDGE, lambda check: script(check, **arguments))


def known_answer(operation: str, /, **arguments: Any) -> Case:
    return one_call("known answer", Origin.KNOWN, operation, **arguments)


def edge_value(operation: str, /, **arguments: Any) -> Case:
    return one_call("edge value", Origin.EDGE, operation, **arguments)


def expecting(check: Check, published: Mapping[str, Published]) -> Caller:
    """A party for a script, which also compares each operation's results with published ones."""

    def call(operation: str, /, **arguments: Any) -> Outputs:
        return check(operation, published=published.get(operation), **arguments)

    return call
