"""Chooses the instructions for each step of a word program that has no long multiply.

A carry stays in the carry flag for as long as it can. Nearly every ARMv6-M instruction sets the
flags, so one that is still needed is first saved by SBCS, as the mask C - 1. Constants are built
from bytes, since execute-only flash cannot be read.
"""

from collections import Counter
from collections.abc import Sequence

from opaquegen.codegen.targets.armv6m.emitter.operations import (
    WRITE_CARRY,
    Operation,
    Value,
)
from opaquegen.codegen.targets.armv6m.instructions import LARGEST_IMMEDIATE
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK
from opaquegen.codegen.words.halves import HALF_MASK
from opaquegen.codegen.words.program import Op, Routine, Step, Word

_SHIFTS = {Op.SHIFT_LEFT: "lsls", Op.SHIFT_RIGHT: "lsrs", Op.SHIFT_RIGHT_SIGNED: "asrs"}
_LOGIC = {Op.AND: "ands", Op.OR: "orrs", Op.XOR: "eors"}
_EQUATIONS = {
    **dict.fromkeys(("add", "adds", "cmn"), "{} + {}"),
    **dict.fromkeys(("subs", "cmp"), "{} - {}"),
    **dict.fromkeys(("lsrs", "asrs"), "{} >> {}"),
    "adcs": "{} + {} + carry",
    "sbcs": "{} - {} - borrow",
    "rsbs": "-{}",
    "muls": "{} * {}",
    "lsls": "{} << {}",
    "ands": "{} & {}",
    "orrs": "{} | {}",
    "eors": "{} ^ {}",
    "mvns": "~{}",
    "uxth": "{} & 0xffff",
}


class Selector:
    """Appends to `operations`, a step at a time. `values` holds each word computed so far."""

    def __init__(self, routine: Routine) -> None:
        self.operations: list[Operation] = []
        self.values: dict[Word, Value] = {}
        self._uses = Counter([*routine.result, *(w for step in routine.steps for w in step.inputs)])
        self._block = ""
        self._in_flag: Word | None = None
        self._flag_set_at = 0  # where the chain of carries that is in the flag began
        self._borrows: set[Word] = set()  # the flag holds the opposite of such a bit
        self._saved: dict[Word, Value] = {}
        self._masks: dict[Word, Value] = {}

    def select(self, step: Step) -> None:
        self._block = step.block
        name = step.outputs[0].name
        match step.op, step.inputs:
            case Op.ADD | Op.SUBTRACT, [x, y, carry]:
                self._sum(step, x, y, carry)
                return
            case Op.MULTIPLY_LOW, [x, y, z]:
                result = self._emit("muls", name, self.value(x), self.value(y))
                if z:
                    result = self._emit(self._plain_add(), name, result, self.value(z))
            case Op.MASK, [bit]:
                result = self._mask(name, bit)
            case Op.SELECT, [bit, x, y]:
                change = self._emit("eors", "change", self.value(x), self.value(y))
                change = self._emit("ands", "change", change, self._mask("mask", bit))
                result = self._emit("eors", name, change, self.value(y))
            case _, [x, int(amount)] if step.op in _SHIFTS:
                result = self._emit(_SHIFTS[step.op], name, self.value(x), immediate=amount)
            case _, [x, y] if step.op in _LOGIC:
                result = self._logic(step.op, name, x, y)
            case _:
                raise ValueError(f"ARMv6-M has no instruction for {step.op.name}")
        self.values[step.outputs[0]] = result
        self._uses.subtract(step.inputs)

    def append(self, operation: Operation) -> None:
        if operation.mnemonic in WRITE_CARRY:
            self._vacate_flag()
        self.operations.append(operation)

    def value(self, word: Word) -> Value:
        if word not in self.values:
            if isinstance(word, int):
                self.values[word] = self._constant(word)
            elif word in self._borrows:
                self.values[word] = self._emit("rsbs", word.name, self._save(word), immediate=0)
            else:
                self.values[word] = self._emit("adds", word.name, self._save(word), immediate=1)
        return self.values[word]

    def _emit(
        self, mnemonic: str, name: str, *sources: Value, immediate: int | None = None
    ) -> Value:
        operation = self._operation(mnemonic, name, sources, immediate)
        self.append(operation)
        return operation.target or sources[0]

    def _operation(
        self, mnemonic: str, name: str, sources: Sequence[Value], immediate: int | None
    ) -> Operation:
        equation = _EQUATIONS[mnemonic].format(*(source.name for source in sources), immediate)
        target = None if mnemonic in ("cmp", "cmn") else Value(name)
        comment = f"{name} = {equation}" if target else f"the carry of {equation}"
        return Operation(mnemonic, target, tuple(sources), immediate, None, comment, self._block)

    def _constant(self, number: int) -> Value:
        """The instructions go before the current chain of carries, where the flag is free."""
        position = self._flag_set_at if self._flag_is_needed() else len(self.operations)
        if not self._flag_is_needed():
            self._in_flag = None
        steps: list[tuple[str, int | None]] = []
        start = number
        if number ^ WORD_MASK <= LARGEST_IMMEDIATE:
            start, steps = number ^ WORD_MASK, [("mvns", None)]
        while start > LARGEST_IMMEDIATE:
            if low := start & LARGEST_IMMEDIATE:
                steps.insert(0, ("adds", low))
                start -= low
            shift = min((start & -start).bit_length() - 1, start.bit_length() - 8)
            steps.insert(0, ("lsls", shift))
            start >>= shift
        value, built = Value(str(start), home=start), []
        for mnemonic, immediate in steps:
            target = Value(f"{number:#x}")
            built.append(Operation(mnemonic, target, (value,), immediate))
            value = target
        if built:
            built[-1].comment = value.name
        self.operations[position:position] = built
        self._flag_set_at += len(built)
        return value

    def _flag_is_needed(self) -> bool:
        return self._in_flag is not None and self._uses[self._in_flag] > 0

    def _vacate_flag(self) -> None:
        if self._in_flag is not None and self._flag_is_needed():
            self._save(self._in_flag)
        self._in_flag = None

    def _save(self, bit: Word, name: str = "flag") -> Value:
        """The mask C - 1 of a carry or a borrow. SBCS leaves the flag as it is."""
        if bit not in self._saved:
            self._saved[bit] = mask = Value(name)
            comment = f"{name} = {'-borrow' if bit in self._borrows else 'carry - 1'}"
            self.operations.append(Operation("sbcs", mask, comment=comment, block=self._block))
        return self._saved[bit]

    def _is_carry(self, word: Word) -> bool:
        return word is self._in_flag or word in self._saved

    def _mask(self, name: str, bit: Word) -> Value:
        if bit in self._borrows:
            return self._save(bit, name)
        if bit not in self._masks:
            if self._is_carry(bit):
                self._masks[bit] = self._emit("mvns", name, self._save(bit))
            else:
                self._masks[bit] = self._emit("rsbs", name, self.value(bit), immediate=0)
        return self._masks[bit]

    def _logic(self, op: Op, name: str, x: Word, y: Word) -> Value:
        if op is Op.XOR and y == WORD_MASK:
            return self._emit("mvns", name, self.value(x))
        if op is Op.AND and y == HALF_MASK:
            return self._emit("uxth", name, self.value(x))
        if op is Op.AND and isinstance(y, int) and HALF_MASK < y < WORD_MASK and not y & y + 1:
            cleared = WORD_BITS - y.bit_length()
            shifted = self._emit("lsls", name, self.value(x), immediate=cleared)
            return self._emit("lsrs", name, shifted, immediate=cleared)
        return self._emit(_LOGIC[op], name, self.value(x), self.value(y))

    def _plain_add(self) -> str:
        """ADD spares the flag, but overwrites a source."""
        return "add" if self._flag_is_needed() else "adds"

    def _sum(self, step: Step, x: Word, y: Word, carry: Word) -> None:
        (total, carry_out), subtracts = step.outputs, step.op is Op.SUBTRACT
        if not (carry or subtracts) and y is self._in_flag:
            y, carry = 0, y
        if isinstance(x, int) and not subtracts:
            x, y = y, x
        plain = not (carry or subtracts or self._uses[carry_out])
        mnemonic, immediate = "subs" if subtracts else "adds", None
        if carry:
            mnemonic, sources = "sbcs" if subtracts else "adcs", [self.value(x), self.value(y)]
            self._put_in_flag(carry, as_borrow=subtracts)
        elif plain and self._flag_is_needed():
            mnemonic, sources = "add", [self.value(x), self.value(y)]
        elif subtracts and x == 0:
            mnemonic, sources, immediate = "rsbs", [self.value(y)], 0
        else:
            if isinstance(y, int) and y <= LARGEST_IMMEDIATE:
                sources, immediate = [self.value(x)], y
            else:
                sources = [self.value(x), self.value(y)]
            if not self._uses[total] and (subtracts or immediate is None):
                mnemonic = "cmp" if subtracts else "cmn"
        self._uses.subtract(step.inputs)
        self.values[total] = self._emit(mnemonic, total.name, *sources, immediate=immediate)
        if mnemonic != "add":
            self._in_flag = carry_out
            if not carry:
                self._flag_set_at = len(self.operations) - 1
            if subtracts:
                self._borrows.add(carry_out)

    def _put_in_flag(self, bit: Word, *, as_borrow: bool) -> None:
        """Set the flag for ADCS, which adds it, or for SBCS, which subtracts its opposite."""
        as_it_was = self._is_carry(bit) and (bit in self._borrows) == as_borrow
        if as_it_was and bit is self._in_flag:
            return
        source = self._saved[bit] if as_it_was else self.value(bit)
        if as_it_was or as_borrow:
            self._emit("rsbs", "unused", source, immediate=0)
        else:
            self._emit("lsrs", "unused", source, immediate=1)
        self.operations[-1].comment = f"put {source.name} into the carry flag"
        self._flag_set_at = len(self.operations) - 1
