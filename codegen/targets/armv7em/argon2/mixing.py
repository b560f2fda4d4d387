"""The arithmetic of one mix, on four words in registers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from opaquegen.codegen.kernels.argon2 import MIX, NAMES, Step
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction
from opaquegen.codegen.targets.armv7em.pairs import Pair, rotation_by_multiplying

WORKING_REGISTERS = (1, 2, 3, 4, 5, 6, 7, 8, 10)
"""The four words and a spare. Each result goes wherever there is room, so they change roles."""

_FACTOR_REGISTERS = {8: 11, 16: 12}
"""For a left rotation by n bits, the register that holds 2^n."""


@dataclass(frozen=True)
class Placement:
    """Where a, b, c and d are, and which working register is free."""

    words: Mapping[str, Pair]
    spare: int

    @classmethod
    def leaving(cls, spare: int) -> "Placement":
        """The words in all the working registers but this one."""
        rest = [register for register in WORKING_REGISTERS if register != spare]
        pairs = (Pair(high, low) for low, high in zip(rest[::2], rest[1::2], strict=True))
        return cls(dict(zip(NAMES, pairs, strict=True)), spare)

    def __str__(self) -> str:
        return ", ".join(f"{name} in {pair}" for name, pair in self.words.items())


def load_factors() -> list[Instruction]:
    """Set the registers that `mix` needs for its rotations."""
    return [
        isa.compute("mov", [register], [], 2**bits).described(f"to rotate left by {bits}")
        for bits, register in _FACTOR_REGISTERS.items()
    ]


def mix(placement: Placement) -> tuple[list[Instruction], Placement]:
    """The instructions of one mix, and where they leave the words."""
    words, spare = dict(placement.words), placement.spare
    instructions: list[Instruction] = []
    for step in MIX:
        total, term, rotated = words[step.total], words[step.term], words[step.rotated]
        new_total = total._replace(low=spare)
        instructions += _headed(_multiply_add(new_total, total, term), _sum_text(step))
        words[step.total], spare = new_total, total.low

        xor = [isa.compute("eors", [a], [a, b]) for a, b in zip(rotated, new_total, strict=True)]
        rotation, words[step.rotated], spare = _rotate_right(rotated, step.amount, spare)
        instructions += _headed(xor + rotation, _rotation_text(step))
    return instructions, Placement(words, spare)


def _multiply_add(result: Pair, x: Pair, y: Pair) -> list[Instruction]:
    """result = x + y + 2 * x.low * y.low. `result.low` is neither `x.low` nor `y.low`."""
    add_product = isa.compute("umlal", [result.low, result.high], [x.low, y.low])
    return [
        isa.compute("adds", [result.low], [x.low, y.low]),
        isa.compute("adcs", [result.high], [x.high, y.high]),
        add_product,
        add_product,
    ]


def _rotate_right(word: Pair, amount: int, spare: int) -> tuple[list[Instruction], Pair, int]:
    """The instructions, the registers of the result, and the register that is then free."""
    swaps_halves, left = divmod(64 - amount, 32)
    if swaps_halves:
        word = Pair(high=word.low, low=word.high)
    if left == 0:
        return [], word, spare
    if left == 1:  # double the word, and bring the carry round to the bottom
        doubling = [
            isa.compute("adds", [word.low], [word.low, word.low]),
            isa.compute("adcs", [word.high], [word.high, word.high]),
            isa.compute("adc", [word.low], [word.low], 0),
        ]
        return doubling, word, spare
    result = word._replace(high=spare)
    return rotation_by_multiplying(result, word, _FACTOR_REGISTERS[left]), result, word.high


def _headed(instructions: Sequence[Instruction], comment: str) -> Iterator[Instruction]:
    yield instructions[0].described(comment)
    yield from instructions[1:]


def _sum_text(step: Step) -> str:
    return f"{step.total} += {step.term} + 2 low({step.total}) low({step.term})"


def _rotation_text(step: Step) -> str:
    return f"{step.rotated} = ({step.rotated} ^ {step.total}) >>> {step.amount}"
