"""Field elements and bits that record what a formula does with them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.formulas.naming import Namer
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.errors import UsageError
from opaquegen.reference.field import Bit, F, FieldElement, Residue

_SMALL_FACTORS = range(2, 1 << 20)  # what scale_add takes
_RUNS_AT_A_TIME = 16
MOST_OPERATIONS = 100_000  # so that memory does not run out in a loop that never ends


class FormulaError(Exception):
    """A formula did something that cannot become constant-time code."""


class Recording:
    """The values of one trace, in the order of their creation. Equal operations are shared."""

    def __init__(self, field: Field, shared_powers: dict[int, Program], scaling: bool) -> None:
        self.field = field
        self.scaling = scaling
        self.shared_powers = shared_powers
        self.namer = Namer(field.p)
        self.values: dict[object, Node] = {}
        self.powers: dict[tuple[Node, int], TracedElement] = {}
        self.loop_count = 0

    def record(
        self,
        operation: str,
        *inputs: Node,
        kind: NodeKind = NodeKind.ELEMENT,
        number: int = 0,
        callee: Program | None = None,
    ) -> Node:
        if len(self.values) >= MOST_OPERATIONS:
            raise FormulaError(f"the formula has over {MOST_OPERATIONS:,} operations, the limit.")
        source = self.namer.observe()
        value = Node(operation, kind, inputs, number, callee=callee, source=source)
        return self.values.setdefault((operation, kind, inputs, number, callee), value)

    def constant(self, number: int) -> Node:
        value = self.record("constant", number=number % self.field.p)
        value.name = value.name or self.namer.constant_name(value.number)
        return value


@dataclass(frozen=True, eq=False)
class Traced:
    recording: Recording
    traced_value: Node

    def _refuse(self, *_: object) -> NoReturn:
        raise FormulaError(
            "the formula branches on a field value, or compares one as a Python number.\n"
            "  Generated code may not branch on secrets. Use is_zero(), equals() or is_negative() "
            "with select(condition, if_true, if_false)."
        )

    __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __int__ = __index__ = __mod__ = _refuse

    def __hash__(self) -> NoReturn:
        raise FormulaError(
            "the formula branches on a field value, by looking it up in a set, a dict or a cache.\n"
            "  Remove any functools cache from the functions that it passes field values to."
        )


class TracedWord(Traced, Bit):
    """A bit, or the index of a table."""

    def _apply(self, operation: str, *others: TracedWord) -> TracedWord:
        inputs = map(_bit, (self, *others))
        return TracedWord(
            self.recording, self.recording.record(operation, *inputs, kind=NodeKind.WORD)
        )

    def __and__(self, other: TracedWord) -> TracedWord:
        return self._apply("and", other)

    def __or__(self, other: TracedWord) -> TracedWord:
        return self._apply("or", other)

    def __invert__(self) -> TracedWord:
        return self._apply("not")


class TracedTable(Traced):
    def __getitem__(self, index: TracedWord) -> TracedElement:
        if not isinstance(index, TracedWord):
            raise FormulaError("a table takes a secret index. Make each element a member instead.")
        entry = self.recording.record("lookup", self.traced_value, index.traced_value)
        return TracedElement(self.recording, entry)


def _is_constant(value: Node, number: int) -> bool:
    return value.operation == "constant" and value.number == number


def _bit(condition: Bit) -> Node:
    if not isinstance(condition, TracedWord):
        raise FormulaError("a condition must come from is_zero(), equals() or is_negative().")
    return condition.traced_value


class TracedElement(Traced, FieldElement):
    def _wrap(self, value: Node) -> TracedElement:
        return TracedElement(self.recording, value)

    def _apply(self, operation: str, *inputs: Node, number: int = 0) -> TracedElement:
        return self._wrap(self.recording.record(operation, *inputs, number=number))

    def _test(self, operation: str) -> TracedWord:
        bit = self.recording.record(operation, self.traced_value, kind=NodeKind.WORD)
        return TracedWord(self.recording, bit)

    def _lift(self, other: TracedElement | Residue | int) -> Node:
        if isinstance(other, int):
            return self.recording.constant(other)
        if isinstance(other, Residue):
            if other.modulus != self.modulus:
                raise FormulaError(f"cannot mix residues modulo {self.modulus} and {other.modulus}")
            return self.recording.constant(other.value)
        if not isinstance(other, TracedElement):
            raise FormulaError(f"a {type(other).__name__} is neither a field element nor an int.")
        return other.traced_value

    @property
    def modulus(self) -> int:
        return self.recording.field.p

    def constant(self, value: int) -> TracedElement:
        return self._wrap(self.recording.constant(value))

    def __add__(self, other: TracedElement | int) -> TracedElement:
        a, b = self.traced_value, self._lift(other)
        for product, addend in ((a, b), (b, a)):
            if product.operation == "scale_add" and _is_constant(product.inputs[1], 0):
                return self._apply("scale_add", product.inputs[0], addend, product.inputs[2])
        return self._apply("add", a, b)

    def __sub__(self, other: TracedElement | int) -> TracedElement:
        return self._apply("sub", self.traced_value, self._lift(other))

    def __mul__(self, other: TracedElement | int) -> TracedElement:
        a, b = self.traced_value, self._lift(other)
        for element, factor in ((a, b), (b, a)):
            if _is_constant(factor, 1):
                return self._wrap(element)
            is_small = factor.operation == "constant" and factor.number in _SMALL_FACTORS
            if is_small and self.recording.scaling:
                k = self.recording.record("constant", kind=NodeKind.WORD, number=factor.number)
                return self._apply("scale_add", element, self._lift(0), k)
            if _is_constant(factor, 2):
                return self._apply("add", element, element)
        return self._apply("sqr", a) if a is b else self._apply("mul", a, b)

    def __pow__(self, exponent: int) -> TracedElement:
        if not isinstance(exponent, int) or exponent < 0:
            raise FormulaError("an exponent must be a non-negative int. For 1/x, use invert(x).")
        if self.traced_value.operation == "constant":
            return self.constant(pow(self.traced_value.number, exponent, self.modulus))
        # A power recurses once for each run of ones. Many runs would overflow Python's stack,
        # unless the powers for the leading bits are known already.
        bits = f"{exponent:b}"
        run_ends = [end for end in range(len(bits)) if bits[end - 1 : end + 1] == "10"]
        for end in run_ends[_RUNS_AT_A_TIME::_RUNS_AT_A_TIME]:
            self._power(int(bits[:end], 2))
        return self._power(exponent)

    def _power(self, exponent: int) -> TracedElement:
        if exponent <= 1:
            return self if exponent else self.constant(1)
        if (self.traced_value, exponent) not in self.recording.powers:
            self.recording.powers[self.traced_value, exponent] = self._new_power(exponent)
        return self.recording.powers[self.traced_value, exponent]

    def _new_power(self, exponent: int) -> TracedElement:
        for shared, callee in self.recording.shared_powers.items():
            shift = exponent.bit_length() - shared.bit_length()
            if shift >= 0 and exponent >> shift == shared:
                call = self._wrap(self.recording.record("call", self.traced_value, callee=callee))
                return call._square_times(shift) * self._power(exponent % (1 << shift))
        # Peel the last run of zeros or ones; a run of n ones takes about log2(n) products.
        zeros = (exponent & -exponent).bit_length() - 1
        if zeros:
            return self._power(exponent >> zeros)._square_times(zeros)
        ones = (~exponent & (exponent + 1)).bit_length() - 1
        if exponent >> ones == 0:
            ones = 1 if ones % 2 else ones // 2
        head, tail = exponent >> ones << ones, (1 << ones) - 1
        power = self._power(head) * self._power(tail)
        if exponent & (exponent + 1) == 0 and not power.traced_value.name:
            power.traced_value.name = self.recording.namer.unique(f"ones{exponent.bit_length()}")
        return power

    def _square_times(self, count: int) -> TracedElement:
        if count <= 1:
            return self.square() if count else self
        return self._apply("square_times", self.traced_value, number=count)

    def is_zero(self) -> TracedWord:
        return self._test("is_zero")

    def is_negative(self) -> TracedWord:
        return self._test("parity")

    def replace_if(self, condition: Bit, other: TracedElement | int) -> TracedElement:
        return self._apply("select", self.traced_value, self._lift(other), _bit(condition))

    def negate_if(self, condition: Bit) -> TracedElement:
        return self._apply("negate_if", self.traced_value, _bit(condition))


def force(variant: str, element: F) -> F:
    """Make the operation that gave `element` use the named routine, as in
    `force("sub_tight", u - v)`. Bounds analysis refuses the choice if it is unsafe.
    """
    if not isinstance(variant, str):
        raise UsageError(f'force() takes a name first, such as "sub_tight", not {variant!r}.')
    if isinstance(element, TracedElement):
        value = element.traced_value
        if not value.inputs:
            raise FormulaError("force() needs the result of an operation, such as u - v.")
        value.variant, value.source = variant, element.recording.namer.observe()
        value.forced = True
    return element
