"""From allocated operations to a whole routine: spill slots, final moves and the frame."""

from collections.abc import Iterator, Sequence
from itertools import count

from opaquegen.codegen.targets.armv7em.convention import LR, PC, SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.allocation import Placed
from opaquegen.codegen.targets.armv7em.emitter.comments import explain
from opaquegen.codegen.targets.armv7em.emitter.encoding import shortened, with_aligned_loads
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction
from opaquegen.codegen.targets.armv7em.emitter.operations import WORD_BYTES, Kind, is_immediate
from opaquegen.codegen.words.program import Value

_LARGEST_INDEXED_FRAME = 252  # what a load or store can add to sp as it goes


def emit(
    placed: Sequence[Placed], moves: dict[int, int], preserved: Sequence[int], *, fpu: bool
) -> tuple[list[Instruction], int, int]:
    """The routine's instructions, its bytes of stack, and how many FPU registers it uses."""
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
        keep, restore = (isa.fpu_move(LR, slot_count, to_fpu=way) for way in (True, False))
        routine = [keep.described("return address"), *body, restore, isa.RETURN]
        slot_count += 1
    else:
        routine, stack = _in_pushed_frame(body, saved, stack_slots)
    return with_aligned_loads(routine), stack, slot_count if fpu else 0


def _spill_slots(placed: Sequence[Placed]) -> dict[Value, int]:
    """A slot for each spilled value, shared with those that are not spilled at the same time."""
    spills = [item.operation.spilled for item in placed if item.operation.spilled]
    last_access = {value: position for position, value in enumerate(spills)}
    slots: dict[Value, int] = {}
    for position, value in enumerate(spills):
        if value not in slots:
            busy = {slot for other, slot in slots.items() if last_access[other] > position}
            slots[value] = next(slot for slot in count() if slot not in busy)
    return slots


def _instructions(
    placed: Sequence[Placed], slots: dict[Value, int], first_slot: int
) -> Iterator[Instruction]:
    for item in placed:
        operation, moved = item.operation, (item.outputs or item.inputs)[:1]
        name = (operation.outputs or operation.inputs)[0].name
        if operation.spilled:
            slot, kept = slots[operation.spilled], not item.outputs
            if operation.kind is Kind.DATA:
                instruction = isa.fpu_move(moved[0], slot, to_fpu=kept)
            else:
                offset = WORD_BYTES * (first_slot + slot)
                instruction = isa.transfer(operation.kind, moved, SP, offset)
            yield instruction.described(f"set aside {name}" if kept else name)
        elif operation.base:
            instruction = isa.transfer(operation.kind, moved, item.inputs[-1], operation.offset)
            yield instruction.described(name)
        elif operation.mnemonic != "mov" or item.inputs != item.outputs:
            inputs, step = item.inputs[operation.tied :], operation.step
            instruction = isa.data(operation.mnemonic, item.outputs, inputs, operation.suffix)
            yield instruction.described(explain(step), step.block) if step else instruction


def _parallel_move(moves: dict[int, int]) -> Iterator[Instruction]:
    """Give each key the contents of its value, all at once and with no spare register."""
    due = dict(moves)
    while due:
        target = next((register for register in due if register not in due.values()), None)
        if target is not None:
            yield isa.data("mov", [target], [due.pop(target)])
            continue
        target, source = due.popitem()
        for register in (target, source, target):
            yield isa.data("eor", [register], [target, source])
        due = {to: source if held == target else held for to, held in due.items()}
        due = {to: held for to, held in due.items() if to != held}


def _in_indexed_frame(body: list[Instruction], size: int) -> list[Instruction]:
    """One store opens the frame. It goes where it stalls nothing, if that comes soon enough."""
    position = 0
    for index, instruction in enumerate(body):
        if instruction.kind is Kind.DATA:
            position = index
            break
        if instruction.base == SP or LR in instruction.outputs:
            break
    opening = isa.open_frame(size).described("return address")
    return [*body[:position], opening, *body[position:], isa.close_frame(size)]


def _in_pushed_frame(
    body: list[Instruction], saved: list[int], slot_count: int
) -> tuple[list[Instruction], int]:
    size = next(size for size in count(WORD_BYTES * slot_count, WORD_BYTES) if is_immediate(size))
    if size:
        take, give = (isa.data(mnemonic, [SP], [SP], f"#{size}") for mnemonic in ("sub", "add"))
        body = [take, *body, give]
    stack = size + WORD_BYTES * (len(saved) + 1)
    return [isa.push([*saved, LR]), *body, isa.pop([*saved, PC])], stack
