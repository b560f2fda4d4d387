"""Generates Keccak-f[1600] as Thumb-2.

A round reads one copy of the state and writes another: the caller's, and one in the stack frame.
`fast` has two rounds in its loop, one for each direction. `small` has one, and swaps two pointers.

A round first computes theta's ten corrections, and keeps as many of them in registers as fit. It
then makes the new state a row at a time. No rotation gets an instruction: see `OwedRotations`.
Loads come in runs, as each load after the first of a run takes one cycle instead of two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from opaquegen.codegen.kernels.keccak import (
    COLUMNS,
    CORRECTIONS,
    MOVES,
    ROUND_CONSTANTS,
    ROUNDS,
    WORD_BITS,
    WORDS,
    Column,
    Row,
    Word,
    owed_rotations,
    words_of,
)
from opaquegen.codegen.targets.arm.registers import LR, PC, SP, register_name
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.alignment import aligned, every_instruction
from opaquegen.codegen.targets.armv7em.emitter.instructions import (
    WORD_BYTES,
    Instruction,
    Shift,
    Thumb2Listing,
)
from opaquegen.codegen.targets.armv7em.keccak_schedule import ConstantHalf, Need, best_schedule

CONSTANTS_SYMBOL = "round_constants"

_STATE, _OTHER_STATE = 0, 1
_ROW_REGISTERS = 6  # five for chi's inputs, and one for its output

# The frame holds a copy of the state, the addresses of the next constant and of the end of the
# constants, and a slot for each correction.
_NEXT_CONSTANT = WORD_BYTES * len(WORDS)
_END_OF_CONSTANTS = _NEXT_CONSTANT + WORD_BYTES
_SLOTS = {column: _END_OF_CONSTANTS + WORD_BYTES * n for n, column in enumerate(COLUMNS, 1)}
_FRAME_SIZE = max(_SLOTS.values()) + WORD_BYTES
_CONSTANT_SIZE = 2 * WORD_BYTES


def constants() -> list[int]:
    """Iota's constants, rotated to match the words that they are XORed into."""
    owed = owed_rotations().of_word
    return [
        (value << WORD_BITS | value) >> owed[Word(0, 0, half)] & 2**WORD_BITS - 1
        for halves in ROUND_CONSTANTS
        for half, value in enumerate(halves)
    ]


@dataclass(frozen=True)
class _Held:
    """A value in a register. It is that register rotated left by `owed` bits."""

    register: int
    owed: int = 0

    def rotated(self, amount: int) -> "_Held":
        return _Held(self.register, self.owed + amount)


class _Round:
    """Writes one round, from the state at register `source` to the state at register `target`."""

    def __init__(
        self, code: Thumb2Listing, registers: Sequence[int], source: int, target: int
    ) -> None:
        self._code, self._source, self._target = code, source, target
        self._free = list(registers)
        self._schedule = best_schedule(len(registers) - _ROW_REGISTERS)
        self._corrections: dict[Column, _Held] = {}
        self._resident: dict[Need, int] = {}  # the register of each

    def write(self, constant_offset: int) -> Instruction:
        """Returns its last store, which the caller should put where no load directly follows."""
        self._theta()
        self._free.sort()
        *inputs, output = self._free
        stores: list[Instruction] = []
        for row, swaps in zip(self._schedule.rows, self._schedule.swaps, strict=True):
            self._code.heading(f"Rho, pi and chi for {', '.join(f'a{word}' for word in row)}")
            self._load_row(row, inputs, swaps, constant_offset)
            self._code.emit(*stores[-1:])
            moved = [self._correct(*pair) for pair in zip(row, inputs, strict=True)]
            stores.append(self._chi(row, moved, output, constant_offset))
        return stores[-1]

    def _combine(self, mnemonic: str, to: int, first: _Held, second: _Held, text: str) -> _Held:
        amount = (first.owed - second.owed) % WORD_BITS
        shift = Shift("ror", amount) if amount else None
        operands = [first.register, second.register]
        self._code.emit(isa.compute(mnemonic, [to], operands, shift).described(text))
        return _Held(to, first.owed)

    def _load(self, register: int, word: Word) -> None:
        load = isa.load([register], self._source, WORD_BYTES * word.place)
        self._code.emit(load.described(f"a{word}"))

    def _theta(self) -> None:
        """Each parity goes into two corrections, and those links join the parities in one ring."""
        self._code.heading("Theta's parities c and corrections d")
        plan, by_left = owed_rotations(), {c.left: column for column, c in CORRECTIONS.items()}
        ring = [COLUMNS[0]]
        while len(ring) < len(COLUMNS):
            ring.append(CORRECTIONS[by_left[ring[-1]]].right)
        waiting = [
            word
            for column in ring
            for word in sorted(words_of(column), key=lambda word: word != plan.leading[word.column])
        ]
        parities: dict[Column, _Held] = {}
        while waiting:
            # Leave one register, for the one correction that cannot take its left parity's.
            spare = ring[1] not in parities
            run = [(word, self._free.pop(0)) for word in waiting[: len(self._free) - spare]]
            for word, register in run:
                self._load(register, word)
            for word, register in run:
                waiting.remove(word)
                column, held = word.column, _Held(register, plan.of_word[word])
                if parity := parities.get(column):
                    self._combine("eor", parity.register, parity, held, f"c{column} ^= a{word}")
                    self._free.insert(0, register)
                parities.setdefault(column, held)
                if column != ring[0] and not any(later.column == column for later in waiting):
                    left = ring[ring.index(column) - 1]
                    to = self._free.pop() if left == ring[0] else parities[left].register
                    self._correction(by_left[left], parities, to)
        self._correction(by_left[ring[-1]], parities, parities[ring[-1]].register)
        self._free.append(parities[ring[0]].register)

    def _correction(self, column: Column, parities: dict[Column, _Held], to: int) -> None:
        rule = CORRECTIONS[column]
        right = parities[rule.right].rotated(rule.rotation)
        text = f"d{column} = c{rule.left} ^ c{rule.right}{' <<< 1' * rule.rotation}"
        self._corrections[column] = self._combine("eor", to, parities[rule.left], right, text)
        if column in self._schedule.stored:
            self._code.emit(isa.store([to], SP, _SLOTS[column]))
        if column in self._schedule.resident_at_first:
            self._resident[column] = to
        else:
            self._free.append(to)

    def _load_row(
        self, row: Row, inputs: Sequence[int], swaps: dict[Need, Need], constant_offset: int
    ) -> None:
        """A constant's address comes first, so that the load of the constant need not wait."""
        for needed, given_up in swaps.items():
            self._resident[needed] = self._resident.pop(given_up)
            if isinstance(needed, ConstantHalf):
                self._code.emit(isa.load([self._resident[needed]], SP, _NEXT_CONSTANT))
        for word, register in zip(row, inputs, strict=True):
            self._load(register, MOVES[word].source)
        for needed in swaps:
            register = self._resident[needed]
            if isinstance(needed, ConstantHalf):
                self._load_constant(register, constant_offset, needed.half)
            else:
                self._code.emit(isa.load([register], SP, _SLOTS[needed]).described(f"d{needed}"))

    def _load_constant(self, register: int, offset: int, half: int) -> None:
        """It replaces the address that `register` holds."""
        load = isa.load([register], register, offset + WORD_BYTES * half)
        self._code.emit(load.described("iota's constant"))

    def _correct(self, word: Word, register: int) -> _Held:
        source, rotation = MOVES[word].source, MOVES[word].rotation
        loaded = _Held(register, owed_rotations().of_word[source])
        text = f"b{word.x} = (a{source} ^ d{source.column}) <<< {rotation}"
        correction = _Held(self._resident[source.column], self._corrections[source.column].owed)
        return self._combine("eor", register, correction, loaded, text).rotated(rotation)

    def _chi(self, row: Row, b: Sequence[_Held], output: int, constant_offset: int) -> Instruction:
        """Stores four words, and returns the store of the fifth. That one may take a constant."""
        stores: list[Instruction] = []
        for word in reversed(row):
            self._code.emit(*stores[-1:])
            x, following, after = word.x, (word.x + 1) % 5, (word.x + 2) % 5
            mask = self._combine("bic", output, b[after], b[following], "")
            self._combine("eor", output, b[x], mask, f"b{x} ^ (~b{following} & b{after})")
            store = isa.store([output], self._target, WORD_BYTES * word.place)
            stores.append(store.described(f"the new a{word}"))
        if row[0].y == 0:
            constant = self._resident.get(ConstantHalf(row[0].half))
            if constant is None:
                constant = b[0].register
                self._code.emit(isa.load([constant], SP, _NEXT_CONSTANT))
                self._load_constant(constant, constant_offset, row[0].half)
            self._code.emit(isa.compute("eor", [output], [output, constant]).described("iota"))
        return stores[-1]


def _saved(reserved: Sequence[int]) -> list[int]:
    return [register for register in range(4, 12) if register not in reserved]


def stack_size(reserved: Sequence[int]) -> int:
    return _FRAME_SIZE + WORD_BYTES * (len(_saved(reserved)) + 1)  # with the return address


def _end_of_loop(code: Thumb2Listing, last_store: Instruction, rounds: int) -> None:
    """Sets the flags for the loop's branch. It uses r2 and r3, which `last_store` does not."""
    code.heading("Step to the next constant, and stop after the last.")
    code.emit(isa.load([2], SP, _NEXT_CONSTANT), isa.load([3], SP, _END_OF_CONSTANTS), last_store)
    code.emit(isa.compute("adds", [2], [2], rounds * _CONSTANT_SIZE))
    code.emit(isa.store([2], SP, _NEXT_CONSTANT), isa.compute("cmp", [], [2, 3]))


def permutation(small: bool, reserved: Sequence[int]) -> Thumb2Listing:
    pointers = (_STATE, _OTHER_STATE) if small else (_STATE,)
    registers = [r for r in (*range(SP), LR) if r not in (*pointers, *reserved)]
    code = Thumb2Listing()
    code.emit(isa.push([*_saved(reserved), LR]), isa.reserve_stack(_FRAME_SIZE))
    code.emit(*isa.address_of(2, CONSTANTS_SYMBOL))
    code.emit(isa.compute("add", [3], [2], ROUNDS * _CONSTANT_SIZE))
    code.emit(isa.store([2, 3], SP, _NEXT_CONSTANT))
    if small:
        code.emit(isa.compute("mov", [_OTHER_STATE], [SP]))
    code.label(".Lround", aligned=True)
    if small:
        _end_of_loop(code, _Round(code, registers, _STATE, _OTHER_STATE).write(0), rounds=1)
        code.heading(f"Swap {register_name(_STATE)} and {register_name(_OTHER_STATE)}.")
        for to, value in ((2, _STATE), (_STATE, _OTHER_STATE), (_OTHER_STATE, 2)):
            code.emit(isa.compute("mov", [to], [value]))
    else:
        code.emit(_Round(code, registers, _STATE, SP).write(0))
        _end_of_loop(code, _Round(code, registers, SP, _STATE).write(_CONSTANT_SIZE), rounds=2)
    code.emit(isa.branch("ne", ".Lround"))
    code.emit(isa.release_stack(_FRAME_SIZE), isa.pop([*_saved(reserved), PC]))
    return aligned(code.lines, every_instruction)
