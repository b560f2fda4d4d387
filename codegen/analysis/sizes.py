"""How large a value can be, how much room that leaves, and why."""

from math import log2

from opaquegen.codegen.fields import Field
from opaquegen.codegen.fields.routines import SCALE
from opaquegen.codegen.formulas.bounds import in_multiples
from opaquegen.codegen.formulas.program import Node, NodeKind


def headroom(value: Node, field: Field) -> float | None:
    """The bits by which an element could grow and still be loose. None for a word."""
    if value.kind is NodeKind.WORD:
        return None
    return log2(field.loose.limit / value.bound.limit)


def _extremes(value: Node) -> tuple[int, int]:
    return value.number if value.operation == "constant" else 0, value.bound.limit - 1


def unreduced(step: Node) -> tuple[int, int] | None:
    """The least and the greatest result of one arithmetic operation, over the integers."""
    match step.operation, [_extremes(value) for value in step.inputs]:
        case "add", [(a_low, a_high), (b_low, b_high)]:
            return a_low + b_low, a_high + b_high
        case "sub", [(a_low, a_high), (b_low, b_high)]:
            return a_low - b_high, a_high - b_low
        case "mul", [(a_low, a_high), (b_low, b_high)]:
            return a_low * b_low, a_high * b_high
        case "sqr", [(low, high)]:
            return low**2, high**2
        case "scale_add", [(a_low, a_high), (b_low, b_high), (k_low, k_high)]:
            return k_low * a_low + b_low, k_high * a_high + b_high
        case "negate_if", [(_, high), _]:
            return -high, high
        case "reduce", [extremes]:
            return extremes
    return None


def bound_reason(value: Node, field: Field) -> str:
    """Why an element has its bound. Empty for a word."""
    if value.kind is NodeKind.WORD:
        return ""
    if value.callee:
        return f"the bound of what {value.callee.short_name} returns"
    modulo = " modulo 2p" if value.variant.endswith("_2p") else ""
    limits = [in_multiples(operand.bound.limit, field.p) for operand in value.inputs]
    match value.operation:
        case "input":
            return "the caller's limit"
        case "reduce":
            return "reduced fully"
        case "mul" | "sqr" | "square_times":
            return f"a product, {field.product_reduction}{modulo}"
        case "add" if value.variant in ("add_lazy", "add_unfolded"):
            return f"{limits[0]} + {limits[1]} fits, so it is not folded"
        case "sub" if value.variant == "sub_lazy":
            return f"{limits[0]}, plus 2p to keep it positive, fits"
        case "add":
            return _folded_sum(value, field, f"folded{modulo}")
        case "scale_add":
            return f"a scaled sum, folded as for any factor {SCALE.name}"
        case "sub" | "negate_if":
            return f"a result below zero wraps round{modulo}"
    return "the largest bound of what it may copy"


def _folded_sum(step: Node, field: Field, folded: str) -> str:
    _, greatest = unreduced(step) or (0, 0)
    size = in_multiples(greatest + 1, field.p)
    if greatest not in field.loose:
        return f"a sum below {size} may not fit, so it is {folded}"
    if greatest + 1 < step.bound.limit:
        return f"a sum below {size}, but {step.variant} gives one bound for all sums"
    return f"a sum below {size}, {folded}"
