"""Inversion by Bernstein and Yang's divsteps, in the variant that starts delta at 1/2.

One divstep takes (delta, f, g), with f odd, to

    (1 - delta, g, (g - f) / 2)    if g is odd and delta > 0,
    (1 + delta, f, (g + f) / 2)    if g is odd otherwise,
    (1 + delta, f, g / 2)          if g is even.

From (1/2, l, a), g reaches 0, and f is then 1 or -1 unless a is 0. The low words of f and g decide
a batch of steps, and its matrix is then applied to the whole of (f, g), and to a pair (d, e) that
keeps f : g = d : e modulo l. `inversion_proof.py` shows that the routines fit together.
"""

from collections.abc import Sequence
from fractions import Fraction

from opaquegen.codegen.parts.scalar.montgomery import drop_low_word
from opaquegen.codegen.parts.scalar.order import (
    PARTLY_REDUCED,
    WORDS,
    add_if,
    any_words,
    signed_words,
)
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import (
    WORD_BITS,
    Bound,
    Contract,
    Operand,
    Relation,
    from_words,
    to_words,
)
from opaquegen.codegen.words.program import Routine, Word
from opaquegen.reference.scalar import ORDER

# Assumed, not proved here: g is 0 after this many steps if 0 <= g <= f < 2^256. It is the lemma
# example590 in coq/hddivsteps/hddivsteps590.v of https://github.com/sipa/safegcd-bounds.
STEP_BOUND = 590

STEPS_PER_CALL = 3  # each further step would double the proof's cases, and save little time
BATCH_STEPS = 30  # with more steps, the entries of a matrix would not fit in signed words
BATCHES = -(-STEP_BOUND // BATCH_STEPS)
DROPPED_WORDS = 2  # with only one, d and e would grow with each batch
LOST_BITS = WORD_BITS * (DROPPED_WORDS - 1)  # how much further a batch shifts d, e than f, g

# The words of a batch's state. zeta = -(delta + 1/2) is negative exactly if delta is positive.
STATE = ("zeta", "f", "g", "u", "v", "q", "r")
ZETA = Bound("within 2^30 of 0", 1 << 30, -(1 << 30))
FIRST_ZETA = -1

Matrix = tuple[tuple[int, int], tuple[int, int]]
SWAP: Matrix = ((0, 2), (-1, 1))
ADD: Matrix = ((2, 0), (1, 1))
HALVE: Matrix = ((2, 0), (0, 1))


def first_cofactor() -> int:
    """The first e. It cancels every power of two that the batches and the last step divide by."""
    return pow(2, LOST_BITS * (BATCHES + 1), ORDER)


def template_context(shrink: Contract, cofactor: int) -> dict[str, object]:
    """What `templates/arithmetic/inversion.c.j2` needs, for this reduction and this first e."""
    return {
        "modulus": shrink.modulus,
        "shrink": f"og_{shrink.name}",
        "step_bound": STEP_BOUND,
        "batches": BATCHES,
        "batch_steps": BATCH_STEPS,
        "calls_per_batch": BATCH_STEPS // STEPS_PER_CALL,
        "state": STATE,
        "first_zeta": FIRST_ZETA,
        "first_cofactor": cofactor,
    }


def divstep(zeta: int, *, odd: bool) -> tuple[int, Matrix]:
    """The next zeta, and the matrix that takes (f, g) to twice their next values."""
    half = Fraction(1, 2)
    delta = -zeta - half
    delta, matrix = (1 - delta, SWAP) if odd and delta > 0 else (1 + delta, ADD if odd else HALVE)
    return int(-(delta + half)), matrix


def _state_after_steps(state: int) -> int:
    zeta, f, g, u, v, q, r = to_words(state, len(STATE))
    zeta, columns = signed_words("zeta", 1).decode([zeta]), [(f, g), (u, q), (v, r)]
    for step in range(STEPS_PER_CALL):
        zeta, matrix = divstep(zeta, odd=bool(columns[0][1] >> step & 1))
        (a, b), (c, d) = matrix
        columns = [(a * x + b * y, c * x + d * y) for x, y in columns]
    (f, g), (u, q), (v, r) = columns
    words = [number % (1 << WORD_BITS) for number in (zeta, f, g, u, v, q, r)]
    words[1:3] = [word >> STEPS_PER_CALL for word in words[1:3]]
    return from_words(words)


def steps() -> Routine:
    """Instead of halving g, each step doubles f and the matrix row that goes with it."""
    limit = 1 << WORD_BITS * len(STATE)
    layout = Bound(f"holds ({', '.join(STATE)}), with f odd and zeta {ZETA.name}", limit)
    contract = Contract(
        "sc_divsteps",
        f"take {STEPS_PER_CALL} divsteps on low words",
        f"state with zeta advanced, the steps' matrix applied to (f, g), (u, q) and (v, r) "
        f"modulo 2^{WORD_BITS}, and then f and g shifted right by {STEPS_PER_CALL}",
        (Operand("state", len(STATE), layout),),
        Operand("next", len(STATE), Bound("in the same order", limit)),
        _state_after_steps,
        Relation.EQUAL,
    )
    build = Builder(contract)
    state: dict[str, Word] = dict(zip(STATE, build.operand("state"), strict=True))
    for step in range(STEPS_PER_CALL):
        _step(build, state, step)
    build.block(f"f and g were scaled by 2^{STEPS_PER_CALL}")
    for name in "fg":
        state[name] = build.shift_right(name, state[name], STEPS_PER_CALL)
    return build.finish(list(state.values()))


def _step(build: Builder, state: dict[str, Word], step: int) -> None:
    legend = "" if step else f". The words of state are {', '.join(STATE)}"
    build.block(f"step {step + 1}: odd = bit {step} of g; swap = odd and zeta < 0{legend}")
    odd = _sign_mask(build, "odd", build.shift_left("odd", state["g"], WORD_BITS - 1 - step))
    swapping = build.and_("swapping", odd, _sign_mask(build, "negative", state["zeta"]))
    swap, _ = build.subtract("swap", 0, swapping)
    build.block("zeta = (~zeta if swap, else zeta) - 1; k = (-1 if swap, else 1) * odd")
    state["zeta"], _ = build.subtract("zeta", build.xor("zeta", state["zeta"], swapping), 1)
    factor = build.and_("k", build.or_("k", swapping, 1), odd)
    build.block("(g, q, r) += k * (f, u, v); then (f, u, v) = 2 * ((f, u, v) + swap * (g, q, r))")
    for upper, lower in ("fg", "uq", "vr"):
        state[lower] = build.multiply_low(lower, factor, state[upper], state[lower])
        kept = build.multiply_low(upper, swap, state[lower], state[upper])
        state[upper] = build.shift_left(upper, kept, 1)


def _sign_mask(build: Builder, name: str, word: Word) -> Word:
    return build.shift_right(name, word, WORD_BITS - 1, signed=True)


class _SignedProduct:
    """k * x, for a signed word k and a signed number x. If k is negative, it is -k times -x."""

    def __init__(self, build: Builder, name: str, k: Word, x: Sequence[Word]) -> None:
        self._build, self._name, self._x = build, name, x
        negative = build.shift_right("negative", k, WORD_BITS - 1)
        self._sign = build.mask(f"{name}_sign", negative)
        flipped = build.xor(f"{name}_size", k, self._sign)
        self._size, _ = build.add(f"{name}_size", flipped, negative)
        self._carry: Word = build.and_(f"{name}_carry", self._size, self._sign)
        self._word: Word = 0

    def add_word(self, index: int, addend: Word) -> Word:
        """Word `index` of the product plus the addends so far. Call it for each index in turn."""
        build, names = self._build, f"sum{index}, {self._name}_carry"
        if index == len(self._x):
            extension = _sign_mask(build, "extension", self._word)
            top = build.multiply_low(f"{self._name}_top", self._size, extension, self._carry)
            return build.add(f"sum{index}", top, addend)[0] if addend else top
        self._word = build.xor(f"{self._name}_word", self._x[index], self._sign)
        word, self._carry = build.multiply(names, self._size, self._word, addend, self._carry)
        return word


def combination() -> Routine:
    """The result is 2^32 times the new f or g, so the caller reads that from the second word on."""
    shift = WORD_BITS - BATCH_STEPS
    result = any_words("x", WORDS + 1)
    contract = Contract(
        "sc_combine",
        "apply a row of a batch's matrix",
        f"{1 << shift} * (row[0] * a + row[1] * b) (mod 2^{WORD_BITS * result.words})",
        (signed_words("row", 1, entries=2), signed_words("a"), signed_words("b")),
        result,
        lambda row, a, b: (row[0] * a + row[1] * b) * (1 << shift),
        modulus=result.bound.limit,
    )
    build = Builder(contract)
    build.block("row[0] * a = |row[0]| * (a, or ~a + 1 if row[0] is negative); likewise for b")
    first, second = (
        _SignedProduct(build, name, k, build.operand(name))
        for name, k in zip("ab", build.operand("row"), strict=True)
    )
    build.block(f"sum = both products, word by word; x = sum << {shift}")
    words: list[Word] = []
    below: Word = 0
    for index in range(result.words):
        total = second.add_word(index, first.add_word(index, 0))
        word = build.shift_left(f"w{index}", total, shift)
        if below:
            word = build.or_(f"w{index}", word, build.shift_right("rest", below, BATCH_STEPS))
        words.append(word)
        below = total
    return build.finish(words)


def shrinking() -> Routine:
    """Brings a combination of d and e back to eight words."""
    bits, operand = WORD_BITS * DROPPED_WORDS, signed_words("x", WORDS + 1)
    contract = Contract(
        "sc_shrink",
        "reduce a signed combination",
        f"x / 2^{bits} (mod l)",
        (operand,),
        Operand("r", WORDS, PARTLY_REDUCED),
        lambda x: x * pow(2, -bits, ORDER),
        modulus=ORDER,
    )
    build = Builder(contract)
    excess = WORD_BITS * operand.words - bits
    build.block("w = x, read as unsigned")
    negative = _sign_mask(build, "negative", build.operand("x")[-1])
    total: Sequence[Word] = [*build.operand("x"), 0]
    for column in range(DROPPED_WORDS):
        total = drop_low_word(build, total, column)
    build.block(f"r = w / 2^{bits}, plus l - 2^{excess} if x is negative")
    return build.finish(add_if(build, negative, total, ORDER - (1 << excess), DROPPED_WORDS))
