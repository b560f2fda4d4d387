"""The order in which a program's steps are printed as C."""

from opaquegen.codegen.formulas.program import Node, Program


def _with_lookups(step: Node, done: set[Node]) -> list[Node]:
    return [*(v for v in step.inputs if v.operation == "lookup" and v not in done), step]


def authors_order(program: Program) -> list[Node]:
    """The steps as written, but with each lookup put off until its entry is needed."""
    order: list[Node] = []
    for step in program.steps:
        if step.operation != "lookup" or step in program.results:
            order += _with_lookups(step, set(order))
    return list(dict.fromkeys(order))
