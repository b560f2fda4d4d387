"""Translates loads and stores.

A secret value has its two low bits set, so the one test `at & 3` sends both secret and unaligned
addresses away from the quick path, which indexes `memory` directly.
"""

from opaquegen.hil.cores.thumb.instruction import (
    DecodedInstruction,
    MemoryAccess,
    UnsupportedInstruction,
)
from opaquegen.hil.cores.thumb.tracking.statements import Statements, value_of


def translate_access(
    instruction: DecodedInstruction, access: MemoryAccess, unaligned_access: bool
) -> Statements:
    if not access.is_ordinary:
        raise UnsupportedInstruction(instruction)
    out = Statements()
    out.compute("at", address_of(instruction, access))
    if access.size == 2 and not unaligned_access:
        out.lines.append(f"if at > 0 and at & 1: bad_address({instruction.address}, at)")
    if access.needs_alignment or (access.size == 4 and not unaligned_access):
        _transfer_words(out, instruction.address, access)
    elif access.loads:
        _load_one(out, instruction.address, access)
    else:
        _store_one(out, instruction.address, access)
    if access.base_step and access.base_step == access.offset:
        out.copy(access.base, "at")  # quicker, and common in loops over bytes
    elif access.base_step:
        out.compute(access.base, f"{access.base} + {access.base_step}")
    return out


def address_of(instruction: DecodedInstruction, access: MemoryAccess) -> str:
    """An expression for the lowest address that is accessed."""
    if access.index:
        base = value_of(access.base, instruction)
        return f"{base} + ({access.index} << {access.index_shift}) & 0xFFFFFFFF"
    if access.base == "pc":
        return str(instruction.aligned_pc + access.offset)
    return f"{access.base} + {access.offset}" if access.offset else access.base


def _transfer_words(out: Statements, here: int, access: MemoryAccess) -> None:
    cells = [(word, f"memory[at + {4 * i}]") for i, word in enumerate(access.registers)]
    moves = [f"{word} = {cell}" if access.loads else f"{cell} = {word}" for word, cell in cells]
    targets = access.registers if access.loads else ()
    refusal = " = ".join([*targets, f"bad_address({here}, at)"])
    out.lines += [f"if at & 3: {refusal}", f"else: {'; '.join(moves)}"]
    out.written += targets
    out.read += () if access.loads else access.registers


def _load_one(out: Statements, here: int, access: MemoryAccess) -> None:
    [register] = access.registers
    load = f"load({here}, at, {access.size})"
    out.copy(register, f"{load} if at & 3 else memory[at]" if access.size == 4 else load)
    if access.signed:
        out.compute(register, f"signed({register}, {8 * access.size}) & 0xFFFFFFFF")


def _store_one(out: Statements, here: int, access: MemoryAccess) -> None:
    [register] = access.registers
    store = f"store({here}, at, {access.size}, {register})"
    out.read.append(register)
    if access.size == 4:
        out.lines += [f"if at & 3: {store}", f"else: memory[at] = {register}"]
    else:
        out.lines.append(store)
