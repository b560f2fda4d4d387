"""Prints a formula as a Thumb-2 function that C can call, made of calls to the field routines.

The routines take one element in the "accumulator", which is r0 upwards, and leave their result
there. They preserve no register, so everything else is kept in the stack frame. From sp upwards:

    one word for each bit that the formula computes, and one for the loop counter if it has a loop
    the slots for field elements
    a word of padding, if that is needed to keep sp 8-byte aligned
    the arguments that arrived in r0-r3
    the caller's r4-r11 except a reserved one, and the return address
"""

from collections.abc import Mapping

from opaquegen.codegen.formulas.c_printer import (
    constant_symbol,
    contract_lines,
    origin_lines,
    prototype,
    remark,
)
from opaquegen.codegen.formulas.expression import equation, operand
from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Program
from opaquegen.codegen.targets.arm.convention import Behind, callee_saved
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, are_low
from opaquegen.codegen.targets.armv7em.chaining import Move, plan
from opaquegen.codegen.targets.armv7em.convention import field_convention, word_operand
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Thumb2Listing
from opaquegen.codegen.words.contract import to_words
from opaquegen.errors import UsageError

_MAX_OFFSET = 4095  # the largest that ADDW and LDR can encode
_POINTER, _OTHER_BIT = 8, 11  # scratch registers outside the accumulator
_SQUARINGS_PER_TURN = 5
_LOOP_LENGTH = 5  # the instructions that count the turns
_BIT_MNEMONICS = {"and": "and", "or": "orr"}


class _FormulaWriter:
    """Lays out one formula's stack frame, and writes its instructions."""

    def __init__(self, program: Program, reserved: tuple[int, ...]) -> None:
        self.program, self.plan = program, plan(program)
        self.storage = self.plan.storage
        self.routines = program.field.routines()
        self.element_bytes = 4 * program.field.words
        self.accumulator = range(program.field.words)
        self.code = Thumb2Listing()
        self.reserved, self.bit = reserved, word_operand(reserved)
        self.saved = callee_saved(reserved)
        self.saved_bytes = 4 * (len(self.saved) + 1)  # with the return address

        bits = [step for step in program.steps if step.kind is NodeKind.WORD]
        self.bit_offsets = {bit: 4 * index for index, bit in enumerate(bits)}
        self.counter_offset = 4 * len(bits)
        has_loop = any(step.operation == "square_times" for step in program.steps)
        self.slots_offset = self.counter_offset + 4 * has_loop
        self.pushed_arguments = min(4, len(program.parameters))
        size = self.slots_offset + self.storage.slot_count * self.element_bytes
        self.locals_size = size + (size + 4 * self.pushed_arguments + self.saved_bytes) % 8
        self.frame_size = self.locals_size + 4 * self.pushed_arguments + self.saved_bytes

    def _emit(self, instruction: Instruction, comment: str = "") -> None:
        self.code.emit(instruction.described(comment))

    def _reachable(self, offset: int) -> int:
        if offset > _MAX_OFFSET:
            raise UsageError(
                f"{self.program.origin} needs more than {_MAX_OFFSET} bytes of values at once, "
                "which its assembly cannot address. Split the formula."
            )
        return offset

    def _load_word(self, register: int, offset: int, comment: str = "") -> None:
        self._emit(isa.load([register], SP, self._reachable(offset)), comment)

    def _load_argument(self, register: int, name: str) -> None:
        index = [parameter.name for parameter in self.program.parameters].index(name)
        # Arguments after the fourth are on the caller's stack, above the saved registers.
        on_callers_stack = self.saved_bytes if index >= 4 else 0
        self._load_word(register, self.locals_size + 4 * index + on_callers_stack, name)

    def _point_at_member(self, register: int, member: Member) -> None:
        self._load_argument(register, member.parameter)
        self._move_to_member(register, member, register, 0)

    def _move_to_member(self, register: int, member: Member, base: int, base_offset: int) -> None:
        """Point at a member, given that `base` points `base_offset` elements into its parameter."""
        distance = self._reachable((member.offset - base_offset) * self.element_bytes)
        if distance or register != base:
            # ADDS is used for its 16-bit form. Nothing reads the flags that it sets.
            short = register == base and are_low(register) and distance < 256
            add = isa.compute("adds" if short else "add", [register], [base], distance)
            self._emit(add, str(member))

    def _member(self, value: Node) -> Member | None:
        """Where a value is, if that is in an argument."""
        return value.member or self.storage.in_place.get(value)

    def _slot_offset(self, value: Node) -> int | None:
        slot = self.storage.slots.get(value)
        return None if slot is None else self.slots_offset + slot * self.element_bytes

    def _point_at(self, register: int, value: Node) -> None:
        """Put an element's address in a register. It may be an argument, a slot or a constant."""
        if member := self._member(value):
            self._point_at_member(register, member)
        elif (offset := self._slot_offset(value)) is not None:
            address = isa.compute("add", [register], [SP], self._reachable(offset))
            self._emit(address, operand(value))
        else:
            self.code.emit(*isa.address_of(register, constant_symbol(value)))

    def _load_accumulator(self, value: Node) -> None:
        if self._slot_offset(value) == 0:
            self._emit(isa.load_multiple(self.accumulator, SP), operand(value))
        else:
            self._point_at(0, value)
            self._emit(isa.load_multiple(self.accumulator, 0))

    def _store_accumulator(self, value: Node) -> None:
        """Store the accumulator, unless the value needs no place in memory."""
        if self._slot_offset(value) == 0:
            self._emit(isa.store_multiple(self.accumulator, SP), operand(value))
        elif value in self.storage.slots or value in self.storage.in_place:
            self._point_at(_POINTER, value)
            self._emit(isa.store_multiple(self.accumulator, _POINTER))

    def _fetch_word(self, register: int, value: Node) -> None:
        if value.member:
            self._load_argument(register, value.member.parameter)
        elif value.operation != "constant":
            self._load_word(register, self.bit_offsets[value], value.name)
        else:
            self._set_number(register, value.number)

    def _set_number(self, register: int, number: int) -> None:
        self._emit(isa.compute("movw", [register], [], number & 0xFFFF))
        if number >> 16:
            self._emit(isa.compute("movt", [register], [], number >> 16), str(number))

    def _store_bit(self, register: int, bit: Node) -> None:
        self._emit(isa.store([register], SP, self._reachable(self.bit_offsets[bit])))

    def _pass_operands(self, move: Move) -> str:
        """Put the operands where the move's routine expects them, and return its symbol."""
        contract = self.routines[move.routine].contract
        convention = field_convention(contract, self.reserved)
        pointers: dict[int, Node] = {}
        words: dict[int, Node] = {}
        loaded = None
        for wanted, value in zip(contract.operands, move.operands, strict=True):
            place = convention.operands[wanted.name]
            if isinstance(place, Behind):
                pointers[place.pointer] = value
            elif value.kind is NodeKind.WORD:
                words[place.registers[0]] = value
            elif not move.chained:
                loaded = value
        at_sp = loaded is not None and self._slot_offset(loaded) == 0
        self._set_registers({0: loaded} | pointers if loaded and not at_sp else pointers, words)
        if loaded:
            load = isa.load_multiple(self.accumulator, SP if at_sp else 0)
            self._emit(load, operand(loaded))
        return convention.symbol(contract)

    def _set_registers(self, pointers: Mapping[int, Node], words: Mapping[int, Node]) -> None:
        """Point at these elements and fetch these words.

        The loads come first, since consecutive ones are pipelined. Two members of one structure
        share a load.
        """
        members = {r: member for r, value in pointers.items() if (member := self._member(value))}
        known: dict[str, tuple[int, int]] = {}  # by parameter: a register, and its offset in it
        by_offset = sorted(members.items(), key=lambda pair: pair[1].offset)
        for register, member in by_offset:
            if member.parameter not in known:
                self._load_argument(register, member.parameter)
                known[member.parameter] = register, 0
        for register, value in words.items():
            self._fetch_word(register, value)
        for register, member in by_offset:
            self._move_to_member(register, member, *known[member.parameter])
            known[member.parameter] = register, member.offset
        for register, value in pointers.items():
            if register not in members:
                self._point_at(register, value)

    def _square_times(self, move: Move) -> None:
        """Counting is slow, as the counter lives in the frame. So a turn may square many times."""
        call = isa.call(self._pass_operands(move))
        per_turn = 1 if self.program.compact else _SQUARINGS_PER_TURN
        turns, rest = divmod(move.step.number, per_turn)
        if move.step.number < per_turn + _LOOP_LENGTH:
            self.code.emit(*[call] * move.step.number)
            return
        self.code.emit(*[call] * rest)
        self._set_number(self.bit, turns)
        self.code.label("1")
        self._emit(isa.store([self.bit], SP, self.counter_offset), "turns left")
        self.code.emit(*[call] * per_turn)
        self._load_word(self.bit, self.counter_offset)
        self._emit(isa.compute("subs", [self.bit], [self.bit], 1))
        self._emit(isa.branch("ne", "1b"))

    def _bit_step(self, move: Move) -> None:
        """A step whose result is one bit, which is stored in the frame."""
        step, first = move.step, move.operands[0]
        if step.operation == "is_zero":
            self._emit(isa.call(self._pass_operands(move)))
            self._store_bit(0, step)
            return
        if step.operation == "parity":
            if not move.chained:
                self._point_at(self.bit, first)
                self._emit(isa.load([self.bit], self.bit))
            self._emit(isa.compute("and", [self.bit], [0 if move.chained else self.bit], 1))
        elif step.operation == "not":
            self._fetch_word(self.bit, first)
            self._emit(isa.compute("eor", [self.bit], [self.bit], 1))
        else:
            self._fetch_word(self.bit, first)
            self._fetch_word(_OTHER_BIT, move.operands[1])
            self._emit(
                isa.compute(_BIT_MNEMONICS[step.operation], [self.bit], [self.bit, _OTHER_BIT])
            )
        self._store_bit(self.bit, step)

    def _element_step(self, move: Move) -> None:
        """A step whose result is a field element."""
        step = move.step
        if step.callee:
            self._point_at(0, step)
            self._point_at(1, move.operands[0])
            self._emit(isa.call(step.callee.name))
            return
        if step.operation == "square_times":
            self._square_times(move)
        elif step.operation != "copy":
            self._emit(isa.call(self._pass_operands(move)))
        elif not move.chained:
            self._load_accumulator(move.operands[0])
        self._store_accumulator(step)

    def body(self) -> Thumb2Listing:
        self._emit(isa.push([*range(self.pushed_arguments), *self.saved, LR]))
        if self.locals_size:
            self._emit(isa.reserve_stack(self._reachable(self.locals_size)))
        for move in self.plan.moves:
            note = remark(self.program, move.step)
            if move.reuses_difference:
                note = f"tight, from the difference plus twice {operand(move.operands[1])}"
            self.code.heading(equation(self.program, move.step) + (note and f": {note}"))
            (self._bit_step if move.step.kind is NodeKind.WORD else self._element_step)(move)
        for member, value in self.storage.deferred.items():
            self.code.heading("Write this output last, since it may share memory with an input.")
            self._load_accumulator(value)
            self._point_at_member(_POINTER, member)
            self._emit(isa.store_multiple(self.accumulator, _POINTER))
        self.code.comment("")
        if self.program.returned:
            self._fetch_word(0, self.program.returned)
        self._emit(isa.release_stack(self._reachable(self.frame_size - self.saved_bytes)))
        self._emit(isa.pop([*self.saved, PC]))
        # Returning from a call to a 32-bit instruction that straddles two words costs a cycle.
        return aligned(self.code.lines, every_instruction)


def definition(program: Program, reserved: tuple[int, ...] = ()) -> str:
    """The formula's function, under a header comment that states its contract."""
    function = _FormulaWriter(program, reserved)
    header = [
        *prototype(program).splitlines(),
        *origin_lines(program),
        *contract_lines(program),
        f"Stack: {function.frame_size} bytes plus what its callees use, left holding secrets.",
    ]
    lines = [*(f"@ {line}" for line in header), f"FUNCTION {program.name}", str(function.body())]
    return "\n".join([*lines, f"END {program.name}"])


def constant_definition(constant: Node, words: int) -> str:
    """A constant element, in a section of its own so that the linker can drop it if unused."""
    symbol = constant_symbol(constant)
    numbers = [f"0x{word:08x}" for word in to_words(constant.number, words)]
    rows = (f"    .word {', '.join(numbers[i : i + 4])}" for i in range(0, words, 4))
    return "\n".join([f'    .section .rodata.{symbol}, "a"', "    .balign 4", f"{symbol}:", *rows])
