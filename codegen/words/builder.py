"""Write a word program step by step. Each method's first argument names its result."""

from collections.abc import Sequence

from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, Contract, Operand
from opaquegen.codegen.words.program import Op, Routine, Step, Word, WordValue

Pair = tuple[WordValue, WordValue]


def _word_names(operand: Operand) -> list[str]:
    if operand.total_words == 1:
        return [operand.name]
    if operand.entries == 1:
        return [f"{operand.name}{word}" for word in range(operand.words)]
    entries, words = range(operand.entries), range(operand.words)
    return [f"{operand.name}{entry}_{word}" for entry in entries for word in words]


class Builder:
    """Collects the steps of one routine. Two results are named together: "t3, carry"."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._operands = {
            operand.name: tuple(WordValue(name) for name in _word_names(operand))
            for operand in contract.operands
        }
        self._steps: list[Step] = []
        self._block = ""

    def operand(self, name: str) -> tuple[WordValue, ...]:
        return self._operands[name]

    def block(self, comment: str) -> None:
        """Head the steps that follow with a comment, ideally their equation."""
        self._block = comment

    def finish(self, result: Sequence[Word]) -> Routine:
        """The routine that returns these words, without the steps that they do not need."""
        if len(result) != self._contract.result.words:
            raise ValueError(f"{self._contract.name} returns {self._contract.result.words} words")
        needed, kept = set(result), []
        for step in reversed(self._steps):
            if needed.intersection(step.outputs):
                needed.update(step.inputs)
                kept.append(step)
        return Routine(self._contract, self._operands, tuple(reversed(kept)), tuple(result))

    def multiply(self, names: str, x: Word, y: Word, z: Word = 0, w: Word = 0) -> Pair:
        """The low and high words of x * y + z + w."""
        return self._pair(Op.MULTIPLY, names, x, y, z, w)

    def multiply_low(self, name: str, x: Word, y: Word, z: Word = 0) -> WordValue:
        """x * y + z modulo 2^32."""
        return self._single(Op.MULTIPLY_LOW, name, x, y, z)

    def accumulate(
        self, names: str, x: Word, y: Word, low: Word = 0, high: Word = 0, *, signed: bool = False
    ) -> Pair:
        """Add x * y to the 64-bit number (low, high), modulo 2^64."""
        return self._pair(Op.ACCUMULATE_SIGNED if signed else Op.ACCUMULATE, names, x, y, low, high)

    def add(self, names: str, x: Word, y: Word, carry: Word = 0) -> Pair:
        """The sum and the carry of x + y + carry. With one name, the second is "carry"."""
        return self._pair(Op.ADD, names if "," in names else f"{names}, carry", x, y, carry)

    def subtract(self, names: str, x: Word, y: Word, borrow: Word = 0) -> Pair:
        """The difference and the borrow of x - y - borrow. With one name, as `add`."""
        return self._pair(Op.SUBTRACT, names if "," in names else f"{names}, borrow", x, y, borrow)

    def add_words(
        self, name: str, xs: Sequence[Word], ys: Sequence[Word], carry: Word = 0
    ) -> tuple[list[Word], Word]:
        """The words name0, name1, ... of xs + ys + carry, and the last carry."""
        total: list[Word] = []
        for index, (x, y) in enumerate(zip(xs, ys, strict=True)):
            word, carry = self.add(f"{name}{index}", x, y, carry)
            total.append(word)
        return total, carry

    def subtract_words(
        self, name: str, xs: Sequence[Word], ys: Sequence[Word], borrow: Word = 0
    ) -> tuple[list[Word], Word]:
        """The words name0, name1, ... of xs - ys - borrow, and the last borrow."""
        difference: list[Word] = []
        for index, (x, y) in enumerate(zip(xs, ys, strict=True)):
            word, borrow = self.subtract(f"{name}{index}", x, y, borrow)
            difference.append(word)
        return difference, borrow

    def shift_left(self, name: str, x: Word, amount: int) -> Word:
        return self._shift(Op.SHIFT_LEFT, name, x, amount)

    def shift_right(self, name: str, x: Word, amount: int, *, signed: bool = False) -> Word:
        return self._shift(Op.SHIFT_RIGHT_SIGNED if signed else Op.SHIFT_RIGHT, name, x, amount)

    def and_(self, name: str, x: Word, y: Word) -> WordValue:
        return self._single(Op.AND, name, x, y)

    def or_(self, name: str, x: Word, y: Word) -> WordValue:
        return self._single(Op.OR, name, x, y)

    def xor(self, name: str, x: Word, y: Word) -> WordValue:
        return self._single(Op.XOR, name, x, y)

    def mask(self, name: str, bit: Word) -> WordValue:
        """All ones if `bit` is 1, zero if it is 0."""
        return self._single(Op.MASK, name, bit)

    def select(self, name: str, bit: Word, if_one: Word, if_zero: Word) -> WordValue:
        return self._single(Op.SELECT, name, bit, if_one, if_zero)

    def call(self, name: str, callee: Routine, *operands: Sequence[Word]) -> list[Word]:
        """The words name0, name1, ... of another routine's result."""
        outputs = [WordValue(f"{name}{index}") for index in range(callee.contract.result.words)]
        inputs = tuple(word for operand in operands for word in operand)
        self._steps.append(Step(Op.CALL, tuple(outputs), inputs, self._block, callee))
        return [*outputs]

    def repeat(self, step: Step, inputs: Sequence[Word]) -> tuple[WordValue, ...]:
        """Take a step of another program, on these inputs."""
        outputs = tuple(WordValue(output.name) for output in step.outputs)
        self._steps.append(Step(step.op, outputs, tuple(inputs), self._block, step.callee))
        return outputs

    def _shift(self, op: Op, name: str, x: Word, amount: int) -> Word:
        if not 0 <= amount < WORD_BITS:
            raise ValueError(f"cannot shift a word by {amount}")
        return self._single(op, name, x, amount) if amount else x

    def _single(self, op: Op, name: str, *inputs: Word) -> WordValue:
        result = WordValue(name)
        self._append(op, (result,), inputs)
        return result

    def _pair(self, op: Op, names: str, *inputs: Word) -> Pair:
        first, second = map(WordValue, names.split(", "))
        self._append(op, (first, second), inputs)
        return first, second

    def _append(self, op: Op, outputs: tuple[WordValue, ...], inputs: tuple[Word, ...]) -> None:
        for word in inputs:
            if isinstance(word, int) and not 0 <= word <= WORD_MASK:
                raise ValueError(f"the constant {word:#x} for {outputs[0].name} is not a word")
        self._steps.append(Step(op, outputs, inputs, self._block))
