"""The body of a pass's inner loop, which loads one group, runs the steps and stores it."""

from collections.abc import Sequence

from opaquegen.codegen.targets.arm.listing import Comment
from opaquegen.codegen.targets.arm.registers import SP
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import WORD_BYTES, Instruction, compute
from opaquegen.codegen.targets.armv7em.transforms.arithmetic import Arithmetic
from opaquegen.codegen.transforms.plan import Factor, Pass, Plan, Reduction, Step

POINTER = 0
"""The register that points at x0."""

# The frame holds the addresses at which the two loops end. If no register is left to point at the
# block's row of constants, it also holds that address.
LAST_GROUP, END_OF_F, ROW, FRAME_SIZE = 0, 4, 8, 12


class Group:
    def __init__(
        self,
        whole: Plan,
        part: Pass,
        arithmetic: Arithmetic,
        registers: Sequence[int],
        row: int | None,
    ) -> None:
        """It may overwrite `registers`. `row` is the register that points at the constants."""
        self._plan, self._pass, self._arithmetic, self._row = whole, part, arithmetic, row
        size = len(part.bounds)
        self._x, self._spare = list(registers[:size]), registers[size]
        self._for_constants = registers[size + 1 :]
        self._loaded: dict[Factor, int] = {}
        self._to_come = [factor for step in part.steps for factor in step.factors]
        self._lines: list[Instruction | Comment] = []

    def lines(self, *, compares: bool) -> list[Instruction | Comment]:
        """With `compares`, it leaves the flags saying whether this was the block's last group."""
        stride = self._pass.stride * self._plan.transform.multiplier.bits // 8
        # A load takes one cycle less directly after another, so all that can go first do.
        for slot, register in enumerate(self._x):
            self._lines.append(isa.load([register], POINTER, slot * stride).described(f"x{slot}"))
        self._load_constants()
        if compares:
            self._lines.append(isa.load([self._spare], SP, LAST_GROUP))
            compare = compute("cmp", [], [POINTER, self._spare])
            self._lines.append(compare.described("for the loop's branch; the flags last until it"))
        for step in self._pass.steps:
            self._lines.append(Comment(self._plan.describe(step)))
            self._step(step)
        # A store is quickest between two computations, so each follows its value at once.
        for slot, register in enumerate(self._x):
            writers = (
                index
                for index, line in enumerate(self._lines)
                if isinstance(line, Instruction) and register in line.outputs
            )
            store = isa.store([register], POINTER, slot * stride).described(f"x{slot}")
            self._lines.insert(max(writers) + 1, store)
        return self._lines

    def _step(self, step: Step) -> None:
        add, subtract, spare = self._arithmetic.add, self._arithmetic.subtract, self._spare
        if isinstance(step, Reduction):
            self._multiply(spare, self._x[step.slot], step.factor)
            self._x[step.slot], self._spare = spare, self._x[step.slot]
            return
        low, high = self._x[step.low], self._x[step.high]
        if not self._plan.transform.inverse:
            self._multiply(spare, high, step.factor)
            self._lines += [
                compute(subtract, [high], [low, spare]),
                compute(add, [low], [low, spare]),
            ]
            return
        self._lines.append(compute(subtract, [spare], [low, high]))
        self._lines.append(compute(add, [high if step.scale else low], [low, high]))
        if step.scale:
            self._multiply(low, high, step.scale)
        self._multiply(high, spare, step.factor)

    def _multiply(self, result: int, x: int, factor: Factor) -> None:
        if factor not in self._loaded:
            self._load_constants()
        self._to_come.pop(0)
        self._lines += self._arithmetic.multiply(result, x, self._loaded[factor])

    def _load_constants(self) -> None:
        """Load as many of the next constants as there are registers for."""
        self._loaded = dict(zip(dict.fromkeys(self._to_come), self._for_constants, strict=False))
        for factor, register in self._loaded.items():
            if self._row is None:
                self._lines.append(isa.load([register], SP, ROW))
            offset = WORD_BYTES * self._pass.factors.index(factor)
            self._lines.append(
                isa.load([register], self._row or register, offset).described(factor.name)
            )
