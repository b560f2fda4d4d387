"""What the proof of the steps found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from opaquegen.hil.verify.steps.faults import Counterexample

Outcome = Literal["proved", "not proved", "failed"]
"""Only "failed" counts against the code. What is "not proved" is left to the tests."""


@dataclass(frozen=True)
class ContractReport:
    function: str
    layer: str
    claim: str
    outcome: Outcome
    reason: str = ""


@dataclass
class StepReport:
    function: str
    outcome: Outcome = "proved"
    reason: str = ""
    sampled: dict[str, list[int]] = field(default_factory=dict)
    """The lengths of each string, and the values of each number."""
    rests_on: list[str] = field(default_factory=list)
    """The contracts that its proof, or that of the step before it, takes as true."""


@dataclass(frozen=True)
class Share:
    """Of the bytes of code that a client's login can reach."""

    proved: int
    total: int
    unproved: dict[str, int]
    """The other bytes, by function."""


@dataclass
class StepsReport:
    contracts: list[ContractReport] = field(default_factory=list)
    steps: list[StepReport] = field(default_factory=list)
    paths: int = 0
    assumptions: list[str] = field(default_factory=list)
    login: Share | None = None
    counterexample: Counterexample | None = None
    counterexample_file: Path | None = None
    warning: str | None = None
    """Why that file could not be written."""
    covered: set[int] = field(default_factory=set)
    """The addresses of the bytes that are proved."""
    not_attempted: str | None = None
    """Why there is nothing in this report."""

    @property
    def failures(self) -> list[ContractReport | StepReport]:
        everything: list[ContractReport | StepReport] = [*self.contracts, *self.steps]
        return [each for each in everything if each.outcome == "failed"]

    @property
    def ok(self) -> bool:
        return not self.failures
