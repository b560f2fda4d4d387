"""Gives emitted functions the wiping entries that a tree's functions have.

A tree's depths are measured. These are estimated, since emitting needs no compiler, and so they are
generous. `verify` checks them against the machine code.
"""

import re
from collections.abc import Sequence

from opaquegen.codegen import prototypes
from opaquegen.codegen.emitted.functions import Function
from opaquegen.codegen.emitted.request import Request
from opaquegen.codegen.entries import body_call, declaration
from opaquegen.codegen.formulas.c_printer import signature
from opaquegen.codegen.formulas.program import NodeKind, Program
from opaquegen.codegen.render import Files, render
from opaquegen.codegen.targets import Target

_WORD = 4
_FRAME = 96  # saved registers, padding, and a few temporaries
_ROUTINE_FRAMES, _ROUTINE_WORDS = 2, 16  # a routine and its subroutine; for each word of an element
_SHARED_SYMBOL = re.compile(r"\bog_(wipe_and_return|clear_fpu)\b")
_NOT_NEEDED = ("src/og_declassify.S", "src/og_secret.c")  # a formula makes no secret public


def entry_files(request: Request, target: Target, functions: Sequence[Function]) -> Files:
    entries = [_prototype(function) for function in functions]
    context = {"functions": entries, "declaration": declaration, "body_call": body_call}
    # Without optimisation, each result of a routine in C has a place of its own in the frame.
    longest = max(len(routine.steps) for routine in request.field.routines().values())
    files = target.entry_files(wipe=True, **context) | render(
        "emitted",
        *("src/og_bodies.h", "src/og_wipe_depths.h"),
        target=target,
        depths={function.symbol: _depth(function, target) for function in functions},
        unoptimised=2 * _WORD * longest if target.runs_on_host else 0,
        **context,
    )
    return {
        path: _SHARED_SYMBOL.sub(rf"{request.own_prefix}\1", text)
        for path, text in files.items()
        if path not in _NOT_NEEDED
    }


def _prototype(function: Function) -> prototypes.Prototype:
    returns_bit = function.traced.returned is not None
    parameters = (
        prototypes.Parameter(signature("", [each], False)[len("void (") : -1], each.name, words=1)
        for each in function.parameters
    )
    return prototypes.Prototype(
        "uint32_t" if returns_bit else "void", function.symbol, tuple(parameters)
    )


def _depth(function: Function, target: Target) -> int:
    field = function.traced.field
    depth = max((_program_depth(program, target) for program in function.programs), default=_FRAME)
    if function.driver:
        for variable in function.driver.variables:
            size = variable.bit_length // 8 or _WORD * field.words * len(variable.members)
            depth += size + 2 * _WORD
        depth += _FRAME
    return -(-(depth + 2 * _WORD * len(function.parameters)) // 16) * 16


def _program_depth(program: Program, target: Target) -> int:
    """Of its frame, its caller's arguments, and the deepest thing that it calls."""
    element = _WORD * program.field.words
    # Without optimisation, C also keeps a pointer for each value that has a name.
    in_c = not target.prints_formulas(small=False, field=program.field)
    variables = sum(s.kind is NodeKind.WORD or (in_c and bool(s.name)) for s in program.steps)
    frame = element * target.slot_count(program) + _WORD * (variables + 3 * len(program.parameters))
    routine = _ROUTINE_FRAMES * _FRAME + _ROUTINE_WORDS * element
    callees = {step.callee for step in program.steps if step.callee}
    return _FRAME + frame + max([routine, *(_program_depth(each, target) for each in callees)])
