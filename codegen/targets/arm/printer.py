"""Prints a compiled routine, under a header comment that states its contract.

The text uses the FUNCTION and END macros, so its file must include "og_assembly.h".
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

from opaquegen.codegen.targets.arm.convention import Behind, Convention, InRegisters, Place
from opaquegen.codegen.targets.arm.listing import (
    comment_lines,
)
from opaquegen.codegen.targets.arm.registers import LR, SP, register_name, register_ranges
from opaquegen.codegen.words.c_printer import Types, c_prototype
from opaquegen.codegen.words.contract import Operand
from opaquegen.codegen.words.program import Routine

_LABEL_WIDTH = 10


class CompiledRoutine(Protocol):
    """What the header says about a routine's code."""

    @property
    def routine(self) -> Routine: ...

    @property
    def convention(self) -> Convention: ...

    @property
    def stack(self) -> int: ...

    @property
    def cycles(self) -> int: ...


def function_text(
    compiled: CompiledRoutine, body: str, types: Types, also_clobbers: Sequence[str] = ()
) -> str:
    symbol = compiled.convention.symbol(compiled.routine.contract)
    header = _header(compiled, symbol, types, _clobbers(compiled.convention, also_clobbers))
    return "\n".join([*header, f"FUNCTION {symbol}", body, f"END {symbol}", ""])


def _header(compiled: CompiledRoutine, symbol: str, types: Types, clobbers: str) -> Iterator[str]:
    contract, convention = compiled.routine.contract, compiled.convention
    if convention.callable_from_c:
        usage = f"In C: {c_prototype(contract, types)};"
    else:
        usage = "Private convention: not callable from C."
    yield from comment_lines(f"{symbol}: {contract.summary}. {usage}")

    places = [_place(operand, convention.operands[operand.name]) for operand in contract.operands]
    names = ", ".join(operand.name for operand in contract.operands)
    stack = f"{compiled.stack} bytes, left holding secrets until the public entry point wipes them"
    overlap = ""
    if isinstance(convention.result, Behind):
        overlap = (
            f", which {'may be an' if convention.result_may_be_operand else 'overlaps no'} operand"
        )
    for label, text in {
        "In": f"{'; '.join(places)}; low word first",
        "Requires": contract.requirement,
        "Out": _place(contract.result, convention.result) + overlap,
        "Ensures": contract.promise,
        "Clobbers": clobbers,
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


def _clobbers(convention: Convention, others: Sequence[str]) -> str:
    """Every register that the convention lets it change, whether or not this code does."""
    result = convention.result.registers if isinstance(convention.result, InRegisters) else ()
    changed = {*range(SP), LR}.difference(convention.preserved, convention.reserved, result)
    return ", ".join([register_ranges(changed), *others, "flags"])
