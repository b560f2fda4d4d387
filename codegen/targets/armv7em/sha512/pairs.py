"""SHA-512's 64-bit operations on pairs of 32-bit registers."""

from __future__ import annotations

from typing import NamedTuple

from opaquegen.codegen.kernels.sha512 import Sigma
from opaquegen.codegen.targets.arm.registers import SP, register_name
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Shift, Thumb2Listing


class Pair(NamedTuple):
    """The registers of one 64-bit word, in the order that its halves have in memory."""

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


def bitwise(code: Thumb2Listing, mnemonic: str, result: Pair, left: Pair, right: Pair) -> None:
    """ANDS, BICS or EORS on both halves. These forms can be narrow, and keep the carry flag."""
    for output, *inputs in zip(result, left, right, strict=True):
        code.emit(isa.compute(mnemonic, [output], inputs))


def addition(total: Pair, term: Pair) -> tuple[Instruction, Instruction]:
    """The two instructions of total += term. The carry flag must survive between them."""
    return (
        isa.compute("adds", [total.low], [total.low, term.low]),
        isa.compute("adcs", [total.high], [total.high, term.high]),
    )


def add(code: Thumb2Listing, total: Pair, term: Pair) -> None:
    code.emit(*addition(total, term))


def choose(code: Thumb2Listing, result: Pair, e: Pair, f: Pair, g: Pair) -> None:
    """result = Ch(e, f, g). `result` may be `f`."""
    bitwise(code, "eors", result, f, g)
    bitwise(code, "ands", result, result, e)
    bitwise(code, "eors", result, result, g)


def add_sigma(code: Thumb2Listing, total: Pair, sigma: Sigma, word: Pair, scratch: Pair) -> None:
    """total += sigma(word). The sigma takes ten instructions, where plain shifts would take twelve.

    To rotate a pair right by n < 32, rotate each half by n and then exchange their top n bits.
    Exchanging those bits is the same as XORing both halves with (high ^ low) << (32 - n). A sigma
    XORs several rotations, so their corrections are combined once and applied to both halves.
    """
    difference, correction = scratch.low, scratch.high
    first, *others = (32 - amount % 32 for amount in sigma.rotations)
    code.emit(isa.compute("eors", [difference], [word.high, word.low]))
    code.emit(isa.compute("lsls", [correction], [difference], first))
    for amount in others:
        code.emit(isa.compute("eor", [correction], [correction, difference], Shift("lsl", amount)))

    low_terms = _terms(sigma, word.low, word.high)
    low_terms += [(word.high, Shift("lsl", 32 - amount)) for amount in sigma.shifts]
    high_terms = _terms(sigma, word.high, word.low)
    for half, terms in ((scratch.low, low_terms), (scratch.high, high_terms)):
        for index, (source, shift) in enumerate(terms):
            so_far = half if index else correction
            code.emit(isa.compute("eor", [half], [so_far, source], shift))
    add(code, total, scratch)


def _terms(sigma: Sigma, half: int, other_half: int) -> list[tuple[int, Shift]]:
    """The shifted registers whose XOR is one half of a sigma, apart from the correction."""
    rotated = [(half if n < 32 else other_half, Shift("ror", n % 32)) for n in sigma.rotations]
    return rotated + [(half, Shift("lsr", amount)) for amount in sigma.shifts]
