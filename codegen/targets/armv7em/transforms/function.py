"""A transform's function: a loop over blocks and a loop over groups, for each pass."""

from opaquegen.codegen.render import Files, render_template
from opaquegen.codegen.targets.arm.convention import callee_saved
from opaquegen.codegen.targets.arm.registers import LR, PC, SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    WORD_BYTES,
    Thumb2Listing,
    compute,
)
from opaquegen.codegen.targets.armv7em.transforms.arithmetic import arithmetic_for
from opaquegen.codegen.targets.armv7em.transforms.group import (
    END_OF_F,
    FRAME_SIZE,
    LAST_GROUP,
    POINTER,
    ROW,
    Group,
)
from opaquegen.codegen.transforms.definition import COEFFICIENTS, Transform
from opaquegen.codegen.transforms.plan import Pass, Plan, plan

_TABLE_SYMBOL = ".Lconstants"


def transform_files(transform: Transform, reserved: tuple[int, ...]) -> Files:
    text = render_template(
        "armv7em/transform.S",
        transform=transform,
        plan=plan(transform),
        listing=_Function(plan(transform), reserved).listing(),
        stack=FRAME_SIZE + WORD_BYTES * (len(callee_saved(reserved)) + 1),
        table=_TABLE_SYMBOL,
    )
    return {f"src/{transform.symbol}.S": text}


class _Function:
    def __init__(self, whole: Plan, reserved: tuple[int, ...]) -> None:
        self._plan, self._saved = whole, callee_saved(reserved)
        self._code = Thumb2Listing()
        self._width = whole.transform.multiplier.bits // 8
        free = iter(register for register in (LR, *range(12, 0, -1)) if register not in reserved)
        self._arithmetic = arithmetic_for(whole.transform.multiplier, free)
        self._working = sorted(free)
        # A group needs a register for each coefficient, a spare one, and one for a constant.
        needed = max(len(each.bounds) for each in whole.passes) + 2
        self._row = self._working.pop() if len(self._working) > needed else None
        self._scratch = self._working[0]  # between groups, every working register is free

    def listing(self) -> Thumb2Listing:
        code, scratch = self._code, self._scratch
        code.emit(isa.push([*self._saved, LR]), isa.reserve_stack(FRAME_SIZE))
        code.emit(*self._arithmetic.set_up())
        code.emit(*isa.address_of(self._row or scratch, _TABLE_SYMBOL))
        if not self._row:
            code.emit(isa.store([scratch], SP, ROW))
        code.emit(compute("add", [scratch], [POINTER], COEFFICIENTS * self._width))
        code.emit(isa.store([scratch], SP, END_OF_F).described("the end of f"))
        for number, each in enumerate(self._plan.passes, 1):
            code.heading(
                f"{each.title}. Takes magnitudes up to {each.input_bound}, and leaves them up to "
                f"{max(each.bounds)}."
            )
            if number > 1:
                code.emit(compute("sub", [POINTER], [POINTER], COEFFICIENTS * self._width))
            self._pass(each, number)
        code.emit(isa.release_stack(FRAME_SIZE), isa.pop([*self._saved, PC]))
        return aligned(code.lines, every_instruction)

    def _pass(self, part: Pass, number: int) -> None:
        code, scratch = self._code, self._scratch
        stride = part.stride * self._width
        several_groups = stride > WORD_BYTES
        code.label(f".Lblock_{number}", aligned=True)
        if several_groups:
            code.emit(compute("add", [scratch], [POINTER], stride - WORD_BYTES))
            code.emit(isa.store([scratch], SP, LAST_GROUP).described("the block's last group"))
            code.label(f".Lgroup_{number}", aligned=True)
        group = Group(self._plan, part, self._arithmetic, self._working, self._row)
        code.lines += group.lines(compares=several_groups)
        code.heading("Move on.")
        if several_groups:
            code.emit(compute("add", [POINTER], [POINTER], WORD_BYTES))
            code.emit(isa.branch("ne", f".Lgroup_{number}"))
        rest_of_block = stride * (len(part.bounds) - several_groups)
        code.emit(compute("add", [POINTER], [POINTER], rest_of_block))
        row_size = WORD_BYTES * len(part.factors)
        if self._row:
            code.emit(compute("add", [self._row], [self._row], row_size))
        else:
            code.emit(isa.load([scratch], SP, ROW), compute("add", [scratch], [scratch], row_size))
            code.emit(isa.store([scratch], SP, ROW))
        if part.blocks > 1:
            code.emit(isa.load([scratch], SP, END_OF_F), compute("cmp", [], [POINTER, scratch]))
            code.emit(isa.branch("ne", f".Lblock_{number}"))
