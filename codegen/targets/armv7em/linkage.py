"""Works out which field routines the assembly calls, and makes some of them callable from C."""

import re
from functools import lru_cache

from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Parameter, Program
from opaquegen.codegen.targets.armv7em.chaining import plan
from opaquegen.codegen.words.contract import Contract


@lru_cache(maxsize=16)
def wrappers(linkage: Linkage) -> tuple[Program, ...]:
    """For each routine that C calls, a program of one step that calls it in turn."""
    field = linkage.field
    routines = field.routines()
    return tuple(_wrapper(field, name, routines[name].contract) for name in linkage.callable_from_c)


def chained_routines(linkage: Linkage) -> list[str]:
    """The names of the routines that assembly calls, in the accumulator convention."""
    programs = (*wrappers(linkage), *linkage.in_assembly)
    called = {move.routine for program in programs for move in plan(program).moves}
    return [name for name in linkage.field.routines() if name in called]


def _wrapper(field: Field, variant: str, contract: Contract) -> Program:
    inputs, parameters = [], []
    for operand in contract.operands:
        by_value = operand.total_words == 1
        kind = (
            NodeKind.WORD
            if by_value
            else NodeKind.TABLE
            if operand.entries > 1
            else NodeKind.ELEMENT
        )
        member = Member(operand.name, "", kind, operand.entries)
        parameters.append(
            Parameter(operand.name, "uint32_t" if by_value else field.c_type, (member,))
        )
        inputs.append(Node("input", kind, member=member, name=operand.name, bound=operand.bound))
    gives_bit = contract.result.words == 1
    operation = re.sub("_(tight|unfolded|lazy|2p)$", "", variant)
    step = Node(
        "lookup" if variant.startswith("lookup") else operation,
        NodeKind.WORD if gives_bit else NodeKind.ELEMENT,
        tuple(inputs),
        variant=variant,
        bound=contract.result.bound,
    )
    outputs = {} if gives_bit else {Member("r", "", NodeKind.ELEMENT): step}
    return Program(
        name=f"og_{contract.name}",
        summary=f"Lets C call og_{contract.name}_regs.",
        origin="",
        field=field,
        parameters=(
            *(Parameter("r", field.c_type, (m,), is_output=True) for m in outputs),
            *parameters,
        ),
        inputs=tuple(inputs),
        steps=(step,),
        outputs=outputs,
        returned=step if gives_bit else None,
    )
