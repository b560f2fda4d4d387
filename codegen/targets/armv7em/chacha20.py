"""Generates ChaCha20's block function as Thumb-2. One form serves both profiles.

Rows a, b and d of the matrix stay in registers. Row c lies in the stack frame, and its words take
turns in the one or two registers that are left.

No rotation gets an instruction of its own. A register keeps its word unrotated, and each later
instruction that reads it applies the rotation to its operand, which is free.
"""

from collections.abc import Sequence

from opaquegen.codegen.kernels.chacha20 import (
    COLUMNS,
    DIAGONALS,
    DOUBLE_ROUNDS,
    NAMES,
    QUARTER_ROUND,
)
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, register_name, register_ranges
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import Shift, Thumb2Listing

_ROW_A, _ROW_B, _ROW_C, _ROW_D = (range(first, first + 4) for first in range(0, 16, 4))
_LOW, _HIGH = tuple(range(8)), (8, 10, 11, 12)
_REGISTER_OF = dict(zip((*_ROW_A, *_ROW_B, *_ROW_D), _LOW + _HIGH, strict=True))

# The frame holds row c, room for row d and the count of double rounds. Above it are the saved
# registers, the first two of which are the function's arguments.
_COUNT, _FRAME_SIZE = 32, 36
_OUT, _INPUT = _FRAME_SIZE, _FRAME_SIZE + 4

# The diagonals go through row c backwards, so each round starts with the words that the one before
# it left in registers.
_QUARTERS = (*COLUMNS, *sorted(DIAGONALS, key=lambda quarter: -quarter[NAMES.index("c")]))

_LAST_ROTATION = {step.rotated: step.amount for step in QUARTER_ROUND}
_OWED = {
    word: _LAST_ROTATION.get(name, 0)
    for quarter in COLUMNS
    for name, word in zip(NAMES, quarter, strict=True)
}
"""Between quarter rounds, word i is its register rotated left by `_OWED[i]` bits."""


def _slot(word: int) -> int:
    return 4 * (word - _ROW_C.start)


def _rotating_left(amount: int) -> Shift | None:
    return Shift("ror", 32 - amount) if amount else None


def _saved(reserved: Sequence[int]) -> list[int]:
    return [register for register in (0, 1, *range(4, 12)) if register not in reserved]


def stack_size(reserved: Sequence[int]) -> int:
    return _FRAME_SIZE + 4 * (len(_saved(reserved)) + 1)  # with the return address


def _load_input(code: Thumb2Listing, c_registers: Sequence[int]) -> None:
    code.heading(
        f"Put x0-x7 in {register_ranges(_LOW)}, x8-x11 in the frame, and x12-x15 in "
        f"{register_ranges(_HIGH)}."
    )
    code.emit(isa.compute("add", [LR], [1], 4 * _ROW_C.start))
    code.emit(isa.load_multiple((*_LOW[4:], *_HIGH), LR), isa.store_multiple(_LOW[4:], SP))
    code.emit(isa.compute("movs", [0], [], DOUBLE_ROUNDS), isa.store([0], SP, _COUNT))
    code.emit(isa.load_multiple(_LOW, 1))
    for word, register in zip(_ROW_C, c_registers, strict=False):
        code.emit(isa.load([register], SP, _slot(word)).described(f"x{word}"))
    code.heading("The loop expects rows b and d to owe the last rotation of a quarter round.")
    for word, register in _REGISTER_OF.items():
        if _OWED[word]:
            code.emit(isa.compute("ror", [register], [register], _OWED[word]))


def _quarter_round(quarter: Sequence[int], registers: Sequence[int]) -> list[list[isa.Instruction]]:
    """The two instructions of each step."""
    word, register = (dict(zip(NAMES, each, strict=True)) for each in (quarter, registers))
    owed = {name: _OWED[word[name]] for name in NAMES}
    steps = []
    for step in QUARTER_ROUND:
        total, term, rotated = (register[name] for name in (step.total, step.term, step.rotated))
        x, y, z = (f"x{word[name]}" for name in (step.total, step.term, step.rotated))
        add = isa.compute("add", [total], [total, term], _rotating_left(owed[step.term]))
        xor = isa.compute("eor", [rotated], [total, rotated], _rotating_left(owed[step.rotated]))
        owed[step.rotated] = step.amount
        xor_text = f"{z} = ({z} ^ {x}) <<< {step.amount}"
        steps.append([add.described(f"{x} += {y}"), xor.described(xor_text)])
    return steps


def _double_round(code: Thumb2Listing, c_registers: Sequence[int]) -> None:
    """It ends with the same words of row c in registers as it started with, and sets the flags."""
    held = dict(zip(c_registers, _ROW_C, strict=False))
    has_counted = False
    for quarter in _QUARTERS:
        c = quarter[NAMES.index("c")]
        c_register = c_registers[c % len(c_registers)]
        registers = [_REGISTER_OF.get(word, c_register) for word in quarter]
        first_step, *later_steps = _quarter_round(quarter, registers)
        code.heading(f"A quarter round on {', '.join(f'x{word}' for word in quarter)}")
        if held[c_register] == c:
            code.emit(*first_step)
        else:
            # The first step does not need c. It keeps the load from waiting for the store.
            leaving, held[c_register] = held[c_register], c
            code.emit(isa.store([c_register], SP, _slot(leaving)).described(f"x{leaving}"))
            code.emit(*first_step)
            if not has_counted:
                _count_down(code, c_register)
                has_counted = True
            code.emit(isa.load([c_register], SP, _slot(c)).described(f"x{c}"))
        code.emit(*(instruction for step in later_steps for instruction in step))


def _count_down(code: Thumb2Listing, free_register: int) -> None:
    """No other instruction of the loop changes the flags, so they last until its branch."""
    subtract = isa.compute("subs", [free_register], [free_register], 1)
    code.emit(isa.load([free_register], SP, _COUNT))
    code.emit(subtract.described("count this double round, while a register is free"))
    code.emit(isa.store([free_register], SP, _COUNT))


def _add_input_to_rows(code: Thumb2Listing, rows: Sequence[range]) -> None:
    """The two rows are in r0-r7, and lr points at their input."""
    first = rows[0].start
    for row in rows:
        code.emit(isa.load_multiple(_HIGH, LR, advances=True))
        for word, term in zip(row, _HIGH, strict=True):
            total = _LOW[word - first]
            code.emit(isa.compute("add", [total], [term, total], _rotating_left(_OWED[word])))
    address = _HIGH[0]
    code.emit(isa.load([address], SP, _OUT))
    if first:
        code.emit(isa.compute("add", [address], [address], 4 * first))
    code.emit(isa.store_multiple(_LOW, address))


def _store_output(code: Thumb2Listing, c_registers: Sequence[int]) -> None:
    code.heading("Put rows c and d in the frame.")
    for word, register in zip(_ROW_C, c_registers, strict=False):
        code.emit(isa.store([register], SP, _slot(word)))
    code.emit(isa.store(_HIGH[:2], SP, _slot(_ROW_D[0])))
    code.emit(isa.store(_HIGH[2:], SP, _slot(_ROW_D[2])))
    code.heading(f"out = x + input, for rows a and b. {register_name(LR)} runs through the input.")
    code.emit(isa.load([LR], SP, _INPUT))
    _add_input_to_rows(code, (_ROW_A, _ROW_B))
    code.heading("The same for rows c and d.")
    code.emit(isa.load_multiple(_LOW, SP))
    _add_input_to_rows(code, (_ROW_C, _ROW_D))


def block_function(reserved: Sequence[int]) -> Thumb2Listing:
    c_registers = [register for register in (LR, 9) if register not in reserved]
    code = Thumb2Listing()
    code.comment("r0 and r1 are saved too: both addresses are needed again at the end.")
    code.emit(isa.push([*_saved(reserved), LR]), isa.reserve_stack(_FRAME_SIZE))
    _load_input(code, c_registers)
    code.label(".Ldouble_round", aligned=True)
    _double_round(code, c_registers)
    code.emit(isa.branch("ne", ".Ldouble_round"))
    _store_output(code, c_registers)
    code.emit(isa.release_stack(_FRAME_SIZE + 8), isa.pop([*_saved(reserved)[2:], PC]))
    return aligned(code.lines, every_instruction)
