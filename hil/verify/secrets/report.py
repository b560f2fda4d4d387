"""What a check of a linked image found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A failed check. "coverage" means that some code could not be checked at all.

    "register" is a write to a reserved register, and "tree" is code from the wrong tree.
    """

    check: Literal["timing", "wiping", "stack", "register", "tree", "coverage"]
    function: str  # where the fault is
    entry: str  # the public function that was called
    message: str


@dataclass(frozen=True, order=True)
class Declassification:
    """A place where the code deliberately makes a value public that was computed from secrets."""

    function: str
    what: str


@dataclass
class FunctionReport:
    """One public function: totals over all of its paths, and the largest stack figures in bytes."""

    name: str
    paths: int = 0
    instructions: int = 0
    stack_used: int = 0
    stack_wiped: int = 0


@dataclass(frozen=True)
class Interruption:
    """Something that saves registers on the stack in the middle of a call."""

    what: str
    stack_bytes: int
    covered: bool  # whether the wipe reaches that far below the deepest point of every call


@dataclass(frozen=True)
class SecrecyReport:
    functions: list[FunctionReport]
    findings: list[Finding]
    declassifications: list[Declassification]
    notes: list[str]
    core: str  # the one that the verdict holds for, as -mcpu names it
    wiping_checked: bool
    reserved: str | None  # the register that was checked for writes
    interruptions: list[Interruption]

    @property
    def ok(self) -> bool:
        return not self.findings
