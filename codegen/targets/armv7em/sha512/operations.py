"""SHA-512's 64-bit operations on pairs of 32-bit registers."""

from opaquegen.codegen.kernels.sha512 import Sigma
from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Shift, Thumb2Listing
from opaquegen.codegen.targets.armv7em.pairs import Pair, rotation_by_multiplying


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


def add_two(code: Thumb2Listing, total: Pair, x: Pair, y: Pair, one: int) -> None:
    """total += x + y, in three instructions. Overwrites x; the register `one` holds 1.

    With a factor of 1, UMAAL adds three halves and leaves their carry in its second register.
    """
    code.emit(isa.compute("umaal", [total.low, x.low], [y.low, one]))
    code.emit(isa.compute("umaal", [total.high, x.high], [y.high, one]))
    code.emit(isa.compute("add", [total.high], [total.high, x.low]))


def rotation_factor(sigma: Sigma) -> int:
    """The constant that `small_sigma` needs in a register."""
    return 1 << (-max(sigma.rotations) % 32)


def small_sigma(code: Thumb2Listing, result: Pair, sigma: Sigma, word: Pair, factor: int) -> None:
    """result = sigma(word), in eight or nine instructions. `factor` holds `rotation_factor`.

    The longer rotation is done by multiplying, and the other terms are XORed into that.
    """
    shorter, longer = sorted(sigma.rotations)
    [shift] = sigma.shifts
    # Rotating right by under 32 is rotating left by under 32, and then exchanging the halves.
    rotated_left = Pair(high=result.low, low=result.high) if longer < 32 else result
    code.emit(*rotation_by_multiplying(rotated_left, word, factor))
    _xor_shifted_right(code, result, word, shift)
    if shorter == 1:  # the carry flag passes each half's lowest bit to the other half
        code.emit(isa.compute("tst", [], [word.high, word.high], Shift("lsr", 1)))
        code.emit(isa.compute("eors", [result.low], [result.low, word.low], Shift("rrx", 1)))
        _xor_half(code, result.high, word.high, Shift("rrx", 1))
    else:
        _xor_shifted_right(code, result, word, shorter)
        _xor_half(code, result.high, word.low, Shift("lsl", 32 - shorter))


def _xor_shifted_right(code: Thumb2Listing, result: Pair, word: Pair, amount: int) -> None:
    _xor_half(code, result.high, word.high, Shift("lsr", amount))
    _xor_half(code, result.low, word.high, Shift("lsl", 32 - amount))
    _xor_half(code, result.low, word.low, Shift("lsr", amount))


def _xor_half(code: Thumb2Listing, result: int, half: int, shift: Shift) -> None:
    code.emit(isa.compute("eor", [result], [result, half], shift))
