"""Generates Keccak-f[1600] as Thumb-2.

A round reads one copy of the state and writes another: the caller's, and one in the stack frame.
`fast` has two rounds in its loop, one for each direction. `small` has one, and swaps two pointers.

A round first computes theta's ten corrections, and keeps as many of them in registers as fit. It
then makes the new state a row at a time. No rotation gets an instruction: see `OwedRotations`.
Loads come in runs, as each load after the first of a run takes one cycle instead of two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from opaquegen.codegen.kernels.keccak import (
    COLUMNS,
    CORRECTIONS,
    MOVES,
    ROUND_CONSTANTS,
    ROUNDS,
    ROWS,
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


def _needs(row: Row) -> list[Column]:
    """The corrections that a row's sources take."""
    return [MOVES[word].source.column for word in row]


@dataclass(frozen=True)
class _Schedule:
    """An order of the rows, and which corrections are in registers for each."""

    rows: Sequence[Row]
    resident_at_first: Sequence[Column]
    swaps: Sequence[dict[Column, Column]]
    """For each row: the corrections that it must load, and those whose registers they take."""

    @property
    def stored(self) -> set[Column]:
        return {column for swaps in self.swaps for column in swaps}

    @property
    def cost(self) -> int:
        return len(self.stored) + sum(map(len, self.swaps))


def _schedule_from(first: Row, capacity: int) -> _Schedule:
    """Each next row shares the most corrections, and the one that is needed last is given up."""
    rows = [first]
    while remaining := [row for row in ROWS if row not in rows]:
        rows.append(max(remaining, key=lambda row: len({*_needs(row)} & {*_needs(rows[-1])})))
    at_first = list(dict.fromkeys(column for row in rows for column in _needs(row)))[:capacity]
    resident, swaps = list(at_first), []
    for number, row in enumerate(rows):
        future = [column for later in rows[number:] for column in _needs(later)] + list(COLUMNS)
        resident.sort(key=future.index)
        swaps.append({column: resident.pop() for column in _needs(row) if column not in resident})
        resident += swaps[-1]
    return _Schedule(rows, at_first, swaps)


@cache
def _best_schedule(capacity: int) -> _Schedule:
    return min((_schedule_from(first, capacity) for first in ROWS), key=lambda each: each.cost)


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
        self._schedule = _best_schedule(len(registers) - _ROW_REGISTERS)
        self._corrections: dict[Column, _Held] = {}

    def write(self, constant_offset: int) -> Instruction:
        """Returns its last store, which the caller should put where no load directly follows."""
        self._theta()
        self._free.sort()
        *inputs, output = self._free
        stores: list[Instruction] = []
        for row, swaps in zip(self._schedule.rows, self._schedule.swaps, strict=True):
            self._code.heading(f"Rho, pi and chi for {', '.join(f'a{word}' for word in row)}")
            self._load_row(row, inputs, swaps)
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
        if column not in self._schedule.resident_at_first:
            self._free.append(to)

    def _load_row(self, row: Row, inputs: Sequence[int], swaps: dict[Column, Column]) -> None:
        for word, register in zip(row, inputs, strict=True):
            self._load(register, MOVES[word].source)
        for needed, given_up in swaps.items():
            register = self._corrections[given_up].register
            self._corrections[needed] = _Held(register, self._corrections[needed].owed)
            self._code.emit(isa.load([register], SP, _SLOTS[needed]).described(f"d{needed}"))

    def _correct(self, word: Word, register: int) -> _Held:
        source, rotation = MOVES[word].source, MOVES[word].rotation
        loaded = _Held(register, owed_rotations().of_word[source])
        text = f"b{word.x} = (a{source} ^ d{source.column}) <<< {rotation}"
        correction = self._corrections[source.column]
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
            constant = b[0].register
            self._code.emit(
                isa.load([constant], SP, _NEXT_CONSTANT),
                isa.load([constant], constant, constant_offset + WORD_BYTES * row[0].half),
                isa.compute("eor", [output], [output, constant]).described("iota"),
            )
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
