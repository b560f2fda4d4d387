"""Writes a step as an equation in the author's names, for comments and reports."""

from opaquegen.codegen.formulas.program import Node, Program

_ATOM, _POWER, _PRODUCT, _SUM, _LOOSEST = range(5)

# How each operation reads, how tightly it binds, and how tightly its operands must.
_FORMS = {
    "mul": ("{0} * {1}", _PRODUCT, _PRODUCT),
    "sqr": ("{0}^2", _POWER, _ATOM),
    "square_times": ("{0}^(2^{number})", _POWER, _ATOM),
    "add": ("{0} + {1}", _SUM, _PRODUCT),
    "sub": ("{0} - {1}", _SUM, _PRODUCT),
    "negate": ("-{1}", _SUM, _PRODUCT),
    "scale_add": ("{2} * {0} + {1}", _SUM, _PRODUCT),
    "scale": ("{2} * {0}", _PRODUCT, _PRODUCT),
    "negate_if": ("negate_if({1}, {0})", _ATOM, _LOOSEST),
    "select": ("select({2}, {1}, {0})", _ATOM, _LOOSEST),
    "lookup": ("{0}[{1}]", _ATOM, _LOOSEST),
    "reduce": ("reduce({0})", _ATOM, _LOOSEST),
    "copy": ("{0}", _LOOSEST, _LOOSEST),
    "call": ("{callee}({0})", _ATOM, _LOOSEST),
    "is_zero": ("is_zero({0})", _ATOM, _LOOSEST),
    "parity": ("is_negative({0})", _ATOM, _LOOSEST),
    "and": ("{0} & {1}", _SUM, _PRODUCT),
    "or": ("{0} | {1}", _SUM, _PRODUCT),
    "not": ("~{0}", _POWER, _ATOM),
}


def _form(value: Node) -> tuple[str, int, int]:
    zeros = [i for i, v in enumerate(value.inputs) if v.operation == "constant" and not v.number]
    if value.operation == "sub" and 0 in zeros:
        return _FORMS["negate"]
    if value.operation == "scale_add" and 1 in zeros:
        return _FORMS["scale"]
    return _FORMS[value.operation]


def operand(value: Node, binding: int = _LOOSEST) -> str:
    """The value's name, or else the expression that gives it."""
    if value.name or not value.inputs:
        return value.name or str(value.number)
    if value.operation == "reduce":
        return operand(value.inputs[0], binding)
    return expression(value) if _form(value)[1] <= binding else f"({expression(value)})"


def expression(value: Node) -> str:
    pattern, _, binding = _form(value)
    callee = value.callee.short_name if value.callee else ""
    operands = (operand(v, binding) for v in value.inputs)
    return pattern.format(*operands, number=value.number, callee=callee)


def label(program: Program, step: Node) -> str:
    """The author's name for a step, or else that of the output it gives, if any."""
    outputs = (str(member) for member, value in program.outputs.items() if value is step)
    return step.name or next(outputs, "")


def equation(program: Program, step: Node) -> str:
    """`name = expression`, or the expression alone for a value without a name."""
    name = label(program, step)
    return f"{name} = {expression(step)}" if name else expression(step)
