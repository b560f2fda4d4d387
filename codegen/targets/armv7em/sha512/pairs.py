"""SHA-512's 64-bit operations on pairs of 32-bit registers."""

from __future__ import annotations

from typing import NamedTuple

from opaquegen.codegen.kernels.sha512 import Sigma
from opaquegen.codegen.targets.armv7em.sha512.listing import Listing


class Pair(NamedTuple):
    """The registers of one 64-bit word, in the order that its halves have in memory."""

    high: str
    low: str

    def __str__(self) -> str:
        return f"{self.high}:{self.low}"


def register_pairs(count: int) -> list[Pair]:
    """r0:r1, r2:r3 and so on."""
    return [Pair(f"r{2 * index}", f"r{2 * index + 1}") for index in range(count)]


def register_list(*pairs: Pair) -> str:
    return "{" + ", ".join(register for pair in pairs for register in pair) + "}"


def bitwise(code: Listing, mnemonic: str, result: Pair, left: Pair, right: Pair) -> None:
    for registers in zip(result, left, right, strict=True):
        code.combine(mnemonic, *registers)


def add(code: Listing, total: Pair, term: Pair) -> None:
    code.combine("adds", total.low, total.low, term.low)
    code.combine("adcs", total.high, total.high, term.high)


def choose(code: Listing, result: Pair, e: Pair, f: Pair, g: Pair) -> None:
    """result = Ch(e, f, g). `result` may be `f`."""
    bitwise(code, "eors", result, f, g)
    bitwise(code, "ands", result, result, e)
    bitwise(code, "eors", result, result, g)


def add_sigma(code: Listing, total: Pair, sigma: Sigma, word: Pair, scratch: Pair) -> None:
    """total += sigma(word), in ten instructions and the addition, where plain shifts take twelve.

    Rotating a pair right by n is rotating each half by n, then exchanging their top n bits, which
    is XOR with (high ^ low) << (32 - n) on both. So one correction serves both halves.
    """
    difference, correction = scratch.low, scratch.high
    first, *others = (32 - amount % 32 for amount in sigma.rotations)
    code.combine("eors", difference, word.high, word.low)
    code.shift_left(correction, difference, first)
    for amount in others:
        code.emit("eor", correction, correction, difference, f"lsl #{amount}")

    low_terms = _terms(sigma, word.low, word.high)
    low_terms += [(word.high, f"lsl #{32 - amount}") for amount in sigma.shifts]
    high_terms = _terms(sigma, word.high, word.low)
    for half, terms in ((scratch.low, low_terms), (scratch.high, high_terms)):
        for index, term in enumerate(terms):
            code.emit("eor", half, half if index else correction, *term)
    add(code, total, scratch)


def _terms(sigma: Sigma, half: str, other_half: str) -> list[tuple[str, str]]:
    """The shifted operands that make up one half of a sigma, before any bits cross over."""
    rotated = [(half if n < 32 else other_half, f"ror #{n % 32}") for n in sigma.rotations]
    return rotated + [(half, f"lsr #{amount}") for amount in sigma.shifts]
