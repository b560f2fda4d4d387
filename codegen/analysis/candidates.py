"""Inputs worth trying as witnesses. Each is one that the formula may really be given."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from random import Random

from opaquegen.codegen.analysis.interpreter import Inputs
from opaquegen.codegen.analysis.steering import steer
from opaquegen.codegen.fields import P25519
from opaquegen.codegen.formulas.bounds import CHEAPEST
from opaquegen.codegen.formulas.library import build_program
from opaquegen.codegen.formulas.program import Node, NodeKind, Program
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts.ristretto255 import comb, encoding
from opaquegen.codegen.parts.ristretto255.formulas import DECODE
from opaquegen.reference import edwards
from opaquegen.reference.edwards import CompletedPoint, Point
from opaquegen.reference.field import P, Residue, invert
from opaquegen.reference.ristretto255 import GENERATOR, decode
from opaquegen.reference.scalar import ORDER

_RANDOM_SAMPLES = 8
_STEERING_ROUNDS = 40
_ZEROING_PERIOD = 4  # in one round of this many, one input is zero
_TINY = 1 << 16


def _sample(program: Program, pick: Callable[[Node], int]) -> Inputs:
    def draw(value: Node) -> int | list[int]:
        if value.member and value.kind is NodeKind.TABLE:
            return [pick(value) for _ in range(value.member.entries)]
        return pick(value)

    return {value.name: draw(value) for value in program.inputs}


def _random_sample(program: Program, rng: Random) -> Inputs:
    return _sample(program, lambda value: rng.randrange(value.bound.limit))


def _steered(
    program: Program, targets: Sequence[Node], limit: int, rng: Random
) -> Iterator[Inputs]:
    """Each round draws random inputs, then solves for one so that a target has a small residue."""
    elements = [value.name for value in program.inputs if value.kind is NodeKind.ELEMENT]
    for round_number in range(_STEERING_ROUNDS):
        sample = _random_sample(program, rng)
        if round_number % _ZEROING_PERIOD == 1 and len(elements) > 1:
            # A term that drops out lets another's unreduced form reach the target unchanged.
            sample = {**sample, elements[round_number // _ZEROING_PERIOD % len(elements)]: 0}
        residues = [round_number, *(rng.randrange(limit) for _ in range(3))]
        yield from steer(program, targets, residues, sample)


def _wrapped(number: int, value: Node) -> int:
    return number % value.bound.limit


def _any_inputs(program: Program, target: Node, rng: Random) -> Iterator[Inputs]:
    p = program.field.p
    for _ in range(_RANDOM_SAMPLES):
        yield _random_sample(program, rng)
    for edge in (0, 1, p - 1, p, p + 1, 2 * p):
        yield _sample(program, partial(_wrapped, edge))
    for value in program.inputs:
        if value.kind is NodeKind.ELEMENT and p in value.bound:
            yield {**_random_sample(program, rng), value.name: p}
    if target.operation == "sub":
        # Two equal residues can be different numbers only if they have more than one form.
        yield from _steered(program, target.inputs, program.field.ambiguous_below, rng)
    yield from _steered(program, [target], _TINY, rng)


def _rare_points() -> list[Point[Residue]]:
    """Valid points whose s, x or xy is tiny, five of each, from solving decoding's equations."""
    program = build_program(DECODE, CHEAPEST, P25519)
    signed = [step.inputs[0] for step in program.steps if step.operation == "parity"]
    points: list[Point[Residue]] = []
    for target in signed:
        encodings = (inputs["s"] for inputs in _steered(program, [target], _TINY, Random(0)))
        decoded = (decode(Residue(s)) for s in encodings if isinstance(s, int) and s)
        points += islice((point for valid, point in decoded if valid), 5)
    return points


def _points(rng: Random) -> Iterator[Point[Residue]]:
    yield edwards.IDENTITY
    for _ in range(_RANDOM_SAMPLES // 2):
        yield (rng.randrange(ORDER) * GENERATOR).point
    yield from _rare_points()


@cache
def _doubling_results() -> list[CompletedPoint[Residue]]:
    """Each point's group element as the doubling formula would give it, in random coordinates."""
    rng, results = Random(0), []
    for point in _points(rng):
        half, scale = edwards.multiply((ORDER + 1) // 2, point), rng.randrange(1, P)
        for x in (half.x, -half.x):
            results.append(comb.double(CompletedPoint(x * scale, half.z, half.z * scale, half.y)))
    return results


def _valid_points(program: Program, rng: Random) -> Iterator[Inputs]:
    """Inputs for the encoders. `before` is the running product that earlier points left."""
    for point in _doubling_results():
        before = Residue(rng.randrange(1, P))
        elements = {f"p.{name}": element for name, element in vars(point).items()}
        elements |= {"before": before, "inverse": invert(encoding.join_batch(point, before))}
        # Routines give a zero residue as p or 2p more often than as 0.
        yield {value.name: int(elements[value.name]) or P for value in program.inputs}


def candidates(formula: Formula, program: Program, target: Node) -> Iterator[Inputs]:
    """Inputs that may leave `target` unreduced, the quickest to make first. Always the same."""
    rng = Random(0)
    if formula.function in (encoding.encode, encoding.join_batch, encoding.leave_batch):
        return _valid_points(program, rng)
    return _any_inputs(program, target, rng)
