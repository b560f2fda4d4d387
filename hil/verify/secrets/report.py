"""What a check of a linked image found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: Literal["timing", "wiping", "stack", "coverage"]
    function: str  # where the fault is
    entry: str  # the public function that was called
    message: str


@dataclass(frozen=True, order=True)
class Declassification:
    function: str
    what: str


@dataclass
class FunctionReport:
    """One public function, over all of its paths."""

    name: str
    paths: int = 0
    instructions: int = 0
    stack_used: int = 0
    stack_wiped: int = 0


@dataclass(frozen=True)
class Report:
    functions: list[FunctionReport]
    findings: list[Finding]
    declassifications: list[Declassification]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.findings
