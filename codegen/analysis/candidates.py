"""Inputs worth trying as witnesses. Each is one that the formula may really be given."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from random import Random

from opaquegen.codegen.algorithms import comb, encoding
from opaquegen.codegen.analysis.steering import steer
from opaquegen.codegen.formulas.bounds import CHEAPEST
from opaquegen.codegen.formulas.interpreter import Inputs
from opaquegen.codegen.formulas.library import build_program
from opaquegen.codegen.formulas.program import Kind, Program, Value
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.words.modulus import P25519
from opaquegen.reference import edwards
from opaquegen.reference.edwards import CompletedPoint, Point
from opaquegen.reference.field import P, Residue, invert
from opaquegen.reference.ristretto255 import GENERATOR, decode
from opaquegen.reference.scalar import ORDER

_RANDOM_SAMPLES = 8
_STEERING_ROUNDS = 12


def _sample(program: Program, pick: Callable[[Value], int]) -> Inputs:
    def draw(value: Value) -> int | list[int]:
        if value.member and value.kind is Kind.TABLE:
            return [pick(value) for _ in range(value.member.entries)]
        return pick(value)

    return {value.name: draw(value) for value in program.inputs}


def _steered(program: Program, target: Value, rng: Random) -> Iterator[Inputs]:
    """Each round guesses the bits afresh. The first aims at zero, the others at tiny residues."""
    for round_number in range(_STEERING_ROUNDS):
        sample = _sample(program, lambda value: rng.randrange(value.bound.limit))
        residues = range(4 * round_number, 4 * round_number + 4)
        yield from steer(program, target, residues, sample)


def _any_inputs(program: Program, target: Value, rng: Random) -> Iterator[Inputs]:
    p = program.modulus.p
    for _ in range(_RANDOM_SAMPLES):
        yield _sample(program, lambda value: rng.randrange(value.bound.limit))
    for edge in (0, 1, p - 1, p, p + 1, 2 * p):
        yield _sample(program, lambda value, edge=edge: edge % value.bound.limit)  # type: ignore[misc]
    yield from _steered(program, target, rng)


@cache
def _rare_points() -> list[Point[Residue]]:
    """Valid points whose s, x or xy is tiny, three of each, from solving decoding's equations."""
    program = build_program(Formula(encoding.decode, takes={"s": P25519.canonical}), CHEAPEST)
    signed = [step.inputs[0] for step in program.steps if step.operation == "parity"]
    points = []
    for target in signed:
        encodings = (inputs["s"] for inputs in _steered(program, target, Random(0)))
        decoded = (decode(Residue(s)) for s in encodings if isinstance(s, int) and s)
        points += islice((point for valid, point in decoded if valid), 3)
    return points


def _points(rng: Random) -> Iterator[Point[Residue]]:
    yield edwards.IDENTITY
    for _ in range(_RANDOM_SAMPLES // 2):
        yield (rng.randrange(ORDER) * GENERATOR).point
    for point in _rare_points():
        yield point
        yield edwards.negate(point)


def _doubling_results(rng: Random) -> Iterator[CompletedPoint[Residue]]:
    """Each point's group element as the doubling formula would give it, in random coordinates."""
    for point in _points(rng):
        half, scale = edwards.multiply((ORDER + 1) // 2, point), rng.randrange(1, P)
        yield comb.double(CompletedPoint(half.x * scale, half.z, half.z * scale, half.y))


def _valid_points(program: Program, rng: Random) -> Iterator[Inputs]:
    """Inputs for the encoders. The batch is of one point, after another that gave `before`."""
    for point in _doubling_results(rng):
        before = Residue(rng.randrange(1, P))
        elements = {f"p.{name}": element for name, element in vars(point).items()}
        elements |= {"before": before, "inverse": invert(encoding.join_batch(point, before))}
        # Routines give a zero residue as p or 2p more often than as 0.
        yield {value.name: int(elements[value.name]) or P for value in program.inputs}


def candidates(formula: Formula, program: Program, target: Value) -> Iterator[Inputs]:
    """Inputs that may leave `target` unreduced, the quickest to make first. Always the same."""
    rng = Random(0)
    if formula.function in (encoding.encode, encoding.join_batch, encoding.leave_batch):
        return _valid_points(program, rng)
    return _any_inputs(program, target, rng)
