"""64-bit words in pairs of 32-bit registers, for the hash kernels."""

from typing import NamedTuple

from opaquegen.codegen.targets.arm.registers import SP, register_name
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction


class Pair(NamedTuple):
    """The registers of one 64-bit word."""

    high: int
    low: int

    def __str__(self) -> str:
        return f"{register_name(self.high)}:{register_name(self.low)}"


def usable_registers(reserved: tuple[int, ...]) -> list[int]:
    """r0-r12, without the reserved ones."""
    return [register for register in range(SP) if register not in reserved]


def register_pairs(count: int, reserved: tuple[int, ...] = ()) -> list[Pair]:
    """r0:r1, r2:r3 and so on, skipping any reserved register."""
    usable = usable_registers(reserved)
    return [Pair(*usable[2 * index : 2 * index + 2]) for index in range(count)]


def registers_of(*pairs: Pair) -> list[int]:
    return [register for pair in pairs for register in pair]


def rotation_by_multiplying(result: Pair, word: Pair, factor: int) -> list[Instruction]:
    """result = word rotated left by n < 32 bits, where the register `factor` holds 2^n.

    A long multiply shifts a half and keeps the bits that fall out, so this takes two instructions
    where shifts take four. `result.low` may be `word.low`; `word.high` is left unchanged.
    """
    return [
        isa.compute("umull", [result.low, result.high], [word.low, factor]),
        isa.compute("umlal", [result.high, result.low], [word.high, factor]),
    ]
