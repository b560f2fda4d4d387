"""Arithmetic on 64-bit words, each held in a pair of low registers."""

from typing import NamedTuple

from opaquegen.codegen.kernels.sha512 import Sigma
from opaquegen.codegen.targets.armv6m.instructions import WORD_BYTES, Listing, data, transfer

WORD_SIZE = 2 * WORD_BYTES
_HALF_BITS = 32


class Pair(NamedTuple):
    """In the order of the halves in memory, which is also the order that LDM and STM use."""

    high: int
    low: int


# Only r0-r7 can compute, and these are all of them.
TOTAL, OPERAND, TERM = Pair(0, 1), Pair(2, 3), Pair(4, 5)
SCRATCH, CURSOR = 6, 7


def load(code: Listing, pair: Pair, base: int, offset: int) -> None:
    code.emit(transfer("ldr", pair.high, base, offset))
    code.emit(transfer("ldr", pair.low, base, offset + WORD_BYTES))


def store(code: Listing, pair: Pair, base: int, offset: int) -> None:
    code.emit(transfer("str", pair.high, base, offset))
    code.emit(transfer("str", pair.low, base, offset + WORD_BYTES))


def add(code: Listing, total: Pair, term: Pair) -> None:
    code.emit(data("adds", total.low, total.low, term.low), data("adcs", total.high, term.high))


def add_sigma(code: Listing, sigma: Sigma) -> None:
    """TOTAL += sigma(OPERAND). Each half of a sigma is the XOR of five or six shifted halves."""
    for half, position in ((TERM.low, 0), (TERM.high, _HALF_BITS)):
        first, *others = _shifted_halves(sigma, position)
        code.emit(data(first[0], half, *first[1:]))
        for mnemonic, source, amount in others:
            code.emit(data(mnemonic, SCRATCH, source, amount), data("eors", half, SCRATCH))
    add(code, TOTAL, TERM)


def _shifted_halves(sigma: Sigma, position: int) -> list[tuple[str, int, str]]:
    """The shifts of OPERAND's halves that make up the 32 bits of a sigma from `position` up."""
    shifts = []
    for amounts, wraps in ((sigma.rotations, True), (sigma.shifts, False)):
        # The operand's halves from its lowest bit up, followed by what a shift brings in.
        halves = [OPERAND.low, OPERAND.high] * (2 if wraps else 1)
        for amount in amounts:
            index, bits = divmod(position + amount, _HALF_BITS)
            ways = (("lsrs", bits), ("lsls", _HALF_BITS - bits))
            shifts += [
                (mnemonic, half, f"#{distance}")
                for (mnemonic, distance), half in zip(ways, halves[index:], strict=False)
            ]
    return shifts
