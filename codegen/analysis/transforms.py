"""The bounds of the library's number-theoretic transforms, and where their reductions go."""

from dataclasses import dataclass

from opaquegen.codegen.analysis.tables import Table
from opaquegen.codegen.parts import PARTS
from opaquegen.codegen.transforms.definition import COEFFICIENTS, Transform
from opaquegen.codegen.transforms.plan import Plan, plan


@dataclass(frozen=True)
class PassRow:
    """A bound is the largest magnitude that a coefficient can have."""

    layers: str
    input_bound: int
    output_bounds: tuple[int, ...]
    """Of x0, x1 and so on: the coefficients that the pass works on together."""
    reductions: tuple[str, ...]


@dataclass(frozen=True)
class TransformAnalysis:
    name: str
    equation: str
    bits: int
    passes: tuple[PassRow, ...]
    reductions: int
    """How many times one call reduces a coefficient."""
    reductions_if_eager: int
    """The same, if every sum and difference were reduced."""

    @property
    def table(self) -> Table:
        rows: list[tuple[str, ...]] = [
            (
                row.layers,
                f"{row.input_bound:,}",
                f"{max(row.output_bounds):,}",
                "\n".join(row.reductions) or "none",
            )
            for row in self.passes
        ]
        return Table(("Pass", "Bound before", "Bound after", "Reductions"), rows)

    @property
    def summary(self) -> str:
        return (
            f"Reductions of a coefficient: {self.reductions:,}, against "
            f"{self.reductions_if_eager:,} with one after every sum. Each holds {self.bits} bits."
        )


def analyze_transforms() -> list[TransformAnalysis]:
    return [_analysis(transform) for part in PARTS.values() for transform in part.transforms]


def _analysis(transform: Transform) -> TransformAnalysis:
    whole = plan(transform)
    # Half of an inverse butterfly's results are products, and so are all of its last layer's.
    layers = transform.ring.layers
    sums = COEFFICIENTS // 2 * (layers - 1) if transform.inverse else COEFFICIENTS * layers
    bits = transform.multiplier.bits
    return TransformAnalysis(
        transform.name, transform.equation, bits, _rows(whole), whole.reduced, sums
    )


def _rows(whole: Plan) -> tuple[PassRow, ...]:
    return tuple(
        PassRow(
            each.title, each.input_bound, each.bounds, tuple(map(whole.describe, each.reductions))
        )
        for each in whole.passes
    )
