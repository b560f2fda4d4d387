"""Prints a routine that was compiled to Thumb-2."""

from collections.abc import Sequence

from opaquegen.codegen.targets.arm.printer import function_text
from opaquegen.codegen.targets.armv7em.emitter.compiler import Compiled
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Thumb2Listing
from opaquegen.codegen.words.c_printer import Types


def assembly(compiled: Compiled, types: Types = "") -> str:
    """`types` are those of its prototype, if C can call it."""
    fpu = {0: [], 1: ["s0"]}.get(compiled.fpu_registers, [f"s0-s{compiled.fpu_registers - 1}"])
    return function_text(compiled, str(_listing(compiled.instructions)), types or {}, fpu)


def _listing(instructions: Sequence[Instruction]) -> Thumb2Listing:
    """The instructions, with a heading wherever a new block of the word program starts.

    Loads and constants belong to no block. They are printed with the step that follows them.
    """
    code = Thumb2Listing()
    block = ""
    pending: list[Instruction] = []
    for instruction in instructions:
        if instruction.block not in ("", block):
            block = instruction.block
            code.heading(block)
        pending.append(instruction)
        if instruction.block:
            code.emit(*pending)
            pending.clear()
    code.emit(*pending)
    return code
