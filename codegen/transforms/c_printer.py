"""Prints a transform's header, and its plan as C."""

from opaquegen.codegen.render import Files, render_template
from opaquegen.codegen.transforms.definition import Transform
from opaquegen.codegen.transforms.plan import Butterfly, Pass, Plan, Reduction, Step, plan


def header(transform: Transform) -> Files:
    text = render_template("transforms/transform.h", transform=transform)
    return {f"src/{transform.symbol}.h": text}


def definition(transform: Transform) -> Files:
    text = render_template(
        "transforms/transform.c",
        transform=transform,
        multiplier=transform.multiplier,
        plan=plan(transform),
        statements=_statements,
    )
    return {f"src/{transform.symbol}.c": text}


def _statements(whole: Plan, part: Pass, step: Step) -> list[str]:
    """The C of one step. x0, x1 and so on hold the group, and w is its block's row of constants."""
    columns = [f"w[{part.factors.index(factor)}]" for factor in step.factors]
    match step:
        case Reduction(slot):
            return [f"/* {whole.describe(step)}. */", f"x{slot} = multiply(x{slot}, {columns[0]});"]
        case Butterfly(_, low, high, _, scale) if whole.transform.inverse:
            total = f"multiply(x{low} + x{high}, {columns[0]})" if scale else f"x{low} + x{high}"
            difference = f"multiply(t, {columns[-1]})"
            return [f"t = x{low} - x{high}, x{low} = {total}, x{high} = {difference};"]
        case Butterfly(_, low, high):
            product = f"multiply(x{high}, {columns[0]})"
            return [f"t = {product}, x{high} = x{low} - t, x{low} = x{low} + t;"]
