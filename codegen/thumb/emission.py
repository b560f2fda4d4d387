"""From allocated operations to a whole routine: spill slots, frame, and the choice of encodings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby

from opaquegen.codegen.thumb import instructions as isa
from opaquegen.codegen.thumb.allocation import Placed
from opaquegen.codegen.thumb.comments import explain
from opaquegen.codegen.thumb.convention import LR, PC, SP
from opaquegen.codegen.thumb.cost import is_wide_load
from opaquegen.codegen.thumb.instructions import Instruction
from opaquegen.codegen.thumb.operations import WORD_BYTES, Kind, is_immediate
from opaquegen.codegen.words.program import Value

_LARGEST_INDEXED_FRAME = 252  # what a load or store can add to sp as it goes
_PAIR_REACH = 1024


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
    body = _paired(body)
    if not saved and not stack_slots and LR not in written:
        routine = [*body, isa.RETURN]
    elif indexed_frame:
        routine, stack = _in_indexed_frame(body, frame_size), frame_size
    elif fpu and not saved:
        keep, restore = (isa.fpu_move(LR, slot_count, to_fpu=way) for way in (True, False))
        routine = [_described(keep, "return address"), *body, restore, isa.RETURN]
        slot_count += 1
    else:
        routine, stack = _in_pushed_frame(body, saved, stack_slots)
    return _with_aligned_loads(routine), stack, slot_count if fpu else 0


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


def _described(instruction: Instruction, comment: str, block: str = "") -> Instruction:
    return replace(instruction, comment=comment, block=block)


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
            yield _described(instruction, f"set aside {name}" if kept else name)
        elif operation.base:
            instruction = isa.transfer(operation.kind, moved, item.inputs[-1], operation.offset)
            yield _described(instruction, name)
        elif operation.mnemonic != "mov" or item.inputs != item.outputs:
            inputs, step = item.inputs[operation.tied :], operation.step
            instruction = isa.data(operation.mnemonic, item.outputs, inputs, operation.suffix)
            yield _described(instruction, explain(step), step.block) if step else instruction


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


def _paired(body: list[Instruction]) -> list[Instruction]:
    """Use LDRD and STRD for neighbouring words wherever that is shorter and no slower."""
    result: list[Instruction] = []
    for kind, group in groupby(body, key=lambda instruction: instruction.kind):
        run = list(group)
        while run:
            may_pair = kind is Kind.STORE or (kind is Kind.LOAD and _is_lone_pair(result, run))
            pair = _pair(*run[:2]) if may_pair and len(run) > 1 else None
            result.append(pair or run[0])
            del run[: 2 if pair else 1]
    return result


def _is_lone_pair(before: list[Instruction], loads: list[Instruction]) -> bool:
    """Within a longer run of loads, LDRD would break the pipeline."""
    starts_run = not before or before[-1].kind is not Kind.LOAD
    return starts_run and len(loads) == 2 and loads[1].base not in loads[0].outputs


def _pair(first: Instruction, second: Instruction) -> Instruction | None:
    low, high = sorted((first, second), key=lambda instruction: instruction.offset)
    adjacent = high.offset == low.offset + WORD_BYTES and low.offset < _PAIR_REACH
    if low.base is None or low.base != high.base or not adjacent:
        return None
    registers = low.outputs + high.outputs or low.inputs + high.inputs
    pair = isa.transfer(low.kind, registers, low.base, low.offset)
    return _described(pair, f"{low.comment}, {high.comment.removeprefix('set aside ')}")


def _in_indexed_frame(body: list[Instruction], size: int) -> list[Instruction]:
    """One store opens the frame. It goes where it stalls nothing, if that comes soon enough."""
    position = 0
    for index, instruction in enumerate(body):
        if instruction.kind is Kind.DATA:
            position = index
            break
        if instruction.base == SP or LR in instruction.outputs:
            break
    opening = _described(isa.open_frame(size), "return address")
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


def _with_aligned_loads(routine: list[Instruction]) -> list[Instruction]:
    """Widen a 16-bit instruction wherever a 32-bit load after it would straddle two words."""
    aligned = list(routine)
    unpaired = None  # the narrow instruction that leaves what follows it off a word boundary
    for position, instruction in enumerate(routine):
        if instruction.narrow:
            unpaired = position if unpaired is None else None
        elif unpaired is not None and is_wide_load(instruction):
            aligned[unpaired], unpaired = routine[unpaired].widened(), None
    return aligned
