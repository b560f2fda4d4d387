"""Search for the order of word products that compiles to the fewest cycles.

    python -m tools.search_orders ROUTINE [--fpu] [--reserve 9] [--seed N] [--steps N]

This prints an entry for the emitter's orders.json, with the arguments that reproduce it.

The search has three stages. It starts from the best regular order, in which the products are taken
in strips. Simulated annealing then moves a few products at a time, guided by a quick estimate of
the cycles. Last, it compiles nearby orders in full and keeps the cheapest.
"""

import argparse
import json
import random
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from opaquegen.codegen.fields import P25519, Field
from opaquegen.codegen.targets.armv7em.convention import field_convention
from opaquegen.codegen.targets.armv7em.emitter.compiler import REGISTERS, compile_routine
from opaquegen.codegen.targets.armv7em.emitter.field import best_orders
from opaquegen.codegen.targets.armv7em.emitter.passes.lowering import lower
from opaquegen.codegen.targets.armv7em.emitter.passes.scheduling import estimated_cycles, schedule
from opaquegen.codegen.targets.armv7em.emitter.passes.spilling import spill
from opaquegen.codegen.words.products import Orders, Term, in_strips, turns

# The first and last temperature. A move that loses d cycles is taken with probability exp(-d / T).
_HOTTEST, _COLDEST = 0.4, 0.12
_LONGEST_RUN, _FURTHEST_MOVE = 4, 10


@dataclass(frozen=True)
class Problem:
    routine: str  # "mul", "mul_acc" or "sqr"
    fpu: bool = False
    field: Field = P25519
    reserved: tuple[int, ...] = ()

    def estimate(self, order: list[Term]) -> int:
        """The cycles without register allocation, which is the slowest part of compiling."""
        routine = self.field.product_routine(self.routine, order)
        code = lower(routine, field_convention(routine.contract, self.reserved))
        registers = len(REGISTERS) - len(self.reserved)
        scheduled = schedule(spill(code, registers, fpu=self.fpu), registers)
        return estimated_cycles(scheduled.operations)

    def cost(self, order: list[Term]) -> tuple[int, int]:
        """The cycles and the bytes of stack of the fully compiled routine."""
        routine = self.field.product_routine(self.routine, order)
        compiled = compile_routine(
            routine, field_convention(routine.contract, self.reserved), self.fpu
        )
        return compiled.cycles, compiled.stack

    def as_run(self, order: list[Term]) -> list[Term]:
        """The order in which the routine really takes the terms, as some must wait for others."""
        return [term for term, _ in turns(order, squaring=self.routine == "sqr")]

    def strips(self) -> Iterator[list[Term]]:
        """Orders that hold a few words of one factor at a time and run through the other."""
        words = self.field.words
        terms = getattr(Orders.regular(words), self.routine)
        for cuts in (cuts for count in range(3) for cuts in combinations(range(1, words), count)):
            yield in_strips(terms, cuts)
            yield sorted(terms, key=lambda term: (bisect(cuts, term.j), term.i, term.j))


def search(problem: Problem, seed: int, steps: int) -> list[Term]:
    chooser = random.Random(seed)
    start = min(problem.strips(), key=problem.estimate)
    if problem.reserved:  # the best order for all the registers is a better start than any strips
        start = list(getattr(best_orders(problem.field.words, problem.fpu), problem.routine))
    return _polish(problem, _anneal(problem, start, steps, chooser), steps // 10, chooser)


def _anneal(problem: Problem, order: list[Term], steps: int, chooser: random.Random) -> list[Term]:
    """Simulated annealing. Returns the order with the lowest estimate that it visited."""
    best = order
    lowest = energy = problem.estimate(order)
    for step in range(steps):
        temperature = _HOTTEST * (_COLDEST / _HOTTEST) ** (step / steps)
        candidate = problem.as_run(_neighbour(order, chooser))
        candidate_energy = energy if candidate == order else problem.estimate(candidate)
        if candidate_energy - energy <= temperature * chooser.expovariate(1):
            order, energy = candidate, candidate_energy
        if energy <= lowest:
            best, lowest = order, energy
    return best


def _polish(problem: Problem, order: list[Term], steps: int, chooser: random.Random) -> list[Term]:
    """Among nearby orders whose estimate is no worse, find the cheapest when fully compiled."""
    energy, cost = problem.estimate(order), problem.cost(order)
    for _ in range(steps):
        candidate = problem.as_run(_neighbour(order, chooser))
        promising = candidate != order and problem.estimate(candidate) <= energy
        if promising and (candidate_cost := problem.cost(candidate)) <= cost:
            order, cost = candidate, candidate_cost
    return order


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
        "words": problem.field.words,
        "fpu": problem.fpu,
        **({"reserved": list(problem.reserved)} if problem.reserved else {}),
        "seed": seed,
        "steps": steps,
        "cycles": problem.cost(order)[0],
        "order": " ".join(f"{i}{j}" for i, j in order),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Search for a fast order of word products.")
    parser.add_argument("routine", choices=Orders._fields)
    parser.add_argument("--fpu", action="store_true", help="spill to FPU registers")
    parser.add_argument("--reserve", type=int, nargs=1, default=[], help="a register's number")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=20_000)
    arguments = parser.parse_args()
    problem = Problem(arguments.routine, arguments.fpu, reserved=tuple(arguments.reserve))
    print(json.dumps(entry(problem, arguments.seed, arguments.steps)))


if __name__ == "__main__":
    main()
