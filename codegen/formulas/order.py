"""Orders a program's steps so that results are used while they are still in registers."""

from opaquegen.codegen.formulas.program import Node, NodeKind, Program


def _with_lookups(step: Node, done: set[Node]) -> list[Node]:
    return [*(v for v in step.inputs if v.operation == "lookup" and v not in done), step]


def authors_order(program: Program) -> list[Node]:
    """The steps as written, but with each lookup put off until its entry is needed."""
    order: list[Node] = []
    for step in program.steps:
        if step.operation != "lookup" or step in program.results:
            order += _with_lookups(step, set(order))
    return list(dict.fromkeys(order))


def chained_order(program: Program) -> list[Node]:
    """The steps as written, except that one which uses the latest result is brought forward.

    A step that would write an output over a live input waits, to save a copy.
    """
    waiting = dict.fromkeys(
        step for step in program.steps if step.operation != "lookup" or step in program.results
    )
    outputs = {value: member for member, value in program.outputs.items()}
    order: list[Node] = []

    def is_ready(step: Node) -> bool:
        return not any(operand in waiting for operand in step.inputs)

    def destroys_live_input(step: Node) -> bool:
        at_risk = program.overwritten_by(outputs[step]) if step in outputs else []
        return any(v in other.inputs for other in waiting if other is not step for v in at_risk)

    def priority(step: Node) -> tuple[bool, bool]:
        latest = next((s for s in reversed(order) if s.kind is NodeKind.ELEMENT), None)
        return destroys_live_input(step), latest not in step.inputs

    while waiting:
        step = min(filter(is_ready, waiting), key=priority)
        del waiting[step]
        order += _with_lookups(step, set(order))
    return order
