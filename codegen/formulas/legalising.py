"""Rewrites the traced operations that a field has no routine for, as operations that it has."""

from dataclasses import replace

from opaquegen.codegen.formulas.naming import Namer
from opaquegen.codegen.formulas.program import Node, NodeKind, Program

_MOST_ADDITIONS = 4  # that replace a product by a small number; more would be slower than `mul`


class Legaliser:
    """Its new steps are like traced ones: they have no routines yet, and constants are values."""

    def __init__(self, traced: Program) -> None:
        self._field = traced.field
        self._namer = Namer(traced.field.p)
        names = {parameter.name for parameter in traced.parameters}
        for name in sorted(names | {step.name for step in traced.steps if step.name}):
            self._namer.unique(name)
        self._per_radix = pow(self._field.radix, -1, self._field.p)
        self._constants: dict[int, Node] = {}
        self._multiples: dict[tuple[Node, int], Node] = {}
        self._plain: dict[Node, Node] = {}

    def steps_for(self, step: Node) -> list[Node]:
        """The steps, in order, of which the last gives the result. Some may have come before."""
        if step.operation == "parity" and self._field.radix != 1:
            return self._parity(step)
        lacks_routine = step.operation == "scale_add" and "scale_add" not in self._field.routines()
        return self._scaled_sum(step) if lacks_routine and not step.forced else [step]

    def held_constant(self, constant: Node) -> Node:
        """A constant with the number that its words hold."""
        if constant.kind is not NodeKind.ELEMENT or self._field.radix == 1:
            return constant
        # A module defines each number once, so all its formulas must use one name for 1/R.
        name = "RADIX_INVERSE" if constant.number == self._per_radix >= 1 << 32 else constant.name
        return replace(constant, number=self._field.held(constant.number), name=name)

    def _constant(self, value: int) -> Node:
        name = self._namer.constant_name(value)
        constant = Node("constant", NodeKind.ELEMENT, number=value, name=name)
        return self._constants.setdefault(value, constant)

    def _parity(self, step: Node) -> list[Node]:
        """The sign is that of the value. Dividing by the radix gives words that hold just that."""
        [element] = step.inputs
        if element not in self._plain:
            inputs = element, self._constant(self._per_radix)
            name = self._namer.unique(f"{element.name.replace('.', '_') or 'value'}_plain")
            self._plain[element] = Node(
                "mul", NodeKind.ELEMENT, inputs, name=name, source=step.source
            )
        return [self._plain[element], replace(step, inputs=(self._plain[element],))]

    def _scaled_sum(self, step: Node) -> list[Node]:
        element, addend, factor = step.inputs
        k = factor.number
        if k.bit_length() + k.bit_count() - 2 <= _MOST_ADDITIONS:
            steps = self._by_additions(step, k)
        else:
            steps = [replace(step, operation="mul", inputs=(element, self._constant(k)), name="")]
        if addend.operation != "constant" or addend.number:
            return [*steps, replace(step, operation="add", inputs=(steps[-1], addend))]
        steps[-1].name = step.name or steps[-1].name
        return steps

    def _by_additions(self, step: Node, k: int) -> list[Node]:
        """The steps that give k times the element, by doubling and adding."""
        element = step.inputs[0]
        if k == 1:
            return []
        earlier = self._by_additions(step, k - 1 if k % 2 else k // 2)
        if (element, k) not in self._multiples:
            last = earlier[-1] if earlier else element
            name = self._namer.unique(f"{element.name.replace('.', '_') or 'value'}_times{k}")
            inputs = last, element if k % 2 else last
            self._multiples[element, k] = replace(step, operation="add", inputs=inputs, name=name)
        return [*earlier, self._multiples[element, k]]
