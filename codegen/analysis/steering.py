"""Solves for an input that gives one of a program's values a chosen residue.

A product is unreduced only when its residue is tiny, which random inputs almost never give. So
one input is left unknown and each value becomes a rational function of it. The shared power
w = a^((p - 5) / 8) is no such function, but w^2 a is a fourth root of unity, so a value is kept as
plain + factor * w. That root of unity and every bit are guessed from a sample run. A solution may
contradict the guesses, so it is only a candidate until it has been run.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from opaquegen.codegen.analysis.interpreter import Inputs, execute
from opaquegen.codegen.analysis.rational import Rational, TooComplex
from opaquegen.codegen.formulas.program import Node, NodeKind, Program


@dataclass(frozen=True)
class _Algebraic:
    plain: Rational
    factor: Rational  # of w


class _Functions:
    """A program's values as functions of one input, worked out on demand."""

    def __init__(self, program: Program, sample: Inputs, unknown: Node) -> None:
        self.p, self.sampled = program.field.p, execute(program, sample, quick=True)
        self.zero = Rational.constant(0, self.p)
        self.w_squared = self.zero
        self.radix = program.field.radix
        self.known = {unknown: _Algebraic(Rational.unknown(self.p), self.zero)}

    def constant(self, number: int) -> _Algebraic:
        return _Algebraic(Rational.constant(number, self.p), self.zero)

    def add(self, a: _Algebraic, b: _Algebraic) -> _Algebraic:
        return _Algebraic(a.plain + b.plain, a.factor + b.factor)

    def _negate(self, a: _Algebraic) -> _Algebraic:
        return _Algebraic(-a.plain, -a.factor)

    def _multiply(self, a: _Algebraic, b: _Algebraic) -> _Algebraic:
        plain = a.plain * b.plain + a.factor * self.w_squared * b.factor
        return _Algebraic(plain, a.plain * b.factor + a.factor * b.plain)

    def _product(self, a: _Algebraic, b: _Algebraic) -> _Algebraic:
        """What `mul` gives. The functions are those of the numbers in the words."""
        if self.radix == 1:
            return self._multiply(a, b)
        return self._multiply(self._multiply(a, b), self.constant(pow(self.radix, -1, self.p)))

    def norm(self, a: _Algebraic) -> Rational:
        """A function that vanishes wherever `a` does, for either sign of w."""
        if not a.factor.top:
            return a.plain
        return self._multiply(a, _Algebraic(a.plain, -a.factor)).plain

    def __getitem__(self, value: Node) -> _Algebraic:
        if value not in self.known:
            self.known[value] = self._evaluate(value)
        return self.known[value]

    def _evaluate(self, value: Node) -> _Algebraic:
        if not value.inputs or value.operation == "lookup":
            return self.constant(self.sampled.get(value, value.number))
        first, last = value.inputs[0], value.inputs[-1]
        match value.operation:
            case "add":
                return self.add(self[first], self[last])
            case "sub":
                return self.add(self[first], self._negate(self[last]))
            case "mul" | "sqr":
                return self._product(self[first], self[last])
            case "scale_add":
                return self.add(self._multiply(self[last], self[first]), self[value.inputs[1]])
            case "negate_if":
                return self._negate(self[first]) if self.sampled[last] else self[first]
            case "select":
                return self[value.inputs[self.sampled[last]]]
            case "square_times":
                power = self[first]
                for _ in range(value.number):
                    power = self._product(power, power)
                return power
            case "call":
                return self._shared_power(value, first)
        return self[first]  # a copy or a reduction

    def _shared_power(self, power: Node, base: Node) -> _Algebraic:
        function = self[base]
        if self.w_squared.top or function.factor.top:
            raise TooComplex
        root_of_unity = Rational.constant(self.sampled[power] ** 2 * self.sampled[base], self.p)
        self.w_squared = root_of_unity / function.plain
        return _Algebraic(self.zero, Rational.constant(1, self.p))


def steer(
    program: Program, targets: Sequence[Node], residues: Sequence[int], sample: Inputs
) -> Iterator[Inputs]:
    """Inputs that may give a target one of the residues. Each is `sample` with one change."""
    for unknown in (value for value in program.inputs if value.kind is NodeKind.ELEMENT):
        functions = _Functions(program, sample, unknown)
        try:
            for target, residue in product(targets, residues):
                difference = functions.add(functions[target], functions.constant(-residue))
                for root in functions.norm(difference).roots():
                    yield {**sample, unknown.name: root}
        except (TooComplex, RecursionError):
            continue
