"""Turns a transform into passes of butterflies, and places as few reductions as the bounds allow.

A pass reads every coefficient once and takes it through a few layers. It works on one group at a
time: the 2^layers coefficients that those layers mix, which are named x0, x1 and so on. Groups that
use the same constants form a block. All groups of a pass run the same code, so a reduction is
placed for a name, and its bound is the worst over all groups.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from opaquegen.codegen.transforms.definition import COEFFICIENTS, Transform, bit_reversed


@dataclass(frozen=True)
class Factor:
    """A constant that a pass multiplies by."""

    name: str
    values: tuple[int, ...]  # for each block


@dataclass(frozen=True)
class Butterfly:
    """Mixes two coefficients of a group.

    Forward: (low, high) = (low + high * factor, low - high * factor).
    Inverse: (low, high) = ((low + high) * scale, (low - high) * factor). Only the last layer has a
    scale.
    """

    layer: int
    low: int
    high: int
    factor: Factor
    scale: Factor | None = None

    @property
    def factors(self) -> tuple[Factor, ...]:
        return (self.scale, self.factor) if self.scale else (self.factor,)


@dataclass(frozen=True)
class Reduction:
    """Multiplies a coefficient by 1, which makes it small again."""

    slot: int
    factor: Factor
    bound: int  # before it
    reason: str

    @property
    def factors(self) -> tuple[Factor, ...]:
        return (self.factor,)


Step = Butterfly | Reduction


@dataclass(frozen=True)
class Pass:
    layers: range
    """Counted from 0, in the order of the forward transform. An inverse runs them backwards."""
    steps: tuple[Step, ...]
    input_bound: int
    bounds: tuple[int, ...]
    """Of x0, x1 and so on, when they are stored."""

    @property
    def blocks(self) -> int:
        return 1 << self.layers.start

    @property
    def stride(self) -> int:
        """The distance from x0 to x1. It is also the number of groups in a block."""
        return COEFFICIENTS >> self.layers.stop

    @property
    def factors(self) -> list[Factor]:
        """The columns of its table, which has a row for each block."""
        return list(dict.fromkeys(factor for step in self.steps for factor in step.factors))

    @property
    def reductions(self) -> list[Reduction]:
        return [step for step in self.steps if isinstance(step, Reduction)]

    @property
    def title(self) -> str:
        numbers = dict.fromkeys(str(s.layer + 1) for s in self.steps if isinstance(s, Butterfly))
        return f"Layer{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


@dataclass(frozen=True)
class Plan:
    transform: Transform
    passes: tuple[Pass, ...]

    @property
    def output_bound(self) -> int:
        """What the analysis guarantees, which may be less than the transform asks for."""
        return max(self.passes[-1].bounds)

    @property
    def reduced(self) -> int:
        """How many times one call reduces a coefficient."""
        return _reduced(self.passes)

    def table(self, of: Pass) -> list[list[int]]:
        """A pass's constants as the multiplier wants them, with a row for each block."""
        encode = self.transform.multiplier.encode
        return [list(map(encode, row)) for row in zip(*(f.values for f in of.factors), strict=True)]

    def describe(self, step: Step) -> str:
        if isinstance(step, Reduction):
            return f"Reduce x{step.slot}, as {step.reason}"
        low, high, factor = f"x{step.low}", f"x{step.high}", step.factor.name
        if not self.transform.inverse:
            return f"{low}, {high} = {low} + {high} * {factor}, {low} - {high} * {factor}"
        total = f"({low} + {high}) * {step.scale.name}" if step.scale else f"{low} + {high}"
        return f"{low}, {high} = {total}, ({low} - {high}) * {factor}"


@cache
def plan(transform: Transform) -> Plan:
    """Raises ValueError if no reductions can keep the transform within its bounds."""
    multiplier = transform.multiplier
    if max(transform.input_bound, transform.output_bound) > multiplier.limit:
        raise ValueError(f"the bounds of {transform.name} do not fit in {multiplier.bits} bits")
    spans = _split(transform.ring.layers, multiplier.layers_per_pass)
    spans = spans[::-1] if transform.inverse else spans
    result = Plan(transform, _cheapest(transform, spans, transform.input_bound))
    if result.output_bound > transform.output_bound:
        raise ValueError(f"{transform.name} cannot promise less than {result.output_bound}")
    return result


def _split(layers: int, most: int) -> list[range]:
    """The fewest runs of at most `most` layers, as even as they can be."""
    count = -(-layers // most)
    return [range(layers * i // count, layers * (i + 1) // count) for i in range(count)]


def _reduced(passes: Sequence[Pass]) -> int:
    return sum(len(each.reductions) * each.blocks * each.stride for each in passes)


def _cheapest(transform: Transform, spans: Sequence[range], bound: int) -> tuple[Pass, ...]:
    """The passes over these layers with the fewest reductions.

    Within a pass, a reduction waits until the next butterfly would overflow. But the next pass has
    to assume the largest bound for every coefficient, so it can pay to reduce the few largest ones
    before they are stored. Each such choice is tried.
    """
    layers, later = spans[0], spans[1:]
    if not later:
        reason = f"a result may not exceed {transform.output_bound:,}"
        return (_pass(transform, layers, bound, transform.output_bound, reason),)
    lazy = _pass(transform, layers, bound, transform.multiplier.limit, "")
    choices = []
    for ceiling in sorted(set(lazy.bounds), reverse=True):
        first = _pass(transform, layers, bound, ceiling, "that spares later passes more reductions")
        choices.append((first, *_cheapest(transform, later, max(first.bounds))))
    return min(choices, key=_reduced)


def _pass(transform: Transform, layers: range, bound: int, ceiling: int, reason: str) -> Pass:
    """A pass that reduces what would overflow, and at its end, whatever is above `ceiling`."""
    multiplier = transform.multiplier
    one = Factor("one", (1,) * (1 << layers.start))
    bounds = [bound] * (1 << len(layers))
    steps: list[Step] = []

    def reduce(slot: int, why: str) -> None:
        steps.append(Reduction(slot, one, bounds[slot], why))
        bounds[slot] = multiplier.product_bound(bounds[slot])

    def sum_bound(butterfly: Butterfly) -> int:
        low, high = bounds[butterfly.low], bounds[butterfly.high]
        return low + (high if transform.inverse else multiplier.product_bound(high))

    for butterfly in _butterflies(transform, layers):
        low, high = butterfly.low, butterfly.high
        addends = [low, high] if transform.inverse else [low]
        for slot in sorted(addends, key=lambda addend: -bounds[addend]):
            if (total := sum_bound(butterfly)) > multiplier.limit:
                reduce(slot, f"a sum in layer {butterfly.layer + 1} could reach {total:,}")
        if (total := sum_bound(butterfly)) > multiplier.limit:
            raise ValueError(f"{multiplier.bits} bits cannot hold a sum modulo {multiplier.q}")
        product = multiplier.product_bound(total)
        bounds[low] = product if butterfly.scale else total
        bounds[high] = product if transform.inverse else total
        steps.append(butterfly)
    for slot in range(len(bounds)):
        if bounds[slot] > ceiling:
            reduce(slot, reason)
    return Pass(layers, tuple(steps), bound, tuple(bounds))


def _butterflies(transform: Transform, layers: range) -> Iterator[Butterfly]:
    """Layer n splits each of 2^n polynomials in two, with a constant of its own for each."""
    for layer in reversed(layers) if transform.inverse else layers:
        pieces, half = 1 << layer - layers.start, 1 << layers.stop - layer - 1
        for piece in range(pieces):
            name = f"w{pieces + piece}"
            factor = Factor(name, _twiddles(transform, layer)[piece::pieces])
            is_last = transform.inverse and layer == 0
            scale = Factor("scale", (_final_scale(transform),)) if is_last else None
            for low in range(2 * half * piece, 2 * half * piece + half):
                yield Butterfly(layer, low, low + half, factor, scale)


def _final_scale(transform: Transform) -> int:
    """Each layer of an inverse doubles the result. The last one undoes all of that."""
    return transform.scale * pow(transform.ring.factors, -1, transform.ring.q)


@cache
def _twiddles(transform: Transform, layer: int) -> tuple[int, ...]:
    """The constant for each polynomial that a layer splits, or that its inverse joins."""
    ring = transform.ring
    exponents = [bit_reversed(k, ring.layers) for k in range(1 << layer, 2 << layer)]
    if not transform.inverse:
        return tuple(pow(ring.root, exponent, ring.q) for exponent in exponents)
    scale = _final_scale(transform) if layer == 0 else 1
    return tuple(scale * pow(ring.root, -exponent, ring.q) for exponent in exponents)
