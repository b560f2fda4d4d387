"""Rewrites a word program for a core whose multiply gives only the low word of a product.

A long product becomes up to four products of 16-bit halves. The rewriting tracks how large each
word can be, so that a small factor takes fewer of them and a sum that cannot overflow has no carry.
"""

from collections.abc import Sequence

from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.program import Op, Routine, Step, Word

HALF_BITS = 16
HALF_MASK = (1 << HALF_BITS) - 1

# Halves that are used again soon are worth keeping. Older ones would only crowd the stack.
_REMEMBERED_WORDS = 3

# The proof's bound on a word can be 1 too high, so a sum that only just fits keeps its carry.
_MARGIN = 2


def split(build: Builder, word: Word) -> tuple[Word, Word]:
    """The low and the high half."""
    if isinstance(word, int):
        return word & HALF_MASK, word >> HALF_BITS
    low = build.and_(f"{word.name}.lo", word, HALF_MASK)
    return low, build.shift_right(f"{word.name}.hi", word, HALF_BITS)


def without_long_multiplies(routine: Routine) -> Routine:
    """A routine with the same results, whose only multiplication is `Op.MULTIPLY_LOW`."""
    rewriter = _Rewriter(routine)
    for step in routine.steps:
        rewriter.rewrite(step)
    return rewriter.build.finish([rewriter.new(word) for word in routine.result])


class _Rewriter:
    def __init__(self, routine: Routine) -> None:
        self.build = Builder(routine.contract)
        self._new: dict[Word, Word] = {}
        self._largest: dict[Word, int] = {}
        self._halves: dict[Word, tuple[Word, Word]] = {}  # the most recently used come last
        for operand in routine.contract.operands:
            words = self.build.operand(operand.name)
            self._new.update(zip(routine.operands[operand.name], words, strict=True))
            if operand.bound.minimum >= 0:
                top = (operand.bound.limit - 1) >> WORD_BITS * (operand.words - 1)
                self._largest[words[-1]] = top

    def new(self, word: Word) -> Word:
        return self._new.get(word, word)

    def rewrite(self, step: Step) -> None:
        self.build.block(step.block)
        names = [output.name for output in step.outputs]
        inputs = [self.new(word) for word in step.inputs]
        outputs: Sequence[Word]
        match step.op, inputs:
            case Op.MULTIPLY, [x, y, z, w]:
                outputs = self._multiply(names, x, y, [z, w])
            case Op.ACCUMULATE | Op.ACCUMULATE_SIGNED, [x, y, low, high]:
                low, carried = self._multiply(names, x, y, [low])
                high = self.build.add(names[1], high, carried)[0]
                if step.op is Op.ACCUMULATE_SIGNED:
                    high = self._correct_for_signs(names[1], high, x, y)
                outputs = [low, high]
            case _:
                outputs = self.build.repeat(step, inputs)
                self._largest.update(zip(outputs, self._bounds(step.op, inputs), strict=False))
        self._new.update(zip(step.outputs, outputs, strict=True))

    def _bound(self, word: Word) -> int:
        return word if isinstance(word, int) else self._largest.get(word, WORD_MASK)

    def _bounded(self, word: Word, largest: int) -> Word:
        self._largest[word] = min(largest, WORD_MASK)
        return word

    def _bounds(self, op: Op, inputs: Sequence[Word]) -> Sequence[int]:
        """The most that each output can be. It may leave out those that can be any word."""
        match op, [self._bound(word) for word in inputs]:
            case Op.ADD, bounds:
                return min(sum(bounds), WORD_MASK), 1
            case Op.SUBTRACT, _:
                return WORD_MASK, 1
            case Op.MULTIPLY_LOW, [x, y, z]:
                return [min(x * y + z, WORD_MASK)]
            case Op.SHIFT_LEFT, [x, amount]:
                return [min(x << amount, WORD_MASK)]
            case Op.SHIFT_RIGHT, [x, amount]:
                return [x >> amount]
            case Op.AND, bounds:
                return [min(bounds)]
        return ()

    def _split(self, word: Word) -> tuple[Word, Word]:
        if self._bound(word) <= HALF_MASK:
            return word, 0
        if isinstance(word, int):
            return split(self.build, word)
        halves = self._halves.pop(word) if word in self._halves else split(self.build, word)
        low, high = self._halves[word] = halves
        if len(self._halves) > _REMEMBERED_WORDS:
            del self._halves[next(iter(self._halves))]
        return self._bounded(low, HALF_MASK), self._bounded(high, self._bound(word) >> HALF_BITS)

    def _short_product(self, name: str, x: Word, y: Word) -> Word:
        """x * y, which must fit a word."""
        if x == 0 or y == 0:
            return 0
        if x == 1 or y == 1:
            return y if x == 1 else x
        return self._bounded(self.build.multiply_low(name, x, y), self._bound(x) * self._bound(y))

    def _fits(self, x: Word, y: Word) -> bool:
        return self._bound(x) + self._bound(y) <= WORD_MASK - _MARGIN

    def _short_sum(self, name: str, x: Word, y: Word) -> Word:
        if not (x and y):
            return x or y
        return self._bounded(self.build.add(name, x, y)[0], self._bound(x) + self._bound(y))

    def _multiply(
        self, names: Sequence[str], x: Word, y: Word, addends: Sequence[Word]
    ) -> tuple[Word, Word]:
        """The low and high words of x * y plus the addends."""
        build, (low_name, high_name) = self.build, names
        product = self._bound(x) * self._bound(y)
        high: Word = 0
        middles: list[Word] = []
        if product <= WORD_MASK:
            low = self._short_product(low_name, x, y)
        else:
            (x_low, x_high), (y_low, y_high) = self._split(x), self._split(y)
            low = self._short_product(low_name, x_low, y_low)
            middles = [self._short_product("mid", *f) for f in ((x_low, y_high), (x_high, y_low))]
            high = self._short_product(high_name, x_high, y_high)
            if self._fits(*middles):
                middles = [self._short_sum("mid", *middles)]
        large = []
        for addend in sorted(addends, key=self._bound):
            if self._fits(low, addend):
                low = self._short_sum(low_name, low, addend)
            else:
                large.append(addend)
        for middle in middles:
            below = build.shift_left("below", middle, HALF_BITS)
            above = build.shift_right("above", middle, HALF_BITS)
            low, carry = build.add(low_name, low, below)
            high = build.add(high_name, high, above, carry)[0]
        for addend in large:
            low, carry = build.add(low_name, low, addend)
            high = build.add(high_name, high, 0, carry)[0]
        total = product + sum(map(self._bound, addends))
        return low, high and self._bounded(high, total >> WORD_BITS)

    def _correct_for_signs(self, name: str, high: Word, x: Word, y: Word) -> Word:
        """Reading a negative factor as unsigned added 2^32 times the other factor."""
        for factor, other in ((x, y), (y, x)):
            sign = self.build.shift_right("sign", factor, WORD_BITS - 1, signed=True)
            high = self.build.subtract(name, high, self.build.and_("excess", other, sign))[0]
        return high
