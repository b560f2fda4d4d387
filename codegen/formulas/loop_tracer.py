"""Records what a straight line of field operations cannot hold: loops, and strings of bits.

These add the following operations to a trace. `stages.py` takes them out again.

    slice    a run of bits of a buffer, which is an input, a `store` or a `join`
    bit      a slice of one bit, as a condition
    load     the element whose words are a slice
    store    a buffer with the words of an element
    join     a buffer with several slices, one after another
    export   an element that must be in memory; with `number` 1 it must also be canonical
    loop     all the turns of a loop
    carried  an element of a loop's state, as a turn finds it
    final    an element of a loop's state, after the last turn
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from opaquegen.codegen.formulas.naming import c_identifier
from opaquegen.codegen.formulas.program import Node, NodeKind
from opaquegen.codegen.formulas.tracer import (
    FormulaError,
    Recording,
    Traced,
    TracedElement,
    TracedWord,
)
from opaquegen.reference.field import Bit, select
from opaquegen.reference.formulas import (
    Bits,
    joined,
    leaves,
    lowest_bits,
    map_leaves,
    members_of,
    run_loop,
)


@dataclass(eq=False)
class Loop:
    counts: range
    number: int  # in the order in which loops begin, so an inner loop's is larger
    origin: str  # the name of its step function
    names: list[str]  # of the elements of its state
    carried: list[Node] = field(default_factory=list)

    @property
    def counter(self) -> str:
        return f"count{self.number}"


@dataclass(eq=False)
class LoopNode(Node):
    """A `loop`, whose inputs are its first state and then a turn's results. Or a `carried`."""

    loop: Loop = field(kw_only=True)


@dataclass(eq=False)
class Slice(Node):
    """`number` bits of its input."""

    start: Position = field(kw_only=True)


class Position:
    """A public number that may change from turn to turn: a constant plus multiples of counts."""

    def __init__(self, constant: int, factors: Mapping[Loop, int] | None = None) -> None:
        self.constant = constant
        self.factors = {loop: factor for loop, factor in (factors or {}).items() if factor}

    @staticmethod
    def of(number: object) -> Position:
        if not isinstance(number, int | Position):
            raise FormulaError(
                f"a position among bits must be an int or a loop's count, and a count can be "
                f"nothing else. It cannot be mixed with a {type(number).__name__}."
            )
        return number if isinstance(number, Position) else Position(number)

    def __add__(self, number: object) -> Position:
        other = Position.of(number)
        loops = self.factors | other.factors
        factors = {x: self.factors.get(x, 0) + other.factors.get(x, 0) for x in loops}
        return Position(self.constant + other.constant, factors)

    def __mul__(self, number: object) -> Position:
        if not isinstance(number, int):
            self._refuse()
        return Position(self.constant * number, {x: f * number for x, f in self.factors.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Position:
        return self * -1

    def __sub__(self, number: object) -> Position:
        return self + -Position.of(number)

    def __rsub__(self, number: object) -> Position:
        return -self + number

    def _refuse(self, *_: object) -> NoReturn:
        raise FormulaError(
            "every turn of a loop runs the same code, so its count can only index or slice Bits,\n"
            "  as in k[2 * i : 2 * i + 2]. For turns that differ, write a Python loop."
        )

    __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse
    __index__ = __mod__ = __floordiv__ = _refuse

    @property
    def extremes(self) -> tuple[int, int]:
        ends = [(f * loop.counts[0], f * loop.counts[-1]) for loop, f in self.factors.items()]
        return self.constant + sum(map(min, ends)), self.constant + sum(map(max, ends))

    def __str__(self) -> str:
        """As a C expression."""
        terms = [x.counter if f == 1 else f"{f} * {x.counter}" for x, f in self.factors.items()]
        terms += [str(self.constant)] * bool(self.constant or not terms)
        return " + ".join(terms).replace("+ -", "- ")


class TracedBits(Bits):
    """`length` bits of a buffer, from `start` on. Slicing again costs nothing."""

    def __init__(self, recording: Recording, buffer: Node, start: Position, length: int) -> None:
        self.recording, self.buffer, self.start = recording, buffer, start
        self._length, self.modulus = length, recording.field.p

    def _refuse(self, *_: object) -> NoReturn:
        raise FormulaError(
            "the formula reads secret bits as a Python number. Use one bit as a condition, as in\n"
            "  choose(k[0], a, b), or use lookup(), equals() or element()."
        )

    __bool__ = __eq__ = __hash__ = __int__ = __bytes__ = _refuse

    def __repr__(self) -> str:
        return f"<{self._length} secret bits>"

    @property
    def node(self) -> Node:
        piece = Slice("slice", NodeKind.BITS, (self.buffer,), self._length, start=self.start)
        key = ("slice", self.buffer, str(self.start), self._length)
        return self.recording.values.setdefault(key, piece)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._slice(index)
        start = range(len(self))[index] if isinstance(index, int) else Position.of(index)
        bit = self.recording.record("bit", self[start : start + 1].node, kind=NodeKind.WORD)
        return TracedWord(self.recording, bit)

    def _slice(self, index: slice) -> TracedBits:
        if not isinstance(index.start, Position) and not isinstance(index.stop, Position):
            run = self._run(index)
            return TracedBits(self.recording, self.buffer, self.start + run.start, len(run))
        start = Position.of(0 if index.start is None else index.start)
        length = Position.of(len(self) if index.stop is None else index.stop) - start
        if length.factors or length.constant < 0 or index.step is not None:
            raise FormulaError("a slice must have the same length in every turn, and no step.")
        lowest, highest = start.extremes
        if lowest < 0 or highest + length.constant > len(self):
            raise FormulaError(
                f"the loop reads bits {lowest} to {highest + length.constant - 1}, "
                f"but there are only bits 0 to {len(self) - 1}."
            )
        return TracedBits(self.recording, self.buffer, self.start + start, length.constant)

    def element(self) -> TracedElement:
        """Loads pieces that are small enough to be loose, and adds them up with their weights."""
        field = self.recording.field
        size = field.loose.limit.bit_length() - 1
        total = None
        for start in range(0, len(self), size):
            words = self.recording.record("load", self[start : start + size].node)
            term = TracedElement(self.recording, words) * (field.radix << start)
            total = term if total is None else total + term
        return TracedElement(self.recording, self.recording.constant(0)) if total is None else total


@joined.register
def _joined(traced: Traced | TracedBits, parts: Sequence[Bits | Bit]) -> TracedBits:
    recording = traced.recording
    pieces = [_piece(recording, part) for part in parts]
    length = sum(piece.number for piece in pieces)
    buffer = recording.record("join", *pieces, kind=NodeKind.BITS, number=length)
    return TracedBits(recording, buffer, Position(0), length)


def _piece(recording: Recording, part: Bits | Bit) -> Node:
    """A part of a join, as a slice."""
    if isinstance(part, TracedWord):
        if part.traced_value.operation == "bit":
            return part.traced_value.inputs[0]
        part = _lowest_bits(_as_element(part), 1)
    if isinstance(part, Bits) and not isinstance(part, TracedBits):
        if int(part):
            raise FormulaError("the only constant bits that join() takes are zeros.")
        zeros = recording.record("join", kind=NodeKind.BITS, number=len(part))
        part = TracedBits(recording, zeros, Position(0), len(part))
    if not isinstance(part, TracedBits):
        raise FormulaError("a condition must come from is_zero(), equals() or is_negative().")
    return part.node


@lowest_bits.register
def _lowest_bits(element: TracedElement, length: int) -> TracedBits:
    recording, field = element.recording, element.recording.field
    # The words of this element are the plain number.
    plain = element * pow(field.radix, -1, field.p)
    words = recording.record("export", plain.traced_value, number=1)
    buffer = recording.record("store", words, kind=NodeKind.BITS, number=max(length, field.bits))
    return TracedBits(recording, buffer, Position(0), length)


def _as_element(value: object) -> TracedElement:
    """Only elements are kept in memory, so a condition becomes 0 or 1."""
    if isinstance(value, TracedWord):
        return select(value, 1, TracedElement(value.recording, value.recording.constant(0)))
    if not isinstance(value, TracedElement):
        raise FormulaError(
            f"a loop's state must be made of field elements and conditions, not of a "
            f"{type(value).__name__}. For a number, write a.constant(0)."
        )
    return value


def _evenly_spaced(counts: list[int]) -> range:
    stride = (counts[1] - counts[0] if len(counts) > 1 else 1) or 1
    spaced = range(counts[0], counts[-1] + stride, stride)
    if list(spaced) != counts or max(abs(spaced.start), abs(spaced.stop)) >= 1 << 31:
        raise FormulaError("a loop's counts must be evenly spaced, as in a range, and below 2^31.")
    return spaced


def _names_in(state: Any, name: str = "") -> list[str]:
    """A name for each leaf, such as x_re or item0."""
    members = members_of(state)
    if members is None:
        return [c_identifier(name.strip("_") or "value")]
    keys = {key: f"item{key}" if isinstance(key, int) else key for key in members}
    return [each for key in members for each in _names_in(members[key], f"{name}_{keys[key]}")]


@run_loop.register
def _trace_loop(
    leaf: Traced | TracedBits, counts: list[int], step: Callable[[Any, Any], Any], state: Any
) -> Any:
    """Runs the step once, on a state and a count that stand for those of any turn."""
    recording = leaf.recording
    if not counts:
        return state
    recording.loop_count += 1
    loop = Loop(
        _evenly_spaced(counts),
        recording.loop_count,
        getattr(step, "__name__", "step"),
        _names_in(state),
    )

    def like_state(elements: Sequence[Node]) -> Any:
        remaining = (TracedElement(recording, element) for element in elements)
        return map_leaves(
            lambda old: ~next(remaining).is_zero() if isinstance(old, Bit) else next(remaining),
            state,
        )

    first = [_as_element(each).traced_value for each in leaves(state)]
    first = [recording.record("export", x) if x.operation == "constant" else x for x in first]
    for number in range(len(first)):
        loop.carried.append(LoopNode("carried", NodeKind.ELEMENT, number=number, loop=loop))
        recording.values["carried", loop, number] = loop.carried[-1]
    after = step(like_state(loop.carried), Position(0, {loop: 1}))
    map_leaves(_require_same_kind, state, after)
    following = [_as_element(each).traced_value for each in leaves(after)]
    whole = LoopNode("loop", NodeKind.TABLE, (*first, *following), loop=loop)
    recording.values["loop", loop] = whole
    return like_state([recording.record("final", whole, number=n) for n in range(len(first))])


def _require_same_kind(before: object, after: object) -> None:
    if isinstance(before, Bit) != isinstance(after, Bit):
        raise FormulaError("a loop's step must not turn an element into a condition, or back.")
