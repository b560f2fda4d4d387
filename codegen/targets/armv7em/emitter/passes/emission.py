"""Makes a whole routine of allocated operations: instructions, final moves, frame and return."""

from collections.abc import Iterator, Sequence
from itertools import count

from opaquegen.codegen.targets.arm.registers import LR, PC, SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    WORD_BYTES,
    Access,
    Instruction,
    is_immediate,
)
from opaquegen.codegen.targets.armv7em.emitter.passes.allocation import AllocatedOperation
from opaquegen.codegen.targets.armv7em.emitter.passes.comments import explain
from opaquegen.codegen.targets.armv7em.emitter.passes.shortening import shortened
from opaquegen.codegen.words.program import WordValue

_LARGEST_INDEXED_FRAME = 252  # the furthest that one load or store can move sp


def emit(
    placed: Sequence[AllocatedOperation],
    moves: dict[int, int],
    preserved: Sequence[int],
    *,
    fpu: bool,
) -> tuple[list[Instruction], int, int]:
    """The routine's instructions, its bytes of stack, and how many FPU registers it uses.

    The routine gets the cheapest frame that serves. That is none, if it has nothing to save. If it
    has only lr and spills to save, it is an "indexed" frame, or with `fpu` just FPU registers.
    Otherwise it is PUSH and POP.
    """
    slots = _spill_slots(placed)
    slot_count = max(slots.values(), default=-1) + 1
    written = {register for item in placed for register in item.outputs} | moves.keys()
    saved = sorted(written.intersection(preserved))
    stack_slots = 0 if fpu else slot_count
    stack, frame_size = 0, WORD_BYTES * (stack_slots + 1)
    indexed_frame = not saved and not fpu and frame_size <= _LARGEST_INDEXED_FRAME
    body = [*_instructions(placed, slots, first_slot=int(indexed_frame)), *_parallel_move(moves)]
    body = shortened(body)
    if not saved and not stack_slots and LR not in written:
        routine = [*body, isa.RETURN]
    elif indexed_frame:
        routine, stack = _in_indexed_frame(body, frame_size), frame_size
    elif fpu and not saved:
        keep, restore = isa.move_to_fpu([LR], slot_count), isa.move_from_fpu([LR], slot_count)
        routine = [keep.described("return address"), *body, restore, isa.RETURN]
        slot_count += 1
    else:
        routine, stack = _in_pushed_frame(body, saved, stack_slots)
    return aligned(routine, every_instruction).instructions, stack, slot_count if fpu else 0


def _spill_slots(placed: Sequence[AllocatedOperation]) -> dict[WordValue, int]:
    """Number a slot for each spilled value. A slot is reused after its value's last reload."""
    spills = [item.operation.spilled for item in placed if item.operation.spilled]
    last_access = {value: position for position, value in enumerate(spills)}
    slots: dict[WordValue, int] = {}
    for position, value in enumerate(spills):
        if value not in slots:
            busy = {slot for other, slot in slots.items() if last_access[other] > position}
            slots[value] = next(slot for slot in count() if slot not in busy)
    return slots


def _instructions(
    placed: Sequence[AllocatedOperation], slots: dict[WordValue, int], first_slot: int
) -> Iterator[Instruction]:
    """One instruction for each operation, except for moves from a register to itself."""
    for item in placed:
        operation, moved = item.operation, (item.outputs or item.inputs)[:1]
        name = (operation.outputs or operation.inputs)[0].name
        if operation.spilled:
            slot, saves = slots[operation.spilled], not item.outputs
            if operation.access is Access.NONE:
                instruction = (isa.move_to_fpu if saves else isa.move_from_fpu)(moved, slot)
            else:
                offset = WORD_BYTES * (first_slot + slot)
                instruction = isa.transfer(operation.access, moved, SP, offset)
            yield instruction.described(f"spill {name}" if saves else name)
        elif operation.base:
            instruction = isa.transfer(operation.access, moved, item.inputs[-1], operation.offset)
            yield instruction.described(name)
        elif operation.mnemonic != "mov" or item.inputs != item.outputs:
            inputs, step = item.inputs[operation.tied :], operation.step
            instruction = isa.compute(operation.mnemonic, item.outputs, inputs, operation.suffix)
            yield instruction.described(explain(step), step.block) if step else instruction


def _parallel_move(moves: dict[int, int]) -> Iterator[Instruction]:
    """Make the moves {to: from} as if all happened at once.

    No register is spare, so a cycle of moves is broken by exchanging two with three XORs.
    """
    due = dict(moves)
    while due:
        target = next((register for register in due if register not in due.values()), None)
        if target is not None:
            yield isa.compute("mov", [target], [due.pop(target)])
            continue
        target, source = due.popitem()
        for register in (target, source, target):
            yield isa.compute("eor", [register], [target, source])
        due = {to: source if held == target else held for to, held in due.items()}
        due = {to: held for to, held in due.items() if to != held}


def _in_indexed_frame(body: list[Instruction], size: int) -> list[Instruction]:
    """Wrap the body in an indexed frame: a single store opens it and a single load closes it.

    The store is cheapest just before the first arithmetic. It goes at the very start instead if an
    earlier instruction needs the frame or overwrites lr.
    """
    position = 0
    for index, instruction in enumerate(body):
        if instruction.access is Access.NONE:
            position = index
            break
        if instruction.base == SP or LR in instruction.outputs:
            break
    opening = isa.open_frame(size).described("return address")
    return [*body[:position], opening, *body[position:], isa.close_frame(size)]


def _in_pushed_frame(
    body: list[Instruction], saved: list[int], slot_count: int
) -> tuple[list[Instruction], int]:
    """Wrap the body in PUSH and POP, with room below the saved registers for the spill slots."""
    size = next(size for size in count(WORD_BYTES * slot_count, WORD_BYTES) if is_immediate(size))
    if size:
        body = [isa.reserve_stack(size), *body, isa.release_stack(size)]
    stack = size + WORD_BYTES * (len(saved) + 1)
    return [isa.push([*saved, LR]), *body, isa.pop([*saved, PC])], stack
