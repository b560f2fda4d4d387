"""A case is a short script of calls, each of which is checked as it is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

Published = Mapping[str, bytes | int]
"""What a standard or a file says that a call gives, by output. Two kinds of key are special:
"status", and "NAME@N" for some of an output's bytes, starting at offset N."""


class Check(Protocol):
    def __call__(
        self,
        operation: str,
        /,
        *,
        published: Published | None = None,
        misalign: int | None = None,
        **arguments: Any,
    ) -> Mapping[str, Any]:
        """Return the call's outputs, or end the case if they are wrong."""
        ...


class Origin(StrEnum):
    KNOWN = "known"
    EDGE = "edge"
    RANDOM = "random"


@dataclass(frozen=True)
class Case:
    name: str
    origin: Origin
    script: Callable[[Check], object]
    memory: int = 0
    """Bytes for arguments and work area, if many. A device with fewer skips the case."""
    shown: bool = False
    """Whether the report keeps the device's outputs, to show them."""


def one_call(
    name: str, origin: Origin, operation: str, /, memory: int = 0, **arguments: Any
) -> Case:
    return Case(name, origin, lambda check: check(operation, **arguments), memory)
