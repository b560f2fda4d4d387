"""Gives each value a register, so that the result lands in its registers with few moves or none.

A first pass gives each value any free register. That usually leaves the result in the wrong ones.
But many of its choices were arbitrary: at an operation, two free registers can be exchanged from
there to the end of the routine, and so can the two that UMAAL adds. A short, seeded random search
finds exchanges that bring each word of the result to the register where it belongs.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from opaquegen.codegen.targets.armv7em.emitter.passes.operations import RoutineBody, ValueOperation
from opaquegen.codegen.words.program import WordValue

_SEARCH_STEPS = 80
_Exchange = tuple[int, int, int]  # the position of an operation, and two registers


@dataclass(slots=True)
class AllocatedOperation:
    """An operation with its registers."""

    operation: ValueOperation
    outputs: list[int]
    inputs: list[int]
    interchangeable: bytes  # registers of which any two can be exchanged from its outputs onwards


def allocate(
    code: RoutineBody, free: Sequence[int], costly: Sequence[int]
) -> tuple[list[AllocatedOperation], dict[int, int]]:
    """The operations with their registers, and the moves that must follow, as {to: from}.

    A `costly` register must be saved before it is used, so it is taken only if no other is free.
    """
    placed, ends = _first_fit(code, free, costly)
    best = _Renaming([item.interchangeable for item in placed], ends).settled()
    chooser = random.Random(0)
    for _ in range(_SEARCH_STEPS):
        if not (detours := best.detours()):
            break
        attempt = best.after(chooser.choice(detours)).settled(keep_last=True)
        if len(attempt.moves) <= len(best.moves):
            best = attempt.settled()
    for position, first, second in best.exchanges:
        renamed = _exchange_table(first, second)
        for item in placed[position:]:
            item.outputs = [renamed[register] for register in item.outputs]
        for item in placed[position + 1 :]:
            item.inputs = [renamed[register] for register in item.inputs]
    return placed, best.moves


def _first_fit(
    code: RoutineBody, free: Sequence[int], costly: Sequence[int]
) -> tuple[list[AllocatedOperation], dict[int, int]]:
    """Take the first vacant register for each value. Also returns where the result ends up."""
    last_user: dict[WordValue, ValueOperation | None] = {
        value: operation for operation in code.operations for value in operation.inputs
    }
    last_user |= dict.fromkeys(code.exit)
    held = {value: register for value, register in code.entry.items() if value in last_user}
    in_play = set(free)
    placed = []
    for operation in code.operations:
        inputs = [held[value] for value in operation.inputs]
        for value in operation.inputs:
            if last_user[value] is operation:
                held.pop(value, None)
        vacant = [register for register in (*free, *costly) if register not in held.values()]
        if operation.base:
            # Reuse the pointer's register last, so that a run of loads can become one LDM.
            vacant.sort(key=lambda register: (register in costly, register == inputs[-1]))
        outputs = inputs[: operation.tied] or vacant[: len(operation.outputs)]
        in_play.update(outputs)
        if operation.tied:
            interchangeable = bytes(outputs) if operation.mnemonic == "umaal" else b""
        else:
            interchangeable = bytes(register for register in vacant if register in in_play)
        for value, register in zip(operation.outputs, outputs, strict=True):
            if value in last_user:
                held[value] = register
        placed.append(AllocatedOperation(operation, outputs, inputs, interchangeable))
    return placed, {wanted: held[value] for value, wanted in code.exit.items()}


def _exchange_table(first: int, second: int) -> bytes:
    """A table that maps every register to itself, except that it exchanges these two."""
    return bytes.maketrans(bytes([first, second]), bytes([second, first]))


@dataclass(frozen=True)
class _Renaming:
    """A state of the search: the exchanges made so far, and their effect."""

    choices: list[bytes]  # each operation's interchangeable registers
    ends: dict[int, int]  # for each result word, the register where it belongs and where it is
    exchanges: tuple[_Exchange, ...] = ()

    @property
    def moves(self) -> dict[int, int]:
        return {wanted: now for wanted, now in self.ends.items() if now != wanted}

    def after(self, exchange: _Exchange) -> "_Renaming":
        position, first, second = exchange
        renamed = _exchange_table(first, second)
        later = [registers.translate(renamed) for registers in self.choices[position:]]
        ends = {wanted: renamed[now] for wanted, now in self.ends.items()}
        return _Renaming(self.choices[:position] + later, ends, (*self.exchanges, exchange))

    def settled(self, *, keep_last: bool = False) -> "_Renaming":
        """Make every exchange that directly puts one more word of the result in its place.

        With `keep_last`, do not begin by undoing the latest exchange.
        """
        kept = set(self.exchanges[-1][1:]) if keep_last else None
        for wanted, now in self.moves.items():
            for position, registers in enumerate(self.choices):
                if now in registers and wanted in registers and {now, wanted} != kept:
                    return self.after((position, now, wanted)).settled()
        return self

    def detours(self) -> list[_Exchange]:
        """The exchanges worth trying at random: those that involve a misplaced word's register."""
        wrong = {register for move in self.moves.items() for register in move}
        return [
            (position, first, second)
            for position, registers in enumerate(self.choices)
            for first in registers
            if first in wrong
            for second in registers
            if second != first
        ]
