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
    reason: str  # why its routine is safe, or why it is reduced
    source: str
    operands: tuple[int, ...]
    slot: int | None  # in the C function's stack frame
    last_use: int
    headroom: float | None  # the bits by which an element could grow and still be loose
    bound_reason: str
    unreduced: tuple[int, int] | None  # an operation's least and greatest result, as an integer


@dataclass(frozen=True)
class Reduction:
    """A full reduction. Unless it is redundant, it may be needed even if it has no witness."""

    value: str
    reason: str
    source: str
    witness: Witness | None
    searched: bool = True  # a very long formula has only its first reductions searched
    redundant: bool = False  # the bounds show that the results are right without it
