"""Prints a field program as an AAPCS function in Thumb-2 that chains the private field routines.

The frame holds, from sp upwards: a word for each bit and for the loop counter, the element slots,
the arguments that came in registers, and r4-r11 and lr. The routines preserve no register, so
nothing but the accumulator is kept in one.
"""

import textwrap
from dataclasses import dataclass

from opaquegen.codegen.fields.pseudo_mersenne.routines import field_routines
from opaquegen.codegen.formulas.c_printer import (
    constant_symbol,
    contract_lines,
    origin_lines,
    prototype,
    remark,
)
from opaquegen.codegen.formulas.chaining import Move, plan
from opaquegen.codegen.formulas.expression import equation, operand
from opaquegen.codegen.formulas.program import Kind, Member, Program, Value
from opaquegen.codegen.targets.armv7em.convention import WORD_OPERAND, Behind, field_convention
from opaquegen.codegen.words.contract import to_words
from opaquegen.errors import UsageError

_SAVED_BYTES = 4 * 9  # r4-r11 and lr
_MAX_OFFSET = 4095  # the reach of ADDW and LDR
_POINTER, _BIT, _OTHER_BIT = 8, WORD_OPERAND, 10
_BIT_MNEMONICS = {"and": "and", "or": "orr"}


@dataclass
class _Line:
    mnemonic: str
    operands: str
    narrow: bool  # a 16-bit encoding
    comment: str = ""

    def __str__(self) -> str:
        text = f"    {self.mnemonic:7} {self.operands}"
        return f"{text:39} @ {self.comment}" if self.comment else text


def _align_wide_instructions(lines: list[_Line]) -> None:
    """A return to a 32-bit instruction that straddles two words costs a cycle; widening is free."""
    unpaired: _Line | None = None
    for line in lines:
        if line.narrow:
            unpaired = None if unpaired else line
        elif unpaired:
            unpaired.mnemonic += ".w"
            unpaired = None


class _Function:
    def __init__(self, program: Program) -> None:
        self.program, self.plan = program, plan(program)
        self.storage = self.plan.storage
        self.routines = field_routines(program.modulus)
        self.element_bytes = 4 * program.modulus.words
        self.accumulator = f"{{r0-r{program.modulus.words - 1}}}"
        self.text: list[_Line | str] = []

        bits = [step for step in program.steps if step.kind is Kind.WORD]
        self.bit_offsets = {bit: 4 * index for index, bit in enumerate(bits)}
        self.counter_offset = 4 * len(bits)
        has_loop = any(step.operation == "square_times" for step in program.steps)
        self.slots_offset = self.counter_offset + 4 * has_loop
        self.pushed_arguments = min(4, len(program.parameters))
        size = self.slots_offset + self.storage.slot_count * self.element_bytes
        self.locals_size = size + (size + 4 * self.pushed_arguments + _SAVED_BYTES) % 8
        self.frame_size = self.locals_size + 4 * self.pushed_arguments + _SAVED_BYTES

    def _emit(self, mnemonic: str, operands: str, comment: str = "", narrow: bool = False) -> None:
        self.text.append(_Line(mnemonic, operands, narrow, comment))

    def _reachable(self, offset: int) -> int:
        if offset > _MAX_OFFSET:
            raise UsageError(
                f"{self.program.origin} needs more than {_MAX_OFFSET} bytes of values at once, "
                "which its assembly cannot address. Split the formula."
            )
        return offset

    def _load_word(self, register: int, offset: int, comment: str = "") -> None:
        narrow = register < 8 and offset < 1024
        self._emit("ldr", f"r{register}, [sp, #{self._reachable(offset)}]", comment, narrow)

    def _load_argument(self, register: int, name: str) -> None:
        index = [parameter.name for parameter in self.program.parameters].index(name)
        on_callers_stack = _SAVED_BYTES if index >= 4 else 0
        self._load_word(register, self.locals_size + 4 * index + on_callers_stack, name)

    def _point_at_member(self, register: int, member: Member) -> None:
        self._load_argument(register, member.parameter)
        if offset := self._reachable(member.offset * self.element_bytes):
            narrow = register < 8 and offset < 256
            operands = f"r{register}, r{register}, #{offset}"
            self._emit("adds" if narrow else "add", operands, f"  .{member.name}", narrow)

    def _slot_offset(self, value: Value) -> int | None:
        slot = self.storage.slots.get(value)
        return None if slot is None else self.slots_offset + slot * self.element_bytes

    def _point_at(self, register: int, value: Value) -> None:
        if member := value.member or self.storage.in_place.get(value):
            self._point_at_member(register, member)
        elif (offset := self._slot_offset(value)) is not None:
            operands = f"r{register}, sp, #{self._reachable(offset)}"
            self._emit("add", operands, operand(value), narrow=register < 8 and offset < 1024)
        else:
            self._emit("movw", f"r{register}, #:lower16:{constant_symbol(value)}")
            self._emit("movt", f"r{register}, #:upper16:{constant_symbol(value)}")

    def _load(self, value: Value) -> None:
        if self._slot_offset(value) == 0:
            self._emit("ldm", f"sp, {self.accumulator}", operand(value))
        else:
            self._point_at(0, value)
            self._emit("ldm", f"r0, {self.accumulator}", narrow=True)

    def _store(self, value: Value) -> None:
        if self._slot_offset(value) == 0:
            self._emit("stm", f"sp, {self.accumulator}", operand(value))
        elif value in self.storage.slots or value in self.storage.in_place:
            self._point_at(_POINTER, value)
            self._emit("stm", f"r{_POINTER}, {self.accumulator}")

    def _word(self, register: int, value: Value) -> None:
        if value.member:
            self._load_argument(register, value.member.parameter)
        elif value.operation != "constant":
            self._load_word(register, self.bit_offsets[value], value.name)
        else:
            self._number(register, value.number)

    def _number(self, register: int, number: int) -> None:
        self._emit("movw", f"r{register}, #{number & 0xFFFF}")
        if number >> 16:
            self._emit("movt", f"r{register}, #{number >> 16}", str(number))

    def _store_bit(self, register: int, bit: Value) -> None:
        offset = self._reachable(self.bit_offsets[bit])
        self._emit("str", f"r{register}, [sp, #{offset}]", narrow=register < 8 and offset < 1024)

    def _pass_operands(self, move: Move) -> str:
        """Put the operands where the routine wants them, and return its symbol."""
        contract = self.routines[move.routine].contract
        convention = field_convention(contract)
        for wanted, value in zip(contract.operands, move.operands, strict=True):
            place = convention.operands[wanted.name]
            if isinstance(place, Behind):
                self._point_at(place.pointer, value)
            elif value.kind is Kind.WORD:
                self._word(place.registers[0], value)
            elif not move.chained:
                self._load(value)
        return convention.symbol(contract)

    def _square_times(self, move: Move) -> None:
        symbol = self._pass_operands(move)
        self._number(_BIT, move.step.number)
        self.text.append("1:")
        self._emit("str", f"r{_BIT}, [sp, #{self.counter_offset}]", "squarings left")
        self._emit("bl", symbol)
        self._load_word(_BIT, self.counter_offset)
        self._emit("subs", f"r{_BIT}, r{_BIT}, #1")
        self._emit("bne.w", "1b")

    def _bit_step(self, move: Move) -> None:
        step, first = move.step, move.operands[0]
        if step.operation == "is_zero":
            self._emit("bl", self._pass_operands(move))
            self._store_bit(0, step)
            return
        if step.operation == "parity":
            if not move.chained:
                self._point_at(_BIT, first)
                self._emit("ldr", f"r{_BIT}, [r{_BIT}]")
            self._emit("and", f"r{_BIT}, r{0 if move.chained else _BIT}, #1")
        elif step.operation == "not":
            self._word(_BIT, first)
            self._emit("eor", f"r{_BIT}, r{_BIT}, #1")
        else:
            self._word(_BIT, first)
            self._word(_OTHER_BIT, move.operands[1])
            self._emit(_BIT_MNEMONICS[step.operation], f"r{_BIT}, r{_BIT}, r{_OTHER_BIT}")
        self._store_bit(_BIT, step)

    def _element_step(self, move: Move) -> None:
        step = move.step
        if step.callee:
            self._point_at(0, step)
            self._point_at(1, move.operands[0])
            self._emit("bl", step.callee.name)
            return
        if step.operation == "square_times":
            self._square_times(move)
        elif step.operation != "copy":
            self._emit("bl", self._pass_operands(move))
        elif not move.chained:
            self._load(move.operands[0])
        self._store(step)

    def _move_sp(self, mnemonic: str, size: int) -> None:
        if size:
            self._emit(mnemonic, f"sp, sp, #{self._reachable(size)}", narrow=size < 512)

    def _heading(self, text: str) -> None:
        self.text += ["", *(f"    @ {line}" for line in textwrap.wrap(text, 94))]

    def body(self) -> list[str]:
        arguments = ", ".join(f"r{index}" for index in range(self.pushed_arguments))
        self._emit("push", f"{{{arguments}, r4-r11, lr}}")
        self._move_sp("sub", self.locals_size)
        for move in self.plan.moves:
            note = remark(self.program, move.step)
            self._heading(equation(self.program, move.step) + (note and f": {note}"))
            (self._bit_step if move.step.kind is Kind.WORD else self._element_step)(move)
        for member, value in self.storage.deferred.items():
            self._heading("The input that this output may be is no longer needed.")
            self._load(value)
            self._point_at_member(_POINTER, member)
            self._emit("stm", f"r{_POINTER}, {self.accumulator}")
        self.text.append("")
        if self.program.returned:
            self._word(0, self.program.returned)
        self._move_sp("add", self.frame_size - _SAVED_BYTES)
        self._emit("pop", "{r4-r11, pc}")
        _align_wide_instructions([line for line in self.text if isinstance(line, _Line)])
        return [str(line) for line in self.text]


def definition(program: Program) -> str:
    function = _Function(program)
    header = [
        *prototype(program).splitlines(),
        *origin_lines(program),
        *contract_lines(program),
        f"Stack: {function.frame_size} bytes and its callees', left holding secrets.",
    ]
    lines = [*(f"@ {line}" for line in header), f"FUNCTION {program.name}", *function.body()]
    return "\n".join([*lines, f"END {program.name}"])


def constant_definition(constant: Value, words: int) -> str:
    symbol = constant_symbol(constant)
    numbers = [f"0x{word:08x}" for word in to_words(constant.number, words)]
    rows = (f"    .word {', '.join(numbers[i : i + 4])}" for i in range(0, words, 4))
    return "\n".join([f'    .section .rodata.{symbol}, "a"', "    .balign 4", f"{symbol}:", *rows])
