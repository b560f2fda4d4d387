"""Instruction selection: the Thumb-2 operations for each step of a word program.

Two things save instructions. A carry stays in the carry flag if nothing changes the flag before its
last use. A shift whose result is used once is "fused": it becomes a shifted operand of its user.

A choice between two words uses SEL, which reads the four GE flags that UADD8 sets.
"""

from collections import defaultdict
from collections.abc import Mapping

from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    BitField,
    Shift,
    Suffix,
    is_immediate,
    spell_number,
)
from opaquegen.codegen.targets.armv7em.emitter.passes.operations import ValueOperation, set_constant
from opaquegen.codegen.words.contract import WORD_MASK
from opaquegen.codegen.words.program import Op, Routine, Step, Word, WordValue

_SHIFTS = {Op.SHIFT_LEFT: "lsl", Op.SHIFT_RIGHT: "lsr", Op.SHIFT_RIGHT_SIGNED: "asr"}
_LOGIC = {Op.AND: "and", Op.OR: "orr", Op.XOR: "eor"}
_WITH_COMPLEMENT = {"and": "bic", "orr": "orn"}
_SUMS = (Op.ADD, Op.SUBTRACT)
_LONG_PRODUCTS = {  # the mnemonic for a plain product, and for one that adds to its result
    Op.MULTIPLY: ("umull", "umaal"),
    Op.ACCUMULATE: ("umull", "umlal"),
    Op.ACCUMULATE_SIGNED: ("smull", "smlal"),
}
_BYTE_BITS = 8
_EACH_BYTE = 0x0101_0101


def select_instructions(routine: Routine) -> tuple[list[ValueOperation], dict[WordValue, int]]:
    """The operations, and the number for each constant value that they need in a register."""
    selector = _Selector(routine)
    return selector.operations, {value: number for number, value in selector.constants.items()}


class _Selector:
    def __init__(self, routine: Routine) -> None:
        self.operations: list[ValueOperation] = []
        self.constants: dict[int, WordValue] = {}
        self._steps = routine.steps
        self._uses: Mapping[Word, list[int]] = _uses(routine)
        self._small_selectors = {
            routine.operands[operand.name][0]
            for operand in routine.contract.operands
            if operand.selector and operand.bound.minimum == 0 and operand.bound.limit <= _BYTE_BITS
        }
        self._fused: dict[Word, tuple[WordValue, Shift]] = {}  # each fused shift, by its result
        self._flag: tuple[WordValue, Op] | None = None  # the carry flag's bit, and what set it
        self._chosen_by: Word | None = None  # the bit that the GE flags hold
        # The selector, the next threshold and the thermometer's value: see _compare_selector.
        self._thermometer: tuple[Word, int, WordValue] | None = None
        # The latest sum. `sbc mask, x, x` works with any x, and this one is in a register already.
        self._recent = WordValue("unset")
        for position, step in enumerate(routine.steps):
            self._position = position
            self._select(step)

    def _select(self, step: Step) -> None:
        if step.op in _LONG_PRODUCTS:
            self._long_product(step)
        elif step.op in _SUMS:
            if not self._compare_selector(step):
                self._sum(step)
        elif step.op in _SHIFTS:
            self._shift(step)
        elif step.op in _LOGIC:
            self._logic(step)
        elif step.op is Op.MULTIPLY_LOW:
            x, y, z = step.inputs
            inputs = map(self._register, (x, y) if z == 0 else (x, y, z))
            self._emit("mul" if z == 0 else "mla", step.outputs[0], *inputs, step=step)
        elif step.op is Op.MASK:
            self._mask(step.outputs[0], step.inputs[0], step)
        else:
            self._choose(step)

    def _emit(
        self,
        mnemonic: str,
        output: WordValue,
        *inputs: WordValue,
        suffix: Suffix = None,
        step: Step | None = None,
    ) -> WordValue:
        self.operations.append(ValueOperation(mnemonic, (output,), inputs, suffix, step=step))
        return output

    def _register(self, word: Word) -> WordValue:
        if isinstance(word, WordValue):
            return word
        if word not in self.constants:
            self.constants[word] = WordValue(f"#{spell_number(word)}")
        return self.constants[word]

    def _last_operand(self, word: Word) -> tuple[tuple[WordValue, ...], Suffix]:
        """The inputs and suffix for a last operand, which alone may be constant or shifted."""
        if word in self._fused:
            source, shift = self._fused[word]
            return (source,), shift
        if isinstance(word, int) and is_immediate(word):
            return (), word
        return (self._register(word),), None

    def _must_be_last(self, x: Word, y: Word) -> bool:
        """Whether to exchange x and y, because x is a constant or a fused shift."""
        return x in self._fused or (isinstance(x, int) and y not in self._fused)

    def _addend(self, word: Word) -> WordValue:
        """A word that a long product adds to and overwrites. A constant needs a fresh copy."""
        if isinstance(word, WordValue):
            return word
        value = WordValue(f"#{spell_number(word)}")
        self.operations += set_constant(value, word)
        return value

    def _long_product(self, step: Step) -> None:
        x, y, z, w = step.inputs
        plain, accumulating = _LONG_PRODUCTS[step.op]
        factors = self._register(x), self._register(y)
        if z == 0 and w == 0:
            self.operations.append(ValueOperation(plain, step.outputs, factors, step=step))
            return
        inputs = (self._addend(z), self._addend(w), *factors)
        self.operations.append(
            ValueOperation(accumulating, step.outputs, inputs, tied=2, step=step)
        )

    def _shift(self, step: Step) -> None:
        (result,), (x, amount) = step.outputs, step.inputs
        assert isinstance(amount, int)
        source, mnemonic = self._register(x), _SHIFTS[step.op]
        if self._can_fuse(result):
            self._fused[result] = source, Shift(mnemonic, amount)
        else:
            self._emit(mnemonic, result, source, suffix=amount, step=step)

    def _can_fuse(self, shifted: WordValue) -> bool:
        position, *others = self._uses[shifted]
        if others or position == len(self._steps):
            return False
        user = self._steps[position]
        x, y = user.inputs[0], user.inputs[min(1, len(user.inputs) - 1)]
        if user.op is Op.SUBTRACT:
            return y is shifted
        other = y if x is shifted else x
        is_free = isinstance(other, WordValue) and other not in self._fused
        return (user.op is Op.ADD or user.op in _LOGIC) and shifted in (x, y) and is_free

    def _logic(self, step: Step) -> None:
        x, y = step.inputs
        if self._must_be_last(x, y):
            x, y = y, x
        mnemonic = _LOGIC[step.op]
        last, suffix = self._last_operand(y)
        if isinstance(y, int) and last:
            if mnemonic in _WITH_COMPLEMENT and is_immediate(y ^ WORD_MASK):
                mnemonic, last, suffix = _WITH_COMPLEMENT[mnemonic], (), y ^ WORD_MASK
            elif mnemonic == "and" and y & (y + 1) == 0:
                mnemonic, last, suffix = "ubfx", (), BitField(0, y.bit_length())
        self._emit(mnemonic, step.outputs[0], self._register(x), *last, suffix=suffix, step=step)

    def _sum(self, step: Step) -> None:
        (result, carry_out), (x, y, carry_in) = step.outputs, step.inputs
        adds = step.op is Op.ADD
        mnemonic = "add" if adds else "sub"
        if carry_in != 0:
            self._load_flag(carry_in, step.op)
            mnemonic = "adc" if adds else "sbc"
        if mnemonic != "sbc" and self._must_be_last(x, y):
            x, y, mnemonic = y, x, mnemonic if adds else "rsb"
        last, suffix = self._last_operand(y)
        if carry_out in self._uses:
            mnemonic += "s"
            self._flag = carry_out, step.op
        self._recent = self._emit(
            mnemonic, result, self._register(x), *last, suffix=suffix, step=step
        )
        if carry_out in self._uses and not self._lives_in_flag(carry_out, step.op):
            self._save_flag(carry_out, step.op)

    def _lives_in_flag(self, carry: WordValue, producer: Op) -> bool:
        """Whether every use of this carry can read the flag before anything changes it."""
        uses = self._uses[carry]
        if uses[-1] == len(self._steps):
            return False
        if any(map(self._changes_flag, self._steps[self._position + 1 : uses[-1]])):
            return False
        flag_input = {producer: 2, Op.MASK: 0, Op.SELECT: 0}
        return all(
            flag_input.get(user.op) == index
            for user in (self._steps[position] for position in uses)
            for index, word in enumerate(user.inputs)
            if word is carry
        )

    def _changes_flag(self, step: Step) -> bool:
        return step.op in _SUMS and (step.outputs[1] in self._uses or step.inputs[2] != 0)

    def _save_flag(self, carry: WordValue, producer: Op) -> None:
        """Copy the carry or borrow to a register as 0 or 1. Arm's flag is clear after a borrow."""
        mask = self._emit("sbc", WordValue("mask"), self._recent, self._recent)
        if producer is Op.ADD:
            self._emit("add", carry, mask, suffix=1)
        else:
            self._emit("rsb", carry, mask, suffix=0)

    def _load_flag(self, carry: Word, consumer: Op) -> None:
        """Put a carry or borrow in the flag, unless it is still there."""
        if self._flag != (carry, consumer):
            mnemonic, suffix = ("subs", 1) if consumer is Op.ADD else ("rsbs", 0)
            self._emit(mnemonic, WordValue("unused"), self._register(carry), suffix=suffix)
            self._flag = None

    def _mask(self, mask: WordValue, bit: Word, step: Step | None = None) -> WordValue:
        """Set `mask` to all ones if the bit is 1, and to zero otherwise."""
        if self._flag == (bit, Op.SUBTRACT):
            return self._emit("sbc", mask, self._recent, self._recent, step=step)
        if self._flag == (bit, Op.ADD):
            inverse = self._emit("sbc", WordValue("mask"), self._recent, self._recent)
            return self._emit("mvn", mask, inverse, step=step)
        return self._emit("rsb", mask, self._register(bit), suffix=0, step=step)

    def _choose(self, step: Step) -> None:
        bit, if_one, if_zero = step.inputs
        if self._chosen_by != bit:
            mask = self._mask(WordValue("mask"), bit)
            self._emit("uadd8", WordValue("unused"), mask, mask)
            self._chosen_by = bit
        self._emit("sel", step.outputs[0], *map(self._register, (if_one, if_zero)), step=step)

    def _compare_selector(self, step: Step) -> bool:
        """Compile the comparison "selector < n" of a table lookup to one instruction, if possible.

        A lookup compares its selector with n = 1, 2, 3 and so on, and chooses by each result. The
        "thermometer" is a word with 0xff >> selector in each byte. UADD8 doubles the bytes and
        puts their carries in the GE flags, and the nth doubling carries exactly if selector < n.

        Returns False, having emitted nothing, if the step is not such a comparison.
        """
        (difference, bit), (selector, threshold, borrow) = step.outputs, step.inputs
        if step.op is Op.ADD or selector not in self._small_selectors or borrow != 0:
            return False
        if threshold not in range(_BYTE_BITS) or difference in self._uses:
            return False
        if not self._only_chooses(bit):
            return False
        if threshold == 1:
            self._thermometer = selector, 1, self._new_thermometer(selector)
        if self._thermometer is None or self._thermometer[:2] != (selector, threshold):
            return False
        _, count, level = self._thermometer
        level = self._emit("uadd8", WordValue("thermometer"), level, level, step=step)
        self._thermometer, self._chosen_by = (selector, count + 1, level), bit
        return True

    def _new_thermometer(self, selector: Word) -> WordValue:
        top_bits = self._register(0x80 * _EACH_BYTE)
        one_hot = self._emit("ror", WordValue("one_hot"), top_bits, self._register(selector))
        below = self._emit("sub", WordValue("below"), one_hot, suffix=_EACH_BYTE)
        return self._emit("orr", WordValue("thermometer"), below, one_hot)

    def _only_chooses(self, bit: WordValue) -> bool:
        """Whether the bit is used only by choices that come directly after this step."""
        count = len(self._uses[bit])
        following = self._steps[self._position + 1 :][:count]
        return count == sum(step.op is Op.SELECT and step.inputs[0] is bit for step in following)


def _uses(routine: Routine) -> dict[Word, list[int]]:
    """The positions of the steps that read each word. The result counts as one more step."""
    uses = defaultdict(list)
    for position, words in enumerate([*(step.inputs for step in routine.steps), routine.result]):
        for word in words:
            uses[word].append(position)
    return dict(uses)
