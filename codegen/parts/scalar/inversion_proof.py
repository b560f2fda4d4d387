"""Proves the divstep routine, and that the routines of an inversion fit together.

The iteration bound `STEP_BOUND` is assumed. Everything else is checked against the definition
of a divstep in `divsteps.py`, and against the routines' contracts. The induction over the
batches that joins these checks is given in the docstrings, and is not itself mechanised.
`hil/symbolic/scalars/divsteps.py` checks that compiled code makes these calls, and enough of them.
"""

from collections.abc import Sequence
from functools import partial

from sympy import ZZ, isprime, ring

from opaquegen.codegen.parts.scalar import divsteps
from opaquegen.codegen.parts.scalar.divsteps import STATE, STEPS_PER_CALL, ZETA, Matrix, divstep
from opaquegen.codegen.parts.scalar.order import WIDTH
from opaquegen.codegen.proof import bitwise
from opaquegen.codegen.proof.case import Case, prove
from opaquegen.codegen.proof.contracts import Implementation
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.identity import Polynomial, require_identity
from opaquegen.codegen.proof.symbolic import Symbolic
from opaquegen.codegen.words.contract import WORD_BITS, Bound, Contract

_WORD = 1 << WORD_BITS
_SCALE = 1 << STEPS_PER_CALL
Column = tuple[Symbolic, Symbolic]


def prove_divsteps(contract: Contract, implementation: Implementation) -> None:
    """One case for each way that a call's steps can go, with everything else left unknown."""
    prove(partial(_divsteps_claim, contract, implementation))


def _divsteps_claim(contract: Contract, implementation: Implementation, case: Case) -> None:
    """f and g are whole numbers here, and the routine is given them modulo 2^32.

    Which steps are taken depends only on zeta and on g / f modulo 2^STEPS_PER_CALL. So only the
    low bits of f and g matter, and a batch may go on after their top bits have become wrong.
    """
    zeta = _any_zeta(case)
    f = case.unknown("f / 2", -1 << WIDTH, 1 << WIDTH) * 2 + 1
    ratio = case.choose(range(_SCALE))
    g = f * ratio + case.unknown("the rest of g", -2 << WIDTH, 2 << WIDTH) * _SCALE
    u, v, q, r = (case.unknown(name) for name in "uvqr")

    [operand] = contract.operands
    words = [bitwise.wrap(case, value) for value in (zeta, f, g, u, v, q, r)]
    result = dict(zip(STATE, implementation(case, {operand.name: words}), strict=True))

    zeta, [(f, g), (u, q), (v, r)] = _run_definition(case, zeta, [(f, g), (u, q), (v, r)])
    for name in "fg":
        result[name] *= _SCALE
        _require(case.bounds(result[name])[1] < _WORD, f"{name} keeps stale top bits")
    for name, expected in zip(STATE, (zeta, f, g, u, v, q, r), strict=True):
        try:
            require_identity(case, [result[name] - expected], lambda excess: excess, _WORD)
        except Unproved as error:
            raise Unproved(f"in {name}, {error}") from error


def _any_zeta(case: Case) -> Symbolic:
    """Each value of zeta near zero is a case of its own.

    All values further out share one case on each side, since only a swap can change their sign.
    """
    least, greatest = -STEPS_PER_CALL, STEPS_PER_CALL - 1
    zeta = case.choose(range(least, greatest + 1))
    if zeta == least:
        return case.unknown("zeta", ZETA.minimum, least)
    return case.unknown("zeta", greatest, ZETA.limit - 1) if zeta == greatest else Symbolic.of(zeta)


def _run_definition(
    case: Case, zeta: Symbolic, columns: Sequence[Column]
) -> tuple[Symbolic, Sequence[Column]]:
    """Take the steps without halving. The first column is (f, g), which decides them."""
    for step in range(STEPS_PER_CALL):
        g = columns[0][1].divided(1 << step)
        odd = bool(case.decide(case.split(g, 1)[0]))
        # On either side of zero a step is affine in zeta, so the ends of its range settle it.
        (first, matrix), (last, same) = (divstep(end, odd=odd) for end in (zeta.low, zeta.high))
        _require(matrix == same, "a case for zeta holds both signs")
        zeta = (zeta - zeta.low) * (1 if first < last else -1) + first
        columns = [_apply(matrix, column) for column in columns]
    return zeta, columns


def _apply(matrix: Matrix, column: Column) -> Column:
    (a, b), (c, d) = matrix
    x, y = column
    return x * a + y * b, x * c + y * d


def prove_inversion(combine: Contract, shrink: Contract, cofactor: int | None = None) -> None:
    """The batches that `inversion.c.j2` runs give the inverse modulo l, if g reaches zero.

    Here l is the modulus of `shrink`, and `cofactor` is the first e: by default, the scalars'.

    Suppose that before a batch f is odd, f and g are at most l in size, and d and e are within
    the bound of `shrink`. The calls then give the true matrix, as each uses up only its own number
    of low bits. The combinations are exact, so f and g are the definition's and all this holds
    again. At the end g is 0, so f is 1 or -1; unless a is 0, when f stays l and the result is 0.
    """
    _check_steps(shrink.modulus)
    _check_ranges(combine, shrink)
    _check_cofactors(combine, shrink, cofactor or divsteps.first_cofactor())


def _check_steps(modulus: int) -> None:
    """No step lets f or g grow or changes their odd common divisor, and there are enough."""
    for (a, b), (c, d) in (divsteps.SWAP, divsteps.ADD, divsteps.HALVE):
        _require(max(abs(a) + abs(b), abs(c) + abs(d)) <= 2, "a step may enlarge f or g")
        _require(a * d - b * c == 2, "a step may change the common divisor of f and g")
    steps = divsteps.BATCHES * divsteps.BATCH_STEPS
    _require(steps >= divsteps.STEP_BOUND, f"{steps} steps are fewer than the assumed bound")
    _require(modulus < 1 << 256, "the assumed bound does not cover this modulus")
    _require(isprime(modulus), "a number may share a divisor with the modulus")
    _require(divsteps.FIRST_ZETA == -1, "the assumed bound is for a start at delta = 1/2")
    _require(divsteps.BATCH_STEPS % STEPS_PER_CALL == 0, "a batch is not a whole number of calls")
    _require(divsteps.BATCH_STEPS <= WORD_BITS, "a batch outlasts the low words of f and g")
    reach = abs(divsteps.FIRST_ZETA) + 2 * steps
    _require(_fits(reach, ZETA), "zeta may leave its range")


def _check_ranges(combine: Contract, shrink: Contract) -> None:
    """Every number fits the words that hold it, so results modulo 2^32 and 2^288 are exact."""
    row, first, second = (operand.bound for operand in combine.operands)
    [wide] = (operand.bound for operand in shrink.operands)
    row_size = 1 << divsteps.BATCH_STEPS  # |u| + |v| at most doubles with each step
    _require(_fits(row_size, row), "a matrix may not fit signed words")
    size = max(shrink.modulus, shrink.result.bound.limit - 1)  # of f and g, and of d and e
    for bound in (first, second):
        _require(_fits(size, bound), "an operand may not fit its words")
    largest = combine.specification(row=[row_size, 0], a=size, b=size)
    _require(_fits(largest, wide), "a combination may overflow")
    _require(wide.limit - wide.minimum == combine.modulus, "a combination loses its top bits")


def _check_cofactors(combine: Contract, shrink: Contract, cofactor: int) -> None:
    """Show that scale * (f, g) = a * (d, e) modulo l throughout, and that the scale cancels."""
    _, f, g, u, v = ring("f, g, u, v", ZZ)
    per_word = pow(_WORD, -1, shrink.modulus)
    combined = combine.specification(row=[u, v], a=f, b=g)
    exact = (u * f + v * g) * (_WORD >> divsteps.BATCH_STEPS)
    _require(combined == exact, "the new f and g are not one word up in their combinations")

    # a * (d, e) is scale * (f, g), and the routines are linear, so they may be run on that.
    growth = shrink.specification(x=_WORD) % shrink.modulus
    scale = cofactor  # f = l, g = a, d = 0 and e = scale meet the invariant
    for _ in range(divsteps.BATCHES):
        next_d = shrink.specification(x=combine.specification(row=[u, v], a=scale * f, b=scale * g))
        scale = scale * growth % shrink.modulus
        _require(
            _vanishes(next_d - scale * combined * per_word, shrink.modulus),
            "a batch breaks the invariant",
        )

    # With g = 0, f is plus or minus gcd(l, a). The result is d times the shrunk f.
    a_times_result = scale * f * shrink.specification(x=f * _WORD)
    _require(_vanishes(a_times_result - f * f, shrink.modulus), "a times the result is not f^2")


def _fits(size: int, bound: Bound) -> bool:
    return -size in bound and size in bound


def _vanishes(polynomial: Polynomial, modulus: int) -> bool:
    return all(coefficient % modulus == 0 for coefficient in polynomial.coeffs())


def _require(fact: bool, otherwise: str) -> None:
    if not fact:
        raise Unproved(otherwise)
