"""Prints a compiled routine, under a header comment that states its contract.

The text uses the FUNCTION and END macros, so its file must include "og_assembly.h".
"""

from collections.abc import Iterator, Sequence

from opaquegen.codegen.targets.arm.listing import comment_lines
from opaquegen.codegen.targets.arm.registers import register_name, register_ranges
from opaquegen.codegen.targets.armv7em.convention import Behind, InRegisters, Place
from opaquegen.codegen.targets.armv7em.emitter.compiler import REGISTERS, Compiled
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Thumb2Listing
from opaquegen.codegen.words.c_printer import c_prototype
from opaquegen.codegen.words.contract import Operand

_LABEL_WIDTH = 10


def assembly(compiled: Compiled) -> str:
    lines = [
        *_header(compiled),
        f"FUNCTION {compiled.symbol}",
        str(_listing(compiled.instructions)),
        f"END {compiled.symbol}",
    ]
    return "\n".join(lines) + "\n"


def _header(compiled: Compiled) -> Iterator[str]:
    contract, convention = compiled.routine.contract, compiled.convention
    if convention.callable_from_c:
        usage = f"In C: {c_prototype(contract, {})};"
    else:
        usage = "Private convention: not callable from C."
    yield from comment_lines(f"{compiled.symbol}: {contract.summary}. {usage}")

    places = [_place(operand, convention.operands[operand.name]) for operand in contract.operands]
    names = ", ".join(operand.name for operand in contract.operands)
    stack = f"{compiled.stack} bytes, left holding secrets until the public entry point wipes them"
    overlap = ", which may be an operand" if isinstance(convention.result, Behind) else ""
    for label, text in {
        "In": f"{'; '.join(places)}; low word first",
        "Requires": contract.requirement,
        "Out": _place(contract.result, convention.result) + overlap,
        "Ensures": contract.promise,
        "Clobbers": _clobbers(compiled),
        "Stack": stack if compiled.stack else "none",
        "Timing": f"no branch or address depends on {names}; "
        f"{compiled.cycles} cycles (modelled, zero wait states)",
    }.items():
        yield from comment_lines(text, f"{label}:".ljust(_LABEL_WIDTH))


def _place(operand: Operand, place: Place) -> str:
    if isinstance(place, InRegisters):
        return f"{register_ranges(place.registers)} = {operand.name}"
    entries = f"{operand.entries} x " if operand.entries > 1 else ""
    shape = f"{entries}{operand.words} aligned words"
    return f"{register_name(place.pointer)} -> {operand.name} ({shape})"


def _clobbers(compiled: Compiled) -> str:
    """Every register that the convention lets it change, whether or not this code does."""
    convention = compiled.convention
    result = convention.result.registers if isinstance(convention.result, InRegisters) else ()
    changed = register_ranges(
        set(REGISTERS).difference(convention.preserved, convention.reserved, result)
    )
    fpu = {0: [], 1: ["s0"]}.get(compiled.fpu_registers, [f"s0-s{compiled.fpu_registers - 1}"])
    return ", ".join([changed, *fpu, "flags"])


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
