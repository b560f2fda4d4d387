"""Print a compiled routine under its contract. The file must include "assembly.h"."""

import textwrap
from collections.abc import Iterator, Sequence

from opaquegen.codegen.targets.armv7em.convention import Behind, InRegisters, Place
from opaquegen.codegen.targets.armv7em.emitter.compiler import REGISTERS, Compiled
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    Instruction,
    register_name,
    register_ranges,
)
from opaquegen.codegen.words.c_printer import c_prototype
from opaquegen.codegen.words.contract import Operand

_WIDTH = 100
_MNEMONIC_WIDTH, _OPERANDS_WIDTH, _LABEL_WIDTH = 8, 26, 10


def assembly(compiled: Compiled) -> str:
    lines = [
        *_header(compiled),
        f"FUNCTION {compiled.symbol}",
        *_body(compiled.instructions),
        f"END {compiled.symbol}",
    ]
    return "\n".join(lines) + "\n"


def _header(compiled: Compiled) -> Iterator[str]:
    contract, convention = compiled.routine.contract, compiled.convention
    if convention.callable_from_c:
        usage = f"In C: {c_prototype(contract, {})};"
    else:
        usage = "Private convention: not callable from C."
    yield from _comment(f"{compiled.symbol}: {contract.summary}. {usage}")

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
        yield from _comment(text, f"{label}:".ljust(_LABEL_WIDTH))


def _comment(text: str, label: str = "", indent: str = "") -> list[str]:
    first, later = f"{indent}@ {label}", f"{indent}@ {' ' * len(label)}"
    return textwrap.wrap(text, _WIDTH, initial_indent=first, subsequent_indent=later)


def _place(operand: Operand, place: Place) -> str:
    if isinstance(place, InRegisters):
        return f"{register_ranges(place.registers)} = {operand.name}"
    entries = f"{operand.entries} x " if operand.entries > 1 else ""
    shape = f"{entries}{operand.words} aligned words"
    return f"{register_name(place.pointer)} -> {operand.name} ({shape})"


def _clobbers(compiled: Compiled) -> str:
    """What the convention lets it change, which is all that a caller may rely on."""
    convention = compiled.convention
    result = convention.result.registers if isinstance(convention.result, InRegisters) else ()
    changed = register_ranges(set(REGISTERS).difference(convention.preserved, result))
    parked = {0: [], 1: ["s0"]}.get(compiled.fpu_registers, [f"s0-s{compiled.fpu_registers - 1}"])
    return ", ".join([changed, *parked, "flags"])


def _body(instructions: Sequence[Instruction]) -> Iterator[str]:
    """A block's heading goes above the loads and constants that lead up to its first step."""
    block = ""
    pending: list[str] = []
    for position, instruction in enumerate(instructions):
        if instruction.block not in ("", block):
            block = instruction.block
            if position > len(pending):
                yield ""
            yield from _comment(block, indent="    ")
        pending.append(_line(instruction))
        if instruction.block:
            yield from pending
            pending.clear()
    yield from pending


def _line(instruction: Instruction) -> str:
    operands = ", ".join(instruction.operands).ljust(_OPERANDS_WIDTH)
    comment = f"@ {instruction.comment}" if instruction.comment else ""
    return f"    {instruction.mnemonic.ljust(_MNEMONIC_WIDTH)}{operands}{comment}".rstrip()
