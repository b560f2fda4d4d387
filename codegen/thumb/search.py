"""Search for the order of word products that compiles to the fewest cycles.

    python -m opaquegen.codegen.thumb.search ROUTINE [--fpu] [--seed N] [--steps N]

prints an entry for orders.json, which records the arguments that reproduce it. The search starts
from the best way to cut the products into strips, then anneals by moving a few at a time.
"""

import argparse
import json
import math
import random
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from opaquegen.codegen.thumb.compiler import REGISTERS, compile_routine
from opaquegen.codegen.thumb.convention import field_convention
from opaquegen.codegen.thumb.cost import estimate
from opaquegen.codegen.thumb.field import reordered
from opaquegen.codegen.thumb.lowering import lower
from opaquegen.codegen.thumb.scheduling import schedule
from opaquegen.codegen.thumb.spilling import spill
from opaquegen.codegen.words.modulus import P25519, Modulus
from opaquegen.codegen.words.products import Term, product_terms, square_terms

_HOTTEST, _COLDEST = 0.6, 0.15  # in cycles: a step that loses so many is taken 1 time in e
_LONGEST_RUN, _FURTHEST_MOVE = 4, 10


@dataclass(frozen=True)
class Problem:
    routine: str  # "mul", "mul_acc" or "sqr"
    fpu: bool = False
    modulus: Modulus = P25519

    def estimate(self, order: list[Term]) -> int:
        """The cycles before registers are chosen, which is much quicker to find out."""
        routine = reordered(self.modulus, self.routine, order)
        code = lower(routine, field_convention(routine.contract))
        registers = len(REGISTERS)
        return estimate(schedule(spill(code, registers, fpu=self.fpu), registers).operations)

    def cost(self, order: list[Term]) -> tuple[int, int]:
        routine = reordered(self.modulus, self.routine, order)
        compiled = compile_routine(routine, field_convention(routine.contract), self.fpu)
        return compiled.cycles, compiled.stack

    def strips(self) -> Iterator[list[Term]]:
        """Orders that hold a few words of one factor at a time and run through the other."""
        words = self.modulus.words
        terms = square_terms(words) if self.routine == "sqr" else product_terms(words)
        for cuts in (cuts for count in range(3) for cuts in combinations(range(1, words), count)):
            yield sorted(terms, key=lambda term: (bisect(cuts, term.i), term.j, term.i))
            yield sorted(terms, key=lambda term: (bisect(cuts, term.j), term.i, term.j))


def search(problem: Problem, seed: int, steps: int) -> list[Term]:
    chooser = random.Random(seed)
    best = order = min(problem.strips(), key=problem.estimate)
    lowest = energy = problem.estimate(order)
    best_cost = problem.cost(best)
    for step in range(steps):
        temperature = _HOTTEST * (_COLDEST / _HOTTEST) ** (step / steps)
        candidate = _neighbour(order, chooser)
        candidate_energy = problem.estimate(candidate)
        if chooser.random() >= math.exp((energy - candidate_energy) / temperature):
            continue
        order, energy = candidate, candidate_energy
        lowest = min(lowest, energy)
        if (
            energy == lowest
            and chooser.random() < 0.1
            and (cost := problem.cost(order)) < best_cost
        ):
            best, best_cost = order, cost
    return best


def _neighbour(order: list[Term], chooser: random.Random) -> list[Term]:
    """The order with a short run of its terms moved a short way."""
    length = min(chooser.randint(1, _LONGEST_RUN), chooser.randint(1, _LONGEST_RUN))
    start = chooser.randrange(len(order) - length + 1)
    run, rest = order[start : start + length], order[:start] + order[start + length :]
    target = max(0, start + chooser.choice((-1, 1)) * chooser.randint(1, _FURTHEST_MOVE))
    return rest[:target] + run + rest[target:]


def entry(problem: Problem, seed: int, steps: int) -> dict[str, object]:
    """The search's result, as orders.json holds it. A term is its two indices, i then j."""
    order = search(problem, seed, steps)
    return {
        "routine": problem.routine,
        "words": problem.modulus.words,
        "fpu": problem.fpu,
        "seed": seed,
        "steps": steps,
        "cycles": problem.cost(order)[0],
        "order": " ".join(f"{i}{j}" for i, j in order),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Search for a fast order of word products.")
    parser.add_argument("routine", choices=("mul", "mul_acc", "sqr"))
    parser.add_argument("--fpu", action="store_true", help="spill to FPU registers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=20_000)
    arguments = parser.parse_args()
    problem = Problem(arguments.routine, arguments.fpu)
    print(json.dumps(entry(problem, arguments.seed, arguments.steps)))


if __name__ == "__main__":
    main()
