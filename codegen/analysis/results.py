"""What an analysis reports about each value and each reduction."""

from dataclasses import dataclass

from opaquegen.codegen.analysis.witness import Witness


@dataclass(frozen=True)
class Row:
    """An input or a step. `operands` and `last_use` are positions in `Analysis.values`."""

    name: str
    expression: str
    routine: str
    bound: str  # "canonical", "tight" or "loose"; a word's range
    limit: int  # the value is below this
    reason: str
    source: str
    operands: tuple[int, ...]
    slot: int | None  # in the C function's stack frame
    last_use: int


@dataclass(frozen=True)
class Reduction:
    """A full reduction. Without a witness, the search found none: it may still be needed."""

    value: str
    reason: str
    source: str
    witness: Witness | None
    searched: bool = True  # a very long formula has only its first reductions searched
