"""Runs a word program on symbolic words."""

from collections.abc import Mapping

from opaquegen.codegen.proof import bitwise
from opaquegen.codegen.proof.calls import result_of_call
from opaquegen.codegen.proof.case import Case
from opaquegen.codegen.proof.contracts import Words
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.symbolic import Symbolic, join
from opaquegen.codegen.words.contract import WORD_MASK
from opaquegen.codegen.words.program import Op, Routine, Word

_LOGIC = {Op.AND: bitwise.bit_and, Op.OR: bitwise.bit_or, Op.XOR: bitwise.bit_xor}
_SHIFTS = {
    Op.SHIFT_LEFT: bitwise.shift_left,
    Op.SHIFT_RIGHT: bitwise.shift_right,
    Op.SHIFT_RIGHT_SIGNED: bitwise.shift_right_signed,
}


def run_word_program(routine: Routine, case: Case, operands: Mapping[str, Words]) -> Words:
    """`partial(run_word_program, routine)` is the `Implementation` that a prover takes."""
    known: dict[Word, Symbolic] = {}
    for name, words in routine.operands.items():
        known.update(zip(words, operands[name], strict=True))

    def read(word: Word) -> Symbolic:
        return Symbolic.of(word) if isinstance(word, int) else known[word]

    for index, step in enumerate(routine.steps):
        case.place = f"step {index}, which sets {step.outputs[0].name}"
        inputs = [read(word) for word in step.inputs]
        if step.callee:
            outputs: Words = result_of_call(
                case, step.callee.contract, step.callee.arguments(inputs)
            )
        else:
            outputs = _compute(case, step.op, inputs)
        known.update(zip(step.outputs, outputs, strict=True))
    return [read(word) for word in routine.result]


def _compute(case: Case, op: Op, inputs: Words) -> Words:
    match op, inputs:
        case Op.MULTIPLY, [x, y, z, w]:
            return case.split(case.multiply(x, y) + z + w)
        case Op.MULTIPLY_LOW, [x, y, z]:
            return [bitwise.wrap(case, case.multiply(x, y) + z)]
        case Op.ACCUMULATE, [x, y, low, high]:
            return bitwise.wrap_pair(case, case.multiply(x, y) + join([low, high]))
        case Op.ACCUMULATE_SIGNED, [x, y, low, high]:
            return bitwise.accumulate_signed(case, x, y, low, high)
        case Op.ADD, [x, y, carry]:
            return bitwise.add_with_carry(case, x, y, _bit(case, carry))
        case Op.SUBTRACT, [x, y, borrow]:
            flipped = bitwise.bit_not(case.split_if_mask(y))
            difference, carry = case.split(x + flipped + (1 - _bit(case, borrow)))
            return difference, 1 - carry
        case Op.MASK, [bit]:
            return [_bit(case, bit) * WORD_MASK]
        case Op.SELECT, [bit, x, y]:
            return [x if case.decide(_bit(case, bit)) else y]
        case _, [x, amount] if op in _SHIFTS and amount.is_constant:
            return [_SHIFTS[op](case, x, amount.low)]
        case _, [x, y] if op in _LOGIC:
            return [_LOGIC[op](case, x, y)]
    raise Unproved(f"{case.place} is {op.name}, which the checker does not know")


def _bit(case: Case, word: Symbolic) -> Symbolic:
    word = word if word.high <= 1 else case.tighten(word)
    if word.high > 1:
        raise Unproved(f"{case.place} takes a bit, and is given a word of up to {word.high:#x}")
    return word
