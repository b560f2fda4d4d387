"""Give each value a register, so that the result ends up in place with few moves or none.

One forward pass takes any free register. At many operations two registers could as well have
been exchanged from there on: two that are free, or the two that UMAAL adds. A short random walk
over such exchanges then steers each result word into its own register.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from opaquegen.codegen.targets.armv7em.emitter.operations import Code, Operation
from opaquegen.codegen.words.program import Value

_WALK_LENGTH = 80
_Exchange = tuple[int, int, int]  # the position of an operation, and two registers


@dataclass(slots=True)
class Placed:
    """An operation with its registers."""

    operation: Operation
    outputs: list[int]
    inputs: list[int]
    interchangeable: bytes  # any two may trade places, from the outputs on


def allocate(
    code: Code, free: Sequence[int], costly: Sequence[int]
) -> tuple[list[Placed], dict[int, int]]:
    """The operations in these registers, and the moves (to: from) that are still due after them.

    A `costly` register has to be saved first, so it is used late or never.
    """
    placed, ends = _first_fit(code, free, costly)
    walk = _Walk([item.interchangeable for item in placed], ends).settled()
    chooser = random.Random(0)
    for _ in range(_WALK_LENGTH):
        if not (detours := walk.detours()):
            break
        attempt = walk.after(chooser.choice(detours)).settled(keep_last=True)
        if len(attempt.moves) <= len(walk.moves):
            walk = attempt.settled()
    for position, first, second in walk.exchanges:
        renamed = _renaming(first, second)
        for item in placed[position:]:
            item.outputs = [renamed[register] for register in item.outputs]
        for item in placed[position + 1 :]:
            item.inputs = [renamed[register] for register in item.inputs]
    return placed, walk.moves


def _first_fit(
    code: Code, free: Sequence[int], costly: Sequence[int]
) -> tuple[list[Placed], dict[int, int]]:
    last_user: dict[Value, Operation | None] = {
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
        if operation.base:  # its pointer's register comes last, so that a run may become an LDM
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
        placed.append(Placed(operation, outputs, inputs, interchangeable))
    return placed, {wanted: held[value] for value, wanted in code.exit.items()}


def _renaming(first: int, second: int) -> bytes:
    return bytes.maketrans(bytes([first, second]), bytes([second, first]))


@dataclass(frozen=True)
class _Walk:
    """Some exchanges, and what they make of the choices and of where the result ends."""

    choices: list[bytes]  # each operation's interchangeable registers
    ends: dict[int, int]  # for each register that must hold a result word, the one that does
    exchanges: tuple[_Exchange, ...] = ()

    @property
    def moves(self) -> dict[int, int]:
        return {wanted: now for wanted, now in self.ends.items() if now != wanted}

    def after(self, exchange: _Exchange) -> "_Walk":
        position, first, second = exchange
        renamed = _renaming(first, second)
        later = [registers.translate(renamed) for registers in self.choices[position:]]
        ends = {wanted: renamed[now] for wanted, now in self.ends.items()}
        return _Walk(self.choices[:position] + later, ends, (*self.exchanges, exchange))

    def settled(self, *, keep_last: bool = False) -> "_Walk":
        """After every exchange that by itself puts one more word in place."""
        kept = set(self.exchanges[-1][1:]) if keep_last else None
        for wanted, now in self.moves.items():
            for position, registers in enumerate(self.choices):
                if now in registers and wanted in registers and {now, wanted} != kept:
                    return self.after((position, now, wanted)).settled()
        return self

    def detours(self) -> list[_Exchange]:
        """The exchanges that involve a register which ends up wrong."""
        wrong = {register for move in self.moves.items() for register in move}
        return [
            (position, first, second)
            for position, registers in enumerate(self.choices)
            for first in registers
            if first in wrong
            for second in registers
            if second != first
        ]
