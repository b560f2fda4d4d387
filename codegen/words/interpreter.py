"""Run a word program on integers. This is the definition of each operation."""

from collections.abc import Callable, Sequence

from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, from_words
from opaquegen.codegen.words.program import Op, Routine, Word


def _signed(word: int) -> int:
    return word - (word >> (WORD_BITS - 1) << WORD_BITS)


def _bit(word: int) -> int:
    if word > 1:
        raise ValueError(f"{word:#x} is used as a bit")
    return word


# The outputs of a step are the low words of this number, in two's complement.
_TOTAL: dict[Op, Callable[..., int]] = {
    Op.MULTIPLY: lambda x, y, z, w: x * y + z + w,
    Op.MULTIPLY_LOW: lambda x, y, z: x * y + z,
    Op.ACCUMULATE: lambda x, y, low, high: x * y + low + (high << WORD_BITS),
    Op.ACCUMULATE_SIGNED: lambda x, y, low, high: (
        _signed(x) * _signed(y) + low + (high << WORD_BITS)
    ),
    Op.ADD: lambda x, y, carry: x + y + _bit(carry),
    Op.SUBTRACT: lambda x, y, borrow: (x - y - _bit(borrow)) % (2 << WORD_BITS),
    Op.SHIFT_LEFT: lambda x, amount: x << amount,
    Op.SHIFT_RIGHT: lambda x, amount: x >> amount,
    Op.SHIFT_RIGHT_SIGNED: lambda x, amount: _signed(x) >> amount,
    Op.AND: lambda x, y: x & y,
    Op.OR: lambda x, y: x | y,
    Op.XOR: lambda x, y: x ^ y,
    Op.MASK: lambda bit: -_bit(bit),
    Op.SELECT: lambda bit, x, y: x if _bit(bit) else y,
}


def run(routine: Routine, **arguments: int | Sequence[int]) -> int:
    """The routine's result for these operands, given by name."""
    known: dict[Word, int] = {}
    for operand in routine.contract.operands:
        words = operand.encode(arguments[operand.name])
        known.update(zip(routine.operands[operand.name], words, strict=True))

    def read(word: Word) -> int:
        return word if isinstance(word, int) else known[word]

    for step in routine.steps:
        inputs = [read(word) for word in step.inputs]
        if step.callee:
            operands = step.callee.arguments(inputs).items()
            total = run(step.callee, **{name: from_words(words) for name, words in operands})
        else:
            total = _TOTAL[step.op](*inputs)
        for output in step.outputs:
            known[output] = total & WORD_MASK
            total >>= WORD_BITS
    return routine.contract.result.decode([read(word) for word in routine.result])
