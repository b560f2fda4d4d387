"""What is proved of a transform. It is read from the definition, and never from the plan."""

from collections.abc import Sequence

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.transforms.integers import Sum, Unknown, variable, weights_of
from opaquegen.codegen.transforms.definition import COEFFICIENTS, Transform


def claim_of(transform: Transform) -> str:
    return f"{transform.equation}, no overflow, |f[i]| <= {transform.output_bound}"


def inputs(transform: Transform) -> list[Sum]:
    """Every polynomial that the transform may be given."""
    bound = transform.input_bound
    return [variable(Unknown(-bound, bound, {index: 1})) for index in range(COEFFICIENTS)]


def check_outputs(transform: Transform, outputs: Sequence[Sum]) -> None:
    for index, output in enumerate(outputs):
        if weights_of(output, transform.ring.q) != transform.row(index):
            raise Unproved(f"f[{index}] is not shown to be that coefficient of the transform")
        low, high = output.range()
        if max(-low, high) > transform.output_bound:
            raise Unproved(f"f[{index}] is only known to be from {low:,} to {high:,}")
