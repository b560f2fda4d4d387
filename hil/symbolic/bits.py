"""Symbolic bits. Equal expressions are one node, so most equalities are a comparison of numbers.

A bit is the number `2 * node + negated`. Node 0 is the constant false, so the bits 0 and 1 are
themselves. Any other node is a gate, or one bit of an `Atom`. A node's inputs have smaller numbers.

Gates take any number of inputs, as a set. So the order in which code accumulates a comparison or
an exclusive or makes no difference to the node that it ends with.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import NamedTuple

from opaquegen.codegen.proof.errors import Unproved

Bit = int
FALSE, TRUE = 0, 1


class Gate(NamedTuple):
    operator: str  # "and" or "xor"
    inputs: frozenset[Bit]  # those of an "xor" are never negated


class Atom:
    """Bits that gates do not look into: an unknown, or the result of a function."""

    def __init__(self, width: int) -> None:
        self.first_node = len(NODES)
        self.bits = tuple(range(2 * len(NODES), 2 * (len(NODES) + width), 2))
        NODES.extend([self] * width)


NODES: list[Gate | Atom | None] = [None]
_GATES: dict[Gate, Bit] = {}
_allowance: float = inf


@contextmanager
def at_most(gates: int) -> Iterator[None]:
    """Give up on a computation once it has made this many gates. Wide gates count as several."""
    global _allowance
    before, _allowance = _allowance, gates
    try:
        yield
    finally:
        _allowance = before


def all_of(bits: Iterable[Bit]) -> Bit:
    inputs: set[Bit] = set()
    for bit in bits:
        inputs.update(conjuncts(bit))
    inputs.discard(TRUE)
    if FALSE in inputs or any(bit ^ 1 in inputs for bit in inputs):
        return FALSE
    return _gate("and", frozenset(inputs)) if inputs else TRUE


def conjuncts(bit: Bit) -> Iterable[Bit]:
    """The bits that are all true exactly if this one is."""
    node = NODES[bit >> 1]
    if not bit & 1 and type(node) is Gate and node.operator == "and":
        return node.inputs
    return (bit,)


def both(a: Bit, b: Bit) -> Bit:
    if a <= TRUE:
        return b if a else FALSE
    if b <= TRUE:
        return a if b else FALSE
    return all_of((a, b))


def either(a: Bit, b: Bit) -> Bit:
    if not (a and b):
        return a or b
    return both(a ^ 1, b ^ 1) ^ 1


def differ(a: Bit, b: Bit) -> Bit:
    """Exclusive or."""
    if a <= TRUE or b <= TRUE:
        return a ^ b
    inputs = _xor_inputs(a & ~1) ^ _xor_inputs(b & ~1)
    return (_gate("xor", inputs) if inputs else FALSE) ^ (a ^ b) & 1


def majority(a: Bit, b: Bit, c: Bit) -> Bit:
    """The carry out of a full adder."""
    a, b, c = sorted((a, b, c))
    if a <= TRUE:
        return either(b, c) if a else both(b, c)
    return either(both(a, b), both(c, either(a, b)))


def cone(bits: Iterable[Bit]) -> list[int]:
    """The nodes that these bits depend on, down to the atoms' bits, with inputs before gates."""
    found: set[int] = set()
    pending = list(bits)
    while pending:
        if (number := pending.pop() >> 1) and number not in found:
            found.add(number)
            if isinstance(node := NODES[number], Gate):
                pending += node.inputs
    return sorted(found)


def _xor_inputs(bit: Bit) -> frozenset[Bit]:
    node = NODES[bit >> 1]
    return node.inputs if type(node) is Gate and node.operator == "xor" else frozenset((bit,))


def _gate(operator: str, inputs: frozenset[Bit]) -> Bit:
    global _allowance
    if len(inputs) == 1:
        return next(iter(inputs))
    gate = Gate(operator, inputs)
    if (bit := _GATES.get(gate)) is None:
        _allowance -= 1 + len(inputs) // 16
        if _allowance < 0:
            raise Unproved("it computes more than the checker can follow")
        bit = _GATES[gate] = 2 * len(NODES)
        NODES.append(gate)
    return bit
