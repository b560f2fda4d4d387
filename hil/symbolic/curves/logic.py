"""Questions about the bits that C computes: scalars' digits, selectors and results."""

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


def require(claim: Integer, otherwise: str) -> None:
    """Raise `Unproved` unless the claim is true for every input on the current path."""
    bit = truth(claim)
    if bit != TRUE and possible([*current_path().facts, bit ^ 1]):
        raise Unproved(otherwise)


@cache
def normal_form(bit: Bit) -> Bit:
    """An equal bit. For a function of a few unknowns, it is the same however that was computed."""
    return reduce(differ, map(all_of, _polynomial(bit)), FALSE)


@cache
def _polynomial(bit: Bit) -> _Polynomial:
    if bit == FALSE:
        return frozenset()
    if bit & 1:
        return _polynomial(bit ^ 1) ^ _ONE
    gate, unexpanded = NODES[bit >> 1], frozenset([frozenset([bit])])
    if not isinstance(gate, Gate):
        return unexpanded
    first, *others = map(_polynomial, gate.inputs)
    for other in others:
        first = first ^ other if gate.operator == "xor" else _product(first, other)
        if len(first) > _MOST_CONJUNCTIONS:
            return unexpanded
    return first


def _product(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    total: set[frozenset[Bit]] = set()
    for a in first:
        for b in second:
            total ^= {a | b}
    return frozenset(total)
