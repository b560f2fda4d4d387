"""Questions about the bits that C computes: scalars' digits, selectors and results."""

from collections.abc import Iterable
from functools import cache, reduce

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.symbolic.bits import FALSE, NODES, TRUE, Bit, Gate, all_of, differ
from opaquegen.hil.symbolic.examples import possible
from opaquegen.hil.symbolic.paths import current_path
from opaquegen.hil.symbolic.terms import Integer, truth

_Polynomial = frozenset[frozenset[Bit]]
"""An exclusive or of conjunctions."""

_ONE: _Polynomial = frozenset([frozenset()])
_MOST_CONJUNCTIONS = 64
_POLYNOMIALS: dict[Bit, _Polynomial] = {FALSE: frozenset()}


def require(claim: Integer, otherwise: str) -> None:
    """Raise `Unproved` unless the claim is true for every input on the current path."""
    bit = truth(claim)
    if bit != TRUE and possible([*current_path().facts, bit ^ 1]):
        raise Unproved(otherwise)


@cache
def normal_form(bit: Bit) -> Bit:
    """An equal bit. For a function of a few unknowns, it is the same however that was computed."""
    return reduce(differ, map(all_of, _polynomial(bit)), FALSE)


def _polynomial(bit: Bit) -> _Polynomial:
    pending = [bit]  # in place of recursion, since a chain of carries is too deep for that
    while bit not in _POLYNOMIALS:
        needed = (each for each in _operands(pending[-1]) if each not in _POLYNOMIALS)
        if (operand := next(needed, None)) is not None:
            pending.append(operand)
        else:
            ready = pending.pop()
            _POLYNOMIALS[ready] = _expanded(ready)
    return _POLYNOMIALS[bit]


def _operands(bit: Bit) -> Iterable[Bit]:
    if bit & 1:
        return [bit ^ 1]
    gate = NODES[bit >> 1]
    return gate.inputs if isinstance(gate, Gate) else ()


def _expanded(bit: Bit) -> _Polynomial:
    """From the polynomials of its operands. A gate that would give a large one is left whole."""
    if bit & 1:
        return _POLYNOMIALS[bit ^ 1] ^ _ONE
    gate, whole = NODES[bit >> 1], frozenset([frozenset([bit])])
    if not isinstance(gate, Gate):
        return whole
    total, *others = (_POLYNOMIALS[each] for each in gate.inputs)
    for other in others:
        total = total ^ other if gate.operator == "xor" else _product(total, other)
        if len(total) > _MOST_CONJUNCTIONS:
            return whole
    return total


def _product(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    total: set[frozenset[Bit]] = set()
    for a in first:
        for b in second:
            total ^= {a | b}
    return frozenset(total)
